import { expect, onTestFinished, test } from 'vitest';
import { openStore } from '../../src/persistence/lmdb.js';
import { find } from '../../src/views/finding.js';
import { tempDir } from '../support/basics.js';
import { fail, say, use } from '../support/messages-api.js';
import { PEOPLE, PRICE, ROOMS, startWorld } from '../support/world.js';
import { inOrder, lookingAt } from './looking.js';

const { treasurer, crew } = PEOPLE;
const { general, finance } = ROOMS;
const NEVER = new Promise(() => {});

/** One goal, whose worker makes these moves, and then none. */
async function startGoal(moves: unknown[], timing = {}) {
  const w = await startWorld({ config: { timing: { amend_seconds: 0, ...timing } } });
  const isWorker = ({ body }) => body.tools.some(({ name }) => name === 'ask');
  w.model.script = (request) => (isWorker(request) ? (moves.shift() ?? NEVER) : say('Noted.'));
  w.model.broker = () => (w.model.brokerings.length > 1 ? 'pass' : 'queue');
  const thread = await w.exchange(finance, treasurer, `marzipan: ${PRICE.question}`);
  async function reaches(state) {
    await expect.poll(async () => (await w.work(thread))?.goals[0]?.state).toBe(state);
    await w.atRest(thread);
  }
  return { w, thread, reaches, work: thread.work.id, job: thread.work.goals[0]!.id.slice(1, 5), ...lookingAt(w) };
}

test('a goal is told from its request to its result, by its job ID, and its words only with text', async () => {
  const { w, thread, work, job, reaches, run } = await startGoal([use('ask', { question: 'Nougat?' }), say('Fudge.')]);
  await reaches('blocked');
  expect(await run('show', job)).toContain('blocked, until Tess Treasurer answers');
  w.say(finance, treasurer, 'toffee', thread);
  await reaches('done');
  const [goal, ofWork, ...hidden] = await Promise.all([
    run('show', job),
    run('show', work),
    run('show', job, '--json'),
    run('show', work, '--json'),
    run('works', '--json'),
  ]);
  expect(goal).toMatch(
    inOrder(
      `Work ${work}`,
      'Tess Treasurer asked',
      'A worker takes it up',
      'passages admitted',
      'cannot go on without an answer. Waiting up to 72 h',
      'Its question goes to its Work',
      'Tess Treasurer added to it',
      'Drafted, and labelled',
      'Its result goes to its Work',
      'was posted',
    ),
  );
  expect(ofWork).toMatch(inOrder(`Goal ${job} done`, 'is opened for Tess', 'has a question', 'hands over its result'));
  expect([goal, ofWork, ...hidden].join()).not.toMatch(/marzipan|nougat|fudge|toffee|3,200/i);
  expect(await run('show', job, '--show-text')).toMatch(inOrder('marzipan', 'Nougat?', 'toffee', 'Fudge.'));
});

test('a Work whose goal is running is listed as busy, and the goal shows its checkpoint', async () => {
  const { w, work, job, reaches, run } = await startGoal([]);
  await reaches('running');
  const later = await w.exchange(general, crew, 'When are doors?');
  expect(await run('works')).toMatch(inOrder(`${work} idle+goal`, `Goal ${job} is running`, `${later.work.id} idle `));
  expect(await run('show', job)).toMatch(inOrder('The last checkpoint of this run', 'passages admitted'));
});

test.each([
  ['its worker stalled three times', [], 3],
  ['the model gave no answer', [fail(400, 'invalid_request_error')], 0],
])('a goal that failed because %s says so, and needs attention after other answers', async (why, moves, stalls) => {
  const timing = stalls > 0 ? { turn_least_seconds: 1.5, turn_stall_seconds: 1 } : {};
  const { w, thread, work, job, reaches, run, json } = await startGoal(moves, timing);
  await reaches('failed');
  await w.exchange(finance, treasurer, 'When are doors?', thread);
  await w.exchange(general, crew, 'And the sound check?');
  const [goal, ofWork, { works }] = await Promise.all([run('show', job), run('show', work), json('works')]);
  expect([goal, goal.split('made no progress').length - 1]).toEqual([
    expect.stringContaining(`because ${why}`),
    stalls,
  ]);
  expect(ofWork).toMatch(inOrder(`Goal ${job} has failed: ${why}`, "Word of the goal's failure"));
  expect(works[0]).toMatchObject({ id: work, attention: { reason: 'goal_failed' } });
});

test('a job ID that two goals share is refused, with both of their IDs', async () => {
  const store = await openStore(tempDir());
  onTestFinished(() => store.close());
  const ids = ['gabcd0', 'gabcd1', 'gabce0'].map((start) => start.padEnd(21, '0'));
  const thread = { conversation: 'C1', thread: '1.1' };
  const goal = { requester: crew, thread, trunk: '', at: 0, inputs: [], answers: [], disowned: [] };
  await store.commit(({ goals }) => ids.forEach((id) => goals.put([id], { ...goal, id, origin: 'queued' })));
  expect([find(store, '`ABCE`'), find(store, ids[1]!)]).toEqual([ids[2], ids[1]]);
  expect(() => find(store, 'abcd')).toThrow(`Give one ID: ${ids[0]}, ${ids[1]}.`);
  expect(() => find(store, 'abcc')).toThrow('There is no goal abcc');
});
