import { expect, test } from 'vitest';
import { BOT_USER } from '../../src/sandbox/workspace.js';
import { say } from '../support/messages-api.js';
import { PEOPLE, ROOMS, startWorld } from '../support/world.js';

const { producer, crew } = PEOPLE;
const { general } = ROOMS;
const mention = (text) => `<@${BOT_USER}> ${text}`;

/** Runs `action`, and returns the events that it would have sent, to be published in any order. */
function captured(w, action) {
  const events: object[] = [];
  const listeners = w.slack.rawListeners('event');
  w.slack.removeAllListeners('event').on('event', (event) => events.push(structuredClone(event)));
  action();
  w.slack.removeAllListeners('event');
  for (const listener of listeners) w.slack.on('event', listener);
  return events;
}

test('F2: a link preview starts no turn, stops none, and writes nothing', async () => {
  const w = await startWorld();
  const slow = w.model.hold('see');
  const thread = w.ask(general, crew, 'see <https://example.org/>');
  await Promise.all([slow.reached, w.acknowledged()]);
  const before = await w.stored();
  w.slack.change(general, thread.ts);
  await w.acknowledged();
  expect(await w.stored()).toBe(before);
  slow.release();
  await w.atRest(thread);
  w.slack.change(general, thread.ts);
  expect((await w.atRest(thread)).turns).toHaveLength(1);
  expect([w.model.requests.length, w.replies(thread).length]).toEqual([1, 1]);
});

test('an edit restarts the running turn, and replaces a queued message', async () => {
  const w = await startWorld();
  const slow = w.model.hold('tuesday');
  const thread = w.ask(general, crew, 'tuesday');
  const queued = w.ask(general, crew, 'red', thread);
  await slow.reached;
  w.slack.change(general, queued.ts, mention('blue'));
  w.slack.change(general, thread.ts, mention('thursday'));
  await w.atRest(thread);
  expect(w.replies(thread)).toEqual(['Re: @JR thursday', 'Re: @JR blue']);
});

test('an edit holds a draft that is waiting to be sent', async () => {
  const w = await startWorld();
  const thread = w.ask(general, crew, 'tuesday', { events: [] });
  w.sandbox.intercept('chat.postMessage', ({ respond }) => {
    w.slack.change(general, thread.ts, mention('thursday'));
    void w.acknowledged().then(() => respond({}, 429, { 'retry-after': '1' }));
  });
  w.slack.announce(general, thread.ts, 'message');
  expect((await w.atRest(thread)).turns.map((turn) => turn.outcome)).toEqual(['held', 'drafted']);
  expect(w.replies(thread)).toEqual(['Re: @JR thursday']);
});

test('editing an answered message gets no new answer, and retires the session that saw the old text', async () => {
  const w = await startWorld();
  const thread = await w.exchange(general, crew, 'marzipan');
  const edited = await w.exchange(general, crew, 'tuesday', thread);
  w.slack.change(general, edited.ts, mention('thursday'));
  const { work, replies } = await w.exchange(general, crew, 'again', thread);
  expect(replies).toHaveLength(3);
  expect(w.model.requests.at(-1)!.raw.match(/Re: @JR \w+|tuesday|thursday/g)).toEqual(['Re: @JR marzipan', 'thursday']);
  expect(work.sessions.map((session) => session.retired)).toEqual(['input_changed', undefined]);
});

test('a mention that is edited in gets an answer, in a new thread or an old one', async () => {
  const w = await startWorld();
  const thread = w.say(general, crew, 'forgot');
  w.slack.change(general, thread.ts, mention('forgot'));
  await w.atRest(thread);
  const aside = w.say(general, crew, `<@${producer}> lunch?`, thread);
  w.slack.change(general, aside.ts, mention('lunch?'));
  await w.atRest(thread);
  expect(w.replies(thread)).toEqual(['Re: @JR forgot', 'Re: @JR lunch?']);
});

test.each([['a reply'], ['a parent']])(
  'deleting %s erases its text and all that was built on it, and leaves a receipt',
  async (which) => {
    const w = await startWorld();
    const thread = await w.exchange(general, crew, which === 'a parent' ? 'marzipan' : 'nougat');
    const reply = await w.exchange(general, crew, which === 'a parent' ? 'nougat' : 'marzipan', thread);
    const deleted = which === 'a parent' ? thread : reply;
    expect(await w.stored()).toContain('marzipan');
    w.slack.remove(general, deleted.ts);
    const { work } = await w.exchange(general, crew, 'again', thread);

    expect(await w.stored()).not.toContain('marzipan');
    expect(w.model.requests.at(-1)!.raw).toContain('nougat');
    expect(w.model.requests.at(-1)!.raw).not.toContain('marzipan');
    const id = `${deleted.ts}@${general}`;
    expect(work.inputs).toContainEqual({ id, kind: 'deleted', status: 'done' });
    expect(work.receipts.filter(({ input }) => input === id).map(({ outcome }) => outcome)).toEqual([
      'sent',
      'withdrawn',
    ]);
  },
);

