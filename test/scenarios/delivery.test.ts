import { expect, test } from 'vitest';
import { say } from '../support/messages-api.js';
import { PEOPLE, PRICE, ROOMS, startWorld } from '../support/world.js';

const { treasurer, crew } = PEOPLE;
const { general, finance } = ROOMS;
const postCalls = (w) => w.sandbox.calls.filter(({ method }) => method === 'chat.postMessage');
const rateLimit = ({ respond }) => respond({ ok: false, error: 'ratelimited' }, 429, { 'retry-after': '1' });

test('F1: a mention that arrives under both events, and again after a restart, gets one answer', async () => {
  const w = await startWorld();
  const thread = await w.exchange(general, crew, 'ping', { events: ['app_mention', 'message', 'app_mention'] });
  await w.restart();
  w.slack.announce(general, thread.ts, 'message');
  expect((await w.atRest(thread)).inputs).toHaveLength(1);
  expect(w.replies(thread)).toEqual(['Re: @JR ping']);
});

test('two first mentions that race in one thread make one Work', async () => {
  const w = await startWorld();
  const root = w.say(general, crew, 'About the hall', { events: [] });
  for (const text of ['first', 'second']) w.ask(general, crew, text, root);
  const work = await w.atRest(root);
  expect(w.replies(root)).toEqual(['Re: @JR first', 'Re: @JR second']);
  expect(work.sessions).toHaveLength(1);
});

test('F3, A9: killed between a post and its receipt, it finds the post and carries on in the same session', async () => {
  const w = await startWorld();
  const posted = new Promise((resolve) => w.sandbox.intercept('chat.postMessage', ({ apply }) => resolve(apply())));
  const thread = w.ask(general, treasurer, 'We expect marzipan');
  await posted;
  const before = await w.work(thread);
  expect(before).toMatchObject({ state: 'delivering', receipts: [], inputs: [{ status: 'in_turn' }] });
  await w.restart();
  w.say(general, crew, 'Do we?', thread);
  const work = await w.atRest(thread);

  expect(w.replies(thread)).toEqual(['Re: @JR We expect marzipan', 'Re: Do we?']);
  expect(postCalls(w)).toHaveLength(2);
  expect(w.model.requests.map(({ body }) => body.messages.length)).toEqual([1, 3]);
  expect(work).toMatchObject({ id: before!.id, turns: [{ session: 1 }, { session: 1 }] });
  expect(work.receipts[0]).toMatchObject({ outcome: 'sent', reconciled: true, message: w.slack.posts(general)[0]!.ts });
});

test('F4: a first delivery that is already marked as a retry is answered', async () => {
  const w = await startWorld();
  const thread = w.ask(general, crew, 'ping', { events: [] });
  w.sandbox.socket.publish({ ...w.slack.conversation(general).messages[0], channel: general }, 2);
  expect((await w.atRest(thread)).receipts).toHaveLength(1);
  expect(w.replies(thread)).toEqual(['Re: @JR ping']);
});

test('F6: a rate-limited reply waits as told, and is rechecked before it goes', async () => {
  const w = await startWorld();
  w.sandbox.intercept('chat.postMessage', rateLimit);
  expect((await w.exchange(finance, treasurer, PRICE.question)).replies).toEqual([
    expect.stringContaining(PRICE.finance),
  ]);
  const [limited, accepted] = postCalls(w);
  expect(accepted.at - limited.at).toBeGreaterThanOrEqual(990);

  w.sandbox.intercept('chat.postMessage', (call) => {
    w.slack.join(finance, crew, { eventLost: true });
    rateLimit(call);
  });
  const { replies, work } = await w.exchange(finance, treasurer, PRICE.question);
  expect(replies).toEqual([expect.not.stringContaining(PRICE.finance)]);
  expect(work.turns.map((turn) => turn.outcome)).toEqual(['held', 'drafted']);
});

test('a message is on disk when it is acknowledged', async () => {
  const w = await startWorld();
  const killed = new Promise((resolve) => (w.sandbox.socket.onAck = () => resolve(w.runtime.kill())));
  const thread = w.ask(general, crew, 'ping', { events: ['app_mention'] });
  await killed;
  w.sandbox.socket.onAck = () => {};
  expect((await w.work(thread))!.inputs).toHaveLength(1);
  await w.runtime.start();
  await w.atRest(thread);
  expect(w.replies(thread)).toEqual(['Re: @JR ping']);
});

