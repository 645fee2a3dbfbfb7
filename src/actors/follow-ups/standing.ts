// Where follow-ups stand. Nothing here is stored: it follows from the rows, so it cannot disagree with them.
import { unlessDamaged } from '../../errors.js';
import { pendingInputs } from '../../machines/work-protocol.js';
import type { FollowUp } from '../../persistence/follow-up-records.js';
import { wantsTurn, type FollowUpInput, type SpokenInput } from '../../persistence/input-records.js';
import { linkOf } from '../../persistence/links.js';
import type { ReadTables } from '../../persistence/store.js';
import { partKey } from '../delivery/effects.js';
import { FOUND } from '../restore/occasions.js';

export type FollowUpState = 'waiting' | 'due' | 'delivered' | 'failed' | NonNullable<FollowUp['closed']>['as'];

/** The message that asked for it, unless that has been deleted or stopped. */
export function requestOf(store: ReadTables, { thread, request }: FollowUp): SpokenInput | undefined {
  const input = store.inputs.get([linkOf(store, thread).work, request]);
  return input && wantsTurn(input) ? input : undefined;
}

/** It is `delivered` only with a receipt for every part. A repeating one is `waiting` again, whatever came of the last. */
export function stateOf(store: ReadTables, followUp: FollowUp): FollowUpState {
  const { closed, fired, dueAt, thread } = followUp;
  if (closed) return closed.as;
  const { work } = linkOf(store, thread);
  const isPending = fired && pendingInputs(store.works.require([work]).context).includes(fired.input);
  // After `separate`, its receipts are in the Work that it was made in.
  if (fired && !isPending && dueAt === undefined)
    return [work, fired.work ?? work].some((one) => wasDelivered(store, one, fired.input)) ? 'delivered' : 'failed';
  if (!requestOf(store, followUp)) return 'withdrawn';
  return isPending ? 'due' : 'waiting';
}

export function isOpen(store: ReadTables, followUp: FollowUp): boolean {
  const state = unlessDamaged(() => stateOf(store, followUp));
  return state === 'waiting' || state === 'due';
}

export function isStillWanted(store: ReadTables, input: FollowUpInput): boolean {
  const followUp = store.followUps.require([input.followUp]);
  return !followUp.closed && requestOf(store, followUp) !== undefined;
}

/** Of a thread, or of a whole conversation. */
export function followUpsIn(
  store: ReadTables,
  { conversation, thread }: { conversation: string; thread?: string },
): FollowUp[] {
  return named(store, store.threadFollowUps.listIntact(thread ? [conversation, thread] : [conversation]));
}

/** In every room, oldest first. */
export function waitingFollowUps(store: ReadTables): FollowUp[] {
  return named(store, store.agenda.listIntact([])).filter((one) => unlessDamaged(() => requestOf(store, one)));
}

function named({ followUps }: ReadTables, ids: readonly string[]): FollowUp[] {
  return ids.flatMap((id) => followUps.listIntact([id])).toSorted((a, b) => a.at - b.at);
}

function wasDelivered({ receipts }: ReadTables, work: string, input: string): boolean {
  if (receipts.has([work, input, `${input}#${FOUND}`])) return true;
  const parts = receipts.list([work, input]).filter(({ key }) => /#\d+$/.test(key));
  return parts[0]?.key === partKey(input, 1) && parts.every(({ outcome }) => outcome === 'sent');
}
