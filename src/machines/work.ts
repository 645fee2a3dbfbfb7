import { and, assertEvent, assign, enqueueActions, not, setup } from 'xstate';
import type { WorkContext, WorkEvent, WorkOrder } from './work-protocol.js';

/** An input that has had this many turns with no end is probably what ends them. */
export const MAX_CLAIMS = 5;
/** How long a reachable service may fail to answer one question before the queue moves on. */
export const PATIENCE_MS = 10 * 60_000;

const freshStep = { waits: 0, stalledMs: 0 };

const order = (params: WorkOrder) => ({ type: 'order', params }) as const;

const work = setup({
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion, typescript/no-unnecessary-type-assertion -- XState reads its types from this empty value.
  types: {} as { context: WorkContext; events: WorkEvent; emitted: WorkOrder },
  guards: {
    isLatestAttempt: ({ context, event }) => 'attempt' in event && event.attempt === context.attempt,
    isWaiting: ({ context }) => context.waiting !== null,
    hasEffects: ({ context }) => context.effects.length > 0,
    hasQueuedInput: ({ context }) => context.queue.length > 0,
    hasOpenProposal: ({ context }) => context.proposals.length > 0,
    leavesNoInputUnderWay: ({ context: { input }, event }) =>
      input === null || ('inputs' in event && event.inputs.includes(input)),
    hasSettled: ({ context }) => context.settled,
    isOutOfClaims: ({ context }) => context.claims >= MAX_CLAIMS,
    isOutOfPatience: ({ context, event }) => 'counted' in event && event.counted && context.stalledMs >= PATIENCE_MS,
  },
  actions: {
    order: enqueueActions(({ context, enqueue }, next: WorkOrder) => {
      enqueue.assign({ attempt: context.attempt + 1, waiting: null });
      enqueue.emit(next);
    }),
    wait: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, ['retry_later', 'audience_unreadable', 'absent', 'cannot_tell']);
      enqueue.assign({ attempt: context.attempt + 1, waiting: { waitMs: event.waitMs, counted: event.counted } });
      enqueue.emit({ type: 'wait', ms: event.waitMs });
    }),
    // Counted when served and not when begun, so that restarts neither lengthen a backoff nor use up patience.
    countWait: assign(({ context: { waiting, waits, stalledMs } }) => ({
      waits: waits + 1,
      stalledMs: stalledMs + (waiting?.counted ? waiting.waitMs : 0),
    })),
    enqueueInput: assign(({ context, event }) => {
      assertEvent(event, 'input');
      return { queue: [...context.queue, event.input].toSorted() };
    }),
    dequeueInputs: assign(({ context, event }) => {
      assertEvent(event, 'withdrawn');
      return { queue: context.queue.filter((input) => !event.inputs.includes(input)) };
    }),
    takeNotice: assign(({ event }) => {
      assertEvent(event, 'notice');
      return { input: event.input, effects: event.effects };
    }),
    claimOldest: assign(({ context: { input, queue, claims } }) =>
      input === null ? { input: queue[0] ?? null, queue: queue.slice(1), claims: 1 } : { claims: claims + 1 },
    ),
    returnClaim: assign({ claims: ({ context }) => context.claims - 1 }),
    recordEffects: assign(({ event }) => {
      assertEvent(event, ['drafted', 'failed', 'refused', 'gave_up', 'write_settled']);
      return { effects: event.effects, ...freshStep };
    }),
    recordProposals: assign(({ context, event }) => {
      assertEvent(event, 'drafted');
      return { proposals: event.proposals ?? context.proposals };
    }),
    finishEffect: assign(({ context }) => ({ effects: context.effects.slice(1), ...freshStep })),
    dropEffects: assign({ effects: [], ...freshStep }),
    finishInput: assign({ input: null, claims: 0, waiting: null, ...freshStep }),
    handOverInputs: assign(({ event }) => {
      assertEvent(event, 'merged');
      return { into: event.into, input: null, queue: [], claims: 0 };
    }),
    startSettling: assign({ settled: false }),
    finishSettling: assign({ settled: true }),
  },
});

/**
 * One piece of work, from a request to its receipt.
 *
 * XState runs an `invoke` again on restore and forgets an `after`, so the chart uses neither. It emits an order,
 * which the supervisor starts only once the new snapshot is on disk, and the result comes back as an event.
 */
