import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { viewStore } from '../../src/persistence/lmdb.js';
import { blab, fail, say, use } from '../support/messages-api.js';
import { startTasks } from '../support/tasks.js';
import { PEOPLE, PRICE, ROOMS } from '../support/world.js';

const { founder, treasurer, producer, crew } = PEOPLE;
const { general, finance } = ROOMS;
const NEVER = new Promise(() => {});
const isWorker = ({ body }) => body.tools.some(({ name }) => name === 'ask');

/** A message that says "research" is queued, and any other verdict is a word in brackets. `w.worker` scripts the worker. */
async function start(timing = {}, config = {}) {
  const world = await startTasks({
    config: { ...config, timing: { settle_seconds: 0.3, amend_seconds: 0, ...timing } },
  });
  const w = {
    ...world,
    worker: (_request): unknown => say('The findings.'),
    turn: blab,
    steps: () => w.model.requests.filter(isWorker),
    states: async (thread) => (await w.work(thread))?.goals.map(({ state }) => state),
    async reaches(thread, ...states) {
      await expect.poll(() => w.states(thread)).toEqual(states);
      return w.atRest(thread);
    },
    /** The worker waits at its next step until the function that this resolves with is given a move. */
    paused: () => new Promise<(move) => void>((arrived) => (w.worker = () => new Promise((move) => arrived(move)))),
  };
  w.model.script = (request) => (isWorker(request) ? w.worker(request) : w.turn(request));
  w.model.broker = ({ question }) => {
    const [, last] = question.split('<last_message');
    return /\[(\w+)]/.exec(last!)?.[1] ?? (/research.*<\/last_message/s.test(last!) ? 'queue' : 'pass');
  };
  return w;
}

test('F10: a long job is acknowledged at once, and its result lands in the thread that asked', async () => {
  const w = await start();
  const paused = w.paused();
  const thread = await w.exchange(general, crew, 'research the sound check');
  expect(thread.replies).toEqual([expect.stringMatching(/in the background as job `[\da-f]{4}`/)]);
  const finish = await paused;
  expect((await w.exchange(general, producer, 'When are doors?', thread)).replies).toHaveLength(2);
  expect(w.model.requests.at(-1)!.prompt).toMatch(/<background_job .*now="is running">\n@JR research/);

  finish(say('At 16:00.'));
  const work = await w.reaches(thread, 'done');
  expect(w.replies(thread)[2]).toMatch(new RegExp(`^<@${crew}> Job .* is finished\\.\\n\\nAt 16:00\\.\\n\\nLooked at`));
  expect(work.inputs.at(-1)).toMatchObject({ kind: 'goal', report: 'result', status: 'done' });
  expect(work.receipts.at(-1)).toMatchObject({ input: work.inputs.at(-1)!.id, outcome: 'sent' });
  await w.exchange(general, crew, 'what did you find?', thread);
  expect(w.model.requests.at(-1)!.prompt).toMatch(/At 16:00\..*now="is finished"/s);
});

test('the broker sees what was said and no transcript, runs beside the turn, and means "now" when it fails', async () => {
  const w = await start();
  w.turn = ({ round }) => (round === 0 ? use('search_sources', { query: 'marzipan sound check' }) : say('Soon.'));
  const thread = await w.exchange(general, crew, 'number 0');
  for (let n = 1; n < 8; n += 1) await w.exchange(general, crew, `number ${n}`, thread);
  const { question } = w.model.brokerings.at(-1)!;
  expect([question.match(/<said /g)!.length, question.match(/number \d/g)![0]]).toEqual([12, 'number 1']);
  expect(question).not.toMatch(/marzipan|16:00/);

  // It answers only once the turn has asked the model twice, which a turn that waited for it never would.
  w.model.broker = async () => {
    await expect.poll(() => w.model.about('last')).toHaveLength(2);
    return fail(500, 'api_error');
  };
  expect((await w.exchange(general, crew, 'last', thread)).reply).toContain('Soon.');
  expect(w.runtime.log).not.toContain('error');
});

