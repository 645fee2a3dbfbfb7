// What the console, `works` and `show` say about a goal. None of it holds words from a message or a source.
import type { GoalEvent, GoalFailure, GoalState } from '../machines/goal-protocol.js';
import type { StepRecord } from '../persistence/history-records.js';
import type { GoalInput } from '../persistence/input-records.js';
import type { Goal } from '../persistence/routing-records.js';
import { GOAL_STATUS, jobId } from './goals.js';

const EVENTS = new Map(
  Object.entries({
    open: 'Opened, with time to amend or cancel it',
    go: 'It is told to start now',
    amend: 'What it has to go on has changed',
    cancel: 'It is called off',
    redo: 'What its report rested on has changed, so it is done again',
    recover: 'Restored from the store',
    claim: 'A worker takes it up',
    due: 'The wait is over',
    finished: 'Its worker has a result',
    asked: 'Its worker cannot go on without an answer',
    failed: 'It ends with no result',
    stalled: 'Its worker made no progress, and was stopped',
    scope_changed: 'What its worker had read has changed, or may no longer be read',
    retry_later: 'A passing failure, a pause or a cap',
    withdrawn: 'Its request is gone',
    stopped: 'Its worker has stopped',
  } satisfies Record<GoalEvent['type'], string>),
);

const FAILURES: Record<GoalFailure, string> = {
  stalled: 'its worker stalled three times',
  never_ends: 'it was started again and again, and never got to the end',
  unanswered: 'its question went unanswered',
  model_failed: 'the model gave no answer',
  out_of_rounds: 'it used all the steps that one job may take',
};

const ORIGINS: Record<Goal['origin'], string> = {
  queued: 'The request was judged to be a long job',
  deferred: 'A turn handed the request over, as too long to answer at once',
  stopped: 'A turn ran out of time on the request',
};

function span(ms: number): string {
  return ms < 7_200_000 ? `${ms / 1000} s` : `${Math.round(ms / 3_600_000)} h`;
}

export const GOAL_HISTORY = {
  status: (goal: string, state: GoalState | 'damaged') =>
    `Goal ${jobId(goal)} ${state === 'damaged' ? 'cannot be read' : GOAL_STATUS[state]}`,
  held: (goal: string, hold: string) => `Goal ${jobId(goal)} is ${hold.toLowerCase()}`,
  origin: (origin: Goal['origin']) => ORIGINS[origin],
  opened: (goal: string, requester: string) =>
    `Goal ${jobId(goal)} is opened for ${requester}, to run in the background`,

  step({ event, order }: Pick<StepRecord, 'event' | 'order'>): string {
    if (order?.type === 'give_up')
      return event === 'claim' ? 'It is not started again' : 'The wait for an answer is over';
    const said = EVENTS.get(event) ?? event;
    if (!order?.ms) return event === 'open' ? 'Opened, to start at once' : said;
    return `${said}. Waiting ${event === 'asked' ? 'up to ' : ''}${span(order.ms)}`;
  },

  amendment: (author = 'Someone') => `${author} added to it`,
  answer: (author = 'Someone') => `${author} answered its question, which lends it no authority`,
  checkpoint: (evidence: string) => `The last checkpoint of this run. ${evidence}`,

  /** In the timeline of its Work. */
  report({ goal, report }: GoalInput): string {
    if (report === 'result') return `Goal ${jobId(goal)} has finished, and hands over its result`;
    if (report === 'question') return `Goal ${jobId(goal)} has a question, and waits for the answer`;
    return `Goal ${jobId(goal)} has failed: ${FAILURES[report]}`;
  },

  /** In its own. */
  handOver: ({ report }: GoalInput) =>
    report === 'result' || report === 'question'
      ? `Its ${report} goes to its Work, to be checked again and posted`
      : `It failed because ${FAILURES[report]}. Its Work is to say so`,

  /** The steps of a Work that mean something else when their input is a goal's report. */
  workStep: new Map([
    ['failed', "Word of the goal's failure is on record"],
    ['silent', 'The report no longer holds, and is not posted'],
  ]),
};
