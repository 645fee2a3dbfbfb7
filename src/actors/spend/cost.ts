import { DateTime } from 'luxon';
import type { Price } from '../../config/model-entry.js';
import type { Cost } from '../../persistence/spend-records.js';
import type { Usage } from '../provider.js';

/** List prices at the end of 2026. No price is guessed, so tokens of any other kind or model are reported unpriced. */
export const KNOWN_PRICES = new Map<string, Price>([
  ['anthropic/claude-sonnet-5-6', { input: 2, output: 10 }],
  ['jev/jev-1.13', { input: 0.042 }],
]);

/** A cap must hold for a model whose price nobody has given, so it takes it for a dear one. */
const STAND_IN = { input: 5, outputs: 5, cacheReads: 0.1, cacheWrites: 1.25 };

export const NO_COST: Cost = {
  calls: 0,
  input: 0,
  output: 0,
  cacheRead: 0,
  cacheWrite: 0,
  tokens: 0,
  dollars: 0,
  unpriced: 0,
  reckoned: 0,
};

/** Nothing, for a count that makes no sense: a program's own provider may report anything. */
export function costOf({ input, output, cacheRead = 0, cacheWrite = 0 }: Usage, price: Price): Cost | undefined {
  if (![input, output, cacheRead, cacheWrite].every((tokens) => Number.isSafeInteger(tokens) && tokens >= 0))
    return undefined;
  const cost = { ...NO_COST, calls: 1, input, output, cacheRead, cacheWrite };
  for (const [tokens, perMillion, timesInput] of [
    [input, price.input, 1],
    [output, price.output, STAND_IN.outputs],
    [cacheRead, price.cache_read, STAND_IN.cacheReads],
    [cacheWrite, price.cache_write, STAND_IN.cacheWrites],
  ] as const) {
    cost.tokens += tokens;
    if (perMillion === undefined) cost.unpriced += tokens;
    else cost.dollars += (tokens * perMillion) / 1e6;
    cost.reckoned += (tokens * (perMillion ?? (price.input ?? STAND_IN.input) * timesInput)) / 1e6;
  }
  return cost;
}

export function sumOf(costs: readonly Cost[]): Cost {
  const sum = (field: keyof Cost) => costs.reduce((total, cost) => total + cost[field], 0);
  return {
    calls: sum('calls'),
    input: sum('input'),
    output: sum('output'),
    cacheRead: sum('cacheRead'),
    cacheWrite: sum('cacheWrite'),
    tokens: sum('tokens'),
    dollars: sum('dollars'),
    unpriced: sum('unpriced'),
    reckoned: sum('reckoned'),
  };
}

/** A day of spend runs from midnight to midnight in UTC. */
export function dayOf(at: number): string {
  return DateTime.fromMillis(at, { zone: 'UTC' }).toISODate() ?? '';
}
