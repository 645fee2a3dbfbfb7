import { expect, test } from 'vitest';
import { BOT_USER } from '../../src/sandbox/workspace.js';
import { fail, say, use } from '../support/messages-api.js';
import { PEOPLE, PRICE, reveal, ROOMS, startWorld } from '../support/world.js';

const { founder, treasurer, producer, crew, guest } = PEOPLE;
const { general, finance, production, gala } = ROOMS;
const FIXED = ['new', 'none', 'unclear'];
const linkTo = ({ conversation, ts }) => `<https://sample.slack.com/archives/${conversation}/p${ts.replace('.', '')}>`;
const candidatesIn = ({ options }) => options.filter((option) => !FIXED.includes(option));
const idOf = ({ work }) => work.id.slice(0, 9);
const lastRequest = (w) => w.model.requests.at(-1)!.raw;

test('A3: an exact link that may be read continues its Work, with no model, and the reply says so', async () => {
  const w = await startWorld();
  const first = await w.exchange(general, treasurer, 'we expect 120 guests');
  const second = await w.exchange(production, producer, `chairs? See ${linkTo(first)}`);
  expect([second.work.id, w.model.routings]).toEqual([first.work.id, []]);
  expect(lastRequest(w)).toContain('120 guests');
  expect(second.replies).toEqual([expect.stringMatching(/^_Continuing from an earlier thread.*`separate`.*chairs/s)]);
  expect(w.replies(first)).toHaveLength(1);
  expect(second.work.choices.at(-1)).toMatchObject({ by: 'reference', choice: first.work.id, candidates: [] });

  const third = await w.exchange(production, producer, 'and tables?', second);
  expect([third.reply!.includes('Continuing'), w.model.routings]).toEqual([false, []]);
});

test('A3: "that venue thing" gets one short question and no turn, and the answer settles it', async () => {
  const w = await startWorld();
  const seating = await w.exchange(general, crew, 'venue seating for 120');
  await w.exchange(general, crew, 'venue parking for 9');
  await w.exchange(finance, treasurer, 'venue thing: the layoffs');
  w.model.route = ({ options }) => (options.includes('unclear') ? 'unclear' : idOf(seating));
  const vague = await w.exchange(general, producer, 'is that venue thing sorted?');
  expect(vague.replies).toEqual([expect.stringMatching(/^Which do you mean\?.*1\. venue .*2\. venue /s)]);
  expect(w.model.about('sorted')).toEqual([]);
  const [receipt] = vague.work.choices;
  expect(receipt).toMatchObject({ by: 'choice', choice: 'unclear', read: { records: 2, conversations: 0 } });
  expect(reveal(receipt!.reason)).toBe('scripted');
  expect(
    receipt!.candidates.map(({ summary }) => /seating|parking|layoffs/.exec(reveal(summary))![0]).toSorted(),
  ).toEqual(['parking', 'seating']);
  expect(receipt!.candidates.map(({ thread }) => thread.conversation)).toEqual([general, general]);
  expect(JSON.stringify([vague.replies, w.model.routings.at(-1)])).not.toContain('layoffs');

  w.say(general, producer, 'the seats', vague);
  expect((await w.atRest(vague)).id).toBe(seating.work.id);
  expect(w.model.routings.at(-1)!.options).not.toContain('unclear');
  expect(lastRequest(w)).toMatch(/for 120.*thing sorted\?.*the seats/s);
  expect(w.replies(vague)).toHaveLength(2);
});

test.each([
  ['1', true],
  ['New.', false],
])('the answer %j to that question needs no model', async (answer, joins) => {
  const w = await startWorld();
  const first = await w.exchange(general, crew, 'venue seating');
  w.model.route = () => 'unclear';
  const vague = await w.exchange(general, producer, 'that thing');
  w.say(general, producer, answer, vague);
  const { id } = await w.atRest(vague);
  expect([id === first.work.id, w.model.routings.length, w.replies(vague).length]).toEqual([joins, 1, 2]);
});

