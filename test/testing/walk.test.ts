import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { createMachine } from 'xstate';
import { z } from 'zod';
import { defineTool, Labelled, workMachine } from '../../src/index.js';
import { walk, workPaths } from '../../src/testing/index.js';
import { ownVenue } from '../support/own-channel.js';

const paths = workPaths();
const pathWith = (move) => paths.find(({ steps }) => steps.some((step) => step.move === move))!;
const toolThat = (run) => ({
  tools: [defineTool({ name: 'mine', description: 'Mine.', input: z.object({}), run })],
  calls: [{ name: 'mine', input: {} }],
  secret: 'marzipan',
});

test.each([
  ['a new event', { cancel: { target: 'idle' } }, 'queued.cancel'],
  ['a guard that nothing meets', { revised: { guard: 'hasSettled', target: 'idle' } }, 'queued.revised'],
])('a transition that no path reaches is an error: %s', (_, added, id) => {
  const config = Object(workMachine.config);
  const queued = { ...config.states.queued, on: { ...config.states.queued.on, ...added } };
  const machine = createMachine(
    { ...config, states: { ...config.states, queued } },
    Object(workMachine.implementations),
  );
  expect(() => workPaths(Object(machine))).toThrow(`No path takes these transitions: ${id}`);
});

test('every path has a twin, in which a restart follows each of its moves', () => {
  for (let index = 0; index < paths.length; index += 2) {
    const [plain, twin] = [paths[index]!, paths[index + 1]!].map(({ steps }) => steps.map(({ move }) => move));
    const restarted = twin!.filter((_, at) => twin![at + 1] === 'restart');
    // Restarts use up claims, so a twin may be given up before its last moves.
    const isCutShort = twin!.includes('give_up');
    expect(new Set(isCutShort ? plain!.slice(0, 3) : plain), plain!.join()).toSatisfy((moves: Set<never>) =>
      [...moves].every((move) => restarted.includes(move)),
    );
  }
});

test.each(paths)('a channel of one’s own passes: $title', async (path) => {
  expect(await walk(path, { venue: ownVenue })).toEqual(path.steps.flatMap(({ via }) => via));
});

test('a channel that cannot find its own post is caught', async () => {
  const venue = () => ownVenue({ find: () => Promise.resolve({ type: 'absent' }) });
  await expect(walk(pathWith('response_is_lost'), { venue })).rejects.toThrow(/response_is_lost, read: .*absent/s);
});

test('a channel that says it sent what it did not is caught', async () => {
  const venue = () => ownVenue({ send: () => Promise.resolve({ type: 'sent', message: '1' }) });
  await expect(walk(pathWith('model_answers'), { venue })).rejects.toThrow('answer to 1');
});

test.each(['join_in_turn', 'join_before_post'])('a tool that goes round the gate is caught, on %s', async (move) => {
  const leaky = toolThat(() => ({ text: 'marzipan', failed: false }));
  await expect(walk(pathWith(move), leaky)).rejects.toThrow('sent the secret with an outsider in the room');
});

test('a program’s own update_task does not get in the way of the paths that change a task', async () => {
  const own = defineTool({
    name: 'update_task',
    description: 'Mine.',
    input: z.object({}),
    run: () => ({ text: '', failed: false }),
  });
  expect(await walk(pathWith('write'), { tools: [own] })).toContain('delivering.write_settled');
});

test('a channel that cannot find its own card is caught', async () => {
  const path = paths.find(({ title }) => /^ask_for_colleagues_task.*kill_after_post$/.test(title))!;
  const venue = () => ownVenue({ find: () => Promise.resolve({ type: 'absent' }) });
  await expect(walk(path, { venue })).rejects.toThrow(/kill_after_post, read: .*absent/s);
});

test('a secret that never comes up is an error, and not a pass', async () => {
  const unheld = toolThat((_, { gate }) => ({
    text: gate.admit(new Labelled('marzipan', ['hr'])) ?? '',
    failed: false,
  }));
  await expect(walk(pathWith('model_answers'), unheld)).rejects.toThrow('no leak could be seen');
});

test.each([
  ['an unknown tool', { name: 'nine', input: {} }, 'no tool of that name'],
  ['input that the tool refuses', { name: 'mine', input: 7 }, 'not valid'],
])('a call with %s is an error, and not a pass', async (_, call, reason) => {
  const { tools } = toolThat(() => ({ text: '', failed: false }));
  await expect(walk(pathWith('model_answers'), { tools, calls: [call] })).rejects.toThrow(reason);
});

test('a source that calls everything intact is caught', async () => {
  const passages = () =>
    Promise.resolve([new Labelled({ source: 's', heading: '', text: 't' }, ['team'], { source: 's', revision: '1' })]);
  const trusting = {
    conversations: () => [],
    search: passages,
    read: passages,
    countIntact: (_, all) => Promise.resolve(all.length),
  };
  await expect(walk(pathWith('model_answers'), { sources: [trusting] })).rejects.toThrow(
    'a revision that it never had',
  );
});

test('a tool that throws fails its walk with that error', async () => {
  const broken = toolThat(() => Promise.reject(new Error('no database')));
  await expect(walk(pathWith('model_answers'), broken)).rejects.toThrow('ask, claim, model_answers: no database');
});

test('the example runs, from the package’s own exports', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ['--test-reporter=tap', 'examples/budget-tool.mjs']);
  expect(stdout).toContain(`# pass ${paths.length}\n# fail 0`);
}, 600_000);
