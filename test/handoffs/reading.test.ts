import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { Ledger } from '../../src/handoffs/ledger.js';
import { openHandoffs } from '../../src/handoffs/open.js';
import { Reading } from '../../src/handoffs/reading.js';
import { consumerName } from '../../src/handoffs/server.js';
import { OwnerSight } from '../../src/handoffs/sight.js';
import { openLedger, openStore } from '../../src/persistence/lmdb.js';
import { ManualClock, tempDir } from '../support/basics.js';
import { threadwork } from '../support/command.js';
import { storeRequest } from '../support/stored-works.js';

const CONFIG = 'data_dir: ./data\nowner: founder\npeople:\n  founder: { slack: U0SAMPLE01 }\n';
const OWNER = 'U0SAMPLE01';
const policy = { owner: { name: 'founder', account: OWNER }, people: [], keepers: new Map() };

/** The owner is in rooms A and B, and not in H. */
async function shelved(dir = tempDir()) {
  const [store, ledger] = [await openStore(dir), await openLedger(dir)];
  const close = () => store.close().then(() => ledger.close());
  await store.commit(({ owners, ownerRooms }) => {
    owners.put([OWNER], { account: OWNER, standing: 'member', deactivated: false });
    for (const conversation of ['A', 'B', 'H'])
      ownerRooms.put([OWNER, conversation], { conversation, name: '', open: false, isMember: conversation !== 'H' });
  });
  const ask = (requests) =>
    store.commit((tables) => {
      for (const request of requests) {
        const work = storeRequest(tables, { author: 'U0SAMPLE02', ...request });
        const { conversation, thread } = request;
        tables.threads.put([work, conversation, thread], { conversation, thread });
      }
    });
  const sight = () => new OwnerSight(store, Object({ name: 'JR', policy, lists: [] }), Object({}));
  const numbering = new Ledger(ledger, OWNER, new ManualClock());
  return { ask, close, numbering, reading: () => new Reading(sight(), numbering) };
}

async function pagesOf(read) {
  const pages = [await read(undefined)];
  while (pages.at(-1).next) pages.push(await read(pages.at(-1).next));
  return pages;
}

test('pages hold each readable handoff once, newest first, and are the same whatever a hidden room holds', async () => {
  const requests = (...rooms) =>
    fc.array(fc.record({ conversation: fc.constantFrom(...rooms), thread: fc.nat(5).map(String), at: fc.nat(6) }), {
      maxLength: 8,
    });
  const property = fc.asyncProperty(requests('A', 'B'), requests('H'), fc.nat(2), async (open, hidden, more) => {
    const s = await shelved();
    const list = () => pagesOf((after) => s.reading().list({ limit: 1 + more, after }));
    await s.ask(open);
    const pages = await list();
    await s.ask(hidden);
    const again = await list();
    await s.close();
    const latest = new Map(open.toSorted((a, b) => a.at - b.at).map((r) => [`${r.conversation}-${r.thread}`, r.at]));
    const expected = [...latest].toSorted(([a, atA], [b, atB]) => atB - atA || a.localeCompare(b)).map(([id]) => id);
    expect(pages.flatMap(({ handoffs }) => handoffs.map(({ id }) => id))).toEqual(expected);
    expect(again).toEqual(pages);
  });
  await fc.assert(property, { numRuns: 12 });
});

test('a long handoff comes in pages of one revision, and counts as fetched only at its last', async () => {
  const s = await shelved();
  onTestFinished(s.close);
  const long = (at) => ({ conversation: 'A', thread: '1', at, text: 'word '.repeat(3000) });
  await s.ask([1, 2, 3, 4, 5].map(long));
  const fetch = (after) => s.reading().fetch('agent', 'A-1', after);
  const changed = async () => (await s.reading().changes('agent', { limit: 5 })).handoffs.length;
  const { next } = await fetch(undefined);
  expect(await changed()).toBe(1);
  expect((await pagesOf(fetch)).map(({ entries }) => entries.length)).toEqual([2, 2, 1]);
  expect(await changed()).toBe(0);
  for (const wrong of ['1:5', 'soon', '']) await expect(fetch(wrong)).rejects.toThrow('not where a page ended');
  await s.ask([long(6)]);
  await expect(fetch(next)).rejects.toThrow('revised since its first page');
});

test('a call for changes looks at a bounded number, and its pages reach the oldest', async () => {
  const s = await shelved();
  onTestFinished(s.close);
  const threads = Array.from({ length: 210 }, (_, at) => ({ conversation: 'A', thread: String(at), at: at + 10 }));
  await s.ask(threads);
  for (const { thread } of threads) await s.reading().fetch('agent', `A-${thread}`);
  await s.ask([{ conversation: 'A', thread: '0', at: 1 }]);
  const pages = await pagesOf((after) => s.reading().changes('agent', { limit: 5, after }));
  expect(pages.map(({ gone, handoffs }) => [...gone, ...handoffs.map(({ id }) => id)])).toEqual([[], [], ['A-0']]);
});

test('a slow reader does not number an older state after a newer one', async () => {
  const s = await shelved();
  onTestFinished(s.close);
  const state = (status) => Object({ status, entries: [] });
  const states = ['in_progress', 'answered'];
  const slow = await s.numbering.numbered('A-1', async () => {
    await s.numbering.numbered('A-1', () => Promise.resolve(state('answered')));
    return state(states.shift());
  });
  expect(slow).toMatchObject({ revision: 1, status: 'answered' });
});

test('a reader that is left running follows a store that has been replaced', async () => {
  const dir = tempDir({ 'threadwork.yaml': CONFIG });
  const reader = openHandoffs(join(dir, 'threadwork.yaml'));
  onTestFinished(() => reader.close());
  const ids = () => reader.read(async (reading) => (await reading.list({ limit: 5 })).handoffs.map(({ id }) => id));
  await expect(ids()).rejects.toThrow('There is no store');
  for (const thread of ['1', '2']) {
    const made = tempDir();
    const s = await shelved(made);
    await s.ask([{ conversation: 'A', thread, at: 1 }]);
    await s.close();
    rmSync(join(dir, 'data'), { recursive: true, force: true });
    mkdirSync(join(dir, 'data'));
    writeFileSync(join(dir, 'data', 'store.mdb'), readFileSync(join(made, 'store.mdb')));
    expect(await ids()).toEqual([`A-${thread}`]);
  }
});

test('a consumer’s name is one short line', () => {
  expect(['\0', ' My\n\u001B[31m agent '].map(consumerName)).toEqual(['unnamed', 'My [31m agent']);
  fc.assert(
    fc.property(fc.string({ unit: 'binary', maxLength: 300, size: 'max' }), (written) => {
      expect(consumerName(written)).toMatch(/^[^\p{C}\n]{1,64}$/u);
    }),
  );
});

test('the commands say what is wrong, with no stack trace and nothing on standard output', async () => {
  const file = join(tempDir({ 'threadwork.yaml': CONFIG }), 'threadwork.yaml');
  const runs = await Promise.all([
    threadwork(['mcp', '--config', `${file}.missing`]),
    threadwork(['handoffs', '--config', file]),
    threadwork(['handoffs', '--config', file, '--limit', '0']),
  ]);
  expect(runs).toEqual(
    [/cannot be read/, /There is no store/, /must be 1 to 200.*\nSee: threadwork handoffs --help/].map((words) => ({
      status: 1,
      out: '',
      err: expect.stringMatching(new RegExp(`^.*${words.source}.*\n$`)),
    })),
  );
});
