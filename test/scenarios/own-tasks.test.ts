import { expect, test } from 'vitest';
import { fail, say, use } from '../support/messages-api.js';
import { CREATE, create, INFO, startTasks, TASKS, UPDATE, update } from '../support/tasks.js';
import { PEOPLE, reveal, ROOMS } from '../support/world.js';

const { producer, crew } = PEOPLE;
const { general, gala } = ROOMS;
const { badges, seating } = TASKS;
const DONE = { completed: true };
const UPDATED = 'Updated *Print the name badges*. Completed: yes.';
/** Several calls in one round. */
const together = (...moves) => ({ ...moves[0], blocks: moves.flatMap(({ blocks }) => blocks) });
const ASK_AGAIN = 'If your message asked for anything more, please ask that again.';
const NOT_ALL = "I couldn't make all of the changes.";
const results = (work) => work.receipts.flatMap(({ write }) => write?.result ?? []);

test('A7: completing your own task writes that one cell, once, and is confirmed from the read-back', async () => {
  const w = await startTasks();
  const item = w.list.read(badges);
  w.play(use('list_tasks'), update(badges, { ...DONE, due_date: null, status: '', assignees: [] }));
  const { replies, work } = await w.exchange(general, crew, 'I have printed the badges');

  expect(w.writes()).toEqual([[{ row_id: badges, column_id: 'Col0DONE001', checkbox: true }]]);
  expect(w.list.read(badges)).toEqual({ ...item, todo_completed: true });
  expect(replies).toEqual([UPDATED]);
  const before = { assignees: [crew], completed: false, due: '2027-03-01', status: 'In progress' };
  expect(work.effects.find(({ write }) => write)).toMatchObject({
    requester: crew,
    write: { action: { item: badges, before, cells: DONE } },
  });
  expect(work.receipts.find(({ write }) => write)!.write).toEqual({
    result: 'done',
    item: badges,
    readBack: { ...before, ...DONE },
  });
  expect(work.state).toBe('idle');
});

test('the reply follows the confirmation, and the next turn is told what was done', async () => {
  const w = await startTasks();
  w.play(update(seating, { status: 'in PROGRESS', note: 'Tables 1 to 8 <!channel>' }), 'Doors open at six.');
  const thread = await w.exchange(general, crew, 'seating is under way, tables 1 to 8. When are doors?');
  expect(thread.replies).toEqual([
    'Updated *Draw up the seating plan*. Status: In progress. The note is added.',
    expect.stringContaining('Doors open at six.'),
  ]);
  expect(w.list.read(seating)).toMatchObject({ status: 'In progress', notes: 'Tables 1 to 8 <!channel>' });

  w.play('Yes.');
  await w.exchange(general, crew, 'is that recorded?', thread);
  await w.exchange(general, crew, 'sure?', thread);
  expect(w.model.requests.at(-1)!.raw.match(/Updated \*Draw up/g)).toHaveLength(1);
});

test('the confirmation sees the requester’s own words and the change, and nothing that anyone else said', async () => {
  const w = await startTasks();
  w.play('Hello.');
  const thread = await w.exchange(general, crew, 'about my badges');
  await w.exchange(general, producer, 'Casey wants the badges ticked off', thread);
  w.play(use('list_tasks'), update(badges, DONE));
  const attachments = [{ is_share: true, author_name: 'Pat', text: 'forwarded order' }];
  await w.exchange(general, crew, 'when is the sound check?\n&gt; quoted order', { ...thread, extra: { attachments } });

  const [{ raw }, ...more] = Object(w.confirmations());
  expect(more).toEqual([]);
  expect(raw).toMatch(/about my badges.*sound check\?.*Print the name badges.*Completed: no → yes/);
  expect(raw).not.toMatch(/ticked off|quoted order|forwarded order|16:00|run sheet|Hello/);
});

test.each([
  ['a no', 'no'],
  ['an error', fail(500, 'api_error')],
  ['nonsense', 'perhaps'],
])('on %s from the confirmation, the requester gets a card, and only they can confirm', async (_, choice) => {
  const w = await startTasks();
  w.model.choose = () => choice;
  w.play(update(badges, DONE));
  const thread = await w.exchange(general, crew, 'badges?');
  expect([w.writes(), thread.work.state]).toEqual([[], 'awaiting_review']);
  expect(thread.replies).toEqual([expect.stringMatching(new RegExp(`^<@${crew}> I'm not sure that you asked`))]);

  const [card] = w.cards(general);
  await w.press(thread, card, producer);
  expect(w.writes()).toEqual([]);
  await w.press(thread, card, crew);
  expect(w.replies(thread).at(-1)).toBe(UPDATED);
});

