import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { FLUSH_MS, Meter } from '../../src/actors/meter.js';
import { ModelEntry } from '../../src/config/model-entry.js';
import { openStore } from '../../src/persistence/lmdb.js';
import { DIGEST } from '../../src/wording/digest.js';
import { ManualClock, memoryLog, tempDir } from '../support/basics.js';

const SONNET = 'anthropic/claude-sonnet-5-6';
const USED = { input: 1_000_000, output: 100_000 };

async function metered(id, config = {}) {
  const [store, clock] = [await openStore(join(tempDir(), 'data')), new ManualClock()];
  onTestFinished(() => store.close());
  const m = { store, clock, config, commits: 0, isFull: false };
  const commit = (writes) => ((m.commits += 1), m.isFull ? Promise.reject(new Error('full')) : store.commit(writes));
  const meter = new Meter({
    store: { ...store, commit },
    clock,
    log: memoryLog(),
    model: () => ModelEntry.parse(m.config),
  });
  // Each call is handed the usage that it is to report.
  const report = (usage, onUsage) => onUsage({ model: id, ...usage });
  const provider = Object(
    meter.around(
      Object({ id, converse: (usage, _, on) => report(usage, on), choose: (usage, _, __, on) => report(usage, on) }),
    ),
  );
  return Object.assign(m, {
    meter,
    provider,
    line: async () => DIGEST.spend(await meter.total()).replace(/^[^:]*: /, ''),
  });
}

test.each([
  [SONNET, {}, USED, '$3.00 for 1,100,000 tokens.'],
  [SONNET, {}, { input: 5, output: 1 }, 'under $0.01 for 6 tokens.'],
  [
    SONNET,
    {},
    { ...USED, cacheRead: 5000 },
    '$3.00 for 1,100,000 tokens, and 5,000 more for which no price is set (`model.price`).',
  ],
  [
    SONNET,
    { price: { cache_read: 1, cache_write: 3 } },
    { ...USED, cacheRead: 1e6, cacheWrite: 2e6 },
    '$10.00 for 4,100,000 tokens.',
  ],
  ['openai/own', {}, USED, '1,100,000 tokens. No price is set: add `model.price` to the configuration.'],
  ['openai/own', { price: { input: 0, output: 0 } }, USED, '$0.00 for 1,100,000 tokens.'],
  [SONNET, { price: { input: 9 } }, { model: 'jev/jev-1.13', input: 1e7, output: 0 }, '$0.42 for 10,000,000 tokens.'],
  [SONNET, {}, { input: NaN, output: 1 }, 'none recorded.'],
])('%s with %j, using %j, is "%s"', async (id, config, usage, line) => {
  const m = await metered(id, config);
  m.provider.converse(usage);
  expect(await m.line()).toBe(line);
});

test('calls share a commit, by day and model, and neither a full disk nor a stop loses them', async () => {
  const m = await metered(SONNET);
  for (let call = 0; call < 50; call += 1) m.provider.converse(USED);
  m.provider.choose({ ...USED, model: 'jev/jev-1.14' });
  expect(m.commits).toBe(0);
  m.isFull = true;
  m.clock.advance(FLUSH_MS);
  await expect.poll(() => m.clock.timers.size).toBe(1);
  m.isFull = false;
  m.clock.time += 86_400_000;
  m.provider.converse(USED);
  await m.meter.close();
  expect(m.store.spend.keys([]).map((key) => [...key, m.store.spend.list(key)[0]!.calls])).toEqual([
    ['2027-01-15', SONNET, 50],
    ['2027-01-15', 'jev/jev-1.14', 1],
    ['2027-01-16', SONNET, 1],
  ]);
  expect([m.commits, m.clock.timers.size]).toEqual([2, 0]);
});

test('a new price applies at once, but not one for a model that waits for a restart', async () => {
  const m = await metered(SONNET);
  m.config = { price: { input: 4 } };
  m.provider.converse(USED);
  m.config = { id: 'claude-opus-5-6', price: { input: 100 } };
  m.provider.converse(USED);
  expect(await m.line()).toMatch(/^\$8\.00 /);
});