test('for its first minute a job can be amended, started early or cancelled, by its requester or the owner alone', async () => {
  const w = await start({ amend_seconds: 60 });
  const thread = await w.exchange(general, crew, 'research venues');
  const ask = async (person, text) => (await w.exchange(general, person, text, thread)).reply;
  for (const text of ['[update] add marzipan', '[cancel] drop it', 'cancel'])
    expect(await ask(producer, text)).toContain('Only the person who asked');
  expect(await ask(founder, '[update] add nougat')).toContain('I have added that');
  expect([await ask(crew, 'status'), w.steps()]).toEqual([expect.stringContaining('is about to start'), []]);
  expect(await ask(crew, '[ack] go on')).toContain('Starting job');
  await w.reaches(thread, 'done');
  expect(w.steps()[0]!.prompt.match(/(?<=<message .*>\n).*/g)).toEqual([
    '@JR research venues',
    '@JR [update] add nougat',
  ]);

  const other = await w.exchange(general, crew, 'research bands');
  expect((await w.exchange(general, founder, 'cancel', other)).reply).toMatch(/^Cancelled job/);
  await w.restartLater(120_000);
  expect([await w.states(other), w.steps().length]).toEqual([['cancelled'], 1]);
});

test('status, cancel and a greeting need no model and do not wait for a turn, and with two jobs it asks which', async () => {
  const w = await start();
  w.worker = () => NEVER;
  const thread = await w.exchange(general, crew, 'research venues');
  const { work } = await w.exchange(general, crew, 'research bands', thread);
  const [, second] = work.goals.toSorted((a, b) => a.at - b.at).map(({ id }) => id.slice(1, 5));
  await w.reaches(thread, 'running', 'running');
  const slow = w.model.hold('slow');
  w.ask(general, producer, 'slow', thread);
  await slow.reached;
  await expect.poll(() => w.model.brokerings).toHaveLength(3);
  const command = async (text) => {
    const before = w.replies(thread).length;
    w.ask(general, crew, text, thread);
    return w.sandbox.until(() => w.replies(thread)[before]);
  };
  expect(await command('Hello!')).toBe('Hello. What can I do for you?');
  expect((await command('any update?')).match(/is running/g)).toHaveLength(2);
  expect(await command('cancel')).toMatch(/^Which one\?/);
  expect(await command(`cancel ${second}`)).toBe(`Cancelled job \`${second}\`.`);
  expect(await command('cancel')).toMatch(/^Cancelled job/);
  slow.release();
  await w.reaches(thread, 'cancelled', 'cancelled');
  expect(w.model.brokerings).toHaveLength(3);
});

test('F20: the question goes to the one who can answer it, and their answer lends the job no authority', async () => {
  const w = await start({ amend_seconds: 60 });
  const thread = await w.exchange(general, crew, `research this: ${PRICE.question}`);
  w.turn = () => use('stay_silent');
  w.say(general, treasurer, 'I have the headcount', thread);
  await w.atRest(thread);
  w.worker = ({ raw, round }) =>
    raw.includes('It is 120')
      ? say('For 120.')
      : use('ask', { question: 'How many?', person: round === 0 ? 'Fran' : 'Tess' });
  await w.exchange(general, crew, '[ack] go', thread);
  await w.reaches(thread, 'blocked');
  expect(w.replies(thread).at(-1)).toMatch(
    new RegExp(`^<@${treasurer}> Job .* needs an answer from you:\\n\\nHow many\\?$`),
  );

  w.say(general, producer, 'no idea', thread);
  await w.restart();
  await w.reaches(thread, 'blocked');
  const asked = w.model.brokerings.length;
  w.say(general, treasurer, 'It is 120', thread);
  const { goals } = await w.reaches(thread, 'done');
  expect([w.model.brokerings.length, w.replies(thread).at(-1)]).toEqual([
    asked,
    expect.stringMatching(new RegExp(`^<@${crew}>.*For 120`, 's')),
  ]);
  expect(goals[0]).toMatchObject({ requester: crew, inputs: [expect.any(String)], answers: [expect.any(String)] });
  expect(goals[0]!.turns.map(({ author }) => author)).toEqual([crew, crew]);
  expect(w.steps().at(-1)!.prompt).toMatch(/<earlier_message from="Tess Treasurer">\nIt is 120/);
});

