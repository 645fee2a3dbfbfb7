// What the model has cost: by turn for one Work, and by day, person and Work for all.
import { capOf, capReached, pauseIn, spentOn, type Caps } from '../actors/spend/caps.js';
import { dayOf, NO_COST, sumOf } from '../actors/spend/cost.js';
import type { Name } from '../persistence/history-records.js';
import type { Cost, Tally } from '../persistence/spend-records.js';
import type { ReadTables } from '../persistence/store.js';
import type { Viewer } from './viewer.js';

const DAY_MS = 86_400_000;
const WORKS_SHOWN = 10;

export interface WorkSpend {
  total: Cost;
  turns: { turn: number; goal?: string; person: Name; cost: Cost }[];
}

/** The turns of a Work or a goal, and the runs of its `goals`. */
export function spendOf(viewer: Viewer, id: string, goals: readonly string[] = []): WorkSpend {
  const turns = [id, ...goals].flatMap((owner) =>
    viewer.store.charges.listIntact([owner]).map(({ turn, person, cost }) => ({
      turn,
      ...(owner !== id && { goal: owner }),
      person: viewer.name('person', person),
      cost,
    })),
  );
  return { total: sumOf(turns.map(({ cost }) => cost)), turns };
}

export interface Today {
  pausedSince?: number;
  /** Dollars, as a cap counts them. With no `cap`, there is none. */
  spent: number;
  cap?: number;
}

export function viewToday(store: ReadTables, caps: Caps, now: number): Today {
  const pause = pauseIn(store);
  return {
    pausedSince: pause?.why === 'paused' ? pause.since : undefined,
    spent: spentOn(store, dayOf(now)).total,
    cap: finite(caps.daily),
  };
}

export interface SpendView {
  today: Today;
  /** Newest first. */
  days: { day: string; cost: Cost }[];
  /** Over those days, dearest first. Calls that were for nobody have an empty ID. */
  people: (Name & { cost: Cost; cap?: number; isAtCap: boolean })[];
  works: Tally[];
}

export function viewSpend(viewer: Viewer, caps: Caps, count: number): SpendView {
  const { store, parts } = viewer;
  const now = parts.now();
  const days = Array.from({ length: count }, (_, back) => dayOf(now - back * DAY_MS));
  const today = spentOn(store, dayOf(now));
  const over = (of: 'person' | 'work') => dearestFirst(days.flatMap((day) => store.tallies.listIntact([day, of])));
  return {
    today: viewToday(store, caps, now),
    days: days
      .map((day) => ({ day, cost: sumOf(store.tallies.listIntact([day, 'person']).map(({ cost }) => cost)) }))
      .filter(({ cost }) => cost.calls > 0),
    people: over('person').map(({ id, cost }) => ({
      ...viewer.name('person', id),
      cost,
      cap: finite(capOf(caps, id)),
      isAtCap: capReached({ ...caps, daily: Infinity }, today, id) !== undefined,
    })),
    works: over('work').slice(0, WORKS_SHOWN),
  };
}

function dearestFirst(tallies: readonly Tally[]): Tally[] {
  const sums = new Map<string, Cost>();
  for (const { id, cost } of tallies) sums.set(id, sumOf([cost, sums.get(id) ?? NO_COST]));
  return Array.from(sums, ([id, cost]) => ({ id, cost })).toSorted(
    (a, b) => b.cost.reckoned - a.cost.reckoned || b.cost.tokens - a.cost.tokens,
  );
}

/** JSON has no `Infinity`. */
function finite(cap: number): number | undefined {
  return Number.isFinite(cap) ? cap : undefined;
}
