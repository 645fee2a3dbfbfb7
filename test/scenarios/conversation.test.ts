import { expect, test } from 'vitest';
import { BOT_USER } from '../../src/sandbox/workspace.js';
import { blab, say, use } from '../support/messages-api.js';
import { PEOPLE, PRICE, reveal, ROOMS, startWorld } from '../support/world.js';

const { treasurer, producer, crew } = PEOPLE;
const { general } = ROOMS;
const sourcesOf = (work) => [...new Set(work.turns.flatMap((turn) => turn.evidence.map((item) => item.source)))];

test('A1: two questions in one channel go on apart, each with its own session and sources', async () => {
  const w = await startWorld();
  const venue = w.ask(general, producer, 'Which loading dock?');
  const sound = w.ask(general, crew, 'Any microphones?');
  w.say(general, crew, 'One van?', venue);
  w.say(general, producer, 'A carpet for the drummer?', sound);
  const [venueWork, soundWork] = [await w.atRest(venue), await w.atRest(sound)];

  expect(w.replies(venue)).toEqual([expect.stringContaining('Rope Street'), expect.stringContaining('Re: One van?')]);
  expect(w.replies(sound)).toEqual([expect.stringContaining('radio'), expect.stringContaining('two metres')]);
  expect(venueWork.id).not.toBe(soundWork.id);
  expect([venueWork.sessions.length, soundWork.sessions.length]).toEqual([1, 1]);
  expect([sourcesOf(venueWork), sourcesOf(soundWork)]).toEqual([['docs/venue.md'], ['docs/sound.md']]);
  expect(w.model.about('One van?')[0]!.raw).not.toMatch(/microphones|drummer/);
  expect(w.model.about('A carpet')[0]!.raw).not.toMatch(/loading dock|One van/);
});

test('A2: a crew member continues the treasurer’s thread, is credited, and gains no finance access', async () => {
  // Anyone may be sent a restricted part, so only the crew member's own labels keep it from them.
  const w = await startWorld({ config: { direct_messages: { allow: 'team' } } });
  const thread = await w.exchange(general, treasurer, 'We expect 180 guests. Does the hall fit them?');
  w.say(general, crew, `The band is five people. ${PRICE.question}`, thread);
  const work = await w.atRest(thread);

  const { raw, prompt } = w.model.requests.at(-1)!;
  expect(raw).toMatch(/Tess Treasurer.*180 guests.*Casey Crew.*five people/s);
  expect(prompt).toMatch(
    /<message from="Casey Crew" room="#general" sent="\w+day \d{4}-\d\d-\d\d \d\d:\d\d \(Europe\/London\)">/,
  );
  expect(raw).not.toContain(PRICE.finance);
  expect(w.replies(thread)[1]).toContain(PRICE.team);

  expect(work.inputs.map((input) => [Object(input).author, input.status])).toEqual([
    [treasurer, 'done'],
    [crew, 'done'],
  ]);
  expect(work.turns.map(({ author, session }) => [author, session])).toEqual([
    [treasurer, 1],
    [crew, 1],
  ]);
  expect(new Set(work.turns[1]!.evidence.flatMap((item) => item.labels))).toEqual(new Set(['team']));
  expect(work.receipts.map((receipt) => receipt.message)).toEqual(w.slack.posts(general).map((post) => post.ts));
  expect(work.turns.map((turn) => turn.input)).toEqual(work.inputs.map((input) => input.id));

  // The same question in the same thread is read with the treasurer's labels when the treasurer asks it.
  expect(w.directTo(crew)).toEqual([]);
  await w.exchange(general, treasurer, PRICE.question, thread);
  await expect.poll(() => w.directTo(treasurer).join()).toContain(PRICE.finance);
  expect([...w.replies(thread), ...w.directTo(crew)].join()).not.toContain(PRICE.finance);
});

test('F7, F8: messages that arrive during a long turn wait, unseen, and are answered in order', async () => {
  const w = await startWorld();
  const slow = w.model.hold('first');
  const thread = w.ask(general, crew, 'first');
  await slow.reached;
  const later = ['second', 'third', 'fourth', 'fifth'].map((text) =>
    w.ask(general, producer, text, { ...thread, events: [] }),
  );
  for (const { ts } of later.toReversed()) w.slack.announce(general, ts, 'message');
  await w.acknowledged();

  const during = await w.work(thread);
  expect(during!.inputs.map((input) => input.status)).toEqual(['in_turn', 'queued', 'queued', 'queued', 'queued']);
  expect(w.model.requests).toHaveLength(1);
  slow.release();
  await w.atRest(thread);
  expect(w.replies(thread)).toEqual(['first', 'second', 'third', 'fourth', 'fifth'].map((text) => `Re: @JR ${text}`));
  expect(w.model.about('second')[0]!.raw).not.toContain('third');
});

test('F9: five mentions at once are each answered in their own thread, while a sixth is still thinking', async () => {
  const w = await startWorld();
  const slow = w.model.hold('slow');
  w.ask(general, crew, 'slow');
  await slow.reached;
  const threads = [1, 2, 3, 4, 5].map((n) => w.ask(general, crew, `topic${n}`));
  for (const [index, thread] of threads.entries()) {
    expect((await w.atRest(thread)).receipts).toHaveLength(1);
    expect(w.replies(thread)).toEqual([`Re: @JR topic${index + 1}`]);
  }
});

