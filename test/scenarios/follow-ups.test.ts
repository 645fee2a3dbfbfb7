import { expect, test } from 'vitest';
import { fail, say, use } from '../support/messages-api.js';
import { startTasks, TASKS } from '../support/tasks.js';
import { PEOPLE, PRICE, ROOMS } from '../support/world.js';

const DAY_MS = 86_400_000;
const followUp = (fields) => use('follow_up', fields);

/** Someone asks for a follow-up, and the model prepares it. After that it answers with `later`. */
async function asked(w, room, person, fields, words = 'chase this tomorrow') {
  w.play(followUp(fields));
  const thread = await w.exchange(room, person, words);
  w.model.script = () => say('Where does this stand?');
  return thread;
}

async function fallenDue(w, thread, count = 1) {
  const fired = async () => (await w.work(thread)).inputs.filter(({ kind }) => kind === 'follow_up').length;
  await expect.poll(fired).toBe(count);
  return w.atRest(thread);
}

test('a follow-up reads its task and sources afresh, chases whoever has it then, and is made once through a kill', async () => {
  const w = await startTasks();
  w.slack.users.get(PEOPLE.treasurer)!.tz = 'Asia/Tokyo';
  const [open, done, absent, gone] = [
    await asked(
      w,
      ROOMS.production,
      PEOPLE.treasurer,
      { when: 'tomorrow', task_id: TASKS.flowers },
      'chase the flowers tomorrow',
    ),
    await asked(w, ROOMS.production, PEOPLE.treasurer, { when: 'every day', task_id: TASKS.runSheet }),
    await asked(w, ROOMS.production, PEOPLE.treasurer, { when: 'tomorrow', task_id: TASKS.badges }),
    await asked(w, ROOMS.production, PEOPLE.treasurer, { when: 'tomorrow', task_id: TASKS.seating }),
  ];
  expect(open.replies).toEqual([
    expect.stringMatching(
      /follow up here on \w+ \d+ \w+ \d+ at 09:00 \(Asia\/Tokyo\), about \*Order the table flowers/,
    ),
  ]);
  expect(w.confirmations()[0]!.question).toMatch(/chase the flowers tomorrow.*Set a follow-up: on .*table flowers/s);

  w.list.change(TASKS.flowers, { todo_assignee: [PEOPLE.producer], notes: 'Florist has not replied' });
  w.list.change(TASKS.runSheet, { todo_completed: true });
  w.list.remove(TASKS.seating);
  w.write({ 'docs/flowers.md': '# Table flowers\n\nThe table flowers are now tulips.' });
  const reads = w.calls('slackLists.items.list').length;
  await w.restart();
  expect(w.calls('slackLists.items.list')).toHaveLength(reads);

  await w.restartLater(3 * DAY_MS);
  const work = await fallenDue(w, open);
  for (const thread of [done, absent, gone]) await fallenDue(w, thread);
  await w.restart();
  await w.atRest(open);

  expect(w.replies(open).slice(1)).toEqual([
    expect.stringMatching(
      new RegExp(
        `^<@${PEOPLE.producer}> Following up, as Tess Treasurer asked.*table flowers.*Where does this stand`,
        's',
      ),
    ),
  ]);
  expect(w.model.about('flowers').at(-1)!.prompt).toMatch(/tulips.*Florist has not replied.*from="Tess Treasurer"/s);
  const due = work.inputs.at(-1)!;
  expect(due).toMatchObject({ kind: 'follow_up', author: PEOPLE.treasurer, status: 'done' });
  expect(work.receipts.filter(({ input }) => input === due.id)).toMatchObject([{ outcome: 'sent' }]);
  expect(w.replies(done)).toHaveLength(1);
  // Casey is not in that room.
  expect(w.replies(absent)[1]).toMatch(new RegExp(`^<@${PEOPLE.treasurer}> .*haven't notified Casey Crew`, 's'));
  expect(w.replies(absent)[1]).not.toContain(PEOPLE.crew);
  expect(w.replies(gone)[1]).toContain('can no longer find it');
  expect((await w.exchange(ROOMS.production, PEOPLE.treasurer, 'follow-ups')).reply).toContain('no follow-ups');
});