test('a link does not reach a thread that is still waiting to be told which one it means', async () => {
  const w = await startWorld();
  await w.exchange(general, crew, 'venue seating');
  w.model.route = () => 'unclear';
  const vague = await w.exchange(general, producer, 'that thing');
  w.model.route = () => 'new';
  expect((await w.exchange(finance, treasurer, `see ${linkTo(vague)}`)).work.id).not.toBe(vague.work.id);
});

test('the short ID that `status` gives continues a Work, and two references continue neither', async () => {
  const w = await startWorld();
  const [one, other] = [await w.exchange(general, crew, 'seating'), await w.exchange(general, crew, 'parking')];
  const [id] = /w[\da-f]{8}/.exec((await w.exchange(general, crew, 'status', one)).reply!)!;
  expect((await w.exchange(general, producer, `about ${id.toUpperCase()}`)).work.id).toBe(one.work.id);
  const both = await w.exchange(general, producer, `compare ${id} with ${linkTo(other)}`);
  expect([one.work.id, other.work.id]).not.toContain(both.work.id);
});

test('a reference that the room may not read behaves like none', async () => {
  const w = await startWorld();
  const secret = await w.exchange(finance, treasurer, 'the layoffs');
  const open = await w.exchange(general, crew, 'seating');
  const before = w.model.requests.length;
  const works = [
    await w.exchange(general, treasurer, `see ${linkTo(secret)}`),
    await w.exchange(general, treasurer, `see ${idOf(secret)}`),
    await w.exchange(gala, guest, `see ${linkTo(open)}`),
  ].map(({ work }) => work.id);
  expect(new Set([...works, secret.work.id, open.work.id]).size).toBe(5);
  expect(JSON.stringify([w.model.requests.slice(before), w.model.routings.slice(1)])).not.toContain('layoffs');
  expect(w.model.routings.flatMap(candidatesIn)).not.toContain(idOf(secret));
});

test('a chosen Work is continued, each reply goes to its own thread, and the narrower room stays out of the wider', async () => {
  const w = await startWorld();
  const open = await w.exchange(general, crew, PRICE.question);
  w.model.route = () => idOf(open);
  const closed = await w.exchange(finance, treasurer, `${PRICE.question} And the layoffs?`);
  expect([closed.work.id, closed.reply]).toEqual([open.work.id, expect.stringContaining(PRICE.finance)]);

  w.slack.change(finance, closed.ts, 'the redundancies');
  const again = await w.exchange(general, treasurer, 'anything more?', open);
  expect(lastRequest(w) + again.replies.join()).not.toMatch(/layoffs|redundancies|3,200/);
  // The open room's session has noticed nothing, not even the edit.
  expect(again.work.turns.map(({ session }) => session)).toEqual([1, 2, 1]);
  expect([again.replies.length, w.replies(closed).length]).toEqual([2, 1]);
});

test.each([
  ['an error', () => fail(500, 'api_error')],
  ['an answer outside the options', () => 'w00000000'],
  ['no answer in time', () => new Promise(() => {})],
])('on %s from the router, the thread is new', async (_, route) => {
  const w = await startWorld();
  await w.exchange(general, crew, 'marzipan');
  w.model.route = route;
  const { work, reply } = await w.exchange(general, crew, 'nougat');
  expect([reply, work.choices]).toMatchObject(['Re: @JR nougat', [{ by: 'default', choice: 'new' }]]);
});

test('what is not a piece of work is answered, and is never a candidate', async () => {
  const w = await startWorld();
  const first = await w.exchange(general, crew, 'seating');
  w.model.route = () => 'none';
  expect((await w.exchange(general, crew, 'nice weather')).replies).toHaveLength(1);
  await w.exchange(general, crew, 'parking');
  expect(candidatesIn(w.model.routings.at(-1)!)).toEqual([idOf(first)]);
});

