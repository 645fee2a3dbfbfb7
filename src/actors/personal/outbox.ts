// The rows of the owner's outbox. Each change is made in the commit of whatever caused it.
import { Labelled } from '../../access/gate.js';
import { PUBLIC } from '../../access/labels.js';
import type { Item, Offer, Reach } from '../../persistence/personal-records.js';
import type { ReadTables, Tables } from '../../persistence/store.js';
import { isPersonal } from './conversation.js';

export type NewItem = Pick<Item, 'at' | 'subject' | 'kind' | 'draft' | 'report' | 'origin' | 'askedAt' | 'named'> &
  Partial<Pick<Item, 'offers' | 'wantedIn'>>;

function isUnheard({ state }: Item): boolean {
  return state === 'ready' || state === 'offered';
}

export function keyOf({ subject, number }: Item): string {
  return `${subject}/${number}`;
}

/** Oldest first. Only a subject's last item can be unheard. */
export function unheardIn({ unheard, outbox }: ReadTables, conversation: string): Item[] {
  return unheard
    .listIntact([conversation])
    .flatMap((subject) => outbox.listIntact([conversation, subject], { newestFirst: true, limit: 1 }))
    .filter(isUnheard)
    .toSorted((a, b) => a.at - b.at);
}

/** The offer that is still waited for. */
export function openOffer({ offers }: Item): Offer | undefined {
  return offers.find(({ isOver }) => !isOver);
}

/** The same content is never queued twice, and newer content replaces what is unheard. */
export function enqueue(tables: Tables, conversation: string, fresh: NewItem): void {
  const { subject, draft, report, at } = fresh;
  const earlier = tables.outbox.listIntact([conversation, subject]);
  const isSame = (item: Item) => item.kind === fresh.kind && item.draft?.digest === draft?.digest;
  const open = earlier.find(isUnheard);
  if (open && isSame(open)) return changeItem(tables, conversation, open, () => ({ draft, report }));
  if (open) close(tables, conversation, open, 'superseded', at);

  const heard = earlier.findLast(({ state, kind }) => state === 'heard' && kind !== 'unchanged');
  const isRepeat = heard !== undefined && isSame(heard) && (draft !== undefined || !report);
  // Someone who has added to a job here is waiting to hear of it, even if nothing came of that.
  if (isRepeat && !(report && isPersonal(fresh.origin.conversation))) return;
  const [last] = tables.outbox.keys([conversation, subject], { newestFirst: true, limit: 1 });
  const number = Number(last?.[2] ?? 0) + 1;
  const item: Item = { offers: [], ...fresh, number, state: 'ready', misses: 0 };
  tables.outbox.put(
    [conversation, subject, number],
    isRepeat ? { ...item, kind: 'unchanged', draft: undefined } : item,
  );
  tables.unheard.put([conversation, subject], subject);
}

/** Changes an item as it is by now, unless it has been closed. An offer that ends loses its words, and so is not sent. */
export function changeItem(
  tables: Tables,
  conversation: string,
  { subject, number }: Item,
  change: (item: Item) => Partial<Item>,
): void {
  const before = tables.outbox.getIntact([conversation, subject, number]);
  if (!before || !isUnheard(before)) return;
  const after = { ...before, ...change(before) };
  tables.outbox.put([conversation, subject, number], after);
  const offer = openOffer(before);
  if (offer && offer.work !== openOffer(after)?.work) eraseWords(tables, offer);
  if (!isUnheard(after)) tables.unheard.remove([conversation, subject]);
}

export function close(tables: Tables, conversation: string, item: Item, state: 'heard' | 'superseded', at: number) {
  changeItem(tables, conversation, item, (now) => ({ state, closedAt: at, offers: ended(now), wantedIn: undefined }));
}

export function ended({ offers }: Item): Offer[] {
  return offers.map((offer) => ({ ...offer, isOver: true }));
}

function eraseWords({ effects }: Tables, { work }: Offer): void {
  for (const effect of effects.listIntact([work]))
    effects.put([work, effect.input, effect.key], { ...effect, payload: new Labelled('', [PUBLIC]) });
}

export function reachIn({ reach }: ReadTables, conversation: string): Reach {
  return reach.getIntact([conversation]) ?? { used: {}, misses: 0, notBefore: 0 };
}

export function changeReach(tables: Tables, conversation: string, change: (reach: Reach) => Partial<Reach>): void {
  const before = reachIn(tables, conversation);
  tables.reach.put([conversation], { ...before, ...change(before) });
}
