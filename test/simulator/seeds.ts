import { Simulation, type Options } from './simulation.js';

/** Of the requests that were neither deleted nor stopped, at least this share must get a real answer, not a notice. */
export const ANSWER_FLOOR = 0.9;

export async function runSeeds(
  first: number,
  count: number,
  options: Pick<Options, 'restore' | 'pause'> = {},
  onProgress = (_done: number) => {},
) {
  const flags = Object.keys(options)
    .map((name) => ` --${name}`)
    .join('');
  const total = {
    requests: 0,
    answered: 0,
    commits: 0,
    failures: [] as string[],
    reached: {} as Record<string, number>,
  };
  for (let seed = first; seed < first + count; seed += 1) {
    const simulation = new Simulation(seed, options);
    const { requests, answered, violations, reached } = await simulation.run();
    total.requests += requests;
    total.answered += answered;
    total.commits += simulation.disk.commits;
    for (const [path, times] of Object.entries(reached)) total.reached[path] = (total.reached[path] ?? 0) + times;
    if (violations.length > 0)
      total.failures.push(`${violations[0]}. Replay: npm run simulate -- --seed ${seed}${flags}`);
    onProgress(seed - first + 1);
  }
  return total;
}
