// Where a Work stands in one room. Its other threads may be in rooms that the reader may not read, and must not show.
import type { Clock } from '../../clock.js';
import { pendingInputs, type WorkSnapshot } from '../../machines/work-protocol.js';
import { troubleIn } from '../../persistence/journal.js';
import type { Thread } from '../../persistence/records.js';
import type { ReadTables } from '../../persistence/store.js';
import { goalsAt, type KnownGoal } from '../goals/trunk.js';
import { holdOnInput, type Hold } from '../spend/caps.js';
import type { Holds } from '../spend/holds.js';

export interface StandingParts {
  store: ReadTables;
  holds: Pick<Holds, 'onPerson'>;
  clock: Clock;
}

export interface Standing {
  state: WorkSnapshot['value'];
  hasFailed: boolean;
  /** The latest that is open. */
  goal?: KnownGoal;
  /** The pause or the cap that keeps the next thing here from starting. */
  hold?: Hold;
  /** The threads in which something is pending. */
  unfinished: Set<string>;
}

export function standingIn(parts: StandingParts, work: string, conversation: string): Standing {
  const { store, holds, clock } = parts;
  const { value = 'idle', context } = store.works.get([work]) ?? {};
  const threadOf = (id: string | null = null): Thread[] => {
    const input = store.inputs.getIntact([work, id ?? '']);
    return input && 'destination' in input && 'thread' in input.destination ? [input.destination] : [];
  };
  const isHere = (thread: Thread) => thread.conversation === conversation;
  const inputs = (context ? pendingInputs(context) : []).filter((id) => threadOf(id).some(isHere));
  const pending = inputs.flatMap((id) => threadOf(id));
  const reviews = (context?.proposals ?? [])
    .flatMap((id) => store.proposals.listIntact([work, id]))
    .map(({ thread }) => thread)
    .filter(isHere);
  const goals = goalsAt(store, { work, conversation, isWhole: false }, clock.now()).filter(({ isOpen }) => isOpen);
  const atRest = reviews.length > 0 ? 'awaiting_review' : 'idle';
  const waiting = pending.length > 0 ? 'queued' : atRest;
  const state = threadOf(context?.input).some(isHere) ? value : waiting;
  const next = store.inputs.getIntact([work, inputs[0] ?? '']);
  const goal = goals.at(-1);
  const goalHold = state === 'idle' && goal?.state === 'scheduled' ? holds.onPerson(goal.requester) : undefined;
  return {
    state,
    hold: state === 'queued' ? holdOnInput(store, next, (person) => holds.onPerson(person)) : goalHold,
    hasFailed: hasFailed(store, work, (input) => threadOf(input).some(isHere)),
    goal,
    unfinished: new Set([...pending, ...reviews, ...goals.map(({ thread }) => thread)].map(({ thread }) => thread)),
  };
}

/** The summary knows only how the Work's last request ended, wherever that was. */
function hasFailed(store: ReadTables, work: string, isHere: (input?: string) => boolean): boolean {
  const { rooms, trouble } = store.summaries.require([work]);
  if (!rooms) return trouble !== undefined;
  const last = store.steps
    .listIntact([work], { newestFirst: true })
    .find((step) => (step.event === 'drafted' || troubleIn(store, work, step)) && isHere(step.input));
  return last !== undefined && last.event !== 'drafted';
}