test('there are at most 8 candidates, from at most 3 other conversations, and none from a room that has narrowed', async () => {
  const w = await startWorld();
  const rooms = Array.from({ length: 5 }, () => w.slack.open('private', [treasurer, founder]));
  for (const room of rooms) for (const n of [1, 2, 3]) await w.exchange(room, treasurer, `topic ${n} of ${room}`);
  w.slack.leave(rooms[4]!, founder);
  const from = w.sandbox.calls.length;
  const { work } = await w.exchange(finance, treasurer, 'back to that topic');
  const read = new Set(w.sandbox.calls.slice(from).map(({ args }) => args.channel));
  expect(rooms.filter((room) => read.has(room))).toHaveLength(3);
  expect(work.choices[0]!.read.conversations).toBe(3);
  expect(work.choices[0]!.candidates.length).toBeGreaterThan(3);
  expect(w.model.routings.at(-1)!.raw).not.toContain(rooms[4]);
  expect(Math.max(...w.model.routings.map((routing) => candidatesIn(routing).length))).toBe(8);
});

test('what arrives during routing follows the thread, in order, across a kill', async () => {
  const w = await startWorld();
  const first = await w.exchange(general, crew, 'seating');
  w.model.route = () => new Promise(() => {});
  const second = w.ask(general, producer, 'one');
  await expect.poll(() => w.model.routings).toHaveLength(1);
  w.ask(general, producer, 'two', second);
  await w.acknowledged();
  w.model.route = () => {
    for (const text of ['three', 'four', 'five']) w.ask(general, producer, text, second);
    return idOf(first);
  };
  await w.restart();
  await expect.poll(() => w.replies(second)).toHaveLength(5);
  expect((await w.atRest(second)).id).toBe(first.work.id);
  expect(w.replies(second).map((reply) => /Re: @JR (\w+)/.exec(reply)![1])).toEqual([
    'one',
    'two',
    'three',
    'four',
    'five',
  ]);
  await w.sandbox.until(() => w.slack.statuses.size === 0);
});

test('`separate` moves the thread to a new Work, retires the sessions that saw it, and answers afresh', async () => {
  const w = await startWorld();
  const first = await w.exchange(general, crew, 'marzipan');
  w.model.route = () => idOf(first);
  const second = await w.exchange(general, producer, 'nougat');
  await w.exchange(general, crew, 'more', first);
  w.say(general, producer, 'Separate', second);
  const own = await w.atRest(second);
  expect(own.id).not.toBe(first.work.id);
  expect(w.replies(second)).toEqual([
    expect.stringContaining('Continuing'),
    '_Taking this on its own._\n\nRe: @JR nougat',
  ]);
  expect(lastRequest(w)).not.toContain('marzipan');

  const { work } = await w.exchange(general, crew, 'again', first);
  expect(lastRequest(w)).toMatch(/marzipan/);
  expect(lastRequest(w)).not.toContain('nougat');
  expect(work.sessions.map(({ retired }) => retired)).toEqual(['input_changed', undefined]);

  await w.restart();
  w.slack.change(general, second.ts, `<@${BOT_USER}> fudge`);
  expect((await w.exchange(general, producer, 'separate', second)).replies.slice(2)).toEqual([
    expect.stringContaining('on its own already'),
  ]);
});

test('a DM goes on from the last one for 30 minutes, with no model', async () => {
  const w = await startWorld();
  const direct = w.slack.directWith(founder);
  const threads = ['marzipan', 'help', 'nougat', 'fudge'].map((text) => w.say(direct, founder, text));
  await expect.poll(() => threads.flatMap(w.replies)).toHaveLength(4);
  expect(lastRequest(w)).toMatch(/marzipan.*nougat.*fudge/);
  expect([w.model.routings, w.replies(threads[3]!)]).toEqual([[], ['Re: fudge']]);

  w.slack.nextTs(`${Math.ceil(Date.now() / 1000) + 31 * 60}.000000`);
  await w.atRest(w.say(direct, founder, 'toffee'));
  expect([w.model.routings.length, lastRequest(w).includes('marzipan')]).toEqual([1, false]);
});

test('a deleted message leaves the choice receipts and the questions that quoted it', async () => {
  const w = await startWorld();
  w.model.script = () => say('Noted.');
  const first = await w.exchange(general, crew, 'marzipan');
  w.model.route = () => say(JSON.stringify({ choice: 'unclear', reason: 'Perhaps the marzipan.' }));
  const vague = await w.exchange(general, producer, 'that thing');
  expect(vague.reply).toContain('marzipan');
  w.slack.remove(general, first.ts);
  await w.atRest(first);
  expect(await w.stored()).not.toContain('marzipan');
});

