import { and, assertEvent, assign, enqueueActions, not, setup } from 'xstate';
import type { GoalContext, GoalEvent, GoalOrder } from './goal-protocol.js';

/** A worker that stalls is restarted this often. */
export const MAX_RESTARTS = 2;
/** A goal that has been started this often, for whatever reason, is probably what ends its runs. */
export const MAX_RUNS = 8;

const order = (params: GoalOrder) => ({ type: 'order', params }) as const;
const schedule = { target: 'scheduled', actions: order({ type: 'request_turn' }) } as const;
const scheduleAfresh = { target: 'scheduled', actions: ['startAfresh', order({ type: 'request_turn' })] } as const;

const goal = setup({
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion, typescript/no-unnecessary-type-assertion -- XState reads its types from this empty value.
  types: {} as { context: GoalContext; events: GoalEvent; emitted: GoalOrder },
  guards: {
    isLatestAttempt: ({ context, event }) => 'attempt' in event && event.attempt === context.attempt,
    isNew: ({ context }) => context.attempt === 0,
    isWaiting: ({ context }) => context.waiting !== null,
    isOutOfRestarts: ({ context }) => context.stalls > MAX_RESTARTS,
    isOutOfRuns: ({ context }) => context.runs >= MAX_RUNS,
  },
  actions: {
    order: enqueueActions(({ context, enqueue }, next: GoalOrder) => {
      enqueue.assign({ attempt: context.attempt + 1, waiting: null });
      enqueue.emit(next);
    }),
    wait: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, ['open', 'asked', 'retry_later']);
      const counted = !('counted' in event) || event.counted;
      enqueue.assign({
        attempt: context.attempt + 1,
        waiting: { waitMs: event.waitMs, counted },
        runs: context.runs - (counted ? 0 : 1),
      });
      enqueue.emit({ type: 'wait', ms: event.waitMs });
    }),
    countRun: assign({ runs: ({ context }) => context.runs + 1 }),
    countStall: assign({ stalls: ({ context }) => context.stalls + 1 }),
    startAfresh: assign({ runs: 0, stalls: 0 }),
    stopWaiting: assign({ waiting: null }),
  },
});

/**
 * A long job, run in the background. Like the Work chart it only emits orders, and it never posts: its question or
 * its result becomes an input of the Work that asked.
 */
export const goalMachine = goal.createMachine({
  id: 'goal',
  context: { attempt: 0, waiting: null, runs: 0, stalls: 0 },
  initial: 'clarifying',
  states: {
    clarifying: {
      description: 'Acknowledged, and not started, so that its requester can still amend or cancel it.',
      on: {
        open: { guard: 'isNew', actions: 'wait' },
        amend: { actions: 'startAfresh' },
        go: schedule,
        due: { guard: 'isLatestAttempt', ...schedule },
        cancel: 'cancelled',
      },
    },

    scheduled: {
      description: 'It waits for a free worker, or for the end of a backoff.',
      on: {
        claim: [
          {
            guard: and(['isLatestAttempt', 'isOutOfRestarts']),
            target: 'running',
            actions: order({ type: 'give_up', reason: 'stalled' }),
          },
          {
            guard: and(['isLatestAttempt', 'isOutOfRuns']),
            target: 'running',
            actions: order({ type: 'give_up', reason: 'never_ends' }),
          },
          { guard: 'isLatestAttempt', target: 'running', actions: ['countRun', order({ type: 'run_worker' })] },
        ],
        due: { guard: 'isLatestAttempt', actions: order({ type: 'request_turn' }) },
        amend: { actions: 'startAfresh' },
        cancel: 'cancelled',
        recover: { guard: not('isWaiting'), actions: order({ type: 'request_turn' }) },
      },
    },

    running: {
      description: "A worker goes on from its last checkpoint, with its requester's clearance for that room.",
      on: {
        finished: { guard: 'isLatestAttempt', target: 'done' },
        asked: { guard: 'isLatestAttempt', target: 'blocked', actions: 'wait' },
        failed: { guard: 'isLatestAttempt', target: 'failed' },
        stalled: {
          guard: 'isLatestAttempt',
          target: 'scheduled',
          actions: ['countStall', order({ type: 'request_turn' })],
        },
        retry_later: { guard: 'isLatestAttempt', target: 'scheduled', actions: 'wait' },
        scope_changed: { guard: 'isLatestAttempt', ...schedule },
        withdrawn: { guard: 'isLatestAttempt', target: 'cancelled' },
        amend: scheduleAfresh,
        cancel: 'cancelling',
        recover: schedule,
      },
    },

    blocked: {
      description: 'Its worker has put a question to one person. Only a real question leads here, and never a stall.',
      on: {
        amend: scheduleAfresh,
        redo: schedule,
        due: { guard: 'isLatestAttempt', actions: order({ type: 'give_up', reason: 'unanswered' }) },
        failed: { guard: 'isLatestAttempt', target: 'failed' },
        cancel: 'cancelled',
        recover: { guard: not('isWaiting'), actions: order({ type: 'give_up', reason: 'unanswered' }) },
      },
    },

    cancelling: {
      description: 'Its worker has been told to stop, and whatever that still brings is ignored.',
      entry: order({ type: 'stop_worker' }),
      on: {
        stopped: { guard: 'isLatestAttempt', target: 'cancelled' },
        amend: scheduleAfresh,
        recover: 'cancelled',
      },
    },

    done: {
      description: 'Its result is with its Work, to be rechecked and delivered. A follow-up reopens it.',
      on: { amend: scheduleAfresh, redo: schedule },
    },

    failed: {
      description: 'Its Work is to say plainly why. A follow-up reopens it.',
      on: { amend: scheduleAfresh },
    },

    cancelled: {
      description: 'Its requester or the owner has called it off, or its request is gone. A follow-up reopens it.',
      entry: 'stopWaiting',
      on: { amend: scheduleAfresh },
    },
  },
});
