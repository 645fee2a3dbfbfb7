import type { GoalEvent, GoalOrder, GoalSnapshot } from '../machines/goal-protocol.js';
import { pendingInputs, type Move } from '../machines/work-protocol.js';
import { catalogue, FAILED_GOALS_SHELF, NO_SUMMARY, recounted, withInput } from './catalogue.js';
import { TROUBLES, type Check, type StepRecord } from './history-records.js';
import type { Input } from './input-records.js';
import type { ReadTables, Tables } from './store.js';

/** Adds moves to a Work's history. It is called in their own commit, so the history is never ahead or behind. */
export function journal(tables: Tables, work: string, at: number, moves: readonly Move[], checks: Check[] = []): void {
  const before = tables.summaries.get([work]);
  let summary = before ?? NO_SUMMARY;
  for (const move of moves) {
    const { event } = move;
    const number = summary.steps + 1;
    const step = { number, at, checks, ...recordOf(move), receipts: receiptsOf(tables, work, move) };
    tables.steps.put([work, number], step);
    summary = { ...summary, steps: number, steppedAt: at };
    if ('input' in event) summary = withInput(summary, tables.inputs.get([work, event.input]));
    const mayFollowMove = event.type === 'input' || event.type === 'silent';
    if (mayFollowMove && marksMove(tables.inputs.getIntact([work, step.input ?? ''])))
      summary = recounted(tables, work, summary);
    const what = troubleIn(tables, work, step);
    if (what || event.type === 'drafted') summary.trouble = what && { what, at };
    if (event.type === 'merged') summary = { ...summary, merged: true, trouble: undefined };
  }
  catalogue(tables, work, before, summary);
}

/** It has left with its thread, or stands for earlier messages that came with theirs and took no step here. */
function marksMove(input: Input | undefined): boolean {
  return input?.kind === 'deleted' ? input.moved === true : input !== undefined && 'about' in input;
}

/** A write ends in one event however it went, so its receipt has to say. */
export function troubleIn({ receipts }: ReadTables, work: string, { event, input = '', receipts: keys }: StepRecord) {
  if (event !== 'write_settled') return TROUBLES.find((trouble) => trouble === event);
  const outcomes = new Set(keys.map((key) => receipts.get([work, input, key])?.outcome));
  if (outcomes.has('refused')) return 'refused';
  return outcomes.has('unknown') ? 'gave_up' : undefined;
}

/** A goal is shown with its Work, so it is shelved only when it fails, to bring that Work to the head of the list. */
export function journalGoal(
  { steps, shelves }: Tables,
  goal: string,
  at: number,
  moves: readonly Move<GoalSnapshot, GoalEvent, GoalOrder>[],
  checks: Check[] = [],
): void {
  for (const { event, before, after, via, order } of moves) {
    const number = (steps.last([goal])?.number ?? 0) + 1;
    const attempt = 'attempt' in event ? event.attempt : undefined;
    const step = { event: event.type, attempt, from: before.value, to: after.value, via, order };
    steps.put([goal, number], { ...step, number, at, checks, pending: 0, receipts: [] });
    if (after.value === 'failed') shelves.put([FAILED_GOALS_SHELF, at, goal], { work: goal, at });
  }
}

function recordOf({
  event,
  before,
  after,
  via,
  order,
}: Move): Omit<StepRecord, 'number' | 'at' | 'checks' | 'receipts'> {
  return {
    event: event.type,
    attempt: 'attempt' in event ? event.attempt : undefined,
    input: 'input' in event ? event.input : (before.context.input ?? after.context.input ?? undefined),
    from: before.value,
    to: after.value,
    via,
    order,
    pending: pendingInputs(after.context).length,
  };
}

/** A held draft's effects end with none, and the next draft uses their keys again. */
function receiptsOf({ receipts }: Tables, work: string, { before, after }: Move): string[] {
  const ended = before.context.effects.filter((key) => !after.context.effects.includes(key));
  return ended.filter((key) => receipts.has([work, before.context.input ?? '', key]));
}
