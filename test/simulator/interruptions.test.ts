import { expect, test } from 'vitest';
import { ANSWER_FLOOR, runSeeds } from './seeds.js';
import { Simulation } from './simulation.js';

test.each([
  {
    options: { restore: true },
    seeds: 16,
    floors: { restores: 16, 'cards lost by a restore': 1, 'cards expired by a restore': 1, 'jobs across a restore': 1 },
  },
  { options: { pause: true }, seeds: 8, floors: { pauses: 6, 'people told of a pause': 5 } },
  { options: { restore: true, pause: true }, seeds: 3, floors: { restores: 3, pauses: 2 } },
])(
  'the five promises hold with $options',
  async ({ options, seeds, floors }) => {
    const { failures, requests, answered, reached } = await runSeeds(1, seeds, options);
    expect(failures).toEqual([]);
    expect(answered / requests).toBeGreaterThan(ANSWER_FLOOR);
    for (const [path, floor] of Object.entries(floors))
      expect.soft(reached[path] ?? 0, path).toBeGreaterThanOrEqual(floor);
  },
  900_000,
);

const JOBS = { taskShare: 0, planShare: 0.7 };
const TASKS = { taskShare: 0.6 };

// If a change of the dice takes a seed off its path, find another that takes it.
test.each([
  ['a thread that was separated stays so', 31, JOBS, 'threads separated again after a restore'],
  ['a worker is not shown what was deleted while it read its audience', 75, JOBS, 'jobs across a restore'],
  ['an approval whose report was lost is told to be in doubt', 49, TASKS, 'outcomes lost by a restore'],
  ['so is one that was given by DM, and a new write waits for it to land', 26, TASKS, 'outcomes lost by a restore'],
  ['a card whose thread is gone still expires', 119, TASKS, 'cards expired by a restore'],
])(
  'after a restore, %s',
  async (_, seed, mix, path) => {
    const { violations, reached } = await new Simulation(seed, { ...mix, restore: true }).run();
    expect(violations).toEqual([]);
    expect(reached[path]).toBeGreaterThan(0);
  },
  900_000,
);