test('no more turns run at once than the limit', async () => {
  const w = await startWorld({ config: { limits: { concurrent_turns: 2 } } });
  const slow = w.model.hold('slow');
  const threads = [1, 2, 3].map((n) => w.ask(general, crew, `slow ${n}`));
  await w.acknowledged();
  await expect.poll(() => w.model.requests.length).toBe(2);
  const states = await Promise.all(threads.map(async (thread) => (await w.work(thread))!.state));
  expect(states).toEqual(['in_turn', 'in_turn', 'queued']);
  slow.release();
  for (const thread of threads) expect((await w.atRest(thread)).receipts).toHaveLength(1);
});

test('tagged into a thread midway, it reads what was said, and later talk is only context', async () => {
  const w = await startWorld();
  const thread = w.say(general, producer, 'The caterers want 14:00');
  for (let n = 0; n < 45; n += 1) w.say(general, crew, `detail ${n}`, { ...thread, events: [] });
  await w.exchange(general, crew, 'sum up', thread);
  expect(w.model.requests[0]!.prompt).toMatch(/from="Pat Producer">\nThe caterers want 14:00.*detail 44.*sum up/s);

  w.say(general, producer, 'Make that 15:00', thread);
  const { work, replies } = await w.exchange(general, crew, 'and now?', thread);
  expect(replies).toHaveLength(2);
  expect(w.model.requests[1]!.prompt).toMatch(/^<earlier_message from="Pat Producer">\nMake that 15:00/);
  expect(work.origin).toBe('joined');
});

test('in a thread that it joined, the person it asked may answer without a mention', async () => {
  const w = await startWorld();
  w.model.script = ({ question }) => say(question.includes('book') ? 'For which date?' : 'Noted.');
  const thread = await w.exchange(general, crew, 'can we book?', w.say(general, producer, 'About the hall'));
  w.say(general, producer, 'No idea', thread);
  w.say(general, crew, 'The 17th', thread);
  await w.atRest(thread);
  expect(w.model.requests.map((request) => request.question)).toEqual(['@JR can we book?', 'The 17th']);
});

test('it still answers when the thread cannot be read, and reads it at the next turn', async () => {
  const w = await startWorld();
  w.sandbox.intercept('conversations.replies', ({ respond }) => respond({ ok: false, error: 'internal_error' }));
  const thread = w.say(general, producer, 'The caterers want 14:00', { events: [] });
  const { work, replies } = await w.exchange(general, crew, 'sum up', thread);
  expect(replies).toHaveLength(1);
  expect(w.model.requests[0]!.prompt).toContain('could not be read');
  expect(work.turns[0]!.gaps.map(reveal)).toEqual(['The earlier messages in this thread could not be read.']);

  await w.exchange(general, crew, 'try again', thread);
  expect(w.model.requests[1]!.prompt).toContain('The caterers want 14:00');
});

test('a mention that was first read as history is still answered when its event comes', async () => {
  const w = await startWorld();
  const root = w.say(general, producer, 'About the hall');
  const delayed = w.ask(general, producer, 'earlier', { ...root, events: [] });
  await w.exchange(general, crew, 'later', root);
  w.slack.announce(general, delayed.ts, 'app_mention');
  await w.atRest(root);
  expect(w.replies(root)).toEqual(['Re: @JR later', 'Re: @JR earlier']);
});

test('a reply that overtakes the mention that starts its thread is not lost', async () => {
  const w = await startWorld();
  const thread = w.ask(general, crew, 'first', { events: [] });
  w.say(general, crew, 'second', thread);
  await w.acknowledged();
  w.slack.announce(general, thread.ts, 'message');
  await w.atRest(thread);
  expect(w.replies(thread)).toEqual(['Re: @JR first', 'Re: second']);
});

test('the model may stay silent on an untagged reply, and not on a mention', async () => {
  const w = await startWorld();
  w.model.script = (request) => (request.round === 0 ? use('stay_silent') : blab(request));
  const thread = await w.exchange(general, crew, 'ping');
  w.say(general, producer, 'nice', thread);
  const { work, replies } = await w.exchange(general, crew, 'again', thread);
  expect(replies).toEqual(['Re: @JR ping', 'Re: @JR again']);
  expect(work.turns.map((turn) => turn.outcome)).toEqual(['drafted', 'silent', 'drafted']);
});

test('a status shows while it works, and goes when it has finished', async () => {
  const w = await startWorld();
  const slow = w.model.hold('slow');
  const { thread } = w.ask(general, crew, 'slow');
  await w.sandbox.until(() => w.slack.statuses.has(thread));
  expect(w.slack.posts(general)).toEqual([]);
  slow.release();
  await w.sandbox.until(() => w.slack.posts(general).length > 0 && !w.slack.statuses.has(thread));
  expect(w.slack.posts(general)).toMatchObject([{ user: BOT_USER, thread_ts: thread }]);
});
