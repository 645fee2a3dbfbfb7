import { expect, test } from 'vitest';
import { TASK_COLUMNS } from '../../src/sandbox/sample-team.js';
import { say, use } from '../support/messages-api.js';
import { CREATE, create, startTasks, TASK_LIST, TASKS, UPDATE, update } from '../support/tasks.js';
import { PEOPLE, PRICE, ROOMS } from '../support/world.js';

const { founder, treasurer, producer, crew, guest } = PEOPLE;
const { general, finance, gala } = ROOMS;
const IBAN = 'GB33 BUKB 2020 1555 5555 55';
const OTHER = 'F0OTHER001';
const withOther = (audience) => ({
  config: {
    lists: [
      { id: TASK_LIST, audience: 'team' },
      { id: OTHER, audience },
    ],
  },
});
const REFUSED = expect.stringMatching(/^I haven't written that text to _Gala tasks_/);

test('free text from a restricted session is never written to a List with wider readers, though a tick is', async () => {
  const w = await startTasks();
  for (const room of [finance, w.slack.directWith(treasurer)]) {
    for (const move of [create(`Offer ${PRICE.finance}`), update(TASKS.invoices, { note: `Offer ${PRICE.finance}` })]) {
      w.play(move, 'All done!');
      expect((await w.exchange(room, treasurer, PRICE.question)).replies).toEqual([REFUSED]);
    }
  }
  expect([...w.calls(CREATE), ...w.calls(UPDATE)]).toEqual([]);
  w.play(update(TASKS.invoices, { completed: true }));
  expect((await w.exchange(finance, treasurer, PRICE.question)).reply).toMatch(/^Updated/);
});

test.each([['finance'], [{ channel: finance }]])(
  'it may be written to a List for %j, whose readers are all in the room',
  async (audience) => {
    const w = await startTasks(withOther(audience));
    const other = w.slack.addList(OTHER, 'Money', TASK_COLUMNS);
    w.play(create(`Offer ${PRICE.finance}`, { list: 'money' }));
    await w.exchange(finance, treasurer, PRICE.question);
    expect(other.ids().map((id) => other.read(id).title)).toEqual([`Offer ${PRICE.finance}`]);
  },
);

test('a guest who is admitted to the team, and not to the channel, is a wider reader too', async () => {
  const people = { founder: { slack: founder }, treasurer: {}, producer: {}, guest: { slack: guest, team: true } };
  const w = await startTasks({ config: { people } });
  w.play(create('Buy tape'));
  expect((await w.exchange(general, crew, 'add a task')).replies).toEqual([REFUSED]);
  w.slack.join(general, guest);
  expect((await w.exchange(general, crew, 'add a task')).reply).toMatch(/^Added/);
});

test('a List whose readers widen while a write waits does not get its text', async () => {
  const w = await startTasks(withOther({ channel: finance }));
  const other = w.slack.addList(OTHER, 'Money', TASK_COLUMNS);
  w.sandbox.intercept(CREATE, ({ respond }) => (w.slack.join(finance, crew), respond({}, 429, { 'retry-after': '1' })));
  w.play(create(`Offer ${PRICE.finance}`, { list: 'Money' }));
  const { replies } = await w.exchange(finance, treasurer, PRICE.question);
  expect([other.ids(), replies]).toEqual([[], [expect.stringMatching(/^0 of the 1 change/)]]);
});

test('a cell that holds bank details looks unset to a room without their label, and is not lost by a note', async () => {
  const w = await startTasks();
  const shown = async (room, person) => {
    w.play(use('list_tasks'), 'Seen.');
    await w.exchange(room, person, 'what is there to do?');
    return w.model.requests.at(-1)!.results[0].content;
  };
  const before = await shown(general, crew);
  w.list.change(TASKS.badges, { notes: `Pay the printer at ${IBAN}` });
  expect(await shown(general, crew)).toBe(before);
  expect(await shown(finance, treasurer)).toContain(IBAN);

  w.play(update(TASKS.badges, { note: 'Proofs are back.' }));
  await w.exchange(general, crew, 'note that the proofs are back');
  expect(w.list.read(TASKS.badges).notes).toBe(`Pay the printer at ${IBAN}\n\nProofs are back.`);
  w.play(create(`Pay ${IBAN}`));
  expect((await w.exchange(general, crew, 'add a task to pay them')).replies).toEqual([REFUSED]);
});

test('a title that holds bank details is not shown to a decider without their label', async () => {
  const w = await startTasks();
  w.list.change(TASKS.badges, { title: `Refund ${IBAN}` });
  await w.exchange(finance, treasurer, 'done refund');
  expect([w.directTo(crew), w.cards(finance).map(({ text }) => text)]).toEqual([
    [],
    [expect.stringContaining(`<@${founder}>`)],
  ]);
  expect((await w.exchange(general, crew, 'tasks')).reply).toContain('Untitled task');
});

test('a room is shown only its own Lists, and cannot change a task of another by its ID', async () => {
  const w = await startTasks(withOther({ channel: gala }));
  const ramp = w.slack.addList(OTHER, 'Venue', TASK_COLUMNS).add({ title: 'Fit the ramp', todo_assignee: [guest] });
  const { reply } = await w.exchange(gala, guest, 'tasks all');
  expect([reply!.includes('Fit the ramp'), reply!.includes('badges')]).toEqual([true, false]);
  const answers = [];
  for (const id of [TASKS.badges, 'Rec0NOTHING']) {
    w.play(update(id, { completed: true }), 'Sorry.');
    await w.exchange(gala, crew, 'tick it');
    answers.push(w.model.requests.at(-1)!.results[0].content);
  }
  expect([answers[0], w.writes()]).toEqual([answers[1], []]);
  await w.exchange(gala, guest, 'done ramp');
  expect(w.slack.list(OTHER).read(ramp).todo_completed).toBe(true);
});

test('a List that is relabelled is withheld from a draft under way, and from the session that had seen it', async () => {
  const w = await startTasks(withOther('team'));
  w.slack.addList(OTHER, 'Board', TASK_COLUMNS).add({ title: 'Plan the merger' });
  w.model.script = ({ round, raw }) => (round === 0 ? use('list_tasks') : say(`Merger: ${raw.includes('merger')}`));
  w.sandbox.intercept(
    'chat.postMessage',
    ({ respond }) => (w.configure(withOther('finance').config), respond({}, 429, { 'retry-after': '1' })),
  );
  const { replies } = await w.exchange(general, crew, 'what is there to do?');
  expect(replies).toEqual([expect.stringContaining('Merger: false')]);
});

test('the report of a write names no task once an outsider has joined', async () => {
  const w = await startTasks();
  w.sandbox.intercept(UPDATE, ({ apply, respond }) => (w.slack.join(general, guest), respond(apply())));
  const { replies } = await w.exchange(general, crew, 'done badges');
  expect([w.writes().length, replies]).toEqual([
    1,
    [expect.stringMatching(/^1 of the 1 change\(s\) asked for is confirmed/)],
  ]);
  expect(replies.join()).not.toContain('badges');
});

test('deleting a request takes its words out of the card and the store', async () => {
  const w = await startTasks();
  w.play('Hello.');
  const thread = await w.exchange(general, producer, 'ping');
  w.play(create('Order marzipan', { assignees: ['Casey Crew'] }));
  const request = await w.exchange(general, producer, 'Casey should order marzipan', thread);
  expect(await w.stored()).toContain('marzipan');
  w.slack.remove(general, request.ts);
  await expect.poll(async () => (await w.atRest(thread)).state).toBe('idle');
  expect(w.replies(thread).at(-1)).toMatch(/^Stale: the request was edited, deleted/);
  expect(await w.stored()).not.toContain('marzipan');
});

test('Lists are read only when a request needs them', async () => {
  const w = await startTasks();
  const reads = () => w.sandbox.calls.filter(({ method }) => method.startsWith('slackLists')).length;
  await w.exchange(general, crew, 'When is the sound check?');
  expect(reads()).toBe(0);
  w.play(use('list_tasks'), 'Badges.\n\nSources: Gala tasks (List)');
  expect((await w.exchange(general, crew, 'what is mine?')).reply).toMatch(/^Badges\.\n\nSource: .*Gala tasks/);
  await w.restart();
  expect(reads()).toBe(1);
});

test('the confirmation is not shown a title that the room has lost while the model was finishing', async () => {
  const w = await startTasks(withOther('finance'));
  const id = w.slack.addList(OTHER, 'Money', TASK_COLUMNS).add({ title: 'Pay marzipan', todo_assignee: [treasurer] });
  w.model.script = ({ round }) => {
    if (round === 0) return update(id, { completed: true });
    w.slack.join(finance, crew, { eventLost: true });
    return say('Right.');
  };
  const { work } = await w.exchange(finance, treasurer, 'I have paid');
  expect(work.turns[0]!.outcome).toBe('held');
  expect(JSON.stringify([w.model.choices, w.calls(UPDATE)])).not.toMatch(/marzipan|row_id/);
});
