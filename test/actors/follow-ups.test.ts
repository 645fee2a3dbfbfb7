import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { stateOf } from '../../src/actors/follow-ups/standing.js';
import { nextInputId } from '../../src/actors/turn/inputs.js';
import { LOOK_MS, venueRuntime } from '../support/venue-runtime.js';

const [MINUTE_MS, HOUR_MS, DAY_MS] = [60_000, 3_600_000, 86_400_000];
/** A Thursday. London's clocks go forward on Sunday the 28th. */
const THURSDAY = Date.parse('2027-03-25T12:00:00Z');

async function inLondon(words) {
  const h = await venueRuntime({ timeZone: 'Europe/London', now: THURSDAY });
  const request = await h.say(words);
  const fired = () => h.store.inputs.list([]).flatMap((input) => (input.kind === 'follow_up' ? [input] : []));
  return Object.assign(h, {
    request,
    fired,
    made: () => h.venue.posts().filter((text) => text.startsWith('Following up')),
    states: () => h.store.followUps.list([]).map((one) => stateOf(h.store, one)),
    until: (time) => h.pass(Date.parse(time) - h.clock.now()),
  });
}

test('one for Monday at nine falls due at nine by the new clocks, and not a minute before', async () => {
  const h = await inLondon('follow up Monday');
  expect(h.venue.posts()).toEqual([expect.stringContaining('on Mon 29 Mar 2027 at 09:00 (Europe/London)')]);
  await h.until('2027-03-29T07:59:00Z');
  expect([h.made(), h.states()]).toEqual([[], ['waiting']]);
  await h.pass(MINUTE_MS);
  expect([h.made(), h.states()]).toEqual([['Following up, as Sample Asker asked.'], ['delivered']]);
  await h.pass(30 * DAY_MS);
  expect([h.made().length, h.store.agenda.list([])]).toEqual([1, []]);
});

test('a daily one keeps its hour when the clocks change, and days of downtime make one late post', async () => {
  const h = await inLondon('follow up every day at 9');
  for (let hours = 0; hours < 72; hours += 1) await h.pass(HOUR_MS);
  await h.restart(Date.parse('2027-04-02T15:00:00Z'));
  await h.until('2027-04-03T08:00:00Z');
  expect(h.fired().map(({ at }) => new Date(at).toISOString().slice(5, 16))).toEqual([
    '03-26T09:00',
    '03-27T09:00',
    '03-28T08:00',
    '04-02T15:00',
    '04-03T08:00',
  ]);
  expect(h.made().map((text) => text.includes('later than'))).toEqual([false, false, false, true, false]);

  await h.say('cancel follow-up', h.request.thread);
  await h.pass(2 * DAY_MS);
  expect([h.made().length, h.states()]).toEqual([5, ['cancelled']]);
});

test('it fires once, and only when the clock has reached it, however restarts and settings of the clock fall', async () => {
  const due = Date.parse('2027-03-26T09:00:00Z');
  const move = fc.tuple(fc.constantFrom('restart', 'set'), fc.integer({ min: -30, max: 30 }));
  const moves = fc.sample(fc.array(move, { minLength: 2, maxLength: 5 }), 8);
  for (const run of moves) {
    const h = await inLondon('follow up Friday');
    let wasReached = false;
    for (const [how, hours] of run) {
      if (how === 'restart') await h.restart(due + hours * HOUR_MS);
      else h.setClock(due + hours * HOUR_MS);
      await h.pass(MINUTE_MS);
      wasReached ||= hours >= 0;
      expect(h.made(), JSON.stringify(run)).toHaveLength(Number(wasReached));
    }
  }
});

test('one that falls due on a full disk is made once there is room', async () => {
  const h = await inLondon('follow up Friday');
  h.isDiskFull = true;
  h.clock.advance(DAY_MS);
  await expect.poll(() => h.log.lines.join()).toContain('could not be queued');
  h.isDiskFull = false;
  await expect.poll(() => (h.clock.advance(MINUTE_MS), h.states())).toEqual(['delivered']);
  expect(h.made()).toHaveLength(1);
});

test('one that waits for a source fires once, when an edit has come to rest', async () => {
  const h = await inLondon('follow up when a changes');
  for (const text of [h.text, h.text, 'Doors open at e', 'Doors open at eight.']) {
    h.text = text;
    await h.pass(LOOK_MS);
  }
  expect(h.made()).toEqual([]);
  for (const text of [h.text, 'Doors open at nine.', 'Doors open at nine.']) {
    h.text = text;
    await h.pass(LOOK_MS);
  }
  expect(h.made()).toEqual(['Following up, as Sample Asker asked. a has changed.']);
});