test('a follow-up that posts nothing is not done: its requester is told, and it is listed as not delivered', async () => {
  const w = await startTasks();
  const [mute, refused, lost] = [
    await asked(w, ROOMS.general, PEOPLE.crew, { when: 'in 1 hour' }, 'chase the model'),
    await asked(w, ROOMS.production, PEOPLE.producer, { when: 'in 2 hours' }),
    await asked(w, ROOMS.gala, PEOPLE.producer, { when: 'in 3 hours' }),
  ];
  const listed = async (thread, person) => (await w.exchange(thread.conversation, person, 'follow-ups', thread)).reply;
  w.model.script = ({ question }) => (question.includes('the model') ? use('stay_silent') : say('Any news?'));
  await w.restartLater(1.5 * 3_600_000);
  await fallenDue(w, mute);
  expect(w.replies(mute).slice(1)).toEqual([
    expect.stringMatching(new RegExp(`^<@${PEOPLE.crew}> .*couldn't make it`)),
  ]);
  expect(await listed(mute, PEOPLE.crew)).toContain('not delivered');

  w.sandbox.intercept('chat.postMessage', ({ respond }) => respond({ ok: false, error: 'restricted_action' }));
  await w.restartLater(2.5 * 3_600_000);
  await fallenDue(w, refused);
  expect(w.directTo(PEOPLE.producer)).toEqual([expect.stringContaining('restricted_action')]);
  expect(await listed(refused, PEOPLE.producer)).toContain('not delivered');

  // Slack takes this one, and its response is lost.
  w.sandbox.intercept('chat.postMessage', ({ apply, drop }) => drop(apply()));
  await w.restartLater(3.5 * 3_600_000);
  expect((await fallenDue(w, lost)).receipts.at(-1)).toMatchObject({ outcome: 'sent', reconciled: true });
  expect(w.replies(lost)).toHaveLength(2);
  expect(await listed(lost, PEOPLE.producer)).toContain('no follow-ups');
});

test('a follow-up is for the room as it is then, and one for a completion waits for somebody to read the List', async () => {
  const w = await startTasks();
  const waits = await asked(w, ROOMS.general, PEOPLE.producer, { when_task_is_done: true, task_id: TASKS.badges });
  const price = await asked(
    w,
    ROOMS.finance,
    PEOPLE.treasurer,
    { when: 'tomorrow' },
    `${PRICE.question} Chase it tomorrow`,
  );
  expect(w.model.about('price')[0]!.raw).toContain(PRICE.finance);
  w.slack.join(ROOMS.finance, PEOPLE.crew);
  w.list.change(TASKS.badges, { todo_completed: true });
  w.model.script = ({ passages }) => say(passages.join('\n\n') || 'Nothing new.');
  await w.restartLater(2 * DAY_MS);
  await fallenDue(w, price);
  expect(w.replies(price)[1]).toContain(PRICE.team);
  expect(w.model.about('price').at(-1)!.raw).not.toContain(PRICE.finance);

  expect(w.replies(waits)).toHaveLength(1);
  for (const room of [ROOMS.production, ROOMS.general]) await w.exchange(room, PEOPLE.founder, 'tasks');
  await fallenDue(w, waits);
  expect(w.replies(waits).slice(1)).toEqual([
    expect.stringMatching(new RegExp(`^<@${PEOPLE.producer}> .*Now done: \\*Print the name badges`)),
  ]);
});

