// Who hears of a hold. Each notice is named for its hold and its reader, so it is posted once, whatever restarts.
import type { Policy } from '../../access/policy.js';
import { pendingInputs } from '../../machines/work-protocol.js';
import type { Input } from '../../persistence/input-records.js';
import { linkOf } from '../../persistence/links.js';
import type { Thread } from '../../persistence/records.js';
import type { ReadTables } from '../../persistence/store.js';
import { HOLDS } from '../../wording/spend.js';
import { isGoal } from '../goals/goal-actor.js';
import type { Asides } from '../intake/asides.js';
import { doubtedSince } from '../restore/occasions.js';
import type { Hold } from './caps.js';

export interface TellingParts {
  store: ReadTables;
  policy: () => Policy;
  tell: Asides['tell'];
}

/** A cap that is raised and reached again is news. */
export function nameOf(hold: Hold): string {
  return hold.why === 'paused' ? `paused/${hold.since}` : `${hold.why}-cap/${hold.day}/${hold.cap}`;
}

export function pendingIn({ works, inputs }: ReadTables, work: string): Input[] {
  return pendingInputs(works.require([work]).context).map((id) => inputs.require([work, id]));
}

/** Tells those who are kept waiting, each of their own hold, and of a cap the owner too. */
export async function tellOf(
  parts: TellingParts,
  id: string,
  hold: Hold,
  onPerson: (person: string) => Hold | undefined,
): Promise<void> {
  const askers = [...askersIn(parts.store, id)].map(([person, thread]) => ({
    person,
    thread,
    own: onPerson(person) ?? hold,
  }));
  for (const { person, thread, own } of askers) {
    const notice = { mention: [person], markdown: HOLDS.kept[own.why] };
    await parts.tell(`${nameOf(own)}/${person}`, 'held', person, thread, notice);
    if (own.why === 'person') await tellOwner(parts, person, own);
  }
  if (hold.why === 'daily') await tellOwner(parts, undefined, hold);
}

/** Of one person's cap, or with no `person` of the daily one. */
export async function tellOwner(
  { policy, tell }: TellingParts,
  person: string | undefined,
  hold: Hold & { cap: number },
) {
  const owner = policy().owner.account;
  const notice = person
    ? { mention: [person], markdown: HOLDS.personToOwner(hold.cap) }
    : { markdown: HOLDS.dailyToOwner(hold.cap) };
  if (owner) await tell(`${nameOf(hold)}/${person ?? 'all'}/owner`, 'held', owner, { person: owner }, notice);
}

/** Those who expect to hear now, each with a thread. Talk among others, and what falls due by itself, just waits. */
function askersIn(store: ReadTables, id: string): Map<string, Thread> {
  if (isGoal(id)) return new Map(store.goals.list([id]).map(({ requester, thread }) => [requester, thread]));
  const askers = pendingIn(store, id).flatMap((input) => {
    const isAsking =
      input.kind === 'request' ||
      (input.kind === 'reply' && linkOf(store, input.destination).soleSpeaker === input.author) ||
      (input.kind === 'review' && input.as === 'approved');
    // After a restore it may have had this notice already, or its answer.
    return isAsking && doubtedSince(store, id, input) === undefined ? [[input.author, input.destination] as const] : [];
  });
  return new Map(askers);
}
