// What is stuck, and what the owner has been told or has said about it. Nothing here holds text or a name.
import { z } from 'zod';
import { Settled } from './effect-records.js';
import type { TableMaker } from './table.js';

/** One try at a post or a write that may or may not have landed. */
export const Doubt = z.object({
  /** What the owner types. Another try of the same effect gets another. */
  id: z.string(),
  work: z.string(),
  input: z.string(),
  key: z.string(),
  since: z.number(),
  /** `open`: it is being looked for. `ended`: its receipt reads unknown. `resent`: its verdict waits for a receipt. */
  stage: z.enum(['open', 'ended', 'resent']),
  verdict: Settled.optional(),
});
export type Doubt = z.infer<typeof Doubt>;

export const ALERT_KINDS = ['configuration', 'withheld', 'stuck'] as const;
export type AlertKind = (typeof ALERT_KINDS)[number];

/** Lasts until all that the owner was told of has cleared. */
export const Episode = z.object({
  /** Digests of what they have been told of, and has not cleared. */
  told: z.array(z.string()),
  alerts: z.int(),
  lastAt: z.number(),
});
export type Episode = z.infer<typeof Episode>;

export function operationsTables(table: TableMaker) {
  return {
    /** Since when a Work has been retrying one step. */
    snags: table<[work: string], number>('snags', z.number()),
    doubts: table<[work: string, doubt: string], Doubt>('doubts', Doubt),
    episodes: table<[kind: AlertKind], Episode>('episodes', Episode),
  };
}