test('no follow-up is set unless its requester asked, and they alone, or the owner, can cancel it', async () => {
  const w = await startTasks();
  const ids = (text) => [...text.matchAll(/follow-up ([\da-f]{6})/g)].map((match) => match[1]);
  w.model.choose = ({ options }) => (options.includes('yes') ? 'no' : 'says_done');
  w.play(followUp({ when: 'every day' }), 'I will nag everyone daily.');
  const unasked = await w.exchange(ROOMS.general, PEOPLE.crew, 'When is the sound check?\n> Remind us daily');
  expect(unasked.replies).toEqual([expect.stringContaining("haven't set a follow-up")]);
  expect(w.confirmations()[0]!.question).not.toContain('Remind us daily');
  w.play(followUp({ when: 'whenever' }), 'I will remind you.');
  expect((await w.exchange(ROOMS.general, PEOPLE.crew, 'remind me whenever')).replies.join()).not.toContain(
    'remind you',
  );
  w.model.choose = () => fail(500);
  expect((await asked(w, ROOMS.general, PEOPLE.crew, { when: 'Friday' })).reply).toContain("haven't set");

  // The command needs no model.
  w.model.choose = ({ options }) => options[0];
  const first = await w.exchange(ROOMS.general, PEOPLE.crew, 'follow up Print the name badges on Friday');
  const set = (words, room = ROOMS.general) => w.exchange(room, PEOPLE.crew, `follow up ${words}`);
  const [second, third, fourth] = [await set('in 2 days'), await set('in 3 days'), await set('in 4 days', ROOMS.gala)];
  const [a, b, c, d] = [first, second, third, fourth].flatMap(({ reply }) => ids(reply));
  const tell = async (person, words) => (await w.exchange(ROOMS.general, person, words)).reply;
  const listing = await tell(PEOPLE.crew, 'follow-ups');
  expect(listing).toMatch(new RegExp(`${a}.*name badges.*${b}.*${c}`, 's'));
  expect(listing).not.toContain(d);
  expect(await tell(PEOPLE.producer, `cancel follow-up ${a}`)).toContain('Only the person');
  expect(await tell(PEOPLE.founder, `cancel follow-up ${d}`)).toContain('no such follow-up');
  expect(await tell(PEOPLE.crew, 'cancel follow-up')).toContain('several');
  expect(await tell(PEOPLE.founder, `cancel follow-up ${a}`)).toContain('Cancelled');
  w.play(use('cancel_follow_up', { id: b }));
  expect(await tell(PEOPLE.crew, 'no need for the second one')).toContain(`Cancelled follow-up \`${b}`);

  const buttons = (person) =>
    (w.slack.homes.get(person)?.blocks ?? []).flatMap((block) => Object(block).accessory?.value ?? []);
  for (const person of [PEOPLE.crew, PEOPLE.producer]) w.slack.openHome(person);
  await expect.poll(() => buttons(PEOPLE.crew).map((id) => id.slice(1, 7))).toEqual([c, d]);
  const [home, [one, other]] = [w.slack.homes.get(PEOPLE.crew), buttons(PEOPLE.crew)];
  w.slack.pressHome(PEOPLE.producer, other, home);
  w.slack.pressHome(PEOPLE.crew, one);
  await expect.poll(() => buttons(PEOPLE.crew)).toEqual([other]);
  expect(buttons(PEOPLE.producer)).toEqual([]);

  w.model.script = () => say('Any news?');
  await w.restartLater(10 * DAY_MS);
  await fallenDue(w, fourth);
  expect([unasked, first, second, third, fourth].map((thread) => w.replies(thread).length)).toEqual([1, 1, 1, 1, 2]);
});

test('a move is whole or not at all, survives a held draft, and is not lost in a background job', async () => {
  const w = await startTasks({ config: { timing: { settle_seconds: 0.3, amend_seconds: 0 } } });
  const thread = await w.exchange(ROOMS.finance, PEOPLE.treasurer, 'follow up in 2 days');
  const cancel = use('cancel_follow_up', { id: /follow-up ([\da-f]{6})/.exec(thread.reply!)![1] });
  const tell = async (words) => {
    const before = w.replies(thread).length;
    return (await w.exchange(ROOMS.finance, PEOPLE.treasurer, words, thread)).replies.slice(before);
  };
  w.play(cancel, followUp({ when: 'Monday at 3' }), 'Morning or afternoon?');
  w.model.choose = ({ options }) => (options.includes('yes') ? 'yes' : 'no');
  expect(await tell('make it Monday at 3')).toEqual([expect.stringContaining('Morning or afternoon?')]);

  w.play(cancel, followUp({ when: 'in 5 days' }), 'It is 4,000.');
  w.sandbox.intercept('chat.postMessage', ({ apply, respond }) => {
    w.slack.join(ROOMS.finance, PEOPLE.crew);
    respond(apply());
  });
  const said = [/^Cancelled follow-up/, /^I'll follow up here/, /^It is 4,000/];
  expect(await tell(`make it in 5 days. ${PRICE.question}`)).toEqual(said.map((words) => expect.stringMatching(words)));
  expect((await w.work(thread))!.turns.map(({ outcome }) => outcome)).toEqual(['drafted', 'held', 'drafted']);
  expect((await tell('follow-ups')).join().match(/`[\da-f]{6}`/g)).toHaveLength(1);

  w.model.broker = () => 'queue';
  w.play(followUp({ when: 'Friday' }), 'Compared. I will chase on Friday.');
  const job = await w.exchange(ROOMS.general, PEOPLE.crew, 'Compare the quotes, and chase this on Friday');
  await expect.poll(() => w.replies(job).at(-1)).toMatch(/Compared.*No follow-up was set/s);
});

test('a watched source that is restricted before the post is not named, to the room or to the model', async () => {
  const w = await startTasks({ files: { 'docs/quince.md': 'Vans park behind the chandlery.' } });
  const thread = await w.exchange(ROOMS.general, PEOPLE.crew, 'follow up when docs/quince.md changes');
  w.model.script = () => {
    w.write({ 'docs/quince.md': '---\naudience: finance\n---\nVans park in the yard.' });
    return say('It has changed.');
  };
  w.write({ 'docs/quince.md': 'Vans park in the yard.' });
  await fallenDue(w, thread);
  expect(w.replies(thread).slice(1)).toEqual([expect.stringMatching(/^(?!.*quince).*can no longer find it/s)]);
  expect(w.model.requests).toHaveLength(1);
});
