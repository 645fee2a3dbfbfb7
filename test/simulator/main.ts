// npm run simulate -- [--seeds 10000] [--from 1]   runs many seeds
// npm run simulate -- --seed 42                    replays one, and prints all that happened in it
// With --restore, each seed restores a backup. With --pause, its owner pauses and resumes.
import { parseArgs } from 'node:util';
import { ANSWER_FLOOR, runSeeds } from './seeds.js';
import { Simulation } from './simulation.js';

const options = {
  seed: { type: 'string' },
  seeds: { type: 'string', default: '10000' },
  from: { type: 'string', default: '1' },
  restore: { type: 'boolean' },
  pause: { type: 'boolean' },
} as const;
const { values } = parseArgs({ options });
const { seed, seeds, from, ...extras } = values;
if (![seed ?? '1', seeds, from].every((value) => /^[1-9]\d*$/.test(value)))
  throw new Error('Each of --seed, --seeds and --from takes a whole number above 0');

if (seed) {
  const simulation = new Simulation(Number(seed), extras);
  const { violations } = await simulation.run();
  console.log(`${simulation.timeline.trace.join('\n')}\n${violations.length} violations`);
  process.exitCode = violations.length > 0 ? 1 : 0;
} else {
  const count = Number(seeds);
  const progress = (done) => done % 1000 === 0 && console.error(`${done} of ${count}`);
  const { requests, answered, commits, failures, reached } = await runSeeds(Number(from), count, extras, progress);
  for (const path of Object.keys(reached).toSorted()) console.log(`${String(reached[path]).padStart(7)} ${path}`);
  for (const failure of failures.slice(0, 20)) console.log(failure);
  console.log(
    `${count - failures.length} of ${count} seeds hold. ${answered} of ${requests} requests were answered, in ${commits} commits.`,
  );
  process.exitCode = failures.length > 0 || answered < requests * ANSWER_FLOOR ? 1 : 0;
}
