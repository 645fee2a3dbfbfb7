import { writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { Handoffs } from '../../src/actors/handoffs/handoffs.js';
import { withAllMembers } from '../../src/actors/memory/all-members.js';
import { Repairs } from '../../src/actors/repairs/repairs.js';
import { Ledger } from '../../src/handoffs/ledger.js';
import { Reading } from '../../src/handoffs/reading.js';
import { OwnerSight } from '../../src/handoffs/sight.js';
import { openMemory } from '../../src/memory/open.js';
import { openLedger } from '../../src/persistence/lmdb.js';
import { combined } from '../../src/sources/combined.js';
import { fencedLibrary, HOUR, openOffice } from '../digest/office.js';
import { tempDir } from '../support/basics.js';

const idOf = ({ thread }) => `${thread.conversation}-${thread.thread}`;
const postsOf = ({ entries }) => entries.filter(({ type }) => type === 'post');

/** The digest's office, with memory, repairs and handoffs. `asked` is all that its model was sent. */
async function start({ library, hasNoModel }: { library?: object; hasNoModel?: boolean } = {}) {
  const asked: string[] = [];
  let sight;
  const o = await openOffice({
    around(parts) {
      const { store, clock, log } = parts;
      const settings = { name: 'JR', policy: parts.policy(), lists: [], memory: { read: true, write: true } };
      const memory = openMemory(Object({ config: () => settings, dataDir: tempDir(), store, env: {}, clock, log }));
      const sources = combined([library ?? parts.sources, memory.sources]);
      sight = () => new OwnerSight(store, settings, sources);
      const converse = (request) => (asked.push(JSON.stringify(request.entries)), parts.provider.converse(request));
      const features = (given) => [
        ...parts.features(given),
        new Handoffs(given),
        new Repairs({ ...given, settings: () => ({}), mayRemember: () => true }),
        ...memory.features(given),
      ];
      const provider = { ...parts.provider, converse, hasNoModel };
      return { ...parts, sources, provider, features, channel: withAllMembers(parts.channel) };
    },
  });
  const ledger = await openLedger(tempDir());
  onTestFinished(() => ledger.close());
  const reading = () => new Reading(sight(), new Ledger(ledger, 'fran', o.clock));
  return Object.assign(o, { asked, reading, handoff: async (message) => (await reading().find(idOf(message)))! });
}

test('an answer that was corrected says by whom, and is not the outcome again once its repair is erased', async () => {
  const o = await start();
  await o.say('general', 'tess', 'remember that the caterer is Bloom');
  const question = await o.say('general', 'casey', 'Which day is load-in?');
  const objection = await o.say('general', 'tess', 'That is wrong. Ask the caterer', { thread: question.thread });
  const corrections = [{ by: { id: 'tess', name: 'tess' }, message: objection.id }];
  const before = await o.handoff(question);
  expect(postsOf(before)).toMatchObject([{ text: 'An answer.', corrections }, { id: before.outcome }]);
  expect(before.status).toBe('answered');

  await o.say('general', 'tess', 'forget the caterer is Bloom');
  await expect.poll(() => (o.clock.advance(0), o.store.erasures.list([]))).toEqual([]);
  const after = await o.handoff(question);
  expect(after).toMatchObject({ status: 'outdated', outcome: before.outcome });
  expect(postsOf(after).map(({ text, outdated }) => text ?? outdated)).toEqual(['An answer.', 'sources_changed']);
  expect(JSON.stringify(after)).not.toContain('Bloom');

  await o.remove(objection);
  expect(JSON.stringify(await o.handoff(question))).not.toMatch(/corrections|tess/);
});

test('a correction in a room that the owner may not read leaves no trace, and one that they may read does', async () => {
  const o = await start();
  const question = await o.say('general', 'casey', 'Which day is load-in?');
  const before = await o.handoff(question);
  await o.say('theirs', 'tess', 'see:general/t1 is wrong');
  expect(o.store.objections.list([])).toHaveLength(1);
  expect(await o.handoff(question)).toEqual(before);

  await o.say('general', 'tess', 'That is wrong', { thread: question.thread });
  await o.removeLastPost();
  expect(await o.handoff(question)).toMatchObject({ status: 'outdated', outcome: before.outcome });
});

test('a reply that names a source stands though the owner may read more of it, until it changes', async () => {
  const { library, venue } = fencedLibrary();
  const o = await start({ library, hasNoModel: true });
  const question = await o.say('general', 'casey', 'Which day is load-in?');
  await o.say('general', 'tess', 'correction: it is in venue.md', { thread: question.thread });
  const reply = async () => postsOf(await o.handoff(question)).at(-1);
  expect(await reply()).toMatchObject({ kind: 'report', text: expect.stringContaining('venue.md') });
  writeFileSync(venue, '# Venue\n\nThe hall seats 150.\n');
  expect(await reply()).toMatchObject({ outdated: 'sources_changed' });
});

test('a deleted listing leaves the handoff, and the session that had heard it', async () => {
  const o = await start();
  await o.say('general', 'tess', 'remember that the door code is QX-11');
  const listing = await o.say('general', 'tess', 'what do you remember');
  const { thread } = listing;
  const post = String(o.posts.length);
  await o.say('general', 'tess', 'Where are vans parked?', { thread });
  expect([o.asked.at(-1), JSON.stringify(await o.handoff(listing))]).toEqual(
    Array(2).fill(expect.stringContaining('QX-11')),
  );
  await o.runtime().accept({ type: 'deleted', id: `${post}@general`, thread, post });
  await o.say('general', 'tess', 'And bicycles?', { thread });
  const handoff = await o.handoff(listing);
  expect(postsOf(handoff).map(({ text, outdated }) => text ?? outdated)).toEqual(['message_changed', 'An answer.']);
  expect(o.asked.at(-1)).toContain('bicycles');
  expect(o.asked.at(-1) + JSON.stringify(handoff)).not.toContain('QX-11');
});

test('one that was reported gone is listed again when its room comes back', async () => {
  const o = await start();
  const id = idOf(await o.say('ours', 'tess', 'Is the hall free?'));
  const changes = async () => {
    const { gone, handoffs } = await o.reading().changes('agent', { limit: 5 });
    return [gone, handoffs.map((handoff) => handoff.id)];
  };
  await o.reading().fetch('agent', id);
  o.failing.add('ours');
  o.runtime().audienceChanged('ours');
  await expect.poll(() => (o.clock.advance(0), changes())).toEqual([[id], []]);
  o.failing.clear();
  await expect.poll(() => (o.clock.advance(HOUR), changes())).toEqual([[], [id]]);
  expect(await o.reading().fetch('agent', id)).toMatchObject({ revision: 1, lastFetched: undefined });
  expect(await changes()).toEqual([[], []]);
});

test('asking for the digest makes no handoff, and changes none', async () => {
  const o = await start();
  const { thread } = await o.say('general', 'tess', 'Is the hall free?');
  const list = () => o.reading().list({ limit: 5 });
  const before = await list();
  expect(await o.digest()).toContain('hall');
  await o.say('general', 'fran', 'digest', { thread });
  expect([before.handoffs.length, await list()]).toEqual([1, before]);
});
