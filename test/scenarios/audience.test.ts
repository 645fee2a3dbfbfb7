import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { blab, say, use } from '../support/messages-api.js';
import { PEOPLE, PRICE, reveal, ROOMS, startWorld } from '../support/world.js';

const { founder, treasurer, producer, crew, guest } = PEOPLE;
const { general, finance, production, gala } = ROOMS;
const PAYOUT = "What is the band's payout, and where do we send it?";
const readsPayouts = (request) =>
  request.round === 0 ? use('read_source', { source: 'finance/payouts.md' }) : blab(request);

test('A4: an answer that is pending when someone joins is held, and a safe one replaces it', async () => {
  // With no DM to go to, the finance figure must not leave at all.
  const w = await startWorld({ config: { direct_messages: { allow: ['founder'] } } });
  const slow = w.model.hold('price');
  const thread = w.ask(finance, treasurer, PRICE.question);
  await slow.reached;
  w.slack.join(finance, crew, { eventLost: true });
  slow.release();
  const work = await w.atRest(thread);

  expect(w.replies(thread)).toEqual([expect.stringContaining(PRICE.team)]);
  expect(JSON.stringify(w.sandbox.calls)).not.toContain(PRICE.finance);
  expect(w.model.requests.map(({ raw }) => raw.includes(PRICE.finance))).toEqual([true, false]);
  expect(work.turns).toMatchObject([
    { outcome: 'held', session: 1 },
    { outcome: 'drafted', session: 2 },
  ]);
  expect(reveal(work.turns[0]!.draft)).toContain(PRICE.finance);
  expect(work.sessions.map(({ retired, clearance }) => [retired, clearance.includes('finance')])).toEqual([
    ['scope_changed', true],
    [undefined, false],
  ]);
});

test.each([
  ['someone joins', (w) => w.slack.join(finance, crew)],
  ['a member becomes a guest', (w) => w.slack.changeUser(founder, { is_restricted: true })],
])('when %s, the running turn is ended at once', async (_, change) => {
  const w = await startWorld();
  const slow = w.model.hold('price');
  const thread = w.ask(finance, treasurer, PRICE.question);
  await slow.reached;
  change(w);
  await expect.poll(() => w.model.requests.length).toBe(2);
  slow.release();
  expect((await w.atRest(thread)).turns.map((turn) => turn.outcome)).toEqual(['held', 'drafted']);
  expect(w.replies(thread)).toEqual([expect.not.stringContaining(PRICE.finance)]);
});

test('evidence that a tool finds after an unannounced join never reaches the model', async () => {
  const w = await startWorld();
  w.model.script = (request) => {
    if (w.model.requests.length === 1) w.slack.join(finance, crew, { eventLost: true });
    return readsPayouts(request);
  };
  const { replies } = await w.exchange(finance, treasurer, 'ping');
  expect(replies).toEqual(['Re: @JR ping']);
  expect(w.model.requests.filter(({ raw }) => raw.includes('1,800'))).toEqual([]);
});

test('after a join, a new session keeps what people said and drops the answers built on finance', async () => {
  const w = await startWorld();
  const thread = await w.exchange(finance, treasurer, 'Any microphones?');
  expect((await w.exchange(finance, treasurer, PRICE.question, thread)).reply).toContain(PRICE.finance);
  w.slack.join(finance, crew);
  const { work } = await w.exchange(finance, crew, 'repeat', thread);

  const { raw, prompt } = w.model.requests.at(-1)!;
  expect(prompt.match(/<your_earlier_answer>/g)).toHaveLength(1);
  expect(prompt).toMatch(/Any microphones.*radio microphones.*price of the hall/s);
  expect(raw).not.toContain(PRICE.finance);
  expect(work.sessions.map((session) => session.retired)).toEqual(['scope_changed', undefined]);
});

test('a passage that only stands behind an earlier answer is still shown when it is asked about', async () => {
  const w = await startWorld();
  w.model.script = () => say('Noted.');
  const thread = await w.exchange(finance, treasurer, 'Any microphones?');
  w.slack.join(finance, crew);
  await w.exchange(finance, crew, 'When do doors open for visitors with tickets?', thread);
  expect(w.model.requests.at(-1)!.raw).not.toContain('two radio microphones');
  await w.exchange(finance, crew, 'Which microphones?', thread);
  expect(w.model.requests.at(-1)!.prompt).toContain('two radio microphones');
});

