import { expect, test } from 'vitest';
import { PEOPLE, ROOMS, TASK_LIST } from '../../src/sandbox/sample-team.js';
import { BOT_ID, BOT_USER, TEAM_ID } from '../../src/sandbox/workspace.js';
import { SlackApi, webTransport } from '../../src/slack/api.js';
import { findPost } from '../../src/slack/posts.js';
import { memoryLog } from '../support/basics.js';
import { clinic, idsOf, linesOf } from './clinic.js';

type Clinic = Awaited<ReturnType<typeof clinic>>;

/** All that the team could see: every message, and every List with its items and its sharing. */
const seen = ({ slack }: Clinic) =>
  structuredClone({
    messages: [...slack.conversations.values()].flatMap(({ messages }) => messages),
    lists: [...slack.lists.values()].map(({ id, items, shares }) => ({ id, items, shares })),
  });

async function tidyClinic() {
  const c = await clinic();
  c.slack.addedScopes.add('files:write');
  return c;
}

test("the live checks touch only the owner's DM and a List of their own, and leave nothing", async () => {
  const c = await tidyClinic();
  const before = seen(c);
  const results = await c.run({ live: true });
  expect(linesOf(results, 'failed', 'warning', 'skipped')).toEqual([]);
  expect(idsOf(results, 'ok').filter((id) => id.startsWith('live.'))).toEqual(
    ['posts', 'private_threads', 'list_writes', 'tidy_up'].map((name) => `live.${name}`),
  );
  expect(linesOf(results, 'unsettled')).toEqual(
    [
      /How a mention is shown.* => In a DM/,
      /events arrive.* => Run/,
      /Delayed Events.* => Turn on/,
      /F0TASKS001.* => Open its Share/,
    ].map((line) => expect.stringMatching(line)),
  );
  expect(seen(c)).toEqual(before);

  const argsOf = (methods: RegExp) =>
    c.sandbox.calls.filter(({ method }) => methods.test(method)).map(({ args }) => args);
  expect(new Set(argsOf(/^chat\./).map(({ channel }) => channel))).toEqual(
    new Set([c.slack.directWith(PEOPLE.founder)]),
  );
  const writes = JSON.stringify(argsOf(/^chat\.|\.(?:create|update|delete|set)$|^conversations\.open/));
  expect(new Set(writes.match(/U0SAMPLE\d+/g))).toEqual(new Set([PEOPLE.founder]));
  expect(writes).not.toContain(TASK_LIST);
  expect(c.sandbox.socket.connections).toBe(0);
});

test("with the manifest's scopes, the test List is emptied and handed to the owner, who is told", async () => {
  const c = await clinic();
  const results = await c.run({ live: true });
  const left = [...c.slack.lists.values()].find(({ id }) => id !== TASK_LIST)!;
  expect([left.ids(), [...left.shares]]).toEqual([[], [[PEOPLE.founder, 'owner']]]);
  expect(linesOf(results, 'failed', 'warning')).toEqual([
    expect.stringMatching(`^warning live.tidy_up: .*files:write.* => It is now the owner's.*https://.*/${left.id}$`),
  ]);
});

test('posts that could not be deleted still let the runtime tell that one of its own is absent', async () => {
  const c = await tidyClinic();
  c.refuse('chat.delete', 'cant_delete_message');
  expect(linesOf(await c.run({ live: true }), 'warning')).toEqual([expect.stringMatching(/4 test posts may be left/)]);
  const conversation = c.slack.directWith(PEOPLE.founder);
  const api = new SlackApi(webTransport(c.env.SLACK_BOT_TOKEN!, c.env.SLACK_API_URL!), c.clock, memoryLog());
  const thread = c.slack.posts(conversation)[0]!.ts;
  for (const destination of [{ person: PEOPLE.founder }, { conversation, thread }]) {
    const post = { key: 'an answer', destination, notBefore: 0 };
    expect(await findPost(api, { team: TEAM_ID, user: BOT_USER, bot: BOT_ID }, post)).toEqual({ type: 'absent' });
  }
});

const reading = (c: Clinic, change) =>
  c.alter('conversations.replies', (body) => ({ ...body, messages: body.messages?.map(change) }));
const isClearing = ({ cells = '' }) => cells.includes('"date":[]');

