import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { Labelled } from '../../src/access/gate.js';
import { causeOf, deliver, noticeEffect } from '../../src/actors/delivery/effects.js';
import { diagnose } from '../../src/actors/repairs/diagnosis.js';
import { Repairs } from '../../src/actors/repairs/repairs.js';
import { joinActors } from '../../src/actors/runtime.js';
import { openConfig } from '../../src/config/config.js';
import { openStore } from '../../src/persistence/lmdb.js';
import { Fault } from '../../src/persistence/repair-records.js';
import { offlineProvider } from '../../src/providers/offline.js';
import { ManualClock, memoryLog, tempDir } from '../support/basics.js';
import { ownVenue } from '../support/own-channel.js';

const HOUR_MS = 3_600_000;
const LIST = { id: 'F0REPAIRS1', label: 'team', columns: {} };
const layout = { name: 'Repairs', columns: { title: 'title', notes: 'notes' }, statuses: [] };
const FAILING = { ok: false, why: 'failing', code: 'scripted' };
const REFUSED = { type: 'refused', code: 'scripted' };

/** The real actors, between a channel and a List that do as they are told. */
async function hosted() {
  const [store, clock, log] = [await openStore(tempDir()), new ManualClock(), memoryLog()];
  const tasks: object[] = [];
  const h = Object({
    store,
    clock,
    tasks,
    creates: 0,
    sends: 0,
    mayRemember: false,
    post: null,
    read: null,
    create: null,
  });
  const cells = { assignees: [], completed: false, due: null, status: null };
  const lists = {
    read: () => Promise.resolve(h.read ?? { ok: true, value: { layout, tasks } }),
    item: (_, id) => Promise.resolve({ ok: true, value: { layout, task: tasks[Number(id) - 1] } }),
    create(_, __, { title, note: notes }) {
      h.creates += 1;
      const task = { id: String(tasks.length + 1), title, notes, cells, others: [] };
      return Promise.resolve(h.create ?? { type: 'accepted', item: String(tasks.push(task)) });
    },
  };
  const venue = ownVenue({ lists });
  const channel = {
    ...venue.channel,
    send: async (post, text) => ((h.sends += 1), h.post ?? venue.channel.send(post, text)),
  };
  const passage = new Labelled({ source: 'a.md', heading: '', text: 'Doors open at six.' }, ['team'], {
    source: 'a.md',
    revision: '1',
  });
  const passages = () => Promise.resolve([passage]);
  const config = openConfig('sample/threadwork.yaml', log)();
  const digest = {
    chore: (job, input) =>
      input.chore === 'digest'
        ? Promise.resolve(
            deliver('drafted', job.work, [noticeEffect(causeOf(input), 'digest', new Labelled('Hello', ['public']))]),
          )
        : undefined,
  };
  const join = (hasRepairs = true) =>
    joinActors({
      ...config,
      store,
      clock,
      log,
      channel,
      assistantName: 'JR',
      provider: offlineProvider,
      sources: {
        conversations: () => [],
        search: passages,
        read: passages,
        countIntact: (_, all) => Promise.resolve(all.length),
      },
      policy: () => config.policy,
      lists: () => [LIST],
      features(parts) {
        h.supervisor = parts.supervisor;
        const own = { settings: () => ({ list: LIST.id }), mayRemember: () => h.mayRemember };
        return hasRepairs ? [digest, new Repairs({ ...parts, ...own })] : [];
      },
    });
  let runtime = join();
  onTestFinished(() => runtime.stop().then(() => store.close()));
  await runtime.start();
  let isFiling = true;
  /** With `stepMs`, time passes until every wait has ended. */
  const rest = (stepMs = 0) =>
    expect
      .poll(() => {
        if (store.deadlines.keys([]).length > 0) clock.advance(stepMs);
        return [...store.unfinished.keys([]), ...(isFiling ? store.shelves.keys(['repairs_unfiled']) : [])];
      })
      .toEqual([]);
  return Object.assign(h, {
    rest,
    posts: venue.posts,
    filings: () => store.shelves.list(['repairs']).map(({ work }) => store.repairs.require([work]).filing),
    async say(text, thread?) {
      const message = { ...venue.say(text, thread), at: clock.now(), revision: clock.now() * 1000 };
      await runtime.accept({ type: 'posted', message });
      return message.thread;
    },
    async restart(hasRepairs) {
      await runtime.stop();
      [runtime, isFiling] = [join(hasRepairs), hasRepairs];
      await runtime.start();
    },
  });
}