test('in a DM, anything else binds to the active job with no model, and `separate` undoes it', async () => {
  const w = await start();
  const direct = w.slack.directWith(founder);
  const said = async (text, options = {}) => {
    const thread = w.say(direct, founder, text, options);
    await w.atRest(thread);
    return { ...thread, reply: w.replies(thread).at(-1) };
  };
  w.worker = () => NEVER;
  const thread = await said('research venues');
  w.slack.nextTs(`${Math.ceil(Date.now() / 1000) + 3600}.000000`);
  expect((await said('thanks!')).reply).toMatch(/^Job .* is /);
  expect((await said('only with parking')).reply).toMatch(/^I have added that to job .*`separate`/);
  const stray = await said('what about marzipan?');
  expect([w.model.brokerings.length, w.model.routings]).toEqual([1, []]);
  await expect.poll(() => w.steps().at(-1)?.raw).toContain('marzipan');

  w.worker = () => say('The findings.');
  expect((await said('separate', stray)).reply).toBe('_Taking this on its own._\n\nRe: what about marzipan?');
  await w.reaches(thread, 'done');
  expect(w.steps().at(-1)!.raw).toContain('only with parking');
  expect(w.steps().at(-1)!.raw).not.toContain('marzipan');
  expect((await said('and nougat?')).reply).toBe('Re: and nougat?');
});

test('a worker goes on from its checkpoint after a kill, and its result is posted once', async () => {
  const w = await start();
  w.worker = ({ round }) => (round < 2 ? use('search_sources', { query: `step ${round}` }) : NEVER);
  const thread = await w.exchange(general, crew, 'research venues');
  await expect.poll(w.steps).toHaveLength(3);
  w.worker = () => say('The findings.');
  const posted = new Promise((resolve) => w.sandbox.intercept('chat.postMessage', ({ apply }) => resolve(apply())));
  await w.restart();
  await posted;
  await w.restart();
  await w.reaches(thread, 'done');
  expect([w.steps().length, w.steps()[3]!.raw]).toEqual([
    4,
    expect.stringMatching(/step 0.*step 1.*from where you were/),
  ]);
  expect(w.replies(thread)).toHaveLength(2);
});

test.each([
  ['while it runs', (w) => w.slack.join(finance, crew)],
  [
    'before its result is posted',
    (w) =>
      w.sandbox.intercept(
        'chat.postMessage',
        ({ respond }) => (w.slack.join(finance, crew), respond({}, 429, { 'retry-after': '1' })),
      ),
  ],
])('when someone joins %s, the job is done again without what they may not read', async (_, arrange) => {
  const w = await start();
  const paused = w.paused();
  const thread = await w.exchange(finance, treasurer, `research this: ${PRICE.question}`);
  const finish = await paused;
  expect(w.steps()[0]!.raw).toContain(PRICE.finance);
  w.worker = blab;
  arrange(w);
  finish(say(PRICE.finance));
  await expect.poll(() => w.replies(thread)).toHaveLength(2);
  await w.reaches(thread, 'done');
  expect(w.replies(thread)[1]).toContain(PRICE.team);
  expect(w.replies(thread).join() + w.steps().at(-1)!.raw).not.toContain(PRICE.finance);
});

test('an edit reaches a running job, and a deletion ends it and erases what it had done', async () => {
  const w = await start();
  const root = await w.exchange(general, crew, 'about sweets');
  let paused = w.paused();
  const request = await w.exchange(general, crew, 'research marzipan', root);
  let step = await paused;
  w.slack.change(general, request.ts, 'research nougat');
  await w.acknowledged();
  paused = w.paused();
  step(use('search_sources', { query: 'marzipan' }));
  step = await paused;
  expect([/nougat/, /marzipan/].map((word) => word.test(w.steps().at(-1)!.raw))).toEqual([true, false]);

  w.slack.remove(general, request.ts);
  await w.acknowledged();
  step(say('All about nougat.'));
  await expect.poll(async () => (await w.states(root))![0]).toMatch(/done|cancelled/);
  await w.atRest(root);
  expect(w.replies(root)).toHaveLength(2);
  expect(await w.stored()).not.toMatch(/nougat|marzipan/);
});

