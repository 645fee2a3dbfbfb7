// Whether a person's turns must wait, by the pause and the caps.
import { needsTurn, type Input } from '../../persistence/input-records.js';
import type { ReadTables } from '../../persistence/store.js';

/** US dollars a day. `Infinity` is no cap. */
export interface Caps {
  daily: number;
  perPerson: number;
  /** By account, in place of `perPerson`. */
  people: ReadonlyMap<string, number>;
}

/** One day's dollars, as a cap counts them. */
export interface Spent {
  day: string;
  total: number;
  people: Map<string, number>;
}

export type Hold = { why: 'paused'; since: number } | { why: 'daily' | 'person'; day: string; cap: number };

export function spentOn({ tallies }: ReadTables, day: string): Spent {
  const people = new Map(tallies.listIntact([day, 'person']).map(({ id, cost }) => [id, cost.reckoned]));
  return { day, people, total: [...people.values()].reduce((sum, dollars) => sum + dollars, 0) };
}

export function pauseIn({ pause }: ReadTables): Hold | undefined {
  const latest = pause.getIntact(['pause']);
  return latest?.isPaused ? { why: 'paused', since: latest.since } : undefined;
}

export function capOf({ people, perPerson }: Caps, person: string): number {
  return people.get(person) ?? perPerson;
}

export function capReached(caps: Caps, { day, total, people }: Spent, person: string): Hold | undefined {
  if (total >= caps.daily) return { why: 'daily', day, cap: caps.daily };
  const cap = capOf(caps, person);
  return (people.get(person) ?? 0) >= cap ? { why: 'person', day, cap } : undefined;
}

/** A pause holds every input, and a cap only those that may need the model. */
export function holdOnInput(
  store: ReadTables,
  input: Input | undefined,
  onPerson: (person: string) => Hold | undefined,
): Hold | undefined {
  return input && needsTurn(input) ? onPerson(input.author) : pauseIn(store);
}