// prettier-ignore
const OTHERWISE: [string, (c: Clinic) => unknown, RegExp][] = [
  ['drops metadata', (c) => reading(c, (message) => ({ ...message, metadata: undefined })), /^warning live.posts: .*a post's metadata\./],
  ['drops both marks', (c) => reading(c, (message) => ({ ...message, metadata: undefined, blocks: [] })), /^failed live.posts: .*without its metadata and block_id/],
  ['refuses an edit', (c) => c.refuse('chat.update', 'edit_window_closed'), /^failed live.posts: A post could not be edited/],
  ['refuses the DM', (c) => c.refuse('chat.postMessage', 'messages_tab_disabled'), /^failed live.posts: .*messages_tab_disabled.* => .*Messages tab/],
  ['takes a post and drops the line', (c) => c.sandbox.intercept('chat.postMessage', (call) => (call.apply(), call.drop())), /^failed live.posts: .*no clear answer/],
  ['unescapes a mention', (c) => reading(c, (message) => JSON.parse(JSON.stringify(message).replaceAll('&lt;', '<'))), /^failed live.mentions: .*might notify/],
  ['makes a mention in a markdown block', (c) => reading(c, (message) => ({ ...message, blocks: [...(message.blocks ?? []), { type: 'rich_text', elements: [{ type: 'user', user_id: PEOPLE.founder }] }] })), /^note live.mentions: .*came back as a real one/],
  ['refuses a markdown block', (c) => c.refuse('chat.postMessage', 'invalid_blocks', ({ blocks }) => blocks.includes('"markdown"')), /^skipped live.mentions: A markdown block/],
  ['has no thread in a private channel', (c) => c.slack.conversation(ROOMS.finance).messages.pop(), /^unsettled live.private_threads: .* => Type \/invite @jr in a private channel/],
  ['refuses to clear a date', (c) => c.refuse('slackLists.items.update', 'invalid_date', isClearing), /^warning live.list_writes: Its date could not be cleared \(invalid_date\)/],
  ['says that it cleared a date, and did not', (c) => c.sandbox.intercept('slackLists.items.update', (call) => call.respond({ ok: true }), { when: isClearing }), /^warning live.list_writes: .*the read-back differs/],
  ['refuses a change to an item', (c) => c.refuse('slackLists.items.update', 'uneditable_column'), /^failed live.list_writes: .*did not hold \(uneditable_column\)/],
  ['refuses to make a List', (c) => c.refuse('slackLists.create', 'restricted_action'), /^failed live.list_writes: It could not make a test List/],
  ["answers with the team's own List", (c) => c.sandbox.intercept('slackLists.create', (call) => call.respond({ ok: true, list_id: TASK_LIST })), /^failed live.list_writes: .*not_a_new_list/],
  ["names a List's readers", (c) => c.alter('files.info', (body) => ({ ...body, file: { ...body.file, dm_mpdm_users_with_file_access: [{ user_id: PEOPLE.founder }] } })), /^note live.list_writes: .*Slack named them/],
];

test.for(OTHERWISE)('if Slack %s, that is reported, and nothing is left', async ([, arrange, expected]) => {
  const c = await tidyClinic();
  arrange(c);
  const before = seen(c);
  expect(linesOf(await c.run({ live: true }))).toContainEqual(expect.stringMatching(expected));
  expect(seen(c)).toEqual(before);
});

test('an interruption skips what is left, and still tidies up', async () => {
  const c = await tidyClinic();
  const [before, stop] = [seen(c), new AbortController()];
  c.sandbox.intercept('chat.postMessage', (call) => (stop.abort(), call.respond(call.apply())));
  const results = await c.run({ live: true, interruption: stop.signal });
  expect(idsOf(results, 'skipped')).toEqual(
    ['private_threads', 'mentions', 'list_writes', 'by_hand'].map((name) => `live.${name}`),
  );
  expect(linesOf(results).at(-1)).toBe('ok live.tidy_up: 2 test posts deleted.');
  expect(seen(c)).toEqual(before);
});

test("an owner's ID that is somebody else's gets no post", async () => {
  const c = await tidyClinic();
  c.slack.changeUser(PEOPLE.founder, { team_id: 'T0OTHER001' });
  const results = await c.run({ live: true });
  expect(idsOf(results, 'skipped')).toEqual(['live.posts', 'live.mentions', 'live.list_writes']);
  expect(c.sandbox.calls.filter(({ method }) => /^chat\.|create$|conversations\.open/.test(method))).toEqual([]);
});