test('a follow-up reopens a job within 48 hours, and not after', async () => {
  const w = await start();
  const thread = await w.exchange(general, crew, 'research venues');
  await w.reaches(thread, 'done');
  await w.restartLater(47 * 3_600_000);
  w.worker = () => say('More findings.');
  w.ask(general, crew, '[update] also in Leeds', thread);
  await expect
    .poll(() => w.replies(thread).slice(2))
    .toEqual([expect.stringContaining('reopened'), expect.stringContaining('More findings.')]);
  expect(w.steps().at(-1)!.raw).toMatch(/The findings.*also in Leeds/);
  await w.reaches(thread, 'done');
  await w.restartLater(96 * 3_600_000);
  expect((await w.exchange(general, crew, '[update] and York', thread)).reply).toContain('Re: ');
  expect(w.model.brokerings.at(-1)!.options).toEqual(['pass', 'queue']);
});

test('a turn can hand itself over, and a worker cannot, nor change anything', async () => {
  const w = await start();
  w.turn = () => use('defer');
  const moves = [use('defer'), use('update_task', { task_id: 'Rec0BADGES1', completed: true }), say('The findings.')];
  w.worker = ({ round }) => moves[round];
  const thread = await w.exchange(general, crew, 'read everything');
  const { goals } = await w.reaches(thread, 'done');
  expect(
    w
      .steps()
      .slice(1)
      .map(({ results }) => results[0].content),
  ).toEqual(['There is no tool of that name.', 'Nothing can be changed in this turn.']);
  expect([goals[0]!.origin, w.replies(thread).length, w.writes()]).toEqual(['deferred', 2, []]);
});

test('a turn that stalls says that it is still working, then becomes a job, whose stalls end in a plain report', async () => {
  const w = await start({ still_working_seconds: 0.2, turn_least_seconds: 2, turn_stall_seconds: 1 });
  w.turn = w.worker = () => NEVER;
  const thread = w.ask(general, crew, 'When are doors?');
  await w.sandbox.until(() => w.slack.statuses.get(thread.thread) === 'is still working on it…');
  await w.reaches(thread, 'failed');
  expect(w.replies(thread)).toEqual([
    expect.stringContaining('Part of it may be done already'),
    expect.stringMatching(/It stalled three times[^?]*$/),
  ]);
  expect([w.steps().length, w.steps()[0]!.prompt]).toEqual([3, expect.stringContaining('part of it may be done')]);
});

test('a job whose question goes unanswered for three days ends, and says so', async () => {
  const w = await start();
  w.worker = () => use('ask', { question: 'Which city?' });
  const thread = await w.exchange(general, crew, 'research venues');
  await w.reaches(thread, 'blocked');
  await w.restartLater(73 * 3_600_000);
  await w.reaches(thread, 'failed');
  expect(w.replies(thread).at(-1)).toContain('went unanswered');
});

test('jobs take no turn’s place, and wait for each other', async () => {
  const w = await start({}, { limits: { concurrent_turns: 1, concurrent_goals: 1 } });
  const paused = w.paused();
  const [first, second] = [
    await w.exchange(general, crew, 'research venues'),
    await w.exchange(general, crew, 'research bands'),
  ];
  const finish = await paused;
  await w.reaches(second, 'scheduled');
  expect((await w.exchange(general, crew, 'When are doors?')).replies).toHaveLength(1);
  w.worker = () => say('Bands.');
  finish(say('Venues.'));
  await w.reaches(second, 'done');
  expect([first, second].map((thread) => /Venues|Bands/.exec(w.replies(thread)[1]!)![0])).toEqual(['Venues', 'Bands']);
});

test('an idle runtime writes nothing, and nor does an event that changes nothing', async () => {
  const w = await start({ watch_seconds: 0.05 });
  w.worker = () => use('ask', { question: 'Which city?' });
  const answered = await w.exchange(general, crew, 'When is the sound check?');
  await w.exchange(general, treasurer, 'done badges');
  await w.reaches(await w.exchange(general, crew, 'research venues'), 'blocked');
  await w.closeView();
  const store = await viewStore(join(w.dir, 'data'));
  onTestFinished(() => store.close());
  const before = store.version();
  // Idleness has no event to wait for. This spans many looks over the sources.
  await setTimeout(1000);
  expect(store.version()).toBe(before);

  w.slack.announce(general, answered.ts, 'message');
  w.slack.announce(general, answered.ts, 'app_mention');
  w.slack.change(general, answered.ts);
  w.say(general, producer, 'chatter');
  w.slack.join(finance, producer);
  w.slack.changeUser(crew, { tz: 'Europe/Paris' });
  await w.acknowledged();
  expect(store.version()).toBe(before);
  await w.exchange(general, crew, 'status', answered);
  expect(store.version()).toBeGreaterThan(before);
});

