// Promise 4, as a property: two worlds that differ only in what a room may not read look the same from that room.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { createRuntime } from '../../src/index.js';
import { addSampleTeam, TASK_COLUMNS, TASK_LIST, TASKS } from '../../src/sandbox/sample-team.js';
import { Sandbox } from '../../src/sandbox/sandbox.js';
import { BOT_USER } from '../../src/sandbox/workspace.js';
import { memoryLog, tempDir, writeFiles } from '../support/basics.js';
import { PEOPLE, ROOMS } from '../support/world.js';

const { treasurer, producer } = PEOPLE;
const NAMES = ['hall', 'band', 'van'];
const SOURCES = [
  { path: './docs', audience: 'team', rules: [{ match: 'money', audience: 'finance' }] },
  { path: './diary', audience: 'owner' },
  { path: './board', audience: { channel: ROOMS.finance } },
];
const MONEY = 'F0MONEY001';
const LOBBY = 'C0LOBBY001';
const LISTS = [
  { id: TASK_LIST, audience: 'team' },
  { id: MONEY, audience: 'finance' },
];

// Open and hidden text share one small vocabulary, so hidden text would move any score that it could reach.
const words = fc
  .array(fc.constantFrom(...NAMES, 'price', 'dock', 'doors', 'noon', 'friday', 'deposit'), {
    minLength: 1,
    maxLength: 7,
  })
  .map((all) => all.join(' '));
const long = fc.tuple(words, fc.constantFrom(1, 1, 60)).map(([text, times]) => `${`${text} `.repeat(times)}end.`);
const name = fc.constantFrom(...NAMES);
const openBlock = fc.oneof(
  long,
  words.map((text) => `## ${text}`),
  words.map((text) => `- ${text}\n- more`),
);

const fenced = (label, text) => `<!-- audience: ${label} -->\n${text}\n<!-- /audience -->`;
const hiddenBlock = fc.oneof(
  fc.tuple(fc.constantFrom('finance', 'owner', 'finanse'), openBlock).map(([label, text]) => fenced(label, text)),
  words.map((text) => `Pay ${text} to IBAN GB33 BUKB 2020 1555 5555 55.`),
  words.map((text) => `<!-- ${text} -->`),
);
const hiddenFile = fc.tuple(name, long, fc.nat(8)).map(
  ([one, text, kind]) =>
    [
      [`docs/${one}-notes.md`, `---\naudience: finance\ntitle: ${one}\n---\n${text}`],
      [`docs/${one}-notes.md`, `---\naudience: [finance\n---\n${text}`],
      [`docs/${one}-copy.md`, `---\naudience: finance\nmeeting: ${one}\nupdated: 2099-01-01\n---\n${text}`],
      [`docs/README.md`, `---\naudience: finance\n---\n- [${text}](${one}.md)`],
      [`docs/money/${one}.csv`, `item,cost\n${text},5`],
      [`docs/money/${one}.pdf`, 'not a PDF'],
      [`docs/money/${one}.gsheet`, ''],
      [`diary/${one}.md`, text],
      [`board/${one}.md`, text],
    ][kind]!,
);
const hidden = fc.record({
  blocks: fc.array(fc.record({ file: name, at: fc.nat(5), text: hiddenBlock }), { maxLength: 6 }),
  files: fc.array(hiddenFile, { maxLength: 6 }),
  /** The titles in a List for finance, and a note with bank details on a task that everyone may read. */
  tasks: fc.array(words, { maxLength: 2 }),
  note: fc.option(words.map((text) => `Pay ${text} to IBAN GB33 BUKB 2020 1555 5555 55.`)),
  /** Asked in #finance, by someone who may read more. */
  talk: fc.option(words, { nil: undefined }),
  /** Remembered in #finance, or with bank details in a public channel. */
  memories: fc.array(
    fc.oneof(
      words.map((text) => [ROOMS.finance, text]),
      words.map((text) => [LOBBY, `Pay ${text} to IBAN GB33 BUKB 2020 1555 5555 55.`]),
    ),
    { maxLength: 3 },
  ),
});

