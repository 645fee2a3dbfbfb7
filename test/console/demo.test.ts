import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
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
  const atRest = async (thread) => {
    await expect
      .poll(async () => (await demo.json('works')).works.find((work) => work.thread === thread.thread)?.state)
      .toBe('idle');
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
  const say = { type: 'say', person: PEOPLE.crew, room: ROOMS.general, text: 'hello' };
  for (const [act, reason] of [
    ['{', 'not JSON'],
    [{ type: 'dance' }, 'type:'],
    [{ ...say, text: ' ' }, 'text: is empty'],
    [{ ...say, text: 'x'.repeat(40_001) }, 'over 40000 characters'],
    [{ ...say, room: ROOMS.finance }, 'not in this room'],
    [{ ...say, room: 'constructor' }, 'no such room'],
    [{ ...say, person: 'U0ASSIST01' }, 'no such person'],
    [{ ...say, thread: '1.2' }, 'no such thread'],
    [{ type: 'scene', scene: 'constructor' }, 'no such scene'],
    [{ ...say, text: 'x'.repeat(300_000) }, 'too long'],
  ] as const) {
    const response = await api('demo', act);
    expect([response.status, await response.json()]).toEqual([400, { error: expect.stringContaining(reason) }]);
  }
});