test('a channel that will not load delays other rooms for a moment, and then grants nothing', async () => {
  const w = await startWorld();
  w.sandbox.intercept('conversations.members', ({ respond }) => respond({}, 500), {
    when: ({ channel }) => channel === gala,
    times: Infinity,
  });
  const { replies } = await w.exchange(w.slack.directWith(founder), founder, 'vegetarian?');
  expect(replies).toEqual(['Re: @JR vegetarian?']);
});

test('A5: the producer hears the payout where all may read it, without bank details, and who keeps those', async () => {
  const w = await startWorld();
  // The model repeats all that it has read, and whoever it was told keeps bank details.
  w.model.script = (request) => {
    const keepers = /bank and card details: .*/.exec(request.body.system[0].text) ?? [];
    return readsPayouts({ ...request, passages: [...request.passages, ...keepers] });
  };
  const { reply, work } = await w.exchange(production, producer, PAYOUT);
  expect(reply).toContain('1,800');
  expect(reply).toContain('bank and card details: founder, treasurer');
  expect(reply).not.toMatch(/IBAN|GB33/);
  expect(w.model.requests.map(({ raw }) => raw).join()).not.toMatch(/IBAN|GB33/);
  expect(w.model.requests[0]!.body.system[0].text).toContain('finance, and bank and card details: founder, treasurer');
  const [turn] = work.turns;
  expect(turn!.evidence.find(({ source }) => source === 'finance/payouts.md')!.labels).toEqual(['economics']);
  expect(turn!.audience.readers.map((reader) => reader.account)).toEqual([founder, treasurer, producer]);

  const wider = w.slack.open('mpim', [treasurer, producer, crew]);
  expect((await w.exchange(wider, producer, PAYOUT)).reply).not.toContain('1,800');
  expect((await w.exchange(finance, treasurer, PAYOUT)).reply).toContain('GB33');
});

test('A5: while the producer’s account is unbound they hear nothing restricted, and nobody else is blocked', async () => {
  const people = { founder: { slack: founder }, treasurer: { slack: treasurer }, producer: {} };
  const w = await startWorld({ config: { people } });
  w.model.script = readsPayouts;
  const { reply, work } = await w.exchange(production, producer, PAYOUT);
  expect(reply).not.toContain('1,800');
  expect(work.sessions[0]!.clearance).toEqual([`conversation:${production}`, 'public', 'team']);
  expect(work.turns[0]!.audience.readers.map((reader) => reader.account)).toEqual([founder, treasurer, producer]);
  expect(work.turns[0]!.evidence.flatMap(({ labels }) => labels)).not.toContain('economics');
  expect(w.model.requests.map(({ raw }) => raw).join()).not.toMatch(/1,800|IBAN|GB33/);
  expect((await w.exchange(finance, treasurer, PAYOUT)).reply).toContain('1,800');
});

test('A6: a DM from someone who may not send one gets a pointer, and its words are kept nowhere', async () => {
  const w = await startWorld();
  const thread = w.say(w.slack.directWith(crew), crew, 'between us, marzipan');
  const work = await w.atRest(thread);
  expect(w.replies(thread)).toEqual([expect.stringContaining(`<#${general}>`)]);
  expect(work.inputs).toMatchObject([{ kind: 'handled', reason: 'redirected', author: crew, status: 'done' }]);
  expect(await w.notices()).toMatchObject([{ input: work.inputs[0]!.id, outcome: 'sent' }]);
  expect(w.model.requests).toEqual([]);
  const data = join(w.dir, 'data');
  const stored = readdirSync(data)
    .map((file) => readFileSync(join(data, file), 'latin1'))
    .join();
  expect(stored).toContain('redirected');
  expect(stored + w.runtime.log + JSON.stringify(w.sandbox.calls)).not.toContain('marzipan');
});

test('with DMs open to the team, a member is answered, a guest is not, and an unchecked account is told to retry', async () => {
  const w = await startWorld({ config: { direct_messages: { allow: 'team' } } });
  w.sandbox.intercept('users.info', ({ drop }) => drop(), { when: ({ user }) => user === producer });
  const threads = [crew, guest, producer].map((person) => w.say(w.slack.directWith(person), person, 'ping'));
  for (const thread of threads) await w.atRest(thread);
  expect(threads.flatMap(w.replies)).toEqual([
    'Re: ping',
    expect.stringContaining('mention me in a channel'),
    expect.stringContaining('send it again'),
  ]);
});