const source = fc.oneof(
  name.map((one) => `docs/${one}.md`),
  hiddenFile.map(([path]) => path),
);
const call = fc.oneof(
  words.map((query) => ({ name: 'search_sources', input: { query } })),
  source.map((path) => ({ name: 'read_source', input: { source: path } })),
  fc.constant({ name: 'read_channel', input: {} }),
  fc.option(name).map((containing) => ({ name: 'list_tasks', input: { containing } })),
  fc
    .constantFrom(TASKS.badges, 'Rec0MONEY00')
    .map((task_id) => ({ name: 'update_task', input: { task_id, completed: true } })),
  words.map((title) => ({ name: 'create_task', input: { title } })),
);
const shared = fc.record({
  documents: fc.tuple(...NAMES.map(() => fc.array(openBlock, { minLength: 1, maxLength: 5 }))),
  /** Remembered in a public channel. */
  memories: fc.array(words, { minLength: 1, maxLength: 3 }),
  room: fc.constantFrom(ROOMS.general, ROOMS.production),
  // The treasurer may read more than either room, and so may get a private part.
  turns: fc.array(
    fc.record({ author: fc.constantFrom(treasurer, producer), text: words, calls: fc.array(call, { maxLength: 3 }) }),
    { minLength: 2, maxLength: 2 },
  ),
});

function filesOf(documents, secret) {
  const open = NAMES.map((one, index) => {
    const blocks = [...documents[index]];
    for (const { at, text } of secret.blocks.filter(({ file }) => file === one)) blocks.splice(at, 0, text);
    return [`docs/${one}.md`, `${index === 0 ? '---\nmeeting: hall\n---\n' : ''}${blocks.join('\n\n')}\n`];
  });
  const config = {
    ...parse(readFileSync('sample/threadwork.yaml', 'utf8')),
    sources: SOURCES,
    lists: LISTS,
    memory: { read: true, write: true },
    timing: { watch_seconds: 0.05 },
  };
  const folders = ['docs/money/kept.md', 'diary/kept.md', 'board/kept.md'].map((path) => [path, 'Kept.']);
  return Object.fromEntries([...open, ...folders, ...secret.files, ['threadwork.yaml', stringify(config)]]);
}

