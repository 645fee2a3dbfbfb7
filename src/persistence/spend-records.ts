// What the model has cost, and whether the owner has paused the assistant. Nothing here holds text.
import { z } from 'zod';
import { DailySpend } from './digest-records.js';
import type { TableMaker } from './table.js';

export const Cost = DailySpend.extend({
  /** The dollars that count towards a cap: those that were priced, and a stand-in for the rest. */
  reckoned: z.number(),
});
export type Cost = z.infer<typeof Cost>;

/** Every call of one turn, or of one run of a goal, side decisions included. */
export const Charge = z.object({ turn: z.int(), person: z.string(), cost: Cost });
export type Charge = z.infer<typeof Charge>;

export const Tally = z.object({ id: z.string(), cost: Cost });
export type Tally = z.infer<typeof Tally>;

/** The owner's latest `pause` or `resume`: when it was written, and since when it has been so. */
export const Pause = z.object({ isPaused: z.boolean(), at: z.number(), since: z.number() });
export type Pause = z.infer<typeof Pause>;

export function spendTables(table: TableMaker) {
  return {
    charges: table<[work: string, turn: number], Charge>('charges', Charge),
    /** By day, in UTC. A goal counts under its Work. */
    tallies: table<[day: string, of: 'person' | 'work', id: string], Tally>('tallies', Tally),
    pause: table<[name: 'pause'], Pause>('pause', Pause),
  };
}
