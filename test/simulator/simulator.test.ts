import { expect, test } from 'vitest';
import { ANSWER_FLOOR, runSeeds } from './seeds.js';
import { Simulation } from './simulation.js';

test('the five promises hold for 200 seeds of faults, and most requests still get a real answer', async () => {
  const { failures, requests, answered } = await runSeeds(1, 200);
  expect(failures).toEqual([]);
  expect(requests).toBeGreaterThan(1000);
  expect(answered / requests).toBeGreaterThan(ANSWER_FLOOR);
}, 300_000);

test('they hold with a kill on either side of every commit of one conversation, and nothing goes unanswered', async () => {
  const unharmed = new Simulation(1, { killAt: { commit: 0, fate: 'written' } });
  await unharmed.run();
  expect(unharmed.disk.commits).toBeGreaterThan(40);
  for (let commit = 1; commit <= unharmed.disk.commits; commit += 1) {
    for (const fate of ['killed_before', 'killed_after'] as const) {
      const { violations, requests, answered } = await new Simulation(1, { killAt: { commit, fate } }).run();
      expect({ commit, fate, violations, answered }).toEqual({ commit, fate, violations: [], answered: requests });
    }
  }
}, 300_000);

test('a seed replays exactly', async () => {
  const [first, second] = [new Simulation(7), new Simulation(7)];
  await first.run();
  await second.run();
  expect(first.timeline.trace.length).toBeGreaterThan(20);
  expect([second.timeline.trace, second.disk.dump()]).toEqual([first.timeline.trace, first.disk.dump()]);
});