/** All that the room's model was sent, and all that was shown in the room. The hidden material changes between turns. */
async function seenFromRoom({ documents, memories, room, turns }, secrets) {
  const dir = tempDir(filesOf(documents, secrets[0]));
  const sandbox = await Sandbox.start();
  const slack = sandbox.workspace;
  addSampleTeam(slack);
  slack.open('public', [treasurer, producer], { id: LOBBY, name: 'lobby' });
  const requests: string[] = [];
  let calls = [];
  const converse = (request) => {
    const text = JSON.stringify(request);
    const isHere = text.includes(`room=\\"#${slack.conversation(room).name}\\"`);
    if (isHere) requests.push(text.replace(/\w+day \d{4}-\d\d-\d\d \d\d:\d\d/g, 'then'));
    const made =
      isHere && request.entries.at(-1).role === 'user' ? calls.map((one, id) => ({ ...Object(one), id: `${id}` })) : [];
    const said = `Seen: ${request.brief.passages.map((passage) => passage.text.slice(0, 60)).join(' / ')}`;
    return Promise.resolve(
      Object({ type: made[0] ? 'tool_calls' : 'answer', entry: { role: 'assistant', text: said, calls: made } }),
    );
  };
  const provider = { id: 'recorder', converse };
  const runtime = await createRuntime({
    config: join(dir, 'threadwork.yaml'),
    env: sandbox.env,
    log: memoryLog(),
    provider,
  });
  // A status that may not have been shown is always cleared by a call, however it and the post were timed.
  sandbox.intercept('assistant.threads.setStatus', ({ respond }) => respond({ ok: false, error: 'internal_error' }), {
    times: Infinity,
  });
  const statuses = (conversation) =>
    sandbox.calls.filter(({ args }) => args.channel_id === conversation).map(({ args }) => args.status);
  async function ask(conversation, author, text, thread?) {
    // The status is cleared once the Work is at rest.
    const cleared = () => statuses(conversation).filter((status) => !status).length;
    const before = cleared();
    const ts = slack.say(conversation, author, `<@${BOT_USER}> ${text}`, { thread });
    await sandbox.until(() => cleared() > before);
    return thread ?? ts;
  }

  for (const text of memories) await ask(LOBBY, producer, `remember: ${text}`);
  let thread;
  for (const [index, turn] of turns.entries()) {
    writeFiles(dir, filesOf(documents, secrets[index]));
    const money = slack.addList(MONEY, 'Money', TASK_COLUMNS);
    for (const [n, title] of secrets[index].tasks.entries())
      money.add({ title, todo_assignee: [treasurer] }, `Rec0MONEY0${n}`);
    slack.list(TASK_LIST).change(TASKS.badges, { notes: secrets[index].note });
    // Time for the change to be read, and for a correction that must not come. There is no event to wait for.
    if (index > 0) await setTimeout(1300);
    if (secrets[index].talk) await ask(ROOMS.finance, treasurer, secrets[index].talk);
    for (const [where, text] of secrets[index].memories) await ask(where, treasurer, `remember: ${text}`);
    ({ calls } = turn);
    thread = await ask(room, turn.author, turn.text, thread);
  }
  for (const command of ['tasks all', 'what do you remember', 'forget: hall'])
    await ask(room, treasurer, command, thread);
  for (const [index, person] of [producer, treasurer].entries()) {
    slack.say(room, person, `<@${BOT_USER}> why`, { thread });
    await sandbox.until(() => slack.whispers.length > index);
  }
  await runtime.stop();
  sandbox.close();
  const privateParts = slack.posts(slack.directWith(treasurer)).length;
  const shown = [...slack.posts(room), ...slack.whispers].map(({ text }) => text);
  // An item's ID comes from its message's time, so each is named by its place among those that the room has met.
  const ids: string[] = [];
  const timeless = (text) =>
    text
      .replace(/\bm[\da-f]{8}\b/g, (id) => `item${ids.includes(id) ? ids.indexOf(id) : ids.push(id) - 1}`)
      .replace(/(?<=Producer(?:,| on|'s own note of) )\d{4}-\d\d-\d\d/g, 'then');
  return { requests: requests.map(timeless), shown: [shown.map(timeless), statuses(room)], privateParts };
}

test('what a room may not read has no effect on what its model is sent, or on what is shown in it', async () => {
  const secrets = fc.tuple(hidden, hidden);
  const tally = { passages: 0, tasks: 0, memories: 0, unlikeDirectMessages: 0 };
  await fc.assert(
    fc.asyncProperty(shared, secrets, secrets, async (world, one, other) => {
      const [a, b] = await Promise.all([seenFromRoom(world, one), seenFromRoom(world, other)]);
      expect([b.requests, b.shown]).toEqual([a.requests, a.shown]);
      tally.passages += Number(a.requests.join().includes('<passage'));
      tally.tasks += Number(a.shown.join().includes('name badges'));
      tally.memories += Number(a.requests.join().includes('memory item') && a.shown.join().includes('What I remember'));
      tally.unlikeDirectMessages += Number(a.privateParts !== b.privateParts);
    }),
    { numRuns: Number(process.env.WORLDS ?? 12), endOnFailure: true },
  );
  // Two silent worlds would be alike too. These show that sources were read, and that the hidden material did differ.
  expect(Object.values(tally)).not.toContain(0);
}, 600_000);
