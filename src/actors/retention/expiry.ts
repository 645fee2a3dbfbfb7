// Whether a Work may go. It goes whole or not at all, since each of its turns rests on the ones before.
import { isClosed } from '../../machines/goal-protocol.js';
import type { Input } from '../../persistence/input-records.js';
import { REPAIR_SHELVES } from '../../persistence/repair-records.js';
import type { ReadTables } from '../../persistence/store.js';
import { stateOf } from '../follow-ups/standing.js';
import { goalsOfWork } from '../goals/trunk.js';
import { isAside } from '../intake/asides.js';
import { idOfMessage } from '../memory/items.js';
import { workOf as privateWorkOf } from '../turn/private-parts.js';
import { hasUnheard } from './outbox.js';

/** A memory item follows the edits and the deletion of its message, so that message stays for as long as it does. */
export function isRemembered({ memories }: ReadTables, input: Input): boolean {
  return 'text' in input && input.kind !== 'private' && memories.has([idOfMessage(input.id)]);
}

/** Throws if a row that would say is damaged. */
export function hasExpired(store: ReadTables, work: string, cutoff: number): boolean {
  const [summary, snapshot] = [store.summaries.get([work]), store.works.get([work])];
  if (store.unfinished.has([work]) || (summary?.steppedAt ?? 0) >= cutoff) return false;
  const threads = store.threads.list([work]);
  if (threads.some(({ conversation, thread }) => store.links.require([conversation, thread]).activeAt >= cutoff))
    return false;
  const inputs = store.inputs.list([work]);
  if (!snapshot && inputs.every((input) => input.kind === 'deleted' || isRemembered(store, input))) return false;
  if (inputs.some((input) => 'at' in input && (input.at >= cutoff || isNeeded(store, work, input)))) return false;

  const isGoalLive = (id: string) =>
    !isClosed(store.goalStates.require([id]).value) || (store.goals.require([id]).closedAt ?? 0) >= cutoff;
  const isFollowUpLive = (id: string) => ['waiting', 'due'].includes(stateOf(store, store.followUps.require([id])));
  const isBeingFiled = (id: string) => !store.repairs.require([id]).filing || store.unfinished.has([id]);
  return !(
    goalsOfWork(store, work).some(isGoalLive) ||
    hasUnheard(store, inputs) ||
    threads.some(({ conversation, thread }) =>
      store.threadFollowUps.list([conversation, thread]).some(isFollowUpLive),
    ) ||
    store.shelves.list([REPAIR_SHELVES.of(work)]).some((shelved) => isBeingFiled(shelved.work)) ||
    store.lapses.listIntact([]).some((lapse) => lapse.work === work)
  );
}

function isNeeded(store: ReadTables, work: string, input: Exclude<Input, { kind: 'deleted' }>): boolean {
  if (!isAside(work)) return store.unfinished.has([privateWorkOf(input.id)]);
  // It stands for all of one person's messages, and any of those would have it posted again.
  if (input.kind === 'handled' && input.sharedBy !== undefined) return true;
  if (!('thread' in input.destination)) return false;
  // A notice's Work is all that keeps it from being posted again whenever its thread is read.
  const { conversation, thread } = input.destination;
  const link = store.links.get([conversation, thread]);
  return link !== undefined && link.activeAt > (store.removed.get([conversation, thread]) ?? -1);
}