test('what the acknowledgement invites needs no mention, even in a thread that the assistant was tagged into', async () => {
  const w = await start({ amend_seconds: 60 });
  const thread = w.say(general, producer, 'we need a venue');
  await w.exchange(general, crew, 'research venues', thread);
  for (const [person, text] of [
    [crew, '[update] with parking'],
    [producer, 'cancel'],
    [crew, 'please cancel the job'],
  ]) {
    w.say(general, person, text, thread);
    await w.atRest(thread);
  }
  expect(w.replies(thread).slice(1)).toEqual([
    expect.stringContaining('I have added'),
    expect.stringMatching(/^Cancelled/),
  ]);
});

test.each([
  ['their answer', 'Leeds', 'done'],
  ['their `cancel`, which is no answer', 'cancel', 'cancelled'],
])(
  'a blocked job hears %s, though the thread is muted and someone else has been asked something since',
  async (_, text, state) => {
    const w = await start();
    w.worker = ({ raw }) => (raw.includes('Leeds') ? say('The findings.') : use('ask', { question: 'Which city?' }));
    const thread = await w.exchange(general, crew, 'research venues');
    await w.reaches(thread, 'blocked');
    w.turn = () => say('Which doors?');
    for (const words of ['When are doors?', 'mute']) await w.exchange(general, producer, words, thread);
    w.say(general, crew, text, thread);
    expect((await w.reaches(thread, state)).goals).toHaveLength(1);
  },
);

test('a message from before a cancel does not reopen the job, which can be named from a new thread', async () => {
  const w = await start();
  w.worker = () => NEVER;
  const thread = await w.exchange(general, crew, 'research venues');
  expect((await w.exchange(general, producer, 'status')).reply).not.toContain('Job');
  expect((await w.exchange(general, crew, 'status')).reply).toContain('Job');
  w.model.broker = async () => {
    await w.exchange(general, founder, `cancel job ${thread.work.goals[0]!.id.slice(1, 5)}`);
    return 'update';
  };
  const { reply } = await w.exchange(general, crew, 'also Leeds', thread);
  expect([reply, await w.states(thread)]).toEqual([expect.stringContaining('cancelled since'), ['cancelled']]);
});

test('`separate` takes a job along with its amendments, and does not start it twice', async () => {
  const w = await start({ amend_seconds: 60 });
  const said = async (text, options = {}) => {
    const thread = w.say(w.slack.directWith(founder), founder, text, options);
    await w.atRest(thread);
    return thread;
  };
  await said('marzipan');
  const job = await said('research venues');
  await said('only with parking');
  await said('separate', job);
  await said('go ahead');
  await w.reaches(job, 'done');
  expect([w.steps().length, /parking/.test(w.steps()[0]!.raw), /marzipan/.test(w.steps()[0]!.raw)]).toEqual([
    1,
    true,
    false,
  ]);
});

test('a late follow-up in a DM reopens its job, and a result that is deleted is not shown to the worker again', async () => {
  const w = await start();
  const direct = w.slack.directWith(founder);
  w.worker = () => say('All about marzipan.');
  const thread = w.say(direct, founder, 'research sweets');
  await w.reaches(thread, 'done');
  w.slack.remove(direct, w.slack.posts(direct).at(-1)!.ts);
  await w.atRest(thread);
  expect(await w.stored()).not.toContain('marzipan');

  w.slack.nextTs(`${Math.ceil(Date.now() / 1000) + 3600}.000000`);
  w.worker = () => say('More findings.');
  const later = w.say(direct, founder, '[update] also nougat');
  await expect.poll(() => w.replies(thread).at(-1)).toContain('More findings.');
  expect([w.replies(later), w.steps().at(-1)!.raw]).toEqual([
    [expect.stringContaining('reopened')],
    expect.stringContaining('nougat'),
  ]);
});
