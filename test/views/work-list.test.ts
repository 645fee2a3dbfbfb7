import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { WorkActor } from '../../src/actors/hosting/work-actor.js';
import { dayOf, NO_COST } from '../../src/actors/spend/cost.js';
import { journal } from '../../src/persistence/journal.js';
import { openStore } from '../../src/persistence/lmdb.js';
import { createTables } from '../../src/persistence/store.js';
import { findWork } from '../../src/views/finding.js';
import { Viewer } from '../../src/views/viewer.js';
import { listWorks } from '../../src/views/work-list.js';
import { viewWork } from '../../src/views/work-view.js';
import { HELD } from '../../src/wording/views.js';
import { tempDir } from '../support/basics.js';
import { storeRequest } from '../support/stored-works.js';

const NOW = 1_800_000_000_000;
const HOUR = 3_600_000;
const request = { conversation: 'C0000001', thread: '1800000000.000100', author: 'U0000001', at: NOW };
const viewerOf = (store, aliases = []) => new Viewer({ store, now: () => NOW, aliases: () => aliases });

async function stored(writes) {
  const store = await openStore(tempDir());
  onTestFinished(() => store.close());
  await store.commit(writes);
  return store;
}

function allPages(viewer, query) {
  const ids: string[] = [];
  for (let after: string | undefined = '0'; after !== undefined;) {
    const page = listWorks(viewer, { ...query, after });
    ids.push(...page.works.map(({ id }) => id));
    after = page.next;
  }
  return ids;
}

test('under any filter and page size, each matching Work comes once: attention, then unfinished, then newest', async () => {
  const people = ['U0000001', 'U00000012', 'U0000002'];
  const rooms = ['C0000001', 'C00000012'];
  const thread = fc.record({
    conversation: fc.constantFrom(...rooms),
    authors: fc.array(fc.constantFrom(...people), { minLength: 1, maxLength: 3 }),
    // Few values, so that times tie.
    age: fc.constantFrom(10, 20, 30, HOUR, 100 * HOUR),
    ending: fc.constantFrom('idle', 'idle', 'queued', 'uncertain_delivery', 'refused'),
  });
  const filter = fc.record(
    {
      state: fc.constantFrom('idle', 'queued'),
      channel: fc.constantFrom(...rooms),
      person: fc.constantFrom(...people),
    },
    { requiredKeys: [] },
  );
  await fc.assert(
    fc.asyncProperty(
      fc.array(thread, { maxLength: 20 }),
      fc.array(fc.tuple(filter, fc.integer({ min: 1, max: 7 })), { minLength: 5 }),
      async (threads, queries) => {
        const ids: string[] = [];
        const store = await stored((tables) => {
          for (const [index, { conversation, authors, age, ending }] of threads.entries())
            for (const [turn, author] of authors.entries()) {
              const left = authors.length - 1 - turn;
              const one = {
                conversation,
                thread: `t${index}`,
                author,
                at: NOW - age - left,
                ending: left ? 'idle' : ending,
              };
              ids[index] = storeRequest(tables, one);
            }
        });
        for (const [{ state, channel, person }, limit] of queries) {
          const expected = threads
            .map(({ conversation, authors, age, ending }, index) => {
              const isBusy = ending === 'queued' || ending === 'uncertain_delivery';
              const isUrgent =
                ending === 'uncertain_delivery' || (isBusy && age >= HOUR) || (ending === 'refused' && age <= HOUR);
              const since = person && !isBusy && !isUrgent ? authors.length - 1 - authors.lastIndexOf(person) : 0;
              const matches =
                (!state || state === (isBusy ? ending : 'idle')) &&
                (channel ?? conversation) === conversation &&
                (!person || authors.includes(person));
              return { id: ids[index]!, matches, rank: isUrgent ? 0 : isBusy ? 1 : 2, age: age + since };
            })
            .filter(({ matches }) => matches)
            .toSorted((a, b) => a.rank - b.rank || a.age - b.age || (a.id < b.id ? 1 : -1));
          expect(allPages(viewerOf(store), { state, channel, person, limit: String(limit) })).toEqual(
            expected.map(({ id }) => id),
          );
        }
      },
    ),
    { numRuns: 30 },
  );
});