export const workMachine = work.createMachine({
  id: 'work',
  context: {
    queue: [],
    input: null,
    claims: 0,
    effects: [],
    attempt: 0,
    waiting: null,
    settled: false,
    proposals: [],
    ...freshStep,
  },
  initial: 'idle',
  on: {
    input: { description: 'An input is accepted in every state.', actions: 'enqueueInput' },
    withdrawn: {
      description: 'A post under way is left to its recheck, which will hold it.',
      actions: 'dequeueInputs',
    },
  },
  states: {
    idle: {
      description: 'Nothing is pending.',
      on: {
        input: { target: 'queued', actions: ['enqueueInput', order({ type: 'request_turn' })] },
        notice: { target: 'delivering', actions: 'takeNotice' },
      },
    },

    queued: {
      description: 'Inputs wait, by message time, for a free turn or for the end of a backoff.',
      on: {
        claim: [
          {
            guard: and(['isLatestAttempt', 'isOutOfClaims']),
            target: 'in_turn',
            actions: order({ type: 'give_up', reason: 'turn_never_ends' }),
          },
          { guard: 'isLatestAttempt', target: 'in_turn', actions: ['claimOldest', order({ type: 'run_turn' })] },
        ],
        due: { guard: 'isLatestAttempt', actions: ['countWait', order({ type: 'request_turn' })] },
        withdrawn: { guard: 'leavesNoInputUnderWay', target: 'moving_on', actions: 'dequeueInputs' },
        recover: { guard: not('isWaiting'), actions: order({ type: 'request_turn' }) },
      },
    },

    in_turn: {
      description: "One turn runs, for one input, with its author's authority.",
      on: {
        drafted: { guard: 'isLatestAttempt', target: 'moving_on', actions: ['recordEffects', 'recordProposals'] },
        silent: { guard: 'isLatestAttempt', target: 'moving_on' },
        withdrawn: { guard: 'leavesNoInputUnderWay', target: 'moving_on', actions: 'dequeueInputs' },
        merged: { guard: 'isLatestAttempt', target: 'merged', actions: 'handOverInputs' },
        revised: { target: 'held_for_audience', actions: 'returnClaim' },
        scope_changed: { guard: 'isLatestAttempt', target: 'held_for_audience' },
        retry_later: [
          {
            guard: and(['isLatestAttempt', 'isOutOfClaims']),
            actions: order({ type: 'give_up', reason: 'turn_never_ends' }),
          },
          { guard: 'isLatestAttempt', target: 'queued', actions: 'wait' },
        ],
        audience_unreadable: [
          {
            guard: and(['isLatestAttempt', 'isOutOfPatience']),
            actions: order({ type: 'give_up', reason: 'audience_unreadable' }),
          },
          { guard: 'isLatestAttempt', target: 'queued', actions: ['returnClaim', 'wait'] },
        ],
        failed: { guard: 'isLatestAttempt', target: 'moving_on', actions: 'recordEffects' },
        gave_up: { guard: 'isLatestAttempt', target: 'moving_on', actions: 'recordEffects' },
        recover: { target: 'queued', actions: order({ type: 'request_turn' }) },
      },
    },

    held_for_audience: {
      description:
        'The clearance, a message or the evidence has changed. The draft is never sent, and its session is retired.',
      entry: order({ type: 'rebuild_scope' }),
      on: {
        scope_rebuilt: {
          guard: 'isLatestAttempt',
          target: 'queued',
          actions: ['dropEffects', order({ type: 'request_turn' })],
        },
        recover: { actions: order({ type: 'rebuild_scope' }) },
      },
    },

    delivering: {
      description: 'One effect is on record and under way: rechecked, then sent.',
      entry: order({ type: 'send' }),
      on: {
        sent: { guard: 'isLatestAttempt', target: 'moving_on', actions: 'finishEffect' },
        write_settled: { guard: 'isLatestAttempt', target: 'moving_on', actions: 'recordEffects' },
        refused: { guard: 'isLatestAttempt', target: 'moving_on', actions: 'recordEffects' },
        scope_changed: { guard: 'isLatestAttempt', target: 'held_for_audience' },
        unknown: { guard: 'isLatestAttempt', target: 'uncertain_delivery' },
        retry_later: [
          {
            guard: and(['isLatestAttempt', 'isOutOfPatience']),
            actions: order({ type: 'give_up', reason: 'undeliverable' }),
          },
          { guard: 'isLatestAttempt', actions: 'wait' },
        ],
        audience_unreadable: [
          {
            guard: and(['isLatestAttempt', 'isOutOfPatience']),
            actions: order({ type: 'give_up', reason: 'audience_unreadable' }),
          },
          { guard: 'isLatestAttempt', actions: 'wait' },
        ],
        due: { guard: 'isLatestAttempt', actions: ['countWait', order({ type: 'send' })] },
        gave_up: { guard: 'isLatestAttempt', target: 'moving_on', actions: 'recordEffects' },
        recover: { guard: not('isWaiting'), target: 'uncertain_delivery' },
      },
    },

    uncertain_delivery: {
      description: 'The effect may have happened. Only reading the service can tell, and nothing is sent until it has.',
      entry: ['startSettling', order({ type: 'find' })],
      on: {
        found: { guard: 'isLatestAttempt', target: 'moving_on', actions: 'finishEffect' },
        write_settled: { guard: 'isLatestAttempt', target: 'moving_on', actions: 'recordEffects' },
        absent: [
          { guard: and(['isLatestAttempt', not('hasSettled')]), actions: 'wait' },
          {
            guard: and(['isLatestAttempt', 'isOutOfPatience']),
            actions: order({ type: 'give_up', reason: 'undeliverable' }),
          },
          { guard: 'isLatestAttempt', target: 'delivering' },
        ],
        cannot_tell: [
          {
            guard: and(['isLatestAttempt', 'isOutOfPatience']),
            actions: order({ type: 'give_up', reason: 'outcome_unknown' }),
          },
          { guard: 'isLatestAttempt', actions: 'wait' },
        ],
        due: { guard: 'isLatestAttempt', actions: ['countWait', 'finishSettling', order({ type: 'find' })] },
        gave_up: { guard: 'isLatestAttempt', target: 'moving_on', actions: 'recordEffects' },
        recover: { target: 'uncertain_delivery', reenter: true },
      },
    },

    awaiting_review: {
      description: 'At rest with an open proposal, which never blocks the thread. A decision or an expiry is an input.',
      on: {
        input: { target: 'queued', actions: ['enqueueInput', order({ type: 'request_turn' })] },
      },
    },

    merged: {
      description:
        "Routing, the first step of a new Work's first turn, has moved its thread and inputs to an existing Work.",
      type: 'final',
    },

    moving_on: {
      description: 'Passed through at once, and never stored: to the next effect, the next input, or rest.',
      always: [
        { guard: 'hasEffects', target: 'delivering' },
        { guard: 'hasQueuedInput', target: 'queued', actions: ['finishInput', order({ type: 'request_turn' })] },
        { guard: 'hasOpenProposal', target: 'awaiting_review', actions: 'finishInput' },
        { target: 'idle', actions: 'finishInput' },
      ],
    },
  },
});
