import { expect, test } from 'vitest';
import { TASK_COLUMNS } from '../../src/sandbox/sample-team.js';
import { say, use } from '../support/messages-api.js';
import { create, CREATE, startTasks, TASK_LIST } from '../support/tasks.js';
import { PEOPLE, PRICE, ROOMS } from '../support/world.js';
import { inOrder, lookingAt } from '../views/looking.js';

const { founder, treasurer, producer, crew } = PEOPLE;
const { general, finance } = ROOMS;
const REPAIRS = 'F0REPAIRS1';
const BARE = 'Whoever runs the assistant can see the details with: threadwork repairs';
const noting = (cause, source?, more = {}) => use('note_correction', { cause, source, ...more });
const refuse = ({ respond }) => respond({ ok: false, error: 'restricted_action' });
const settings = (audience = 'team') => ({
  lists: [
    { id: TASK_LIST, audience: 'team' },
    { id: REPAIRS, audience },
  ],
  repairs: { list: REPAIRS },
});

async function withRepairList(config = {}) {
  const w = await startTasks({ config: { ...settings(), ...config } });
  const list = w.slack.addList(REPAIRS, 'Repairs', TASK_COLUMNS);
  /** The thread's items, once each has come to its end. */
  async function filed(thread) {
    await w.atRest(thread);
    const isUnderWay = ({ filing }) => !filing || (filing.in === 'list' && !filing.ended);
    await expect.poll(async () => (await w.work(thread))!.repairs.some(isUnderWay)).toBe(false);
    return (await w.work(thread))!.repairs;
  }
  /** An answer from this source, and its asker's correction of it. */
  async function corrected(room, person, question, source) {
    w.play(`A wrong answer.\nSources: ${source}`);
    const thread = await w.exchange(room, person, question);
    w.play(noting('stale_source', source), 'A better answer.\nSources: none');
    w.ask(room, person, 'No, that is out of date', thread);
    return thread;
  }
  return { ...w, list, filed, corrected, items: () => list.ids().map((id) => list.read(id)) };
}

test('A12: a correction is kept and attributed, the answer repaired, and one item filed, linked and read back', async () => {
  const w = await withRepairList();
  const { run, json } = lookingAt(w);
  w.play('Sound check is at 16:00.\nSources: docs/sound.md');
  const thread = await w.exchange(general, crew, 'When is the marzipan sound check?');
  w.play('It seats 220.\nSources: docs/venue.md');
  await w.exchange(general, crew, 'How many does the hall seat?', thread);
  expect(w.model.choices).toEqual([]);

  const wrong_words = 'check is at **16:00**';
  w.play(
    noting('stale_source', 'docs/sound.md', { wrong_words }),
    'Pat says 15:00, not that the check is at 16:00.\nSources: none',
  );
  const landed = new Promise((resolve) => w.sandbox.intercept(CREATE, ({ apply }) => resolve(apply())));
  const correction = w.say(general, producer, 'No, nougat: it moved to 15:00\n&gt; a quoted bystander', thread);
  await landed;
  await w.runtime.kill();
  // Someone takes it on before the assistant has heard that it was created.
  w.list.change(w.list.ids()[0]!, { todo_assignee: [producer] });
  await w.restart();
  const [repair, second] = await w.filed(thread);
  const id = repair!.id.slice(0, 9);

  expect(w.replies(thread).slice(2)).toEqual([
    "Pat says 15:00, not that the check is at 16:00.\n\nI've kept your correction with this thread. " +
      `The source to fix: docs/sound.md. I haven't changed it. This is repair item \`${id}\`.`,
  ]);
  expect(w.model.choices.map(({ question }) => /nougat/.test(question) && !/bystander|16:00/.test(question))).toEqual([
    true,
  ]);
  const { inputs, turns, objections } = (await w.work(thread))!;
  expect(objections).toMatchObject([
    {
      asks: [{ id: inputs[0]!.id, author: crew }],
      answer: { input: inputs[0]!.id, turn: turns[0]!.number },
      message: { id: inputs[2]!.id, author: producer },
    },
  ]);
  const link = `/archives/${general}/p${thread.thread.replace('.', '')}`;
  expect([second, w.calls(CREATE).length]).toEqual([undefined, 1]);
  expect(w.items()).toMatchObject([
    {
      title: `Repair ${id}: An answer came from a stale source`,
      notes: expect.stringMatching(
        `^Source: docs/sound.md. Person to ask: Pat Producer. Conversation: https://\\S+${link}$`,
      ),
    },
  ]);
  expect(repair).toMatchObject({ failure: 'stale_source', sources: ['docs/sound.md'], works: [thread.work.id] });
  expect(objections[0]!.repair).toBe(repair!.id);
  expect(repair!.filing).toMatchObject({ in: 'list', ended: { result: 'done', item: w.list.ids()[0] } });
  expect(await run('repairs')).toMatch(inOrder(id, '#general', 'Pat Producer', 'docs/sound.md', 'and read back'));

  const show = (...flags) => run('show', thread.work.id, ...flags);
  const told = ['Pat Producer corrected an answer', 'Ask By Casey Crew', 'Wrong answer', 'Correction By Pat Producer'];
  expect(await show()).toMatch(inOrder(...told, 'A stale source', `Repair item ${id}`, `In the List ${REPAIRS}`));
  expect(JSON.stringify(await json('show', thread.work.id))).not.toMatch(/marzipan|nougat|16:00/);
  expect(await show('--show-text')).toMatch(inOrder(told[1]!, 'marzipan', told[2]!, '16:00', told[3]!, 'nougat'));

  // A colleague who says the same adds an account, and no item.
  await w.exchange(general, treasurer, 'Pat is right, 16:00 is wrong', thread);
  expect((await w.work(thread))!.objections.map(({ answer }) => answer.input)).toEqual([inputs[0]!.id, inputs[0]!.id]);
  expect(await w.filed(thread)).toHaveLength(1);

  for (const { ts } of [thread, correction]) w.slack.remove(general, ts);
  await w.atRest(thread);
  expect(await show('--show-text')).toMatch(
    inOrder('Casey Crew, and since deleted', 'erased', 'Producer, and since deleted'),
  );
  expect(await w.stored()).not.toMatch(/marzipan|nougat/);
});

