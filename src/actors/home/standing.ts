// Where a Work stands in one room. Its other threads may be in rooms that the reader may not read, and must not show.
import { pendingInputs, type WorkSnapshot } from '../../machines/work-protocol.js';
import { troubleIn } from '../../persistence/journal.js';
import type { Thread } from '../../persistence/records.js';
import type { ReadTables } from '../../persistence/store.js';
import { goalsAt, type KnownGoal } from '../goals/trunk.js';

export interface Standing {
  state: WorkSnapshot['value'];
  hasFailed: boolean;
  /** The latest that is open. */
  goal?: KnownGoal;
  /** The threads in which something is pending. */
  unfinished: Set<string>;
}

export function standingIn(store: ReadTables, work: string, conversation: string, now: number): Standing {
  const { value = 'idle', context } = store.works.get([work]) ?? {};
  const threadOf = (id: string | null = null): Thread[] => {
    const [input] = store.inputs.listIntact([work, id ?? '']);
    return input && 'destination' in input && 'thread' in input.destination ? [input.destination] : [];
  };
  const isHere = (thread: Thread) => thread.conversation === conversation;
  const pending = (context ? pendingInputs(context) : []).flatMap((id) => threadOf(id)).filter(isHere);
  const reviews = (context?.proposals ?? [])
    .flatMap((id) => store.proposals.listIntact([work, id]))
    .map(({ thread }) => thread)
    .filter(isHere);
  const goals = goalsAt(store, { work, conversation, isWhole: false }, now).filter(({ isOpen }) => isOpen);
  const atRest = reviews.length > 0 ? 'awaiting_review' : 'idle';
  const waiting = pending.length > 0 ? 'queued' : atRest;
  return {
    state: threadOf(context?.input).some(isHere) ? value : waiting,
    hasFailed: hasFailed(store, work, (input) => threadOf(input).some(isHere)),
    goal: goals.at(-1),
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
