/** One line of the table. Without `met` it has no target, and is only reported. */
export interface Row {
  measure: string;
  result: string;
  target?: string;
  met?: boolean;
}

export interface Measure {
  method: string;
  /** With `scale` below 1 it does that share of its work, which shows that it runs and measures nothing. */
  run(scale: number): Promise<Row[]>;
}

export function quantile(values: readonly number[], q: number): number {
  const value = values.toSorted((a, b) => a - b)[Math.ceil(q * values.length) - 1];
  if (value === undefined) throw new Error('Nothing was measured');
  return value;
}

export const median = (values: readonly number[]) => quantile(values, 0.5);

export const scaled = (count: number, scale: number, least = 1) => Math.max(least, Math.round(count * scale));

export const shown = (value: number, digits = 0) =>
  value.toLocaleString('en', { minimumFractionDigits: digits, maximumFractionDigits: digits });

/** Every contestant once a round, and each round begun by the next, so that a slow spell falls on them all alike. */
export async function interleaved<T>(rounds: number, contestants: readonly (() => Promise<T>)[]): Promise<T[][]> {
  const results = contestants.map((): T[] => []);
  for (let round = 0; round < rounds; round += 1) {
    for (let step = 0; step < contestants.length; step += 1) {
      const index = (round + step) % contestants.length;
      results[index].push(await contestants[index]());
    }
  }
  return results;
}

/** A row for "no more than `most` times as much". */
export function within(most: number, measure: string, [ours, base]: number[], unit: string, digits = 0): Row {
  const ratio = ours / base;
  const result = `${shown(ratio, 2)} (${shown(ours, digits)} against ${shown(base, digits)} ${unit})`;
  return { measure, result, target: `at most ${most}`, met: ratio <= most };
}

/** A row for "at least `least` times as many turns a second". The ratio is the median of each round's own. */
export function rate(measure: string, ours: number[], theirs: number[], least?: number): Row {
  const ratios = ours.map((one, round) => one / theirs[round]);
  const range = `${shown(Math.min(...ratios), 2)} to ${shown(Math.max(...ratios), 2)}`;
  const result = `${shown(median(ratios), 2)} (${shown(median(ours))} against ${shown(median(theirs))} a second; rounds ${range})`;
  return { measure, result, ...(least && { target: `at least ${least}`, met: median(ratios) >= least }) };
}

/** Runs `width` loops at once, each calling `turn` for `depth` turns in a row. Resolves with turns a second. */
export async function closedLoop(
  width: number,
  depth: number,
  turn: (lane: number, step: number) => Promise<unknown>,
): Promise<number> {
  const began = performance.now();
  const lanes = Array.from({ length: width }, async (_, lane) => {
    for (let step = 0; step < depth; step += 1) await turn(lane, step);
  });
  await Promise.all(lanes);
  return (width * depth * 1000) / (performance.now() - began);
}