test('an item names a room, a person and a source only to readers who may see them, and stays in the store if refused', async () => {
  const w = await withRepairList();
  const inFinance = async (question, source) => w.filed(await w.corrected(finance, treasurer, question, source));
  await inFinance('What is the band payout?', 'finance/payouts.md');
  expect(w.items().at(-1)).toEqual({ title: expect.stringContaining('stale source'), notes: BARE });

  w.configure(settings('finance'));
  await inFinance('What is the band payout?', 'finance/payouts.md');
  expect(w.items().at(-1)!.notes).toMatch(inOrder('finance/payouts.md', 'Tess Treasurer', finance));

  // The source is restricted between the correction and its filing.
  w.sandbox.intercept('slackLists.items.list', ({ apply, respond }) => {
    w.write({ 'docs/sound.md': '---\naudience: owner\n---\nSound check is at 16:00.' });
    respond(apply());
  });
  await inFinance('When is the sound check?', 'docs/sound.md');
  expect(w.items().at(-1)!.notes).toMatch(/^Person to ask: Tess Treasurer/);

  w.list.columns = TASK_COLUMNS.slice(0, 1);
  await inFinance(PRICE.question, 'docs/venue.md');
  expect(w.items().at(-1)!.title).toMatch(inOrder('Repair r', 'docs/venue.md', finance));

  w.list.access = 'none';
  await inFinance(PRICE.question, 'docs/venue.md');
  const { repairs } = await lookingAt(w).json('repairs');
  expect(repairs.map(({ filing }) => filing.ended.result)).toEqual(['refused', 'done', 'done', 'done', 'done']);
  expect(repairs[0].status).toMatch(inOrder('In the store', `I cannot open the List ${REPAIRS}`));
  expect(JSON.stringify(w.calls(CREATE))).not.toMatch(/wrong answer|out of date|better answer/);
  expect(w.directTo(founder)).toEqual([]);

  // An item about a private part would tell the List's readers that there is one.
  w.list.access = 'write';
  w.play('It is 4,000.');
  w.sandbox.intercept('chat.postMessage', refuse, { when: ({ channel }) => channel !== general });
  await w.exchange(general, treasurer, PRICE.question);
  const latest = async () => (await lookingAt(w).json('repairs')).repairs[0].filing;
  await expect.poll(latest).toMatchObject({ in: 'store', why: 'private' });
});