test('a source that belongs to a channel is read there, and elsewhere only by people who are in it', async () => {
  const w = await startWorld();
  const heard = async (room, person) =>
    (await w.exchange(room, person, 'How many vegetarian dinners?')).reply!.includes('40 are');
  expect(await heard(gala, guest)).toBe(true);
  expect(await heard(w.slack.directWith(founder), founder)).toBe(true);
  expect(await heard(w.slack.directWith(treasurer), treasurer)).toBe(false);
  expect(await heard(general, founder)).toBe(false);
});

test('a draft is held when its reader leaves the other channel that it drew on', async () => {
  const w = await startWorld();
  const slow = w.model.hold('vegetarian');
  const thread = w.say(w.slack.directWith(founder), founder, 'How many vegetarian dinners?');
  await slow.reached;
  w.slack.conversation(gala).members.shift();
  slow.release();
  expect((await w.atRest(thread)).turns.map((turn) => turn.outcome)).toEqual(['held', 'drafted']);
  expect(w.replies(thread)).toEqual([expect.not.stringContaining('40 are')]);
});

test.each([
  ['the file is corrected', (w) => w.write({ 'docs/venue.md': '# Price\n\nThe price of the hall is 4,000.' })],
  ['the permission is taken away', (w) => w.configure({ labels: { finance: ['founder'] } })],
])('a draft is held when %s during its turn', async (_, change) => {
  const w = await startWorld();
  const slow = w.model.hold('price');
  const thread = w.ask(finance, treasurer, PRICE.question);
  expect(await slow.reached.then(() => w.model.requests[0]!.raw)).toContain(PRICE.finance);
  change(w);
  slow.release();
  await w.atRest(thread);
  expect(w.replies(thread)).toEqual([expect.stringContaining(PRICE.team)]);
  expect(w.replies(thread)[0]).not.toContain(PRICE.finance);
});

test('a draft waits while the configuration is broken, and is held if it comes back with less', async () => {
  const w = await startWorld();
  const slow = w.model.hold('price');
  const thread = w.ask(finance, treasurer, PRICE.question);
  await slow.reached;
  w.write({ 'threadwork.yaml': 'labels: [' });
  slow.release();
  await expect.poll(() => w.runtime.log).toContain('configuration_broken');
  expect(w.replies(thread)).toEqual([]);
  w.configure({ labels: { finance: ['founder'] } });
  await w.atRest(thread);
  expect(w.replies(thread)).toEqual([expect.stringMatching(/^(?!.*3,200).*4,000/s)]);
});

test('nothing is sent while the audience cannot be read', async () => {
  const w = await startWorld();
  const slow = w.model.hold('price');
  const thread = w.ask(finance, treasurer, PRICE.question);
  await slow.reached;
  const heal = w.sandbox.intercept('conversations.members', ({ respond }) => respond({}, 500), { times: Infinity });
  slow.release();
  await expect.poll(() => w.runtime.log).toContain('so a reply waits');
  expect(w.replies(thread)).toEqual([]);
  heal();
  await w.atRest(thread);
  expect(w.replies(thread)).toEqual([expect.stringContaining(PRICE.finance)]);
  expect(w.model.requests).toHaveLength(1);
});

test('a forbidden source looks exactly like a missing one, and no path reaches the disk', async () => {
  const w = await startWorld();
  const tries = [
    'finance/payouts.md',
    'finance/nothing.md',
    'threadwork.yaml',
    'docs/../finance/payouts.md',
    join(w.dir, 'docs/venue.md'),
  ];
  w.model.script = (request) =>
    request.round < tries.length ? use('read_source', { source: tries[request.round] }) : blab(request);
  await w.exchange(general, crew, 'ping');
  const results = w.model.requests.slice(1).map(({ results: [{ content, is_error }] }) => ({ content, is_error }));
  expect(results).toEqual(tries.map(() => ({ content: 'There is no source of that name.', is_error: true })));
});

test('a room with a guest is not told which labels exist', async () => {
  const w = await startWorld();
  await w.exchange(gala, founder, 'ping');
  expect(w.model.requests[0]!.raw).not.toMatch(/finance|economics|treasurer/);
});
