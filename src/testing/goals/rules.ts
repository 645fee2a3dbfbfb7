import { DEFAULT_PACE } from '../../actors/turn/progress.js';
import type { GoalEvent, GoalOrder, GoalResult, GoalSnapshot, GoalState } from '../../machines/goal-protocol.js';

const BLOCKED_MS = 72 * 3_600_000;

export interface GoalWorld {
  snapshot?: GoalSnapshot;
  /** The order under way. */
  order?: GoalOrder;
  /** Its Work has a result, a question or a failure still to deliver. */
  report?: boolean;
  /** Someone from another organisation is in the room. */
  outsider?: boolean;
  /** Its request has been deleted. */
  deleted?: boolean;
}

export interface GoalRule {
  when: (world: GoalWorld) => boolean;
  /** With none, the chart must not hear of it. */
  event?: (world: GoalWorld) => GoalEvent;
  also?: Partial<GoalWorld>;
}

/** Whether things stay as they are until the next move. Otherwise they are over before a person could get a word in. */
export function isSteady({ order, deleted }: GoalWorld): boolean {
  return order?.type === 'run_worker' ? !deleted : order?.type !== 'request_turn' && order?.type !== 'give_up';
}

const isIn = ({ snapshot }: GoalWorld, ...states: GoalState[]) => states.some((state) => state === snapshot?.value);
const during = (type: GoalOrder['type']) => (world: GoalWorld) => world.order?.type === type;
const isWorking = (world: GoalWorld) => during('run_worker')(world) && !world.deleted;
const mayCommand = (world: GoalWorld, ...states: GoalState[]) =>
  isIn(world, ...states) && isSteady(world) && !world.deleted;
/** Unlike a command, any other message would wait behind a report. */
const maySay = (world: GoalWorld, ...states: GoalState[]) => mayCommand(world, ...states) && !world.report;
const isRechecked = (world: GoalWorld) => Boolean(world.report) && isIn(world, 'done', 'blocked');

const result = (made: GoalResult) => (world: GoalWorld) => ({ ...made, attempt: world.snapshot?.context.attempt ?? 0 });
const amendment = (): GoalEvent => ({ type: 'amend' });
const redo = (): GoalEvent => ({ type: 'redo' });

/** All that can happen to a goal. Its Work meets with no fault but restarts, since that has paths of its own. */
export const GOAL_RULES = {
  ask_for_job: { when: ({ snapshot }) => !snapshot, event: () => ({ type: 'open', waitMs: DEFAULT_PACE.amendMs }) },
  go_ahead: { when: (world) => maySay(world, 'clarifying'), event: () => ({ type: 'go' }) },
  amend: { when: (world) => maySay(world, 'clarifying', 'scheduled', 'running'), event: amendment },
  answer: { when: (world) => maySay(world, 'blocked'), event: amendment },
  follow_up: { when: (world) => maySay(world, 'cancelling', 'done', 'failed', 'cancelled'), event: amendment },
  join_then_follow_up: {
    when: (world) => maySay(world, 'done') && !world.outsider,
    event: amendment,
    also: { outsider: true },
  },
  cancel: {
    when: (world) => mayCommand(world, 'clarifying', 'scheduled', 'running', 'blocked'),
    event: () => ({ type: 'cancel' }),
    also: { report: false },
  },
  delete_request: { when: (world) => maySay(world, 'clarifying'), also: { deleted: true } },
  restart: { when: ({ snapshot }) => Boolean(snapshot), event: () => ({ type: 'recover' }) },

  due: { when: (world) => during('wait')(world) && !world.report, event: result({ type: 'due' }) },
  claim: { when: during('request_turn'), event: result({ type: 'claim' }) },
  give_up: { when: during('give_up'), event: result({ type: 'failed' }), also: { report: true } },
  request_is_missed: {
    when: (world) => during('run_worker')(world) && !isWorking(world),
    event: result({ type: 'withdrawn' }),
  },

  worker_finishes: { when: isWorking, event: result({ type: 'finished' }), also: { report: true } },
  worker_asks: { when: isWorking, event: result({ type: 'asked', waitMs: BLOCKED_MS }), also: { report: true } },
  worker_stalls: { when: isWorking, event: result({ type: 'stalled' }) },
  worker_stops: { when: during('stop_worker'), event: result({ type: 'stopped' }) },
  model_declines: { when: isWorking, event: result({ type: 'failed' }), also: { report: true } },
  model_is_busy: {
    when: isWorking,
    event: (world) =>
      result({ type: 'retry_later', waitMs: 1000 * 2 ** (world.snapshot?.context.runs ?? 0), counted: true })(world),
  },
  join_in_run: {
    when: (world) => isWorking(world) && !world.outsider,
    event: result({ type: 'scope_changed' }),
    also: { outsider: true },
  },

  deliver: { when: ({ report }) => Boolean(report), also: { report: false } },
  join_before_report: {
    when: (world) => isRechecked(world) && !world.outsider,
    event: redo,
    also: { report: false, outsider: true },
  },
  source_changes_before_report: { when: isRechecked, event: redo, also: { report: false } },
} satisfies Record<string, GoalRule>;

export type GoalMove = keyof typeof GOAL_RULES;
