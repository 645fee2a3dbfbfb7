// npm run simulate -- [--seeds 10000] [--from 1]   runs many seeds
// npm run simulate -- --seed 42                    replays one, and prints all that happened in it
import { parseArgs } from 'node:util';
import { ANSWER_FLOOR, runSeeds } from './seeds.js';
import { Simulation } from './simulation.js';

const options = {
  seed: { type: 'string' },
  seeds: { type: 'string', default: '10000' },
  from: { type: 'string', default: '1' },
} as const;
const { values } = parseArgs({ options });
if (!Object.values(values).every((value) => /^[1-9]\d*$/.test(value)))
  throw new Error('Each option takes a whole number above 0');

if (values.seed) {
  const simulation = new Simulation(Number(values.seed));
  const { violations } = await simulation.run();
  console.log(`${simulation.timeline.trace.join('\n')}\n${violations.length} violations`);
  process.exitCode = violations.length > 0 ? 1 : 0;
} else {
  const count = Number(values.seeds);
  const progress = (done) => done % 1000 === 0 && console.error(`${done} of ${count}`);
  const { requests, answered, commits, failures, reached } = await runSeeds(Number(values.from), count, progress);
  for (const path of Object.keys(reached).toSorted()) console.log(`${String(reached[path]).padStart(7)} ${path}`);
  for (const failure of failures.slice(0, 20)) console.log(failure);
  console.log(
    `${count - failures.length} of ${count} seeds hold. ${answered} of ${requests} requests were answered, in ${commits} commits.`,
  );
  process.exitCode = failures.length > 0 || answered < requests * ANSWER_FLOOR ? 1 : 0;
}
