import { z } from 'zod';
import { Wait } from './work-protocol.js';

export const GoalContext = z.object({
  /** Numbers the latest order. A result that names an earlier one is ignored. */
  attempt: z.int(),
  /** Set while the latest order is to wait. */
  waiting: Wait.nullable(),
  /** Since it was last opened or amended: how often a worker has been started, and how often one has stalled. */
  runs: z.int(),
  stalls: z.int(),
});
export type GoalContext = z.infer<typeof GoalContext>;

export const GOAL_STATES = [
  'clarifying',
  'scheduled',
  'running',
  'blocked',
  'cancelling',
  'done',
  'failed',
  'cancelled',
] as const;
export type GoalState = (typeof GOAL_STATES)[number];

export const GoalSnapshot = z.object({ status: z.literal('active'), value: z.enum(GOAL_STATES), context: GoalContext });
export type GoalSnapshot = z.infer<typeof GoalSnapshot>;

/** A closed goal is not final, since a follow-up reopens it. */
export function isClosed(state: GoalState): boolean {
  return state === 'done' || state === 'failed' || state === 'cancelled';
}

export type GoalResult =
  | { type: 'claim' | 'due' | 'finished' | 'failed' | 'stalled' | 'scope_changed' | 'withdrawn' | 'stopped' }
  | { type: 'asked'; waitMs: number }
  /** An uncounted one, such as time offline, does not use up a run. */
  | ({ type: 'retry_later' } & Wait);

export type GoalEvent =
  /** `waitMs` is the time to amend or cancel it before it starts. */
  | { type: 'open'; waitMs: number }
  /** Start now. */
  | { type: 'go' }
  /** It has more to go on: an amendment, an answer or a follow-up. */
  | { type: 'amend' }
  | { type: 'cancel' }
  /** Its result or its question was held by the Work's recheck. */
  | { type: 'redo' }
  | { type: 'recover' }
  | (GoalResult & { attempt: number });

export const GOAL_FAILURES = ['stalled', 'never_ends', 'unanswered', 'model_failed', 'out_of_rounds'] as const;
export type GoalFailure = (typeof GOAL_FAILURES)[number];

export type GoalOrder =
  | { type: 'wait'; ms: number }
  | { type: 'request_turn' }
  | { type: 'run_worker' }
  | { type: 'stop_worker' }
  | { type: 'give_up'; reason: GoalFailure };
