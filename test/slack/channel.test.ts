import { describe, expect, test } from 'vitest';
import { PEOPLE, ROOMS } from '../../src/sandbox/sample-team.js';
import { BOT_USER } from '../../src/sandbox/workspace.js';
import { linkToSandbox } from '../support/slack-link.js';

const { founder, crew } = PEOPLE;

async function connect() {
  const link = await linkToSandbox();
  const { slack, channel } = link;
  const thread = slack.say(ROOMS.general, crew, 'hello');
  const post = { key: 'k', destination: { conversation: ROOMS.general, thread }, notBefore: Date.now() };
  const audience = async (id) => Object(await channel.audience(id)).value?.audience;
  return { ...link, post, audience };
}

describe('the audience', () => {
  test('holds every page of members, without a call for each, and not the assistant', async () => {
    const { slack, audience, calls } = await connect();
    const members = Array.from({ length: 130 }, (_, n) => slack.addUser(`U${n}`, `Sample ${n}`));
    const { readers } = await audience(slack.open('private', [...members, PEOPLE.guest]));
    expect(readers).toHaveLength(131);
    expect(readers.at(-1)).toEqual({ account: PEOPLE.guest, standing: 'guest' });
    expect(calls('users.info')).toBe(0);
  });

  test('is unreadable if any page is', async () => {
    const { sandbox, slack, channel } = await connect();
    const room = slack.open('private', Array(50).fill(crew));
    sandbox.intercept('conversations.members', ({ respond }) => respond({ ok: true }), {
      when: ({ cursor }) => Boolean(cursor),
    });
    expect(await channel.audience(room)).toMatchObject({ ok: false, why: 'failing' });
  });

  test.each([
    [{ is_ext_shared: true }],
    [{ is_pending_ext_shared: true }],
    [{ pending_shared: ['T2'] }],
    [{ pending_connected_team_ids: ['T2'] }],
    [{ is_org_shared: true }],
    [{ is_private: undefined }],
  ])('is shared with %j', async (flags) => {
    const { slack, audience } = await connect();
    expect(await audience(slack.open('private', [founder], { flags }))).toMatchObject({ shared: true, open: false });
  });

  test.each([
    [{}, 'member'],
    [{ is_bot: true }, 'app'],
    [{ is_ultra_restricted: true }, 'guest'],
    [{ is_stranger: true }, 'external'],
    [{ team_id: 'T2', is_bot: true }, 'external'],
    [{ team_id: undefined }, 'external'],
  ])('takes %j for: %s', async (flags, standing) => {
    const { slack, audience } = await connect();
    const room = slack.directWith(slack.addUser('U1', 'Sample', flags));
    expect(await audience(room)).toEqual({
      conversation: room,
      open: false,
      shared: false,
      readers: [{ account: 'U1', standing }],
    });
  });

  test('takes an account that Slack does not know for an outsider', async () => {
    const { slack, audience } = await connect();
    expect((await audience(slack.open('private', ['U404']))).readers).toEqual([
      { account: 'U404', standing: 'external' },
    ]);
  });

  test('remembers an account for minutes, unless it is told of a change', async () => {
    const { channel, clock, directory, calls } = await connect();
    const lookups = () => channel.profile(crew).then(() => calls('users.info'));
    expect([await lookups(), await lookups()]).toEqual([1, 1]);
    directory.forget(crew);
    expect(await lookups()).toBe(2);
    clock.advance(5 * 60_000);
    expect(await lookups()).toBe(3);
  });
});

