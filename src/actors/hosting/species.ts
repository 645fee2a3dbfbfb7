import type { GoalEvent, GoalOrder, GoalResult, GoalSnapshot } from '../../machines/goal-protocol.js';
import type { WorkEvent, WorkOrder, WorkResult, WorkSnapshot } from '../../machines/work-protocol.js';
import type { Check } from '../../persistence/history-records.js';
import type { ReadTables, Tables } from '../../persistence/store.js';
import type { Ending, Job } from '../job.js';
import type { ChartActor, Step } from './chart-actor.js';

export type Snapshot = WorkSnapshot | GoalSnapshot;
export type ChartEvent = WorkEvent | GoalEvent;
export type Order = WorkOrder | GoalOrder;
export type Result = WorkResult | GoalResult;

/**
 * One chart, as the supervisor hosts it. Every chart takes `recover`, and may order `wait`, which is answered by `due`,
 * and `request_turn`, which is answered by `claim`. Any other order is the species' own.
 */
export interface Species<S extends Snapshot = Snapshot, E extends ChartEvent = ChartEvent, O extends Order = Order> {
  /** How many of its actors may hold a claim at once. */
  concurrency: number;
  owns(id: string): boolean;
  /** Those that a start must wake. */
  unfinished(store: ReadTables): string[];
  load(store: ReadTables, id: string): S | undefined;
  actor(stored?: S): Pick<ChartActor<S, E, O>, 'step' | 'takes'>;
  isAtRest(snapshot: S): boolean;
  /** How many claims it has used on what it is doing now. */
  claims(snapshot: S): number;
  save(tables: Tables, id: string, step: Step<S, E, O>, now: number, checks?: Check[]): void;
  run(
    order: Exclude<O, { type: 'wait' | 'request_turn' }>,
    id: string,
    snapshot: S,
    job: Pick<Job, 'signal' | 'checks'>,
  ): Promise<Ending<Result>>;
  committed?(id: string, snapshot: S): void;
  /** It will not run again until the next start, because its rows cannot be read. */
  setAside?(id: string): void;
}
