// The owner's digest, and the spend that it reports. Nothing here holds text.
import { z } from 'zod';
import { Thread } from './records.js';
import type { TableMaker } from './table.js';

export const Spend = z.object({
  tokens: z.number(),
  /** For those that had a price when they were used. */
  dollars: z.number(),
  unpriced: z.number(),
});
export type Spend = z.infer<typeof Spend>;

/** One model's use on one day, in UTC. */
export const DailySpend = Spend.extend({
  calls: z.int(),
  input: z.number(),
  output: z.number(),
  cacheRead: z.number(),
  cacheWrite: z.number(),
});
export type DailySpend = z.infer<typeof DailySpend>;

/** The time that a digest covers, up to but not including `until`. */
export const Period = z.object({
  since: z.number(),
  until: z.number(),
  /** The rooms that it did not get to read, each with the time from which it is still owed. */
  behind: z.record(z.string(), z.number()),
  /** All that had been spent by its end. */
  spent: Spend,
});
export type Period = z.infer<typeof Period>;

/** What some words of a digest were taken from. */
export const Quote = z.union([
  z.object({ thread: Thread, message: z.string(), revision: z.number() }),
  z.object({ work: z.string(), turn: z.int() }),
]);
export type Quote = z.infer<typeof Quote>;

/** A digest whose words are still in its effects. */
export const OutgoingDigest = z.object({
  work: z.string(),
  input: z.string(),
  owner: z.string(),
  /** Absent if the next digest is to cover the same time again, even though this one arrives. */
  covers: Period.optional(),
  parts: z.array(z.object({ key: z.string(), quotes: z.array(Quote) })),
});
export type OutgoingDigest = z.infer<typeof OutgoingDigest>;

/** The schedule as it was last seen in the configuration. Nothing is due at or before `after`. */
const DigestSchedule = z.object({ entry: z.string(), after: z.number() });

export function digestTables(table: TableMaker) {
  return {
    spend: table<[day: string, model: string], DailySpend>('spend', DailySpend),
    outgoingDigests: table<[work: string, input: string], OutgoingDigest>('outgoing_digests', OutgoingDigest),
    /** The last digest that reached each owner whole. */
    digested: table<[owner: string], Period>('digested', Period),
    digestSchedule: table<[name: 'digest'], z.infer<typeof DigestSchedule>>('digest_schedule', DigestSchedule),
  };
}