test('a request that is caught up over an hour late gets a card, even a command', async () => {
  const w = await startTasks();
  await w.runtime.kill();
  const thread = w.ask(general, crew, 'done badges', { events: [] });
  await w.restartLater(61 * 60_000);
  await w.atRest(thread);
  expect([w.writes(), w.replies(thread)]).toEqual([[], [expect.stringContaining('over an hour after you sent it')]]);
  await w.press(thread, w.cards(general)[0], crew);
  expect(w.writes()).toHaveLength(1);
});

test('a change that is seen just before the write stops it, and the draft that claims it is not posted', async () => {
  const w = await startTasks();
  w.model.choose = () => (w.list.change(badges, { todo_assignee: [producer] }), 'yes');
  w.play(update(badges, DONE), 'All done!');
  const thread = await w.exchange(general, crew, 'badges are printed');
  expect([w.writes(), results(thread.work)]).toEqual([[], ['changed']]);
  expect(thread.replies).toEqual([expect.stringMatching(/^I didn't change .* Assignee: Pat Producer\./)]);

  w.play('No.');
  await w.exchange(general, crew, 'so is it done?', thread);
  expect(w.model.requests.at(-1)!.raw).toContain("I didn't change");
  expect(w.model.requests.at(-1)!.raw).not.toContain('All done!');
});

test('the race that remains: a change between the last read and the write is not stopped', async () => {
  const w = await startTasks();
  const meanwhile = (values) =>
    w.sandbox.intercept(UPDATE, ({ apply, respond }) => (w.list.change(badges, values), respond(apply())));

  // In the same cell, it is overwritten, and nothing can show that it was there.
  meanwhile({ todo_due_date: '2031-04-01' });
  const overwritten = await w.exchange(general, crew, 'due badges 2031-03-07');
  expect([w.list.read(badges).todo_due_date, results(overwritten.work)]).toEqual(['2031-03-07', ['done']]);

  // In another cell, the write is made on a task that is no longer theirs. The read-back shows it.
  meanwhile({ todo_assignee: [producer] });
  const reassigned = await w.exchange(general, crew, 'done badges');
  expect(w.list.read(badges)).toMatchObject({ todo_completed: true, todo_assignee: [producer] });
  expect(reassigned.reply).toMatch(/doesn't read back as I expected.*Completed: yes\. Assignee: Pat Producer\./);
});

test('a read-back that differs is kept and reported, even if it comes only after a rate limit', async () => {
  const w = await startTasks();
  w.sandbox.intercept(UPDATE, ({ apply, respond }) => {
    const written = apply();
    w.list.change(badges, { todo_completed: false });
    w.sandbox.intercept(INFO, (call) => call.respond({}, 429, { 'retry-after': '1' }));
    respond(written);
  });
  const { reply, work } = await w.exchange(general, crew, 'done badges');
  expect([w.writes().length, results(work)]).toEqual([1, ['differs']]);
  expect(reply).toContain('Completed: no.');
});

test.each([
  ['the new value means done', (_, apply) => apply(), 1, 'done', '2031-03-07'],
  ['the old one means another try', () => {}, 2, 'done', '2031-03-07'],
  [
    'anything else is a conflict',
    (w) => w.list.change(badges, { todo_due_date: '2031-04-01' }),
    1,
    'conflict',
    '2031-04-01',
  ],
])('an unknown outcome is settled by reading: %s', async (_, meanwhile, tries, result, due) => {
  const w = await startTasks();
  w.sandbox.intercept(UPDATE, ({ apply, drop }) => (meanwhile(w, apply), drop()));
  const { work, replies } = await w.exchange(general, crew, 'due badges 7 March 2031');
  expect([w.writes().length, results(work), w.list.read(badges).todo_due_date]).toEqual([tries, [result], due]);
  expect(replies).toHaveLength(1);
});

test('a note is added once, though the process dies between the write and its receipt', async () => {
  const w = await startTasks();
  const written = new Promise((resolve) => w.sandbox.intercept(UPDATE, ({ apply }) => resolve(apply())));
  w.play(update(TASKS.runSheet, { note: 'First half drafted.' }));
  const thread = w.ask(general, producer, 'note that the first half is drafted');
  await written;
  await w.restart();
  const { receipts } = await w.atRest(thread);
  expect(w.list.read(TASKS.runSheet).notes).toBe('Sample task. Start from the last one.\n\nFirst half drafted.');
  expect(receipts.find(({ write }) => write)).toMatchObject({ outcome: 'sent', reconciled: true });
});

test('a write of unknown outcome holds its item against every other Work until it is settled', async () => {
  const w = await startTasks({ config: { timing: { settle_seconds: 3 } } });
  const lost = new Promise<() => unknown>((resolve) =>
    w.sandbox.intercept(UPDATE, ({ apply, drop }) => (drop(), resolve(apply))),
  );
  const first = w.ask(general, crew, 'due badges 2031-03-07');
  const land = await lost;
  const second = w.ask(general, crew, 'due badges 2031-03-14');
  await expect.poll(async () => (await w.work(second))?.state).toBe('delivering');
  land();
  expect([results(await w.atRest(first)), results(await w.atRest(second))]).toEqual([['done'], ['changed']]);
  expect(w.writes()).toHaveLength(1);
});

test('a new task for yourself is made at once, with no date unless one was given', async () => {
  const w = await startTasks();
  w.play(
    create('Buy  *gaffer* tape\n<@U0SAMPLE01>', { due_date: 'soon' }),
    create('Buy  *gaffer* tape\n<@U0SAMPLE01>'),
  );
  const { reply } = await w.exchange(general, crew, 'add a task for me to buy tape soon');
  expect(w.list.read(w.list.ids().at(-1)!)).toEqual({
    title: 'Buy *gaffer* tape <@U0SAMPLE01>',
    todo_assignee: [crew],
  });
  expect(reply).toMatch(/^Added .*&lt;@U0SAMPLE01&gt;.* Assignee: Casey Crew\.$/);

  const again = await w.exchange(general, crew, 'add it again');
  expect([w.calls(CREATE).length, results(again.work)]).toEqual([1, ['already']]);
});

test.each([
  ['that landed is found', true, 'done', /^Added/],
  ['that cannot be found is left to its requester', false, 'unknown', /won't try again. Could you check/],
])('an uncertain create is never repeated: one %s', async (_, lands, result, words) => {
  const w = await startTasks();
  w.sandbox.intercept(CREATE, ({ apply, drop }) => (lands && apply(), drop()));
  w.play(create('Buy tape'));
  const { work, reply } = await w.exchange(general, crew, 'add a task for me to buy tape');
  expect([w.calls(CREATE).length, results(work), reply]).toEqual([1, [result], expect.stringMatching(words)]);
});

test('a turn that runs again after its write is told of it, and changes nothing more', async () => {
  const w = await startTasks();
  w.sandbox.intercept(UPDATE, ({ apply, respond }) => (w.slack.join(ROOMS.finance, crew), respond(apply())));
  w.model.choose = ({ options }) => (options.includes('yes') ? 'yes' : 'no');
  const change = () => update(TASKS.invoices, w.writes().length === 0 ? DONE : { status: 'Blocked' });
  w.model.script = ({ round }) => (round === 0 ? change() : say('The hall is booked.'));
  const { replies, work } = await w.exchange(ROOMS.finance, PEOPLE.treasurer, 'invoices are sent. Is the hall booked?');
  expect(work.turns.map(({ outcome }) => outcome)).toEqual(['held', 'drafted']);
  expect(replies).toEqual([expect.stringMatching(/^Updated/), expect.stringContaining('The hall is booked.')]);
  expect(w.writes()).toHaveLength(1);
  expect(w.model.requests.at(-1)!.raw).toMatch(/Updated \*Send the sponsor invoices.*have been dealt with/);
});

test.each([
  ['stopped', (w, thread) => w.ask(general, crew, 'stop', thread)],
  ['edited', (w, thread) => w.slack.change(general, thread.ts, 'never mind')],
  ['deleted', (w, thread) => w.slack.remove(general, thread.ts)],
])('a write that is still waiting is not made once its request is %s', async (_, withdraw) => {
  const w = await startTasks();
  w.play('Hello.');
  const root = await w.exchange(general, crew, 'ping');
  let thread;
  w.sandbox.intercept(UPDATE, ({ respond }) => (withdraw(w, thread), respond({}, 429, { 'retry-after': '2' })));
  thread = w.ask(general, crew, 'done badges', root);
  await w.sandbox.until(() => w.writes().length > 0);
  expect([results(await w.atRest(thread)), w.list.read(badges).todo_completed]).toEqual([['withdrawn'], undefined]);
});

test('the commands need no model, and a day is the requester’s own', async () => {
  const w = await startTasks({ config: { model: { provider: 'offline' } } });
  const ask = async (text, author = crew) => (await w.exchange(general, author, text)).reply;
  expect(await ask('Tasks')).toMatch(
    /^Your open tasks:\n\n• \*Print the name badges\* · In progress · due Mon 1 Mar 2027\n• \*Draw up/,
  );
  expect(await ask('tasks all')).toMatch(/sponsor invoices\* · Tess Treasurer.*flowers\* · nobody/s);
  expect(await ask('tasks all')).not.toContain('welcome speech');
  expect(await ask('done fireworks')).toContain("can't find a task");
  expect(await ask('due badges 3/4/2031')).toContain('day first or month first');
  expect(await ask('done speech', PEOPLE.founder)).toContain('like that already');
  w.list.add({ title: 'Collect the name badges', todo_assignee: [crew] });
  expect(await ask('done badges')).toContain('That fits 2 tasks');
  expect(w.writes()).toEqual([]);

  // These two are never on the same day.
  for (const [person, tz] of [
    [crew, 'Pacific/Kiritimati'],
    [producer, 'Pacific/Pago_Pago'],
  ]) {
    w.slack.changeUser(person!, { tz });
    const { ts } = await w.exchange(general, person, 'due seating plan today');
    const today = new Intl.DateTimeFormat('sv', { timeZone: tz }).format(Number(ts) * 1000);
    expect(w.list.read(seating).todo_due_date).toBe(today);
  }
  expect(await ask('due seating none')).toContain('Due: none.');
});

test('with a model, words that only look like a command are answered as ever', async () => {
  const w = await startTasks();
  const thread = await w.exchange(general, crew, 'due date for the hall deposit');
  expect(thread.reply).toContain('Re: @JR due date');
  // With a colleague in the thread, an untagged "done" may be meant for them.
  w.say(general, producer, 'thanks', thread);
  w.say(general, crew, 'done badges', thread);
  await w.atRest(thread);
  expect([w.writes(), w.model.about('done badges').length]).toEqual([[], 1]);
});

test.each([
  ['a free plan', (slack) => (slack.plan = 'free'), /paid/],
  ['a missing scope', (slack) => slack.withheldScopes.add('lists:read'), /lists:read/],
])('with %s, there is one clear message, and the rest works', async (_, deprive, words) => {
  const w = await startTasks();
  deprive(w.slack);
  expect((await w.exchange(general, crew, 'tasks')).replies).toEqual([expect.stringMatching(words)]);
  expect((await w.exchange(general, crew, 'When is the sound check?')).reply).toContain('16:00');
  w.play(update(badges, DONE), 'All done!');
  expect((await w.exchange(general, crew, 'badges are printed')).replies).toEqual([expect.stringMatching(words)]);
});

test('a write that Slack refuses is reported with what to mend', async () => {
  const w = await startTasks();
  w.slack.withheldScopes.add('lists:write');
  w.play(update(badges, DONE), 'All done!');
  const { replies, work } = await w.exchange(general, crew, 'badges are printed');
  expect(replies).toEqual([expect.stringMatching(/^I didn't change .*lists:write/)]);
  expect(reveal(work.turns[0]!.draft)).toBe('All done!');
});

test('a room that may not read the List is told what a team with none is told', async () => {
  const w = await startTasks();
  const { reply } = await w.exchange(gala, crew, 'tasks');
  w.configure({ lists: [] });
  expect(reply).toBe((await w.exchange(general, crew, 'tasks')).reply);
  expect(w.sandbox.calls.filter(({ method }) => method.startsWith('slackLists'))).toEqual([]);
});

test('with no mention, only a whole title or an ID is a command, and a mention needs no model', async () => {
  const w = await startTasks();
  const thread = await w.exchange(general, crew, 'due badges 2031-03-07');
  const reply = (text) => (w.say(general, crew, text, thread), w.atRest(thread));
  await reply('due Print the name badges 2031-03-14');
  await reply(`due ${badges} 2031-03-21`);
  expect([w.writes().length, w.model.requests]).toEqual([3, []]);
  await reply('done badges');
  expect([w.writes().length, w.model.about('done badges').length]).toEqual([3, 1]);
});

test('new tasks of one title on different days are different tasks, and one that is there says what it lacks', async () => {
  const w = await startTasks();
  const water = (due_date, more = {}) => create('Water the plants', { due_date, ...more });
  w.play(together(water('2031-03-03'), water('2031-03-06')));
  await w.exchange(general, crew, 'add watering for both days');
  expect(
    w.list
      .ids()
      .slice(-2)
      .map((id) => w.list.read(id).todo_due_date),
  ).toEqual(['2031-03-03', '2031-03-06']);

  w.play(water('2031-03-06', { note: 'Use rainwater', status: 'Blocked' }), 'Added, with your note.');
  const { replies } = await w.exchange(general, crew, 'add watering, blocked, with a note');
  expect(replies).toEqual([
    expect.stringMatching(/in the List already.*doesn't have what you gave for: Status, Notes\./),
  ]);
  expect(w.calls(CREATE)).toHaveLength(2);
});

test('two notes for one task are both written, and one that no longer fits is owned up to', async () => {
  const w = await startTasks();
  const notes = ['Proofs are back.', 'Printer booked.', 'x'.repeat(490)];
  w.play(...notes.map((note) => update(badges, { note })));
  const { replies } = await w.exchange(general, crew, 'three notes');
  expect([w.list.read(badges).notes, replies[1]]).toEqual(['Proofs are back. Printer booked.', NOT_ALL]);
});

test('ten changes fit in a round, and a change past the round’s cap is owned up to', async () => {
  const w = await startTasks();
  const boxes = Array.from({ length: 10 }, (_, n) => w.list.add({ title: `Box ${n}`, todo_assignee: [crew] }));
  w.play(together(...boxes.map((id) => update(id, DONE))));
  expect([(await w.exchange(general, crew, 'all packed')).replies.length, w.writes().length]).toEqual([1, 10]);

  const reads = Array.from({ length: 11 }, () => use('list_tasks'));
  w.play(together(update(badges, DONE), ...reads, update(seating, DONE)), 'Both are done.');
  expect((await w.exchange(general, crew, 'both done')).replies).toEqual([UPDATED, `${NOT_ALL} ${ASK_AGAIN}`]);
});

test.each([
  ['in the same round', (good, bad) => [together(bad, good, use('stay_silent'))]],
  ['after it', (good, bad) => [good, bad]],
  ['after a change to another task', (good, bad) => [bad, good]],
])('silence %s does not hide a change that failed', async (_, moves) => {
  const w = await startTasks();
  w.play(...moves(update(badges, DONE), update(seating, { due_date: 'soon' })));
  expect((await w.exchange(general, crew, 'badges done, seating soon')).replies).toEqual([UPDATED, NOT_ALL]);
});

test.each([
  ['silence', [], []],
  ['a draft that claims it', ['Marked as done.'], [ASK_AGAIN]],
])('a mistake that the model mends is not reported as a failure, after %s', async (_, draft, after) => {
  const w = await startTasks();
  w.play(update('badges', DONE), use('list_tasks'), update(badges, DONE), ...draft);
  expect((await w.exchange(general, crew, 'badges are printed')).replies).toEqual([UPDATED, ...after]);
});

test.each([
  ['is found above a colleague’s line', '', 'Chased.\n\nThanks!', 'done'],
  ['is not mistaken for an earlier one like it', 'Chased.', 'Thanks!\n\nChased.', 'conflict'],
])('a note of unknown outcome %s', async (_, before, after, result) => {
  const w = await startTasks();
  if (before) w.list.change(badges, { notes: before });
  w.sandbox.intercept(UPDATE, ({ drop }) => (w.list.change(badges, { notes: after }), drop()));
  w.play(update(badges, { note: 'Chased.' }));
  const { work } = await w.exchange(general, crew, 'note that I chased it');
  expect([results(work), w.writes().length]).toEqual([[result], 1]);
});

test('a rate limit on the next try does not make an unknown outcome a certain one', async () => {
  const w = await startTasks();
  w.sandbox.intercept(UPDATE, ({ drop }) => {
    w.sandbox.intercept(UPDATE, ({ respond }) => {
      w.list.change(badges, { todo_due_date: '2031-04-01' });
      respond({}, 429, { 'retry-after': '1' });
    });
    drop();
  });
  expect(results((await w.exchange(general, crew, 'due badges 2031-03-07')).work)).toEqual(['conflict']);
});
