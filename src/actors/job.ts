import type { WorkContext, WorkOrder, WorkResult } from '../machines/work-protocol.js';
import type { Check } from '../persistence/history-records.js';
import type { Writes } from '../persistence/store.js';

/** One order being carried out, with the Work as it stood when the order was committed. */
export interface Job {
  work: string;
  input: string;
  context: WorkContext;
  /** Aborts when the order is replaced or the runtime stops. */
  signal: AbortSignal;
  /** What it has checked so far. These go into the Work's history with its result. */
  checks: Check[];
}

/** A result, and the rows that are committed with it. If the chart ignores the result, they are not written. */
export interface Outcome {
  result: WorkResult;
  writes?: Writes;
}

/** The orders that the supervisor does not carry out itself. */
export type RunOrder = Exclude<WorkOrder, { type: 'wait' | 'request_turn' }>;

/** Operating errors are outcomes. A throw is taken for a crash of that Work, which is then recovered. */
export type Runner = (order: RunOrder, job: Job) => Promise<Outcome>;
