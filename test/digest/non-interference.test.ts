// Promise 4 for the digest: two worlds that differ only in what the owner may not read give the same one.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ROOM_REACH } from '../../src/actors/digest/rooms.js';
import { MAX_ROOMS } from '../../src/actors/digest/survey.js';
import { storeRequest } from '../support/stored-works.js';
import { DAY, HOUR, openOffice } from './office.js';

const act = (rooms, kinds) =>
  fc.record({ room: fc.constantFrom(...rooms), kind: fc.constantFrom(...kinds), pick: fc.nat(9) });
const open = act(
  ['general', 'ours', 'joined', 'dm-fran'],
  ['ask', 'ask', 'reply', 'add', 'decline', 'unsure', 'research'],
);
const hidden = act(
  ['theirs', 'broken', 'dm-tess'],
  ['ask', 'link', 'link', 'link', 'reply', 'decline', 'unsure', 'research', 'delete', 'separate', 'flood'],
);
const step = fc.record({
  open,
  hidden: fc.array(hidden, { maxLength: 3, size: 'max' }),
  next: fc.constantFrom('nothing', 'nothing', 'ask', 'morning'),
});

/** More Works, and more rooms, than a digest has room for. */
function flood({ store, clock, rooms }) {
  return store.commit((tables) => {
    for (let index = 0; index < ROOM_REACH + MAX_ROOMS + 2; index += 1) {
      const conversation = index <= ROOM_REACH ? 'theirs' : `flood${index}`;
      rooms[conversation] = ['tess'];
      const at = clock.now();
      storeRequest(tables, { conversation, thread: `f${index}`, author: 'tess', at, ending: 'awaiting_review' });
    }
  });
}

async function digestsOf(steps, isBusy) {
  const o = await openOffice({ secret: isBusy ? 'Sam is leaving.' : 'Nobody is leaving.' });
  o.settings = { every: 'day' };
  o.rooms.broken = ['tess'];
  await o.pass(0);
  const said = { open: [] as Awaited<ReturnType<typeof o.say>>[], hidden: [] as Awaited<ReturnType<typeof o.say>>[] };
  let floods = 0;

  async function play(side, { room, kind, pick }) {
    const [own, earlier] = [said[side], said.open].map((all) => all[pick % all.length]);
    const authorIn = (where) => (where === 'dm-fran' ? 'fran' : 'tess');
    if (kind === 'flood') return (floods += 1) === 1 && flood(o);
    if (own && kind === 'delete') return o.remove(own).then(() => o.settled());
    if (own && ['reply', 'add', 'separate'].includes(kind)) {
      const { thread } = own;
      const isAside = kind === 'add' && thread.conversation === 'ours';
      const text = kind === 'separate' ? kind : `${kind} ${side} ${pick}`;
      return o.say(thread.conversation, isAside ? 'casey' : authorIn(thread.conversation), text, {
        thread,
        aside: isAside,
      });
    }
    const link =
      kind === 'link' && earlier ? ` decline see:${earlier.thread.conversation}/${earlier.thread.thread}` : '';
    return said[side].push(await o.say(room, authorIn(room), `${kind} ${side} ${pick}${link}`));
  }

  for (const { open: seen, hidden: secrets, next } of steps) {
    // The owner comes into #joined only for each digest, so its answers draw on a source that is not theirs.
    o.rooms.joined = ['tess'];
    o.failing.clear();
    await play('open', seen);
    await o.pass(HOUR);
    for (const secret of isBusy ? secrets : []) await play('hidden', secret);
    o.rooms.joined.push('fran');
    if (isBusy) o.failing.add('broken');
    if (next === 'ask') await o.digest();
    if (next === 'morning') await o.pass(DAY);
  }
  await o.digest();
  const isShared = (rooms = {}) => 'theirs' in rooms || 'dm-tess' in rooms;
  const shared = o.store.summaries.list([]).filter(({ rooms }) => isShared(rooms)).length;
  const secretGaps = o.posts.filter(
    ({ text, destination }) => text.includes('Sam is') && Object(destination).conversation === 'joined',
  );
  return { digests: o.sent(), shared, floods, secretGaps: secretGaps.length };
}

test('hidden rooms, DMs and sources change no line, count, order or limit of a digest', async () => {
  const tally = { shared: 0, floods: 0, secretGaps: 0, lines: 0 };
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 8 }), async (steps) => {
      const [quiet, busy] = await Promise.all([digestsOf(steps, false), digestsOf(steps, true)]);
      expect(busy.digests).toEqual(quiet.digests);
      for (const name of ['shared', 'floods', 'secretGaps']) tally[name] += busy[name];
      tally.lines += busy.digests.join().split(' asked: ').length - 1;
    }),
    { numRuns: Number(process.env.WORLDS ?? 4), endOnFailure: true },
  );
  // Two worlds with nothing to hide would be alike too. `shared`: a hidden room did join a Work that the owner sees.
  expect(Object.values(tally)).not.toContain(0);
}, 600_000);
