import { pendingInputs } from '../machines/work-protocol.js';
import type { Thread } from './records.js';
import { REPAIR_SHELVES } from './repair-records.js';
import type { ReadTables } from './store.js';

/** Everything stored about a thread's Work. Its text stays labelled. */
export function workRecord(store: ReadTables, { conversation, thread }: Thread) {
  const link = store.links.get([conversation, thread]);
  if (!link) return undefined;
  const { work } = link;
  // A thread that has held nothing but commands has no snapshot.
  const { value: state, context } = store.works.get([work]) ?? { value: 'idle', context: { input: null, queue: [] } };
  const statusOf = (id: string) => {
    if (id === context.input && state !== 'queued') return 'in_turn';
    return pendingInputs(context).includes(id) ? 'queued' : 'done';
  };
  return {
    id: work,
    origin: link.origin,
    state,
    inputs: store.inputs.list([work]).map((input) => ({ ...input, status: statusOf(input.id) })),
    turns: store.turns.list([work]),
    sessions: store.sessions.list([work]),
    effects: store.effects.list([work]),
    choices: store.choices.list([work]),
    goals: store.threadGoals.list([conversation, thread]).map((id) => ({
      ...store.goals.require([id]),
      state: store.goalStates.require([id]).value,
      turns: store.turns.list([id]),
      sessions: store.sessions.list([id]),
    })),
    receipts: store.receipts.list([work]),
    proposals: store.proposals.list([work]),
    objections: store.objections.list([work]),
    repairs: store.shelves.list([REPAIR_SHELVES.of(work)]).map((shelved) => store.repairs.require([shelved.work])),
  };
}

export type WorkRecord = NonNullable<ReturnType<typeof workRecord>>;
