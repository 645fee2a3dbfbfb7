import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { tempDir } from '../support/basics.js';
import { fail, use } from '../support/messages-api.js';
import { create, startTasks, TASKS, UPDATE, update } from '../support/tasks.js';
import { PEOPLE, ROOMS } from '../support/world.js';

const { founder, treasurer, producer, crew } = PEOPLE;
const { general, finance, production } = ROOMS;
const { badges, runSheet, seating, flowers } = TASKS;
const DONE = { completed: true };
const closings = (work) => work.proposals.map(({ closed }) => closed?.as);

/** The treasurer has asked for the crew member's task to be completed. */
async function proposed(room = general) {
  const w = await startTasks();
  const thread = await w.exchange(room, treasurer, 'done badges');
  return { w, thread, card: w.cards(room === general ? room : w.slack.directWith(crew))[0]! };
}

test('A8: the same request for someone else’s task goes to review, and nothing is written', async () => {
  const w = await startTasks();
  const before = w.list.read(badges);
  w.play(update(badges, DONE));
  const thread = await w.exchange(general, treasurer, 'the badges are printed');
  expect(thread.replies).toEqual([
    `<@${crew}> Please review: Tess Treasurer asks for this. Nothing changes unless you approve.\n\n*Print the name badges* in Gala tasks (List)\n\n• Completed: no → yes\n\n_This expires in 3 days._`,
  ]);
  expect(thread.work).toMatchObject({
    state: 'awaiting_review',
    proposals: [{ revision: 1, requester: treasurer, deciders: [crew], actions: [{ item: badges, cells: DONE }] }],
  });
  expect([w.writes(), w.list.read(badges), w.confirmations()]).toEqual([[], before, []]);
  expect(thread.work.proposals[0]!.actions).toMatchObject([{ before: { assignees: [crew], completed: false } }]);
  expect([...thread.work.effects, ...thread.work.receipts].filter(({ write }) => write)).toEqual([]);

  const work = await w.press(thread, w.cards(general)[0], crew);
  expect(w.list.read(badges)).toEqual({ ...before, todo_completed: true });
  expect(w.replies(thread)).toEqual([
    expect.stringMatching(/no → yes\n\nApproved by Casey Crew\.$/),
    `<@${treasurer}> Your request was approved by Casey Crew.\nUpdated *Print the name badges*. Completed: yes.`,
  ]);
  expect([work.state, w.cards(general)]).toEqual(['idle', []]);
  expect(work.effects.find(({ write }) => write)!.write!.approval).toEqual({
    proposal: work.proposals[0]!.id,
    by: crew,
  });
});

test.each([
  ['claims that it is done', 'says_done', false],
  ['cannot be judged', fail(500, 'api_error'), false],
  ['only answers the rest', 'no', true],
])('beside a card, a draft that %s', async (_, verdict, isPosted) => {
  const w = await startTasks();
  w.model.choose = () => verdict;
  w.play(update(badges, DONE), 'The draft.');
  const { replies } = await w.exchange(general, treasurer, 'the badges are printed. When are doors?');
  expect(replies).toEqual([
    expect.stringContaining('unless you approve'),
    expect.stringContaining(isPosted ? 'The draft.' : 'please ask that again'),
  ]);
});