describe('a send', () => {
  test.each([
    ['a dropped connection', ({ drop }) => drop(), { type: 'unknown' }],
    ['HTTP 400', ({ respond }) => respond({}, 400), { type: 'unknown' }],
    ['fatal_error', ({ respond }) => respond({ ok: false, error: 'fatal_error' }), { type: 'unknown' }],
    ['a success with no timestamp', ({ respond }) => respond({ ok: true }), { type: 'unknown' }],
    [
      'a 429',
      ({ respond }) => respond({}, 429, { 'retry-after': '3' }),
      { type: 'retry_later', cause: { retryAfterMs: 3000 } },
    ],
    ['a 429 with no Retry-After', ({ respond }) => respond({}, 429), { type: 'retry_later' }],
    ['a revoked token', ({ respond }) => respond({ ok: false, error: 'token_revoked' }), { type: 'retry_later' }],
    [
      'a locked thread',
      ({ respond }) => respond({ ok: false, error: 'restricted_action_thread_locked' }),
      { type: 'refused' },
    ],
  ])('makes one request, on %s', async (_, fault, outcome) => {
    const { sandbox, channel, post, calls } = await connect();
    sandbox.intercept('chat.postMessage', fault, { times: Infinity });
    expect(await channel.send(post, 'a')).toMatchObject(outcome);
    expect(calls('chat.postMessage')).toBe(1);
  });

  test('is certainly not made when Slack cannot be reached', async () => {
    const { sandbox, channel, post } = await connect();
    sandbox.close();
    expect(await channel.send(post, 'a')).toMatchObject({ type: 'retry_later' });
  });

  test('obeys a Retry-After that another post was given', async () => {
    const { sandbox, channel, clock, post, calls } = await connect();
    sandbox.intercept('chat.postMessage', ({ respond }) => respond({}, 429, { 'retry-after': '3' }));
    await channel.send(post, 'a');
    clock.advance(2000);
    expect([await channel.send(post, 'b'), calls('chat.postMessage')]).toEqual([
      { type: 'retry_later', cause: { ok: false, why: 'failing', code: 'ratelimited', retryAfterMs: 1000 } },
      1,
    ]);
  });
});

describe('looking for a post', () => {
  test.each([
    [[], 'found'],
    [['metadata'], 'found'],
    [['blocks'], 'found'],
    [['metadata', 'blocks'], 'cannot_tell'],
  ])('on a later page, with %j stripped: %s', async (stripped, type) => {
    const { slack, channel, post } = await connect();
    for (let n = 0; n < 50; n += 1) slack.say(ROOMS.general, crew, 'chat', post.destination);
    await channel.send(post, 'a');
    for (const field of stripped) Reflect.deleteProperty(slack.posts(ROOMS.general)[0]!, field);
    expect(await channel.find(post)).toMatchObject({ type });
  });

  test('is not fooled by another post, or by someone who copies its marks', async () => {
    const { slack, channel, post } = await connect();
    await channel.send(post, 'a');
    Object.assign(slack.posts(ROOMS.general)[0]!, { user: crew, bot_id: 'B0OTHER' });
    await channel.send({ ...post, key: 'other' }, 'a');
    expect(await channel.find(post)).toEqual({ type: 'absent' });
  });

  test('works when our clock is ahead of Slack’s', async () => {
    const { channel, post } = await connect();
    for (const destination of [post.destination, { person: founder }]) {
      const early = { ...post, destination, notBefore: Date.now() + 7 * 86_400_000 };
      await channel.send(early, 'a');
      expect(await channel.find(early)).toMatchObject({ type: 'found' });
    }
  });

  test('works in a direct message', async () => {
    const { channel, post } = await connect();
    const direct = { ...post, destination: { person: founder } };
    expect(await channel.find(direct)).toEqual({ type: 'absent' });
    await channel.send(direct, 'a');
    expect(await channel.find(direct)).toMatchObject({ type: 'found' });
  });
});

test('Slack’s markup becomes plain words, and typed brackets stay as typed', async () => {
  const { channel } = await connect();
  const text = `<@${BOT_USER}> <@${crew}> <#C1|gala> <!here> <https://example.org/?a&amp;b|form> &lt;@${founder}&gt; &amp;lt;`;
  expect(await channel.plain(text)).toBe(
    `@JR @Casey Crew #gala @here form (https://example.org/?a&b) <@${founder}> &lt;`,
  );
});
