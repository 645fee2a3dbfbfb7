import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { threadwork } from '../support/command.js';
import { use } from '../support/messages-api.js';
import { create, startTasks, TASKS, update, UPDATE } from '../support/tasks.js';
import { PEOPLE, ROOMS } from '../support/world.js';

const { founder, producer, treasurer, crew } = PEOPLE;
const { general, finance } = ROOMS;

const run = async (w, ...args) => (await threadwork([...args, '--config', w.configFile])).out;
/** All that can be seen of a Work without text, and its history with text. */
async function look(w, { id }) {
  const [plain, json, works, withText] = await Promise.all([
    run(w, 'show', id),
    run(w, 'show', id, '--json'),
    run(w, 'works'),
    run(w, 'show', id, '--show-text'),
  ]);
  return { plain, works, withText, hidden: plain + json + works };
}
const expectInOrder = (text: string, ...parts: string[]) =>
  expect(text.replace(/ +/g, ' ')).toMatch(
    new RegExp(parts.map((part) => part.replace(/[().|]/g, '\\$&')).join('.*'), 's'),
  );

test('a write whose response was lost is told from its request to its read-back, and its values only with text', async () => {
  const w = await startTasks();
  w.sandbox.intercept(UPDATE, ({ apply, drop }) => (apply(), drop()));
  const { work } = await w.exchange(general, crew, 'due name badges 2031-05-17');
  const { plain, hidden, withText } = await look(w, work);
  expectInOrder(
    plain,
    'Where #general',
    `A write is on record for Casey Crew: ${TASKS.badges} in Gala tasks (List)`,
    'Cells Due',
    'Approved by Nobody',
    'uncertain_delivery',
    `The write, ${TASKS.badges} in Gala tasks (List), was made, as a later read showed`,
    'The report of what was written was posted',
  );
  expect(plain.match(/posted|notice|draft\b/gi)).toEqual(['posted']);
  expect(hidden).not.toMatch(/name badges|2031-05|2027-03-01|In progress/);
  expectInOrder(
    withText,
    'Task Print the name badges',
    'Before Due: 2027-03-01',
    'After Due: 2031-05-17',
    'Read back Completed: no; Status: In progress; Due: 2031-05-17; Assignee: Casey Crew',
  );
});

test('a proposal is told with its card, a refused press, its decision and its write', async () => {
  const w = await startTasks();
  const thread = await w.exchange(finance, treasurer, 'done name badges');
  expect(await run(w, 'works', '--state', 'awaiting_review')).toMatch(
    / awaiting_review .* #finance +Tess Treasurer\n$/,
  );
  const [card] = w.cards(w.slack.directWith(crew));
  await w.press(thread, card, producer);
  const { plain, hidden } = await look(w, await w.press(thread, card, crew));
  expectInOrder(
    plain,
    'Proposal 1 is open, for review by Casey Crew or the owner',
    'Card by DM to Casey Crew',
    'Expires 2',
    'The card for proposal 1, by DM to Casey Crew, was posted',
    'Word that proposal 1 went by DM was posted',
    '-> awaiting_review',
    'producer pressed on proposal 1, and may not decide it',
    'Casey Crew approved proposal 1',
    'Proposal 1 is closed: approved',
    'Approved by Casey Crew, on proposal 1',
    'was made',
    '-> idle',
  );
  expect(plain).not.toMatch(/notice/i);
  expect(hidden).not.toMatch(/name badges|In progress/);
});

test('a draft that claimed a change is shown as withheld, and a proposal that expired as closed', async () => {
  const w = await startTasks();
  w.play(update(TASKS.runSheet, { completed: true }), 'It is done.');
  const thread = await w.exchange(general, crew, 'Please tick off the run sheet');
  await w.restartLater(4 * 24 * 3_600_000);
  await expect.poll(async () => (await w.work(thread))?.state).toBe('idle');
  const { plain } = await look(w, thread.work);
  expectInOrder(
    plain,
    'Read as it then was: Gala tasks (List)',
    'The draft is withheld',
    'The card for proposal 1, in the thread, was posted',
    'Proposal 1 is closed: expired with no decision',
    'Word of how the proposal closed was posted',
  );
  expect(plain).not.toMatch(/Drafted|admitted, from [^\n.]*\(List\)/);
});

test('a refused write needs attention, and its draft is shown as left out', async () => {
  const w = await startTasks();
  w.sandbox.intercept(UPDATE, ({ respond }) => respond({ ok: false, error: 'access_denied' }));
  w.play(update(TASKS.badges, { completed: true }), 'It is done.');
  const { plain, works } = await look(w, (await w.exchange(general, crew, 'The badges are finished')).work);
  expectInOrder(plain, '(List), was refused', 'access_denied', 'The answer was left out');
  expect(works).toContain('! A post or a write was refused');
});

test('the title and note of a new task need --show-text, and go when their message is deleted', async () => {
  const w = await startTasks();
  w.play(create('Buy marzipan', { note: 'Almond only' }));
  const thread = await w.exchange(general, crew, 'Add that for me');
  const before = await look(w, thread.work);
  expect(before.hidden).not.toMatch(/marzipan|Almond/);
  expectInOrder(before.withText, 'Task Buy marzipan', 'Note Almond only', 'was made');
  w.slack.remove(general, thread.ts);
  const after = await look(w, await w.atRest(thread));
  expect(after.withText).not.toMatch(/marzipan|Almond/);
  expectInOrder(after.withText, 'Task (empty, or since erased)', 'was made');
});

test('the arguments of a proposed call need --show-text', async () => {
  const tools = { book: { results: 'team', arguments: 'any', write: true } };
  const office = { command: process.execPath, args: [resolve('test/support/mcp-server.mjs')], tools };
  const w = await startTasks({ config: { mcp: { office } } });
  w.play(use('office__book', { room: 'marzipan' }));
  const thread = await w.exchange(general, crew, 'Book it');
  const { plain, hidden, withText } = await look(w, await w.press(thread, w.cards(general)[0], founder));
  expectInOrder(
    plain,
    'for review by the owner',
    'Tool book on office',
    'Fran Founder approved proposal 1',
    'The write, book on office, was made',
  );
  expect(hidden).not.toContain('marzipan');
  expect(withText).toMatch(/Arguments .*marzipan/);
});
