import { expect, test } from 'vitest';
import { ANSWER_FLOOR, runSeeds } from './seeds.js';
import { Simulation } from './simulation.js';

/** How often each path must be taken: about half of what these seeds give, so that a change of the dice passes. */
const FLOORS = {
  'direct writes': 130,
  'approved writes': 50,
  'confirmed writes': 8,
  'writes by command': 90,
  creates: 25,
  notes: 20,
  reassignments: 5,
  'tool calls': 8,
  'reconciled writes': 20,
  'lost writes sent again': 4,
  'writes of unknown outcome': 1,
  'writes stopped by a change': 8,
  'read-backs that differ': 2,
  'drafts that say done': 25,
  'texts kept from a wider List': 25,
  'cards by DM': 25,
  'cards for what nobody asked': 20,
  'cards for a late request': 3,
  'rejected cards': 20,
  'expired cards': 25,
  'cards stale by a newer one': 30,
  'cards stale by their item': 5,
  'cards stale by their audience': 1,
  'cards stale by their request': 10,
  'presses that must not count': 70,
  'presses on a closed card': 60,
};

test('the five promises hold for 150 seeds of faults, most requests get a real answer, and changes take every path', async () => {
  const { failures, requests, answered, reached } = await runSeeds(1, 150);
  expect(failures).toEqual([]);
  expect(requests).toBeGreaterThan(1000);
  expect(answered / requests).toBeGreaterThan(ANSWER_FLOOR);
  for (const [path, floor] of Object.entries(FLOORS))
    expect.soft(reached[path] ?? 0, path).toBeGreaterThanOrEqual(floor);
}, 300_000);

test('they hold with a kill on either side of every commit of one conversation, and nothing goes unanswered', async () => {
  const unharmed = new Simulation(1, { taskShare: 0, killAt: { commit: 0, fate: 'written' } });
  await unharmed.run();
  expect(unharmed.disk.commits).toBeGreaterThan(40);
  for (let commit = 1; commit <= unharmed.disk.commits; commit += 1) {
    for (const fate of ['killed_before', 'killed_after'] as const) {
      const { violations, requests, answered } = await new Simulation(1, {
        taskShare: 0,
        killAt: { commit, fate },
      }).run();
      expect({ commit, fate, violations, answered }).toEqual({ commit, fate, violations: [], answered: requests });
    }
  }
}, 300_000);

test('they hold with a kill on either side of every commit of a new task, a reassignment and a tool call', async () => {
  const run = (killAt) => new Simulation(73, { taskShare: 1, acts: 3, killAt });
  const unharmed = run({ commit: 0, fate: 'written' });
  const { reached } = await unharmed.run();
  expect(reached).toMatchObject({
    'direct writes': 1,
    'approved writes': 2,
    creates: 1,
    reassignments: 1,
    'tool calls': 1,
  });
  for (let commit = 1; commit <= unharmed.disk.commits; commit += 1) {
    for (const fate of ['killed_before', 'killed_after']) {
      const { violations } = await run({ commit, fate }).run();
      expect({ commit, fate, violations }).toEqual({ commit, fate, violations: [] });
    }
  }
}, 300_000);

test('a seed replays exactly', async () => {
  const [first, second] = [new Simulation(7, { taskShare: 0.5 }), new Simulation(7, { taskShare: 0.5 })];
  await first.run();
  await second.run();
  expect(first.timeline.trace.length).toBeGreaterThan(20);
  expect([second.timeline.trace, second.disk.dump()]).toEqual([first.timeline.trace, first.disk.dump()]);
});