test('a turn that was killed runs again, and is answered once', async () => {
  const w = await startWorld();
  const slow = w.model.hold('ping');
  const thread = w.ask(general, crew, 'ping');
  await slow.reached;
  await w.runtime.kill();
  slow.release();
  await w.runtime.start();
  await w.atRest(thread);
  expect([w.model.requests.length, w.replies(thread)]).toEqual([2, ['Re: @JR ping']]);
});

test('every kind of unknown outcome is settled by reading, and ends in one post', async () => {
  const w = await startWorld();
  const faults = [
    { requests: 1, fault: ({ apply, drop }) => drop(apply()) },
    { requests: 1, fault: ({ apply, respond }) => respond(apply(), 500) },
    { requests: 1, fault: ({ apply, respond }) => respond({ ...apply(), ok: false, error: 'internal_error' }) },
    { requests: 2, fault: ({ drop }) => drop() },
    { requests: 2, fault: ({ respond }) => respond({ ok: false, error: 'an_error_not_yet_invented' }) },
  ];
  for (const { requests, fault } of faults) {
    const before = postCalls(w).length;
    w.sandbox.intercept('chat.postMessage', fault);
    expect((await w.exchange(general, crew, 'ping')).replies).toEqual(['Re: @JR ping']);
    expect(postCalls(w).length - before).toBe(requests);
  }
});

test('a post that lands after the first look for it is not sent again', async () => {
  const w = await startWorld();
  w.sandbox.intercept('chat.postMessage', (post) => {
    post.drop();
    w.sandbox.intercept('conversations.replies', ({ apply, respond }) => {
      const missed = apply();
      post.apply();
      respond(missed);
    });
  });
  const { replies, work } = await w.exchange(general, crew, 'ping');
  expect(replies).toHaveLength(1);
  expect(work.receipts).toMatchObject([{ reconciled: true }]);
});

test('when someone joins between two parts, the rest is held and the next turn is told what went out', async () => {
  const w = await startWorld();
  w.model.script = () =>
    say(w.model.requests.length === 1 ? `${'one '.repeat(600)}\n\n${'two '.repeat(600)}` : 'the rest');
  w.sandbox.intercept('chat.postMessage', ({ apply, respond }) => {
    const sent = apply();
    w.slack.join(finance, crew, { eventLost: true });
    respond(sent);
  });
  const { replies, work } = await w.exchange(finance, treasurer, PRICE.question);
  expect(replies.map((reply) => reply.slice(0, 8))).toEqual(['one one ', 'the rest']);
  expect(w.model.requests[1]!.prompt).toContain('1 part(s) are already posted');
  expect(w.model.requests[1]!.prompt).not.toContain('one one');
  expect(work.receipts.map(({ key }) => key.slice(-4))).toEqual(['#001', '#002']);
});

test('a reply that Slack refuses gets a receipt, and the requester is told by DM', async () => {
  const w = await startWorld();
  w.slack.conversation(general).flags.is_archived = true;
  const { replies, work } = await w.exchange(general, crew, 'ping');
  expect(replies).toEqual([]);
  expect(w.slack.posts(w.slack.directWith(crew))).toMatchObject([{ text: expect.stringContaining('is_archived') }]);
  expect(work.receipts).toMatchObject([{ outcome: 'refused', reason: 'is_archived' }, { outcome: 'sent' }]);
});

test('an event that cannot be parsed is logged without its text, and stops nothing', async () => {
  const w = await startWorld();
  w.sandbox.socket.publish({ type: 'message', channel: general, ts: 17, text: 'marzipan' });
  w.sandbox.socket.publish({ type: 'user_change', user: null, text: 'marzipan' });
  expect((await w.exchange(general, crew, 'nougat')).replies).toHaveLength(1);
  expect(await w.runtime.kill('SIGTERM')).toBe(0);
  expect(w.runtime.log).toContain('An event could not be parsed');
  expect(w.runtime.log).not.toMatch(/marzipan|nougat|xoxb|xapp|sk-dummy/);
});
