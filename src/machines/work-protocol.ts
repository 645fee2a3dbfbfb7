import { z } from 'zod';

export const Wait = z.object({
  waitMs: z.number(),
  /** Whether it counts towards giving up. Time offline does not. */
  counted: z.boolean(),
});
export type Wait = z.infer<typeof Wait>;

/** IDs and counters only, so a snapshot can be shown to anyone and does not grow with the conversation. */
export const WorkContext = z.object({
  /** Inputs that wait. Their IDs sort by message time. */
  queue: z.array(z.string()),
  /** The input being handled. It stays here through retries, until its last receipt. */
  input: z.string().nullable(),
  /** How many turns that input has been given. */
  claims: z.int(),
  /** The keys of its effects that have no receipt yet. The first is under way. */
  effects: z.array(z.string()),
  /** Numbers the latest order. A result that names an earlier one is ignored. */
  attempt: z.int(),
  /** Set while the latest order is to wait, so that nothing is in flight. */
  waiting: Wait.nullable(),
  /** Waits served in a row on this step, and how much of that time counted. */
  waits: z.int(),
  stalledMs: z.number(),
  /** An unknown outcome has had time to land, so a read that misses it shows it absent. */
  settled: z.boolean(),
  /** The proposals that nobody has decided yet. */
  proposals: z.array(z.string()).default([]),
  /** The Work that it was merged into. */
  into: z.string().optional(),
});
export type WorkContext = z.infer<typeof WorkContext>;

export const WORK_STATES = [
  'idle',
  'queued',
  'in_turn',
  'held_for_audience',
  'delivering',
  'uncertain_delivery',
  'awaiting_review',
  'merged',
] as const;

/** Nothing is under way, so the Work need not be in memory. */
export function isAtRest(state: string): boolean {
  return state === 'idle' || state === 'awaiting_review' || state === 'merged';
}

export const WorkSnapshot = z.object({
  status: z.enum(['active', 'done']),
  value: z.enum(WORK_STATES),
  context: WorkContext,
});
export type WorkSnapshot = z.infer<typeof WorkSnapshot>;

/** What came of an order. */
export type WorkResult =
  | { type: 'claim' | 'due' | 'silent' | 'scope_changed' | 'scope_rebuilt' | 'sent' | 'unknown' | 'found' }
  /** `effects` is everything still to be delivered for the input. `write_settled`: a write has its receipt, good or bad. */
  | { type: 'failed' | 'refused' | 'gave_up' | 'write_settled'; effects: string[] }
  /** `proposals`, if they have changed, is all that are open. */
  | { type: 'drafted'; effects: string[]; proposals?: string[] }
  | { type: 'merged'; into: string }
  | ({ type: 'retry_later' | 'audience_unreadable' | 'absent' | 'cannot_tell' } & Wait);

export type WorkEvent =
  | { type: 'input'; input: string }
  /** An input that needs no turn, since its effects are already on record. */
  | { type: 'notice'; input: string; effects: string[] }
  /** These were deleted or stopped. */
  | { type: 'withdrawn'; inputs: string[] }
  /** A message that a running turn may have seen was edited or deleted. */
  | { type: 'revised' }
  | { type: 'recover' }
  | (WorkResult & { attempt: number });

export type GiveUpReason = 'turn_never_ends' | 'audience_unreadable' | 'outcome_unknown' | 'undeliverable';

/** What the chart asks for. It gives one order at a time, and each replaces the last. */
export type WorkOrder =
  | { type: 'wait'; ms: number }
  | { type: 'request_turn' }
  | { type: 'run_turn' }
  | { type: 'rebuild_scope' }
  | { type: 'send' }
  | { type: 'find' }
  | { type: 'give_up'; reason: GiveUpReason };

/** One event that the chart took, and all that came of it. */
export interface Move<Snapshot = WorkSnapshot, Event = WorkEvent, Order = WorkOrder> {
  event: Event;
  before: Snapshot;
  after: Snapshot;
  /** The IDs of the transitions taken, in order. */
  via: string[];
  order?: Order;
}

/** The input being handled, then those that wait. Any other input of the Work is done. */
export function pendingInputs({ input, queue }: Pick<WorkContext, 'input' | 'queue'>): string[] {
  return input === null ? queue : [input, ...queue];
}
