// What is kept so that people can look at Works. Nothing here holds text, and no Work's behaviour depends on it.
import { z } from 'zod';

/** One look at who may read, or at what a draft was made from. */
export const Check = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('audience'),
    at: z.number(),
    readers: z.int(),
    open: z.boolean(),
    shared: z.boolean(),
    clearance: z.array(z.string()).readonly(),
    /** Absent for a turn's first read. For a recheck, the labels of the turn's clearance that no longer hold. */
    lost: z.array(z.string()).optional(),
    changed: z.boolean(),
  }),
  z.object({ type: z.literal('audience_unreadable'), at: z.number(), code: z.string() }),
  z.object({ type: z.literal('evidence_changed'), at: z.number() }),
]);
export type Check = z.infer<typeof Check>;

/** One event that a Work's chart took. Names are plain strings, so that a history outlives a change to the chart. */
export const StepRecord = z.object({
  number: z.int(),
  at: z.number(),
  event: z.string(),
  /** The attempt whose result it is, which for a turn is the turn's number. */
  attempt: z.int().optional(),
  /** The input that it brought, or else the one under way. */
  input: z.string().optional(),
  from: z.string(),
  to: z.string(),
  /** The IDs of the transitions taken. */
  via: z.array(z.string()),
  order: z.object({ type: z.string(), ms: z.number().optional(), reason: z.string().optional() }).optional(),
  /** How many inputs are pending after it. */
  pending: z.int(),
  /** The keys of the effects that it gave a receipt. */
  receipts: z.array(z.string()),
  /** What was checked on the way to this result. */
  checks: z.array(Check),
});
export type StepRecord = z.infer<typeof StepRecord>;

export const TROUBLES = ['gave_up', 'refused', 'failed'] as const;

export const Summary = z.object({
  conversation: z.string().optional(),
  thread: z.string().optional(),
  /** The time of its latest input, and of each author's latest. */
  askedAt: z.number(),
  people: z.record(z.string(), z.number()),
  /** The same times for each conversation, once it has been asked in more than one. */
  rooms: z.record(z.string(), z.record(z.string(), z.number())).optional(),
  merged: z.boolean().optional(),
  /** How many steps it has taken, and when the last was. */
  steps: z.int(),
  steppedAt: z.number(),
  /** An input ended with no answer, and none has been drafted since. */
  trouble: z.object({ what: z.enum(TROUBLES), at: z.number() }).optional(),
});
export type Summary = z.infer<typeof Summary>;

/** A Work's place on one shelf of the catalogue. */
export const Shelved = z.object({ work: z.string(), at: z.number() });
export type Shelved = z.infer<typeof Shelved>;

/** What a conversation or a person was last called. For display, and never an identity. */
export const Name = z.object({ id: z.string(), name: z.string() });
export type Name = z.infer<typeof Name>;
