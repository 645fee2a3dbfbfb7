import { Simulation } from './simulation.js';

/** Of the requests that were neither deleted nor stopped, at least this share must get a real answer, not a notice. */
export const ANSWER_FLOOR = 0.9;

export async function runSeeds(first: number, count: number, onProgress = (_done: number) => {}) {
  const total = {
    requests: 0,
    answered: 0,
    commits: 0,
    failures: [] as string[],
    reached: {} as Record<string, number>,
  };
  for (let seed = first; seed < first + count; seed += 1) {
    const simulation = new Simulation(seed);
    const { requests, answered, violations, reached } = await simulation.run();
    total.requests += requests;
    total.answered += answered;
    total.commits += simulation.disk.commits;
    for (const [path, times] of Object.entries(reached)) total.reached[path] = (total.reached[path] ?? 0) + times;
    if (violations.length > 0) total.failures.push(`${violations[0]}. Replay: npm run simulate -- --seed ${seed}`);
    onProgress(seed - first + 1);
  }
  return total;
}