test('only the asker’s next message settles the question, and what they had added before it is part of the request', async () => {
  const w = await startWorld();
  const first = await w.exchange(general, crew, 'marzipan order');
  for (let n = 0; n < 9; n += 1) await w.exchange(general, producer, `other matter ${n}`);
  const vague = w.ask(general, producer, 'that marzipan thing');
  w.model.route = async () => {
    w.say(general, producer, 'need it by noon', vague);
    await w.acknowledged();
    return 'unclear';
  };
  await expect.poll(() => w.replies(vague)).toHaveLength(1);
  w.say(general, treasurer, '2', vague);
  expect([(await w.atRest(vague)).turns, w.replies(vague).length]).toEqual([[], 1]);

  w.say(general, producer, /(\d)\. marzipan/.exec(w.replies(vague)[0]!)![1], vague);
  expect((await w.atRest(vague)).id).toBe(first.work.id);
  expect(w.model.requests.at(-1)!.prompt.match(/(?<=<message .*>\n).*/g)).toEqual([
    '@JR that marzipan thing',
    'need it by noon',
    expect.stringMatching(/^\d$/),
  ]);
});

test('in a DM, the question, its answer and `separate` may each be a new message', async () => {
  const w = await startWorld();
  const first = await w.exchange(general, crew, 'marzipan');
  w.model.route = () => 'unclear';
  const said = async (text) => {
    const thread = w.say(w.slack.directWith(founder), founder, text);
    return { work: await w.atRest(thread), reply: w.replies(thread).at(-1) };
  };
  await said('that thing');
  expect((await said('1')).work.id).toBe(first.work.id);
  const { work, reply } = await said('separate');
  expect([work.id === first.work.id, reply]).toEqual([
    false,
    expect.stringMatching(/^_Taking this on its own.*that thing/s),
  ]);
  expect(lastRequest(w)).not.toContain('marzipan');
  expect((await said('more')).work.id).toBe(work.id);
});

test('a colleague’s `separate` moves the thread, and does not make the request theirs', async () => {
  const w = await startWorld();
  const first = await w.exchange(general, producer, 'marzipan');
  w.model.route = () => idOf(first);
  const second = await w.exchange(general, crew, 'the invoices are sent');
  const asked = w.model.requests.length;
  w.say(general, treasurer, 'separate', second);
  expect((await w.atRest(second)).id).not.toBe(first.work.id);
  expect([w.model.requests.length, w.replies(second)[1]]).toEqual([asked, 'From here on, this is on its own.']);
});

test('a join is told before a change is reported, and the confirmation hears nothing of a closed room', async () => {
  const w = await startWorld();
  const first = await w.exchange(general, treasurer, 'about the invoices');
  const closed = await w.exchange(finance, treasurer, `see ${linkTo(first)}`);
  for (const text of ['one', 'two']) await w.exchange(finance, treasurer, text, closed);
  w.model.script = ({ round }) =>
    round === 0 ? use('update_task', { task_id: 'Rec0INVOIC1', completed: true }) : use('stay_silent');
  const { replies } = await w.exchange(general, treasurer, `they are sent, see ${linkTo(first)}`);
  expect(replies).toEqual([expect.stringContaining('Continuing from'), expect.stringContaining('sponsor invoices')]);
  expect(w.model.choices[0]!.question.match(/(?<=<their_earlier_message>\n).*/g)).toEqual(['@JR about the invoices']);
});

test('the reason for a join goes when its message is deleted, though the thread was separated first', async () => {
  const w = await startWorld();
  const first = await w.exchange(general, crew, 'marzipan');
  w.model.route = () => say(JSON.stringify({ choice: idOf(first), reason: 'Both are about nougat' }));
  const second = await w.exchange(general, producer, 'nougat');
  expect(second.work.id).toBe(first.work.id);
  await w.exchange(general, producer, 'separate', second);
  w.slack.remove(general, second.ts);
  await w.atRest(second);
  expect(await w.stored()).not.toContain('nougat');
});
