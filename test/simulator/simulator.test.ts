import { expect, test } from 'vitest';
import { ANSWER_FLOOR, runSeeds } from './seeds.js';
import { Simulation } from './simulation.js';

/** How often each path must be taken: well under what these seeds give, so that a change of the dice passes. */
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
  'joins by a link': 15,
  'joins by choice': 20,
  'joins by number': 1,
  'joins by being a DM': 12,
  'joins across rooms': 15,
  'links that join nothing': 10,
  'routes to none': 12,
  'threads asked which': 10,
  'threads separated': 10,
  'choices that end in error': 2,
  'choices that end in nonsense': 1,
  'choices that end in silence': 4,
  'verdicts of status': 2,
  'verdicts of cancel': 3,
  'verdicts of ack': 1,
  'turns that defer': 10,
  'jobs queued': 35,
  'jobs stopped': 10,
  'jobs amended': 25,
  'jobs answered': 3,
  'jobs reopened': 5,
  'jobs cancelled': 7,
  'jobs directed by the owner': 8,
  'answers by a bystander': 1,
  'job questions': 15,
  'job results': 25,
  'jobs left unanswered': 8,
  'jobs that stall for good': 4,
  'worker steps for someone who has left': 3,
};

test('the five promises hold for 135 seeds of faults, most requests get a real answer, and changes, threads and jobs take every path', async () => {
  const { failures, requests, answered, reached } = await runSeeds(1, 135);
  expect(failures).toEqual([]);
  expect(requests).toBeGreaterThan(1000);
  expect(answered / requests).toBeGreaterThan(ANSWER_FLOOR);
  for (const [path, floor] of Object.entries(FLOORS))
    expect.soft(reached[path] ?? 0, path).toBeGreaterThanOrEqual(floor);
}, 900_000);

test('they hold with a kill on either side of every commit of one conversation, and nothing goes unanswered', async () => {
  const unharmed = new Simulation(1, { taskShare: 0, planShare: 0, killAt: { commit: 0, fate: 'written' } });
  await unharmed.run();
  expect(unharmed.disk.commits).toBeGreaterThan(40);
  for (let commit = 1; commit <= unharmed.disk.commits; commit += 1) {
    for (const fate of ['killed_before', 'killed_after'] as const) {
      const { violations, requests, answered } = await new Simulation(1, {
        taskShare: 0,
        planShare: 0,
        killAt: { commit, fate },
      }).run();
      expect({ commit, fate, violations, answered }).toEqual({ commit, fate, violations: [], answered: requests });
    }
  }
}, 900_000);

test('they hold with a kill on either side of every commit of a new task, a reassignment and a tool call', async () => {
  const run = (killAt) => new Simulation(613, { taskShare: 1, acts: 4, killAt });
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
}, 900_000);

test('they hold with a kill on either side of every commit of a join and a job that asks a question', async () => {
  const run = (killAt) => new Simulation(451, { taskShare: 0, planShare: 1, acts: 2, killAt });
  const unharmed = run({ commit: 0, fate: 'written' });
  const { reached } = await unharmed.run();
  expect(reached).toMatchObject({ 'joins across rooms': 1, 'job questions': 1, 'jobs answered': 1, 'job results': 1 });
  for (let commit = 1; commit <= unharmed.disk.commits; commit += 1) {
    for (const fate of ['killed_before', 'killed_after']) {
      const { violations } = await run({ commit, fate }).run();
      expect({ commit, fate, violations }).toEqual({ commit, fate, violations: [] });
    }
  }
}, 900_000);

test.each([{ taskShare: 0.5 }, { taskShare: 0, planShare: 0.5 }])(
  'a seed replays exactly, with %o',
  async (options) => {
    const [first, second] = [new Simulation(7, options), new Simulation(7, options)];
    await first.run();
    await second.run();
    expect(first.timeline.trace.length).toBeGreaterThan(20);
    expect([second.timeline.trace, second.disk.dump()]).toEqual([first.timeline.trace, first.disk.dump()]);
  },
);