test('an outage leaves an item for each failure, even across a stop before any is filed, and does not flood the List', async () => {
  const h = await hosted();
  await h.restart(false);
  h.post = REFUSED;
  const fail = async (count) => {
    for (let n = 0; n < count; n += 1) await h.say('When do doors open?');
    await h.rest();
  };
  await fail(12);
  expect(h.filings()).toEqual(Array(12).fill(undefined));
  // One that cannot be read back stops no other.
  await h.store.commit(({ shelves }) => shelves.put(['repairs_unfiled', 0, 'rlost'], { work: 'rlost', at: 0 }));
  await h.restart(true);
  await h.rest();
  expect(h.tasks).toHaveLength(5);
  expect(h.filings().filter((filing) => filing?.in === 'store' && filing.why === 'too_many')).toHaveLength(7);

  const sizes: number[] = [];
  for (const hours of [2, 2, 2, 2, 24]) {
    h.clock.advance(hours * HOUR_MS);
    await fail(6);
    sizes.push(h.tasks.length);
  }
  expect(sizes).toEqual([10, 15, 20, 20, 25]);

  // Another kind is counted apart.
  Object.assign(h, { post: null, mayRemember: true });
  const thread = await h.say('When do doors open?');
  await h.rest();
  await h.say('correction: a.md is out of date', thread);
  await h.rest();
  expect(h.tasks.at(-1)).toMatchObject({ title: expect.stringContaining('stale source') });
  expect(h.posts().at(-1)).toContain('say `remember <the fact>`');
});

test.each([
  ['refuses it', { create: REFUSED }, 'refused', 1],
  ['never says whether it was created', { create: { type: 'unknown' } }, 'unknown', 1],
  ['cannot be read', { read: FAILING }, 'unreachable', 0],
])('if the List %s, the item says so, is not sent again, and files no other', async (_, list, result, creates) => {
  const h = Object.assign(await hosted(), list, { post: REFUSED });
  await h.say('When do doors open?');
  await h.rest(HOUR_MS);
  expect(h.filings()).toMatchObject([{ in: 'list', ended: { result } }]);
  // The answer, and the notice that it was refused.
  expect([h.creates, h.sends]).toEqual([creates, 2]);
});

test.each([
  ['refused', REFUSED, 'scripted'],
  ['given up', { type: 'retry_later', cause: FAILING }, 'undeliverable'],
])('a chore whose post is %s tells nobody that they asked, and leaves one item', async (_, post, code) => {
  const h = Object.assign(await hosted(), { post });
  const destination = { conversation: 'room', thread: 'm1' };
  const input = { id: 'due', kind: 'chore', chore: 'digest', about: '', author: 'U0SAMPLE01', at: 0, destination };
  await h.supervisor.change('d1', () => ({
    events: [{ type: 'input', input: input.id }],
    writes: ({ inputs }) => inputs.put(['d1', input.id], input),
  }));
  await h.rest(HOUR_MS);
  expect(h.store.effects.list(['d1']).map(({ key }) => key)).toEqual(['due#digest']);
  expect(h.store.repairs.list([])).toMatchObject([{ failure: 'failed_delivery', code, works: ['d1'] }]);
});

test('a diagnosis names only a source that was seen, and a failure only where the records allow one', () => {
  const source = fc.constantFrom('a.md', 'b.md', 'c.md');
  const passages = fc.array(
    fc.record({ source, revision: fc.constantFrom('1', '2'), labels: fc.constantFrom(['team'], ['finance']) }),
    { maxLength: 4 },
  );
  const claim = fc.record({ fault: fc.constantFrom(...Fault.options), source: fc.option(source, { nil: undefined }) });
  const faults = new Set();
  fc.assert(
    fc.property(claim, passages, fc.array(source), passages, (claimed, seen, cited, now) => {
      const { fault, sources } = diagnose(claimed, { seen, cited, clearance: ['team'] }, now);
      const wasSeen = (one) => seen.some((other) => other.source === one.source && other.revision === one.revision);
      const isMissed = (one) => now.includes(one) && !wasSeen(one) && one.labels.includes('team');
      faults.add(fault);
      if (!fault.endsWith('_source')) return sources.every((one) => wasSeen(one) && cited.includes(one.source));
      return (
        fault === claimed.fault && sources.length > 0 && sources.every(fault === 'stale_source' ? wasSeen : isMissed)
      );
    }),
  );
  expect(faults).toEqual(new Set(Fault.options));
});

test('the List for repairs must be one of the configured Lists, and may be given by its link', () => {
  const open = (repairs) => {
    const text = `owner: fran\npeople: { fran: {} }\nlists: [{ id: F0REPAIRS1, audience: team }]\nrepairs: ${repairs}`;
    return openConfig(`${tempDir({ 'threadwork.yaml': text })}/threadwork.yaml`, memoryLog())().repairs.list;
  };
  const written = ['', '{ list: }', '{ list: f0repairs1 }', '{ list: "https://a.slack.com/lists/T01/F0REPAIRS1" }'];
  expect(written.map(open)).toEqual([undefined, undefined, LIST.id, LIST.id]);
  expect(() => open('{ list: F0ANOTHER1 }')).toThrow(/4.*F0ANOTHER1, which is not listed under lists/);
  expect(() => open('F0REPAIRS1')).toThrow('must be like { list: F012AB3CD }');
});