test('a question that is deleted during its turn is never answered, and the queue moves on', async () => {
  const w = await startWorld();
  const slow = w.model.hold('marzipan');
  const thread = w.ask(general, crew, 'marzipan');
  w.ask(general, crew, 'next', thread);
  await slow.reached;
  w.slack.remove(general, thread.ts);
  await w.atRest(thread);
  expect(w.replies(thread)).toEqual(['Re: @JR next']);
});

test('changes that arrive backwards, before their original, come out right', async () => {
  const w = await startWorld();
  let edited, deleted;
  const events = captured(w, () => {
    edited = w.ask(general, crew, 'monday');
    w.slack.change(general, edited.ts, mention('tuesday'));
    w.slack.change(general, edited.ts, mention('friday'));
    deleted = w.ask(general, crew, 'marzipan');
    w.slack.change(general, deleted.ts, mention('marzipan!'));
    w.slack.remove(general, deleted.ts);
  });
  for (const event of events.toReversed()) w.sandbox.socket.publish(event);
  await w.atRest(edited);
  expect(w.slack.posts(general).map((post) => post.text)).toEqual(['Re: @JR friday']);
  expect(await w.stored()).not.toMatch(/monday|tuesday|marzipan/);
});

test('a mention edited into a first message is answered with the replies so far, and they get no turns', async () => {
  const w = await startWorld();
  const thread = w.say(general, crew, 'keys?');
  w.say(general, producer, 'not me', thread);
  await w.acknowledged();
  w.slack.change(general, thread.ts, mention('keys?'));
  expect((await w.atRest(thread)).origin).toBe('joined');
  expect(w.model.requests.map(({ prompt }) => prompt)).toEqual([expect.stringMatching(/not me.*keys\?/s)]);
});

test.each([
  ['was too long', 'la '.repeat(7000)],
  ['was a command', 'help'],
])('a message that %s is answered once it is edited into a question', async (_, text) => {
  const w = await startWorld();
  const thread = await w.exchange(general, crew, text);
  w.slack.change(general, thread.ts, mention('help me'));
  await w.atRest(thread);
  expect(w.replies(thread).slice(1)).toEqual(['Re: @JR help me']);
});

test('a message that a turn read as history is erased, though it was queued in the meantime', async () => {
  const w = await startWorld();
  const root = w.say(general, producer, 'root');
  const delayed = w.ask(general, producer, 'marzipan', { ...root, events: [] });
  const slow = w.model.hold('later');
  w.ask(general, crew, 'later', root);
  await slow.reached;
  w.slack.announce(general, delayed.ts, 'app_mention');
  w.slack.remove(general, delayed.ts);
  await w.acknowledged();
  slow.release();
  await w.atRest(root);
  expect(w.model.requests.map(({ raw }) => raw.includes('marzipan'))).toEqual([true, false]);
  expect(await w.stored()).not.toContain('marzipan');
});

test('an answer that someone deletes is erased, and kept out of later turns', async () => {
  const w = await startWorld();
  const thread = await w.exchange(general, crew, 'ping');
  w.slack.remove(general, w.slack.posts(general)[0]!.ts);
  await w.exchange(general, crew, 'again', thread);
  expect(w.model.requests[1]!.raw + (await w.stored())).not.toContain('Re: @JR ping');
});

test('a question that is edited after part of its answer went out gets a whole new one', async () => {
  const w = await startWorld();
  w.model.script = ({ question }) =>
    say(question.includes('tuesday') ? `${'la '.repeat(900)}\n\n${'la '.repeat(900)}` : 'New.');
  const thread = w.ask(general, crew, 'tuesday', { events: [] });
  w.sandbox.intercept('chat.postMessage', ({ apply, respond }) => {
    const sent = apply();
    w.slack.change(general, thread.ts, mention('thursday'));
    void w.acknowledged().then(() => respond(sent));
  });
  w.slack.announce(general, thread.ts, 'message');
  await w.atRest(thread);
  expect(w.replies(thread).slice(1)).toEqual(['New.']);
  expect(w.model.requests[1]!.prompt).toContain('give a whole new answer');
});

test('someone who may no longer DM gets no text stored by an edit, or through an app', async () => {
  const w = await startWorld();
  const direct = w.slack.directWith(PEOPLE.treasurer);
  const thread = await w.exchange(direct, PEOPLE.treasurer, 'ping');
  w.configure({ direct_messages: { allow: ['founder'] } });
  w.slack.change(direct, thread.ts, 'marzipan');
  w.say(direct, PEOPLE.treasurer, 'marzipan', { ...thread, extra: { bot_id: 'B0OTHERAPP' } });
  await w.atRest(thread);
  expect(w.replies(thread)).toEqual(['Re: @JR ping', expect.stringContaining("don't take requests by direct message")]);
  expect(await w.stored()).not.toContain('marzipan');
});
