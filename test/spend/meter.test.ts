import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { capReached, spentOn } from '../../src/actors/spend/caps.js';
import { costOf } from '../../src/actors/spend/cost.js';
import { FLUSH_MS, Meter } from '../../src/actors/spend/meter.js';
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

test('turns that end faster than commits do share one, so none pile up', async () => {
  const m = await metered(SONNET);
  const flushes = Array.from({ length: 50 }, (_, turn) => {
    const count = m.meter.counterFor({ work: `w${turn % 2}`, turn, person: 'U0SAMPLE01' });
    for (const input of [1, 2]) count({ model: SONNET, input, output: 0 });
    return m.meter.flush();
  });
  await Promise.all(flushes);
  const tokensOf = (rows) => rows.map(({ cost }) => cost.tokens);
  expect([m.commits, (await m.meter.total()).tokens, tokensOf(m.store.tallies.list([]))]).toEqual([
    1,
    150,
    [150, 75, 75],
  ]);
  expect(tokensOf(m.store.charges.list([]))).toEqual(Array(50).fill(3));
});

test('a new price applies at once, but not one for a model that waits for a restart', async () => {
  const m = await metered(SONNET);
  m.config = { price: { input: 4 } };
  m.provider.converse(USED);
  m.config = { id: 'claude-opus-5-6', price: { input: 100 } };
  m.provider.converse(USED);
  expect(await m.line()).toMatch(/^\$8\.00 /);
});

test.each([
  ['no price', {}, 5 + 25 + 0.5 + 6.25],
  ['no price for the cache', { input: 2, output: 10 }, 2 + 10 + 0.2 + 2.5],
  ['a free model', { input: 0, output: 0 }, 0],
  ['every price', { input: 1, output: 1, cache_read: 1, cache_write: 1 }, 4],
])('with %s, a cap still counts a million tokens of each kind', (_, price, reckoned) => {
  const usage = { model: 'any', input: 1e6, output: 1e6, cacheRead: 1e6, cacheWrite: 1e6 };
  expect(costOf(usage, price)!.reckoned).toBeCloseTo(reckoned);
});

test("today's spend is known at once, starts again at midnight, and is what a restart would read", async () => {
  const Call = fc.record({ person: fc.constantFrom('a', 'b'), dollars: fc.nat(9), hours: fc.nat(9) });
  const m = await metered(SONNET);
  const expected = new Map<string, number>();
  const caps = { daily: Infinity, perPerson: 10, people: new Map([['b', Infinity]]) };
  const property = fc.asyncProperty(Call, fc.boolean(), async ({ person, dollars, hours }, saves) => {
    m.clock.time += hours * 3_600_000;
    const key = `${new Date(m.clock.time).toISOString().slice(0, 10)} ${person}`;
    expected.set(key, (expected.get(key) ?? 0) + dollars);
    m.meter.counterFor({ work: 'w', turn: 1, person })({ model: SONNET, input: dollars * 500_000, output: 0 });
    const today = m.meter.today();
    expect(today.people.get(person)).toBe(expected.get(key));
    expect(capReached(caps, today, person)?.why).toBe(
      person === 'a' && expected.get(key)! >= 10 ? 'person' : undefined,
    );
    if (!saves) return;
    await m.meter.total();
    expect(spentOn(m.store, today.day)).toEqual(today);
  });
  await fc.assert(property, { numRuns: 60 });
});