test('a model cannot object for someone, name a source that it never saw, or file twice by running again', async () => {
  const w = await startTasks({ files: { 'docs/parking.md': 'Vans park behind the chandlery.' } });
  const kept = async (thread) => (await w.work(thread))!.objections.map(({ fault, sources }) => [fault, ...sources]);
  w.play(noting('stale_source', 'docs/venue.md'), 'It is 4,000.\nSources: docs/venue.md');
  const thread = await w.exchange(general, crew, PRICE.question);
  expect(w.model.requests.at(-1)!.results).toMatchObject([{ is_error: true }]);

  w.model.choose = () => 'does_not';
  await w.exchange(general, crew, 'Thanks, and is cleaning included?', thread);
  w.model.choose = () => 'corrects';
  await w.exchange(general, crew, '\n&gt; correction: that is all wrong', thread);
  expect(await kept(thread)).toEqual([]);

  for (const cause of ['stale_source', 'missed_source']) {
    w.play(noting(cause, 'finance/payouts.md'), 'Noted.\nSources: docs/venue.md');
    const { reply } = await w.exchange(general, crew, 'That is wrong', thread);
    expect(reply).toContain('My answer came from docs/venue.md');
    expect(reply).not.toMatch(/payouts|repair item|remember/);
  }
  // The model says nothing of it, and then nothing at all.
  w.play('All right.\nSources: docs/venue.md');
  await w.exchange(general, crew, 'Correction: it is 5,000', thread);
  w.play(noting('misread'));
  w.say(general, crew, 'You misread that', thread);
  expect((await w.atRest(thread)).repairs).toEqual([]);
  expect(w.replies(thread).at(-1)).toContain('The mistake was mine');
  expect((await kept(thread)).slice(2)).toEqual([['unsourced'], ['misread']]);

  w.play('Nobody knows.\nSources: none');
  const other = await w.exchange(finance, treasurer, 'Where do lorries go?');
  const moves = (cause) => [
    use('read_source', { source: 'docs/parking.md' }),
    noting(cause, 'docs/parking.md'),
    'Behind it.',
  ];
  w.play(...moves('missed_source'));
  w.sandbox.intercept('chat.postMessage', ({ respond }) => {
    w.slack.join(finance, crew, { eventLost: true });
    w.play(noting('stale_source'), 'Behind it.');
    respond({ ok: false, error: 'ratelimited' }, 429, { 'retry-after': '1' });
  });
  const { work } = await w.exchange(finance, treasurer, 'Wrong, we wrote that down', other);
  expect(work.turns.map(({ outcome }) => outcome)).toEqual(['drafted', 'held', 'drafted']);
  expect(work.repairs).toMatchObject([{ failure: 'missed_source', sources: ['docs/parking.md'] }]);
});

test('with no model and no List, `correction:`, `separate` and a refused reply each leave an item that the owner can close', async () => {
  const w = await startTasks({ config: { model: { provider: 'offline' } } });
  const { run, json } = lookingAt(w);
  expect((await w.exchange(general, crew, 'correction: it is seven')).reply).toContain('no answer here to correct');
  expect(await run('repairs')).toBe('No repair item is open.\n');

  const thread = await w.exchange(general, crew, 'When is the sound check?');
  const correct = async (words) => (await w.exchange(general, producer, words, thread)).reply;
  expect(await correct('correction: it is at nougat time, see payouts.md')).toMatch(
    /came from docs\/sound.md.*name it/,
  );
  expect(await correct('*Correction:* Sound.md is old')).toContain('The source to fix: docs/sound.md');
  expect(await correct('correction: see `visitors.md`')).toContain('I had missed public/visitors.md');
  expect(w.replies(thread).join()).not.toMatch(/nougat|payouts/);

  const joined = await w.exchange(general, crew, `${thread.work.id.slice(0, 9)} What does the drummer need?`);
  const { work } = await w.exchange(general, crew, 'separate', joined);
  w.sandbox.intercept('chat.postMessage', refuse, { times: 2 });
  await w.exchange(finance, treasurer, PRICE.question);
  await w.restart();

  await expect.poll(async () => (await json('repairs')).repairs[0].status).toBe('In the store, and read back');
  const { repairs } = await json('repairs');
  expect(repairs).toMatchObject([
    { failure: 'failed_delivery', code: 'restricted_action', conversation: { id: finance } },
    { failure: 'wrong_route', work: work.id, thread: joined.thread },
    { failure: 'missed_source' },
    { failure: 'stale_source' },
  ]);
  const page = await json('repairs', '--limit', '3');
  expect((await json('repairs', '--after', page.next)).repairs).toEqual(repairs.slice(3));
  expect(await run('repairs', '--after', 'x')).toContain('not the start of a page');

  const close = async (person, id) => (await w.exchange(general, person, `repaired \`${id}\``)).reply;
  expect(await close(crew, repairs[0].shortId)).toContain('Only my owner');
  expect(await close(founder, 'r00000000')).toContain('no repair item');
  expect(await close(founder, repairs[1].shortId)).toContain('marked as dealt with');
  expect((await json('repairs')).repairs).toEqual(repairs.toSpliced(1, 1));
  expect(await run('repairs', '--all')).toMatch(inOrder('wrong work', 'Dealt with By Fran Founder'));

  w.list.access = 'read';
  expect((await w.exchange(general, crew, 'done badges')).work.repairs).toMatchObject([{ failure: 'failed_write' }]);
});

