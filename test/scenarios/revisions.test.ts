import { expect, test } from 'vitest';
import { BOT_USER } from '../../src/sandbox/workspace.js';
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