test('a page reads the same number of rows from 30 Works as from 600', () => {
  const rowsRead = (works) => {
    let reads = 0;
    const tables = createTables(() => {
      const rows = new Map<string, { key; value }>();
      const keys = (prefix, { limit }) =>
        [...rows.values()]
          .filter(({ key }) => prefix.every((part, at) => key[at] === part))
          .slice(0, limit)
          .map(({ key }) => ((reads += 1), key));
      const get = (key) => ((reads += 1), rows.get(String(key))?.value);
      return {
        get,
        keys,
        has: (key) => rows.has(String(key)),
        range: (prefix, range) => keys(prefix, Object(range)).map(get),
        put: (key, value) => void rows.set(String(key), { key, value }),
        remove: (key) => void rows.delete(String(key)),
      };
    });
    for (let n = 0; n < works; n += 1)
      storeRequest(tables, { ...request, thread: `t${n}`, author: n ? 'U0000001' : 'U0000002' });
    reads = 0;
    for (const query of [{}, { state: 'queued' }, { person: 'U0000002', channel: 'C0000001' }])
      listWorks(viewerOf(tables), query);
    return reads;
  };
  expect(rowsRead(600)).toBe(rowsRead(30));
});

test('an answer clears the trouble before it', async () => {
  const store = await stored((tables) => storeRequest(tables, { ...request, ending: 'refused' }));
  expect(listWorks(viewerOf(store), {})).toMatchObject({ attention: 1, works: [{ attention: { reason: 'refused' } }] });
  await store.commit((tables) => storeRequest(tables, { ...request, at: NOW + 1 }));
  expect(listWorks(viewerOf(store), {})).toMatchObject({ attention: 0, works: [{ attention: undefined }] });
});

test('a person or a channel is found by any name or ID, and a name that two share is refused', async () => {
  const store = await stored(({ names }) => {
    names.put(['person', 'U0000001'], { id: 'U0000001', name: 'Sam Sample' });
    names.put(['person', 'U0000002'], { id: 'U0000002', name: 'sam sample' });
    names.put(['person', 'U0000003'], { id: 'U0000003', name: 'U0000001' });
    names.put(['conversation', 'C0000001'], { id: 'C0000001', name: '#finance' });
  });
  const viewer = viewerOf(store, Object([{ id: 'U0000002', name: 'treasurer' }]));
  expect(['@Treasurer', ' u0000001 ', 'U0000009'].map((name) => viewer.idOf('person', name))).toEqual([
    'U0000002',
    'U0000001',
    'U0000009',
  ]);
  expect(['finance', '#FINANCE'].map((name) => viewer.idOf('conversation', name))).toEqual(['C0000001', 'C0000001']);
  expect(() => viewer.idOf('person', 'Sam Sample')).toThrow('names several. Give one ID: U0000001, U0000002');
  expect(() => viewer.idOf('conversation', 'general')).toThrow('No conversation called "general"');
});

test.each([
  [{ state: 'busy' }, 'must be one of: idle'],
  [{ limit: '0' }, '1 to 1000'],
  [{ limit: '1001' }, '1 to 1000'],
  [{ after: 'x' }, 'not the start of a page'],
])('%j is refused', async (query, message) => {
  const viewer = viewerOf(await stored(() => {}));
  expect(() => listWorks(viewer, query)).toThrow(message);
});

test('a Work is found by its ID or by a link, however either was pasted', async () => {
  let work = '';
  const store = await stored((tables) => (work = storeRequest(tables, request)));
  const link = 'https://sample.slack.com/archives/C0000001/p1800000000000100';
  const reply = 'https://sample.slack.com/archives/C0000001/p1800000099000500?cid=C0000001&thread_ts=1800000000.000100';
  const client = 'https://app.slack.com/client/T0000001/C0000001/thread/C0000001-1800000000.000100';
  const written = [
    work,
    work.slice(0, 9),
    ` \`${work.toUpperCase()}\`\n`,
    link,
    `<${link}|here>`,
    reply,
    reply.replace('&', '&amp;'),
    client,
  ];
  expect(written.map((one) => findWork(store, one))).toEqual(written.map(() => work));
  expect(() => findWork(store, link.replace('100', '200'))).toThrow('That thread has no Work');
  expect(() => findWork(store, `w${'0'.repeat(20)}`)).toThrow('There is no Work');
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.webUrl()), (junk) => {
      expect(() => findWork(store, junk)).toThrow('Give the whole ID');
    }),
  );
});