test('a change to a source is not told in a room that may read less than it could', async () => {
  const h = await inLondon('follow up when a changes');
  h.venue.readers.push({ account: 'U0SAMPLE04', standing: 'member' });
  h.text = 'Doors open at eight.';
  for (let looks = 0; looks < 2; looks += 1) await h.pass(LOOK_MS);
  expect([h.made(), h.states()]).toEqual([[], ['source_gone']]);
  expect(h.store.effects.list([]).at(-1)!.destination).toEqual({ person: h.venue.author });
});

test('deleting the message calls it off, and so does a bare "stop", which says so', async () => {
  const h = await inLondon('follow up Friday');
  await h.accept({ type: 'deleted', id: h.request.id, thread: h.request.thread });
  const second = await h.say('follow up Friday at 10');
  await h.say('status', second.thread);
  await h.say('stop', second.thread);
  expect(h.venue.posts().slice(-2)).toEqual([
    expect.stringContaining('You have a follow-up set here'),
    expect.stringContaining('Cancelled follow-up'),
  ]);
  await h.pass(2 * DAY_MS);
  expect([h.made(), h.states().toSorted(), h.store.agenda.list([])]).toEqual([[], ['cancelled', 'withdrawn'], []]);
});

test('someone who has left the room is told alone, and nothing is posted there in their name', async () => {
  const h = await inLondon('follow up every day');
  h.venue.readers[0] = { account: 'U0SAMPLE04', standing: 'member' };
  await h.pass(DAY_MS);
  expect([h.venue.posts().slice(1), h.states()]).toEqual([[expect.stringContaining('you have left')], ['orphaned']]);
});

test('a time that cannot be used, and an eleventh follow-up, get a reason and set nothing', async () => {
  const h = await inLondon('follow up today');
  for (const words of ['follow up 4/5', 'follow up some time']) await h.say(words);
  expect(h.venue.posts()).toEqual(
    [/has passed/, /more than one day/, /can't tell when/].map((why) => expect.stringMatching(why)),
  );
  for (let hours = 1; hours <= 11; hours += 1) await h.say(`follow up in ${hours} hours`, h.request.thread);
  expect([h.venue.posts().at(-1), h.states().length]).toEqual([expect.stringContaining('my limit'), 10]);
});

test('part of a time is never taken for the whole of it', async () => {
  const h = await inLondon('follow up every other Friday');
  for (const when of ['the day after tomorrow', 'every Monday and Thursday']) await h.say(`follow up ${when}`);
  expect([h.states(), new Set(h.venue.posts())]).toEqual([[], new Set([expect.stringContaining("can't tell when")])]);
});

test('the cancel that a confirmation gives works with no mention, in a muted thread with others in it', async () => {
  const h = await inLondon('follow up every day');
  const { thread } = h.request;
  await h.say('mute', thread);
  await h.accept({ type: 'posted', message: { ...h.venue.say('Noted', thread), author: 'U0SAMPLE04' } });
  await h.accept({ type: 'posted', message: h.venue.say(/`(cancel .*)`/.exec(h.venue.posts()[0]!)![1], thread) });
  await h.rest();
  expect(h.states()).toEqual(['cancelled']);
});

test('a repeating one in a room that is gone ends, and its requester is told once', async () => {
  const h = await inLondon('follow up every day');
  h.venue.channel.audience = () => Object(Promise.resolve({ ok: false, why: 'gone', code: 'channel_not_found' }));
  for (let days = 0; days < 2; days += 1) await h.pass(DAY_MS);
  expect([h.venue.posts().slice(1), h.states()]).toEqual([[expect.stringContaining('no longer open')], ['orphaned']]);
});

test('someone who has left the room is not told that its source has just changed', async () => {
  const h = await inLondon('follow up when a changes');
  h.venue.readers[0] = { account: 'U0SAMPLE04', standing: 'member' };
  h.text = 'Doors open at eight.';
  for (let looks = 0; looks < 2; looks += 1) await h.pass(LOOK_MS);
  expect([h.venue.posts().length, h.states()]).toEqual([1, ['orphaned']]);
});

test.each(['m1', 'm1~0123abcd~', 'm1~0123abcd~~~', 'm1~ffffffff~00000007'])(
  'inputs after %s keep their order and their length',
  (id) => {
    const ids = [id];
    for (let count = 0; count < 2000; count += 1)
      ids.push(
        nextInputId(
          Object({ restores: { getIntact: () => undefined }, inputs: { last: () => ({ id: ids.at(-1) }) } }),
          'w0123abcdef',
        ),
      );
    expect([...new Set([...ids, 'm2'])].toSorted()).toEqual([...ids, 'm2']);
    expect(ids.at(-1)!.length).toBeLessThan(40);
  },
);
