import { expect, test } from 'vitest';
import { createMachine } from 'xstate';
import { z } from 'zod';
import { defineTool, goalMachine } from '../../src/index.js';
import { goalPaths, walk } from '../../src/testing/index.js';
import { ownVenue } from '../support/own-channel.js';

const paths = goalPaths();
const pathWith = (move) => paths.find(({ steps }) => steps.some((step) => step.move === move))!;

test('a transition that no path reaches is an error', () => {
  const config = Object(goalMachine.config);
  const failed = { ...config.states.failed, on: { ...config.states.failed.on, redo: 'done' } };
  const machine = createMachine(
    { ...config, states: { ...config.states, failed } },
    Object(goalMachine.implementations),
  );
  expect(() => goalPaths(Object(machine))).toThrow('No path takes these transitions: failed.redo');
});

test.each(paths.filter((_, index) => index % 2 === 0))('a channel of one’s own passes: $title', async (path) => {
  expect(await walk(path, { venue: ownVenue })).toEqual(path.steps.flatMap(({ via }) => via));
});

test('a channel that says it sent what it did not is caught', async () => {
  const venue = () => ownVenue({ send: () => Promise.resolve({ type: 'sent', message: '1' }) });
  await expect(walk(pathWith('worker_finishes'), { venue })).rejects.toThrow('does not hold what was sent');
});

test.each(['join_in_run', 'join_before_report', 'join_then_follow_up'])(
  'a tool that goes round the gate is caught, on %s',
  async (move) => {
    const run = () => ({ text: 'marzipan', failed: false });
    const tools = [defineTool({ name: 'mine', description: 'Mine.', input: z.object({}), run })];
    const subject = { venue: ownVenue, tools, calls: [{ name: 'mine', input: {} }], secret: 'marzipan' };
    await expect(walk(pathWith(move), subject)).rejects.toThrow('sent the secret with an outsider in the room');
  },
);