test('a draft cannot claim a change that could not even be prepared', async () => {
  const w = await startTasks();
  w.play(update('Rec0NOTHING', DONE), 'All done!');
  expect((await w.exchange(general, crew, 'fireworks are done')).replies).toEqual([
    expect.stringMatching(/^I haven't changed anything/),
  ]);
});

test('F13: a bystander who presses is refused, and told why, and so is the requester', async () => {
  const { w, thread, card } = await proposed();
  for (const label of ['Approve', 'Reject']) {
    await w.press(thread, card, producer, label);
    expect(await w.whisperTo(producer)).toContain("isn't yours to decide");
  }
  const work = await w.press(thread, card, treasurer);
  expect(await w.whisperTo(treasurer)).toContain("can't approve your own proposal");
  expect([w.writes(), w.cards(general).length, work.state]).toEqual([[], 1, 'awaiting_review']);
  expect(Object.keys(work.proposals[0]!.refused)).toEqual([producer, treasurer]);
});

test('F14: of two open proposals, only the one that is approved runs, and neither blocks the thread', async () => {
  const { w, thread } = await proposed();
  await w.exchange(general, treasurer, 'done run sheet', thread);
  expect((await w.exchange(general, treasurer, 'When is the sound check?', thread)).reply).toContain('16:00');
  const work = await w.press(thread, w.cards(general)[1], producer);
  expect(w.writes()).toEqual([[expect.objectContaining({ row_id: runSheet })]]);
  expect([work.state, closings(work)]).toEqual(['awaiting_review', [undefined, 'approved']]);
});

test('F15: a button works after a restart, and a press that was acknowledged outlives a kill', async () => {
  const { w, thread, card } = await proposed();
  await w.restart();
  const stop = w.sandbox.intercept('conversations.info', () => {}, { times: Infinity });
  w.slack.press(general, card, crew, 'Approve');
  w.slack.press(general, card, crew, 'Approve');
  await w.acknowledged();
  expect(await w.whisperTo(crew)).toContain('decided already');
  await w.runtime.kill();
  expect(w.writes()).toEqual([]);
  stop();
  await w.restart();
  expect([closings(await w.atRest(thread)), w.writes().length]).toEqual([['approved'], 1]);
});

test('a press counts only on the card itself, with its own content', async () => {
  const { w, thread, card } = await proposed();
  const altered = (from, to) => JSON.parse(JSON.stringify(card).replaceAll(from, to));
  const [{ hash, id }] = Object(thread.work.proposals);
  const copies = [
    { ...card, conversation: w.slack.directWith(crew) },
    { ...card, ts: thread.ts },
    altered(hash, '0'.repeat(20)),
    altered(id, 'r000002'),
    altered(thread.work.id, 'w0'),
  ];
  for (const copy of copies) {
    await w.press(thread, copy, crew);
    expect(await w.whisperTo(crew)).toContain("isn't one that I'm waiting on");
  }
  expect(w.writes()).toEqual([]);
});

test.each([
  ['its decider', crew, 2],
  ['its requester', treasurer, 1],
])('a proposal that %s rejects is closed for good', async (_, person, posts) => {
  const { w, thread, card } = await proposed();
  await w.press(thread, card, person, 'Reject');
  const work = await w.press(thread, card, founder);
  expect([w.writes(), closings(work), w.replies(thread).length]).toEqual([[], ['rejected'], posts]);
  expect(w.replies(thread).at(-1)).toMatch(/Rejected by .*Nothing was changed/);
});

test.each([
  ['replaced', /newer change/, (w) => w.exchange(production, producer, 'due badges 2031-03-07')],
  ['replaced', /newer change/, (w) => w.exchange(general, crew, 'due badges 2031-03-07')],
  ['item_changed', /task has changed/, (w) => w.list.change(badges, { title: 'Print the menus' })],
  ['item_changed', /task has changed/, (w) => w.list.remove(badges)],
  ['audience_changed', /who may read/, (w) => w.slack.join(general, PEOPLE.guest)],
  ['audience_changed', /who may read/, (w) => w.configure({ lists: [{ id: 'F0TASKS001', audience: 'finance' }] })],
  [
    'request_changed',
    /edited, deleted.*send it again/,
    (w, thread) => w.slack.change(general, thread.ts, 'never mind'),
  ],
])('a card goes stale (%s, case %#), says so, and writes nothing', async (as, words, change) => {
  const { w, thread, card } = await proposed();
  await change(w, thread);
  await w.acknowledged();
  await w.press(thread, card, crew);
  await expect.poll(async () => closings(await w.atRest(thread))).toEqual([as]);
  expect(w.writes().flat()).not.toContainEqual(expect.objectContaining({ checkbox: true }));
  expect([w.cards(general), w.replies(thread)[0]]).toEqual([[], expect.stringMatching(words)]);
  expect(w.replies(thread).join().includes('name badges')).toBe(as !== 'audience_changed');
});

test('a newer draft marks the older card at once, and only the newer one runs', async () => {
  const w = await startTasks();
  const thread = await w.exchange(general, treasurer, 'due badges 2031-03-07');
  await w.exchange(general, treasurer, 'due badges 2031-03-14', thread);
  await expect
    .poll(() => w.replies(thread))
    .toEqual([expect.stringContaining('Stale'), expect.stringContaining('14 Mar')]);
  await w.press(thread, w.cards(general)[0], crew);
  expect(w.list.read(badges).todo_due_date).toBe('2031-03-14');
});

test('a proposal expires after three days, even if they pass while the runtime is down', async () => {
  const { w, thread, card } = await proposed();
  await w.restartLater(71 * 3_600_000);
  expect((await w.atRest(thread)).state).toBe('awaiting_review');
  await w.restartLater(72 * 3_600_000);
  await expect.poll(() => w.replies(thread)[1]).toMatch(new RegExp(`^<@${treasurer}> About .*Expired`));
  const work = await w.press(thread, card, crew);
  expect([await w.whisperTo(crew), w.writes(), work.state]).toEqual([expect.stringContaining('Expired'), [], 'idle']);
});

test('a decider who is not in the room gets the card by DM, with nothing of the room in it', async () => {
  const { w, thread, card } = await proposed(finance);
  expect(card.text).toMatch(new RegExp(`^<@${crew}> Please review: Tess Treasurer asks`));
  expect(JSON.stringify(card)).not.toMatch(/finance/i);
  expect([w.cards(finance), thread.replies]).toEqual([
    [],
    [expect.stringContaining('asked Casey Crew, by direct message')],
  ]);
  await w.press(thread, card, crew);
  expect([w.writes().length, w.directTo(crew)]).toEqual([1, [expect.stringContaining('Approved by')]]);
  expect(w.replies(thread).at(-1)).toContain('Updated');
});

test('a card that cannot be delivered closes its proposal, and the thread is told', async () => {
  const w = await startTasks();
  w.sandbox.intercept('chat.postMessage', ({ respond }) => respond({ ok: false, error: 'messages_tab_disabled' }));
  const thread = w.ask(finance, treasurer, 'done badges');
  await expect.poll(() => w.replies(thread)).toEqual([expect.stringContaining("couldn't get the card")]);
  expect((await w.atRest(thread)).state).toBe('idle');
});

test('the owner decides for an assignee who may not read the List, or for nobody, and may approve their own', async () => {
  const w = await startTasks();
  w.list.change(badges, { todo_assignee: [PEOPLE.guest] });
  await w.exchange(general, treasurer, 'done badges');
  const own = await w.exchange(general, founder, 'done flowers');
  expect(w.cards(general).map(({ text }) => text.split(' ')[0])).toEqual([`<@${founder}>`, `<@${founder}>`]);
  expect(w.directTo(PEOPLE.guest)).toEqual([]);
  await w.press(own, w.cards(general)[1], founder);
  expect(w.list.read(flowers).todo_completed).toBe(true);
});

test('changes for one decider share a card, and the requester’s own is made at once', async () => {
  const w = await startTasks();
  w.play(
    update(badges, { due_date: '2031-03-07' }),
    update(runSheet, DONE),
    create('Test the lights', { assignees: ['Casey'] }),
    update(badges, { status: 'Blocked' }),
    update(TASKS.invoices, DONE),
  );
  const thread = await w.exchange(general, treasurer, 'several things');
  expect(thread.replies).toEqual([
    expect.stringMatching(/^Updated \*Send the sponsor invoices/),
    expect.stringMatching(new RegExp(`^<@${crew}>.*Blocked.*7 Mar 2031.*New task \\*Test the lights`, 's')),
    expect.stringMatching(new RegExp(`^<@${producer}>.*run sheet`, 's')),
  ]);
  await w.press(thread, w.cards(general)[0], crew);
  expect(w.list.read(badges)).toMatchObject({ status: 'Blocked', todo_due_date: '2031-03-07' });
  expect(w.list.read(w.list.ids().at(-1)!)).toEqual({ title: 'Test the lights', todo_assignee: [crew] });
  expect(w.list.read(runSheet).todo_completed).toBeUndefined();
});

test('handing your own task over needs the new assignee, and a name that fits two people fits nobody', async () => {
  const w = await startTasks();
  const twin = w.slack.addUser('U0SAMPLE09', 'Tess Treasurer');
  w.slack.join(general, twin);
  w.play(update(seating, { assignees: ['Pat', 'Tess Treasurer'] }), 'Which Tess?');
  w.model.choose = () => 'no';
  expect((await w.exchange(general, crew, 'give my part of seating to Tess')).reply).toContain('Which Tess?');
  expect(w.model.requests.at(-1)!.results[0].content).toContain('Several people are called');

  w.play(update(seating, { assignees: ['Pat', 'Tess Treasurer'] }));
  const thread = await w.exchange(general, crew, `give my part of seating to <@${treasurer}>`);
  const [card] = w.cards(general);
  for (const person of [crew, producer, twin]) await w.press(thread, card, person);
  expect(w.writes()).toEqual([]);
  await w.press(thread, card, treasurer);
  expect(w.list.read(seating).todo_assignee).toEqual([treasurer, producer]);
});

async function proposedCall(after?) {
  const record = join(tempDir(), 'calls');
  const desk = {
    command: process.execPath,
    args: [resolve('test/support/mcp-server.mjs')],
    env: { MCP_RECORD: record, ...(after && { MCP_AFTER_BOOKING: after }) },
    tools: { book: { results: 'team', write: true } },
  };
  const w = await startTasks({ config: { mcp: { desk } } });
  w.play(use('desk__book', { room: '<!here> the annex' }));
  const thread = await w.exchange(general, crew, 'book the annex');
  const booked = () => readFileSync(record, 'utf8').match(/"call":"book".*/g) ?? [];
  return { w, thread, booked, card: w.cards(general)[0]! };
}

test('an MCP write shows the owner its exact arguments, and runs once they approve', async () => {
  const { w, thread, booked, card } = await proposedCall();
  expect(card.text).toMatch(new RegExp(`^<@${founder}>.*"room": "&lt;!here&gt; the annex"`, 's'));
  await w.press(thread, card, crew);
  expect(booked()).toEqual([]);
  await w.restart();
  await w.press(thread, card, founder);
  expect(booked()).toEqual([expect.stringContaining('{"room":"<!here> the annex"}')]);
  expect(w.replies(thread).at(-1)).toMatch(/Ran \*book\* on desk\.$/);
});

test.each(['die', 'hang'])(
  'an MCP write of unknown outcome (%s) is never repeated: its requester is asked',
  async (after) => {
    const { w, thread, booked, card } = await proposedCall(after);
    w.slack.press(general, card, founder, 'Approve');
    await expect.poll(booked).toHaveLength(1);
    if (after === 'hang') await w.restart();
    await w.atRest(thread);
    expect(booked()).toHaveLength(1);
    expect(w.replies(thread).at(-1)).toMatch(new RegExp(`^<@${crew}>.*Could you check`, 's'));
  },
);

test('a newcomer cannot approve an alteration of someone’s task, and its assignee can always reject', async () => {
  const w = await startTasks();
  w.play(update(badges, { assignees: ['Casey', 'Pat'], ...DONE }));
  const thread = await w.exchange(general, treasurer, 'add Pat to the badges and tick it');
  const [card] = w.cards(general);
  expect(card!.text).toMatch(new RegExp(`^<@${founder}>`));
  for (const person of [producer, crew]) await w.press(thread, card, person);
  expect(await w.whisperTo(crew)).toContain('you can reject it');
  expect([closings(await w.press(thread, card, crew, 'Reject')), w.writes()]).toEqual([['rejected'], []]);

  w.play(update(badges, { assignees: ['Pat'], note: 'Proofs are back.' }));
  const moved = await w.exchange(general, treasurer, 'give the badges to Pat, with a note');
  expect(moved.work.proposals[0]!.deciders).toEqual([crew]);
});

test.each([
  ['someone else’s write', [], (w) => w.exchange(general, crew, 'done badges')],
  ['someone else’s card', [], (w, thread) => w.exchange(general, producer, 'done badges', thread)],
  ['their own card elsewhere', [], (w) => w.exchange(general, treasurer, 'done badges')],
  [
    'their own card for part of it',
    [create('Fetch the van', { assignees: ['Casey'] })],
    (w, thread) => w.exchange(general, treasurer, 'done badges', thread),
  ],
])('a requester whose card is replaced by %s is told to ask again', async (_, more, replace) => {
  const w = await startTasks();
  w.play(update(badges, { due_date: '2031-03-07' }), ...more);
  const thread = await w.exchange(general, treasurer, 'for Casey');
  await replace(w, thread);
  await expect.poll(() => w.replies(thread).at(-1)).toMatch(new RegExp(`^<@${treasurer}> About .*newer.*ask again`));
});

test('a direct write that fails leaves the card for that task open', async () => {
  const { w, thread, card } = await proposed();
  w.sandbox.intercept(UPDATE, ({ respond }) => respond({ ok: false, error: 'uneditable_column' }));
  await w.exchange(general, crew, 'due badges 2031-03-07');
  expect(closings(await w.press(thread, card, crew))).toEqual(['approved']);
});

test.each([0, 1])('a confirmation leaves a review open, and the first to be approved (%i) wins', async (first) => {
  const { w, thread } = await proposed();
  w.model.choose = () => 'no';
  w.play(update(badges, { status: 'Blocked' }));
  const threads = [thread, await w.exchange(general, crew, 'badges?')];
  const cards = w.cards(general);
  const approve = async (index) => closings(await w.press(threads[index], cards[index], crew));
  expect([await approve(first), await approve(1 - first)]).toEqual([['approved'], ['item_changed']]);
});

test.each([
  ['chat.update', 'cannot be edited'],
  ['conversations.info', 'has an audience that cannot be read'],
])('when %s fails, a card that %s is left as it is, and its closing is posted', async (method) => {
  const { w, thread, card } = await proposed();
  w.sandbox.intercept(method, ({ respond }) => respond({}, 429, { 'retry-after': '1' }));
  await w.press(thread, card, treasurer, 'Reject');
  expect(w.replies(thread)).toEqual([card.text, expect.stringMatching(/About .*name badges.*Rejected by/)]);
});

test.each([
  ['edited', 'approved', (w, { ts }) => w.slack.change(general, ts, '<@U0ASSIST01> the lights look dim')],
  ['deleted', 'request_changed', (w, { ts }) => w.slack.remove(general, ts)],
])('when an earlier message is %s, a proposal with free text ends as %s', async (_, as, change) => {
  const w = await startTasks();
  w.play('Hello.');
  const thread = await w.exchange(general, treasurer, 'ping');
  const earlier = await w.exchange(general, producer, 'teh lights look dim', thread);
  w.play(create('Test the lights', { assignees: ['Casey'] }));
  await w.exchange(general, treasurer, 'add a task for Casey to test the lights', thread);
  const [card] = w.cards(general);
  change(w, earlier);
  await w.acknowledged();
  expect(closings(await w.press(thread, card, crew))).toEqual([as]);
  expect(w.list.ids().some((id) => w.list.read(id).title === 'Test the lights')).toBe(as === 'approved');
});

test('nothing is written for a deactivated requester, and the owner decides for a deactivated assignee', async () => {
  const { w, thread, card } = await proposed();
  w.slack.changeUser(treasurer, { deleted: true });
  await w.acknowledged();
  await w.press(thread, card, crew);
  expect([w.writes(), w.replies(thread).at(-1)]).toEqual([[], expect.stringContaining('permissions have changed')]);

  w.slack.changeUser(crew, { deleted: true });
  await w.acknowledged();
  const { reply, work } = await w.exchange(general, producer, 'done badges');
  expect([reply.split(' ')[0], work.proposals[0]!.deciders]).toEqual([`<@${founder}>`, []]);
});

test('a change that is on a card already keeps that card, unless its assignee is seen to ask for it', async () => {
  const { w, thread, card } = await proposed();
  w.model.choose = () => 'no';
  w.play(update(badges, DONE));
  for (const person of [crew, treasurer]) {
    const { replies, work } = await w.exchange(general, person, 'yes please', thread);
    expect([replies.at(-1), closings(work)]).toEqual([expect.stringContaining('presses Approve'), [undefined]]);
  }
  expect(w.cards(general).map(({ ts }) => ts)).toEqual([card.ts]);
  w.model.choose = () => 'yes';
  await w.exchange(general, crew, 'yes, the badges are printed', thread);
  expect(w.writes()).toHaveLength(1);
});

test('asking again gets a new card once the task has changed', async () => {
  const { w, thread } = await proposed();
  w.list.change(badges, { todo_due_date: '2031-04-01' });
  await w.exchange(general, treasurer, 'done badges', thread);
  await expect.poll(async () => closings(await w.atRest(thread))).toEqual(['replaced', undefined]);
  expect(w.replies(thread)).toHaveLength(2);
});

test.each([
  ['waits out a passing failure', (respond) => respond({}, 503), 1],
  ['goes to the owner on a definite one', (respond) => respond({ ok: false, error: 'cannot_dm_bot' }), 0],
])('a card for someone whose DM does not open %s', async (_, failure, direct) => {
  const w = await startTasks();
  w.sandbox.intercept('conversations.open', ({ respond }) => failure(respond));
  await w.exchange(finance, treasurer, 'done badges');
  expect([w.directTo(crew).length, w.cards(finance).length]).toEqual([direct, 1 - direct]);
});

test('`stop` takes back a card that went by DM, and `status` and the next turn know of it', async () => {
  const { w, thread, card } = await proposed(finance);
  expect((await w.exchange(finance, treasurer, 'status', thread)).reply).toContain('waiting for a decision');
  expect((await w.exchange(finance, founder, 'stop', thread)).reply).toBe('There is nothing to stop.');
  await w.exchange(finance, treasurer, 'stop', thread);
  await expect.poll(async () => closings(await w.atRest(thread))).toEqual(['rejected']);
  await w.press(thread, card, crew);
  expect([w.writes(), w.directTo(crew)]).toEqual([[], [expect.stringContaining('Rejected by Tess')]]);
});

test('a turn is told of a card that closed with no post of its own', async () => {
  const { w, thread, card } = await proposed();
  await w.press(thread, card, treasurer, 'Reject');
  expect((await w.exchange(general, treasurer, 'is that still waiting?', thread)).replies).toHaveLength(2);
  expect(w.model.requests.at(-1)!.prompt).toMatch(/name badges.*Rejected/s);
});
