import { expect, test } from 'vitest';
import { PEOPLE, ROOMS } from '../../src/sandbox/sample-team.js';
import { linkToSandbox } from '../support/slack-link.js';

const METHOD = 'assistant.threads.setStatus';

async function connect() {
  const link = await linkToSandbox();
  const { slack, channel } = link;
  const thread = { conversation: ROOMS.general, thread: slack.say(ROOMS.general, PEOPLE.crew, 'hello') };
  return {
    ...link,
    show: (working) => channel.showWorking(thread, working),
    post: () => channel.send({ key: 'k', destination: thread, notBefore: 0 }, 'Done'),
    /** Resolves with the next status call, which waits until it is answered. */
    held: () => new Promise((reached) => link.sandbox.intercept(METHOD, reached)).then(Object),
  };
}

test('a post clears the status, so no call is spent on that', async () => {
  const { show, post, slack, calls } = await connect();
  await show(true);
  expect(slack.statuses.size).toBe(1);
  await post();
  await show(false);
  expect([slack.statuses.size, calls(METHOD)]).toEqual([0, 1]);
});

test.each([
  ['silence', () => {}],
  [
    'a refused post',
    ({ sandbox, post }) => {
      sandbox.intercept('chat.postMessage', ({ respond }) => respond({ ok: false, error: 'msg_too_long' }));
      return post();
    },
  ],
  ['a status that was shown again after the post', ({ post, show }) => post().then(() => show(true))],
])('it is cleared after %s', async (_, then) => {
  const link = await connect();
  await link.show(true);
  await then(link);
  await link.show(false);
  expect(link.slack.statuses.size).toBe(0);
});

test('it is cleared if the post overtook it', async () => {
  const { show, post, held, slack } = await connect();
  const [reached, shown] = [held(), show(true)];
  const { respond, apply } = await reached;
  await post();
  respond(apply());
  await shown;
  await show(false);
  expect(slack.statuses.size).toBe(0);
});

test('it is cleared if a call that got no answer lands after the post', async () => {
  const { show, post, held, slack } = await connect();
  const [reached, shown] = [held(), show(true)];
  const { drop, apply } = await reached;
  drop();
  await shown;
  await show(true);
  await post();
  apply();
  await show(false);
  expect(slack.statuses.size).toBe(0);
});
