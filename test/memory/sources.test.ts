import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { Gate } from '../../src/access/gate.js';
import { ALL_MEMBERS, withAllMembers } from '../../src/actors/memory/all-members.js';
import { idOfMessage, putItem, removeItem, wording } from '../../src/actors/memory/items.js';
import { Ledger } from '../../src/actors/memory/ledger.js';
import { MemorySources } from '../../src/memory/memory-sources.js';
import { openStore } from '../../src/persistence/lmdb.js';
import { tempDir } from '../support/basics.js';

const MEMBERS = ['conversation:all-members', 'team'];

const item = (name, text, labels, more = {}) => ({
  ...wording(text, labels, 'finance'),
  id: idOfMessage(name),
  revision: 1,
  isOpen: false,
  author: { name: 'Sample Person' },
  date: '2027-01-05',
  at: 1,
  source: { type: 'seed' as const, name: 'seed.md' },
  ...more,
});

async function openLedger() {
  const store = await openStore(tempDir());
  onTestFinished(() => store.close());
  const settings = { read: true, write: true, bankLabel: 'finance' };
  const sources = new MemorySources({ ledger: new Ledger(store, () => settings.bankLabel), switches: () => settings });
  const hold = (items) =>
    store.commit((tables) => {
      for (const [id] of tables.memories.keys([])) removeItem(tables, String(id), { withMessage: false });
      for (const one of items) putItem(tables, one);
    });
  async function search(clearance, query, limit = 3) {
    const gate = new Gate(clearance);
    return { passages: gate.admitAll(await sources.search(clearance, query, limit)), evidence: gate.evidence };
  }
  return { sources, settings, hold, search };
}

test('hidden items change no result, rank or score, and add no conversation to read', async () => {
  const { sources, hold, search } = await openLedger();
  const words = fc
    .array(fc.constantFrom('hall', 'van', 'dock', 'fee'), { minLength: 1, maxLength: 4 })
    .map((all) => all.join(' '));
  const hidden = fc.tuple(words, fc.constantFrom('finance', 'conversation:C1', 'conversation:C2', 'undefined'));
  let hits = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.array(words, { maxLength: 6 }),
      fc.array(hidden, { minLength: 1 }),
      words,
      async (open, secret, query) => {
        const visible = open.map((text, at) => item(`open${at}`, text, ['conversation:C3'], { at, isOpen: true }));
        await hold(visible);
        const alone = await search(MEMBERS, query);
        await hold([...visible, ...secret.map(([text, label], at) => item(`hidden${at}`, text, [label], { at }))]);
        expect(await search(MEMBERS, query)).toEqual(alone);
        expect(sources.conversations()).toEqual([ALL_MEMBERS]);
        hits += alone.passages.length;
      },
    ),
    { numRuns: 25 },
  );
  expect(hits).toBeGreaterThan(0);
});

test('evidence stops holding when its item is reworded, relabelled, forgotten or switched off', async () => {
  const { sources, settings, hold, search } = await openLedger();
  const clearance = ['finance', ...MEMBERS];
  const paid = item('paid', 'The van is paid to IBAN GB33 BUKB 2020 1555 5555 55', ['team']);
  await hold([paid]);
  const { passages, evidence } = await search(clearance, 'van');
  const intact = (held = clearance) => sources.countIntact(held, evidence);
  expect([await intact(), await intact(MEMBERS)]).toEqual([1, 0]);
  expect(await sources.read(clearance, passages[0]!.source)).toHaveLength(1);
  expect(await sources.read(MEMBERS, passages[0]!.source)).toEqual([]);

  settings.bankLabel = 'owner';
  expect([await intact(), (await search(clearance, 'van')).passages]).toEqual([0, []]);
  Object.assign(settings, { bankLabel: 'finance', read: false });
  expect([await intact(), (await search(clearance, 'van')).passages]).toEqual([0, []]);
  settings.read = true;
  await hold([{ ...paid, revision: 2 }]);
  expect(await intact()).toBe(0);
  await hold([]);
  expect([await intact(), (await search(clearance, 'van')).passages]).toEqual([0, []]);
});

test("a program's own channel keeps its methods and its private fields", async () => {
  class Own {
    readonly #name = 'own';
    audience = () => Promise.resolve(this.#name);
    plain() {
      return Promise.resolve(this.#name);
    }
  }
  const channel = withAllMembers(Object(new Own()));
  expect([await channel.plain(''), await channel.audience('C1'), 'x' in channel]).toEqual(['own', 'own', false]);
  expect(await channel.audience(ALL_MEMBERS)).toMatchObject({ value: { audience: { open: true, readers: [] } } });
});
