import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TASKS } from '../../src/sandbox/sample-team.js';
import { tempDir } from '../support/basics.js';
import { serving } from '../support/command.js';
import { PEOPLE, PRICE, ROOMS } from '../support/world.js';

async function startDemo(env = {}) {
  const demo = await serving(['demo'], env);
  const linesOf = async ({ conversation, thread }) => {
    const { rooms } = await demo.json('demo');
    const { lines } = rooms.find(({ id }) => id === conversation).threads.find(({ ts }) => ts === thread);
    return lines.slice(1).map(({ text }) => text);
  };
  const atRest = async (thread, state = 'idle') => {
    await expect
      .poll(async () => (await demo.json('works')).works.find((work) => work.thread === thread.thread)?.state)
      .toBe(state);
    await expect.poll(async () => (await demo.json('demo')).isPlaying).toBe(false);
    return linesOf(thread);
  };
  return { ...demo, atRest };
}

test('each scene shows what it says, in any order, and a stop leaves nothing behind', async () => {
  const TMPDIR = tempDir();
  const { json, atRest, stop } = await startDemo({ TMPDIR });
  const play = async (scene) => atRest(await json('demo', { type: 'scene', scene }));
  const withoutFinance = expect.stringMatching(/^(?!.*3,200).*4,000/s);
  expect(await play('joins')).toEqual(['Casey Crew joined.', withoutFinance]);
  expect(await play('allowed')).toEqual([expect.stringContaining(PRICE.finance)]);
  expect(await play('killed')).toEqual([
    expect.stringContaining('16:00'),
    'The runtime was killed with SIGKILL.',
    'The runtime was started again.',
  ]);
  expect(await play('public')).toEqual([withoutFinance]);
  expect([await stop(), readdirSync(TMPDIR)]).toEqual([0, []]);
});

test('a task scene starts from the sample List, and a press while the runtime is dead is refused', async () => {
  const { json, atRest } = await startDemo();
  const runSheet = async () => (await json('demo')).list.rows.find(({ id }) => id === TASKS.runSheet);
  const atStart = await runSheet();
  await json('demo', { type: 'assign', task: TASKS.runSheet, people: [PEOPLE.founder] });
  expect(await atRest(await json('demo', { type: 'scene', scene: 'due' }))).toEqual([
    expect.stringMatching(/^Updated.*Due: Fri/),
  ]);

  const thread = await json('demo', { type: 'scene', scene: 'review' });
  await atRest(thread, 'awaiting_review');
  expect(await runSheet()).toEqual(atStart);
  const { lines } = (await json('demo')).rooms.find(({ id }) => id === ROOMS.general).threads.at(-1);
  const press = { type: 'press', person: PEOPLE.producer, room: ROOMS.general, message: lines[1].ts, button: 'Reject' };
  await json('demo', { type: 'kill' });
  expect(await json('demo', press)).toEqual({ error: expect.stringContaining('Press again') });
  await json('demo', { type: 'start' });
  await json('demo', press);
  expect((await atRest(thread))[0]).toContain('Rejected by Pat Producer');
  expect(await runSheet()).toEqual(atStart);
});

test('a scene that is asked for during another is refused, and the first plays to its end', async () => {
  const { json, atRest } = await startDemo();
  const [first, second] = await Promise.all(['joins', 'joins'].map((scene) => json('demo', { type: 'scene', scene })));
  expect([first.error ?? second.error, await atRest(first.error ? second : first)]).toEqual([
    'Another scene is still playing.',
    ['Casey Crew joined.', expect.stringContaining(PRICE.team)],
  ]);
});

test('what is said while the runtime is dead is answered once it is back', async () => {
  const { json, atRest } = await startDemo();
  await json('demo', { type: 'kill' });
  const thread = await json('demo', {
    type: 'say',
    person: PEOPLE.crew,
    room: ROOMS.general,
    text: '@jr When is the sound check?',
  });
  expect((await json('demo')).runtime).toBe('stopped');
  await Promise.all([json('demo', { type: 'start' }), json('demo', { type: 'start' })]);
  expect(await atRest(thread)).toEqual(['The runtime was started again.', expect.stringContaining('16:00')]);
});

test('a bad act is refused with its reason', async () => {
  const { api } = await startDemo();
  const say = { type: 'say', person: PEOPLE.crew, room: ROOMS.general, text: 'ping' };
  for (const [act, reason] of [
    ['{', 'not JSON'],
    [{ type: 'dance' }, 'type:'],
    [{ ...say, text: ' ' }, 'text: is empty'],
    [{ ...say, text: 'x'.repeat(40_001) }, 'over 40000 characters'],
    [{ ...say, room: ROOMS.finance }, 'not in this room'],
    [{ ...say, room: 'constructor' }, 'no such room'],
    [{ ...say, person: 'U0ASSIST01' }, 'no such person'],
    [{ ...say, thread: '1.2' }, 'no such thread'],
    [{ ...say, type: 'press', message: '1.2', button: 'Approve' }, 'no such button'],
    [{ ...say, type: 'press', room: ROOMS.finance, message: '1.2', button: 'Approve' }, 'not in this room'],
    [{ type: 'open_home', person: 'U0ASSIST01' }, 'no such person'],
    [{ type: 'tick', task: 'constructor', done: true }, 'no such task'],
    [{ type: 'assign', task: TASKS.badges, people: ['U0NOBODY'] }, 'no such person'],
    [{ type: 'scene', scene: 'constructor' }, 'no such scene'],
    [{ ...say, text: 'x'.repeat(300_000) }, 'too long'],
  ] as const) {
    const response = await api('demo', act);
    expect([response.status, await response.json()]).toEqual([400, { error: expect.stringContaining(reason) }]);
  }
});

test('with no model, a short ID continues a Work, and a job that is asked for in the background can be cancelled', async () => {
  const { json, atRest } = await startDemo();
  const [answer] = await atRest(await json('demo', { type: 'scene', scene: 'continued' }));
  expect(answer).toMatch(/^_Continuing from(?!.*Not settled).*drummer needs/s);
  expect((await json('works')).works).toHaveLength(1);

  const thread = await json('demo', { type: 'scene', scene: 'background' });
  const [, job] = /as job `(\w+)`/.exec((await atRest(thread))[0])!;
  await json('demo', { type: 'say', person: PEOPLE.crew, room: ROOMS.general, text: 'cancel', thread: thread.thread });
  await expect.poll(async () => (await json(`works/${job}`)).state).toBe('cancelled');
});