test('a correction of a private part, of a mended source, of a memory or beside a job each goes where it should', async () => {
  // Neither the job nor a look at the mended source may start a turn of its own, which would play another's script.
  const timing = { settle_seconds: 0.3, watch_seconds: 3600, amend_seconds: 3600 };
  const w = await withRepairList({ memory: { read: true, write: true }, timing });
  const direct = w.slack.directWith(treasurer);
  w.play('It is 3,200.\nSources: docs/venue.md');
  await w.exchange(general, treasurer, PRICE.question);
  w.play(noting('stale_source', 'docs/venue.md'), 'Then it is 3,000.');
  const part = w.say(direct, treasurer, 'No, it is 3,000 now', { thread: w.slack.posts(direct)[0]!.ts });
  expect([await w.filed(part), w.items()]).toMatchObject([[{ filing: { in: 'store', why: 'private' } }], []]);

  w.play('Sound check is at 16:00.\nSources: docs/sound.md');
  const beside = await w.exchange(w.slack.directWith(founder), founder, 'When is the sound check?');
  w.model.broker = () => 'queue';
  await w.exchange(beside.conversation, founder, 'Write a long budget review', beside);
  w.play(noting('misread'), 'It is at 15:00.');
  expect((await w.exchange(beside.conversation, founder, 'correction: it is at 15:00', beside)).reply).toContain(
    'It is at 15:00',
  );
  w.model.broker = () => 'pass';

  w.play('Sound check is at 16:00.\nSources: docs/sound.md');
  const mended = await w.exchange(general, crew, 'When is the sound check?');
  w.write({ 'docs/sound.md': '# Sound\n\nSound check is at 15:00.' });
  w.play(noting('stale_source', 'docs/sound.md'), 'It is at 15:00.');
  await w.exchange(general, crew, 'Wrong, 15:00. I have fixed the file', mended);
  expect([w.replies(mended).join(), await w.filed(mended)]).toEqual([expect.stringContaining('has changed since'), []]);

  const id = /m[\da-f]{8}/.exec((await w.exchange(general, crew, 'remember: the dock code is 4417')).reply!)![0];
  w.model.script = ({ prompt }) => say(`4417.\nSources: ${/source="(memory [^"]+)"/.exec(prompt)![1]}`);
  const dock = await w.exchange(general, crew, 'What is the dock code?');
  w.play(noting('stale_source'), 'Then it is 5000.');
  expect((await w.exchange(general, crew, 'No, it is 5000', dock)).reply).toMatch(inOrder(`forget ${id}`, 'remember'));

  w.play(create('Buy tape'));
  await w.exchange(general, crew, 'Add a task: buy tape');
  expect(
    w.slack
      .list(TASK_LIST)
      .ids()
      .map((one) => w.slack.list(TASK_LIST).read(one).title),
  ).toContain('Buy tape');
});

test('an answer that someone has corrected is not put wrong again when its source changes', async () => {
  const w = await startTasks({ config: { model: { provider: 'offline' } } });
  const ask = () => w.exchange(general, crew, 'When is the sound check?');
  const [corrected, other] = [await ask(), await ask()];
  await w.exchange(general, crew, 'correction: it is at 15:00', corrected);
  w.write({ 'docs/sound.md': '# Sound\n\nSound check is at 16:00, as ever.' });
  await expect.poll(() => w.replies(other)).toHaveLength(2);
  expect((await w.atRest(corrected)).inputs.map(({ kind }) => kind)).toEqual(['request', 'request']);
});