test('a long timeline is cut to its latest steps, and says so', async () => {
  let work = '';
  const store = await stored((tables) => {
    for (let n = 0; n < 10; n += 1) work = storeRequest(tables, { ...request, at: NOW + n });
  });
  const steps = (view) => view.timeline.flatMap((entry) => entry.step ?? []);
  const [whole, cut] = [viewWork(viewerOf(store), work), viewWork(viewerOf(store), work, 8)];
  expect([whole.shortened, steps(whole).length, whole.timeline.length]).toEqual([false, 40, 50]);
  expect([cut.shortened, cut.timeline]).toEqual([true, whole.timeline.slice(-10)]);
});

test('a Work that awaits a review never stalls, comes after the busy ones, and is found by its state', async () => {
  const ids: Record<string, string> = {};
  const store = await stored((tables) => {
    for (const [ending, age] of Object.entries({ idle: 10, awaiting_review: 20, queued: 30 }))
      ids[ending] = storeRequest(tables, { ...request, thread: ending, at: NOW - age, ending });
  });
  expect(allPages(viewerOf(store), {})).toEqual([ids.queued, ids.awaiting_review, ids.idle]);
  expect(allPages(viewerOf(store), { state: 'idle' })).toEqual([ids.idle]);
  const later = new Viewer({ store, now: () => NOW + 48 * HOUR, aliases: () => [] });
  expect(listWorks(later, { state: 'awaiting review' })).toMatchObject({
    works: [{ id: ids.awaiting_review, pending: 0, attention: undefined }],
    attention: 0,
  });
});

test('a Work that a pause or a cap holds says so, and is not stalled', async () => {
  const ids: Record<string, string> = {};
  const store = await stored((tables) => {
    const queue = (thread, author, at) => storeRequest(tables, { ...request, thread, author, at, ending: 'queued' });
    ids.alone = queue('alone', 'U0000001', NOW - HOUR);
    queue('shared', 'U0000001', NOW - HOUR);
    ids.shared = queue('shared', 'U0000002', NOW - HOUR + 1);
    tables.tallies.put([dayOf(NOW), 'person', 'U0000001'], { id: 'U0000001', cost: { ...NO_COST, reckoned: 5 } });
  });
  const notes = (caps = {}) => {
    const all = { daily: 25, perPerson: Infinity, people: new Map(), ...caps };
    const viewer = new Viewer({ store, now: () => NOW, aliases: () => [], caps: () => all });
    return [ids.alone!, ids.shared!].map((id) => viewWork(viewer, id)).map((row) => row.attention?.reason ?? row.held);
  };
  expect(notes()).toEqual(['stalled', 'stalled']);
  expect(notes({ perPerson: 5 })).toEqual([HELD.person, 'stalled']);
  expect(notes({ daily: 5 })).toEqual([HELD.daily, HELD.daily]);
  await store.commit(({ pause }) => pause.put(['pause'], { isPaused: true, at: NOW, since: NOW }));
  expect(notes()).toEqual([HELD.paused, HELD.paused]);
});

test('an offer to the owner has its channel and its time', async () => {
  const work = `n${'0'.repeat(20)}`;
  const destination = { conversation: 'personal:U0000001', thread: 'sms' };
  const offer = { id: 'o', kind: 'chore', chore: 'offer', about: 'g', author: 'U0000001', at: NOW, destination };
  const store = await stored((tables) => {
    tables.inputs.put([work, 'o'], offer);
    const { snapshot, moves } = new WorkActor(undefined).step({ type: 'notice', input: 'o', effects: ['e'] })!;
    tables.works.put([work], snapshot);
    journal(tables, work, NOW, moves);
  });
  expect(listWorks(viewerOf(store), {}).works).toMatchObject([{ id: work, place: 'SMS', askedAt: NOW }]);
});
