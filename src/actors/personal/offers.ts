// An offer is a small Work of its own, so it is rechecked, sent and settled like any other post.
import { Gate, Labelled } from '../../access/gate.js';
import { conversationsIn } from '../../access/labels.js';
import type { Clock } from '../../clock.js';
import type { Receipt } from '../../persistence/effect-records.js';
import type { ChoreInput } from '../../persistence/input-records.js';
import type { Item, Offer } from '../../persistence/personal-records.js';
import type { Thread } from '../../persistence/records.js';
import type { ReadTables } from '../../persistence/store.js';
import { digest } from '../../text.js';
import type { Channel, Read, Reply } from '../channel.js';
import { causeOf, partKey } from '../delivery/effects.js';
import type { Supervisor } from '../hosting/supervisor.js';
import type { Scopes } from '../scope/scope.js';
import type { Sources } from '../sources.js';
import { holdsFor, isVoid, type Content } from './content.js';
import { routeOf } from './conversation.js';
import type { Telephone } from './line.js';
import { changeItem, ended } from './outbox.js';

export interface OfferParts {
  store: ReadTables;
  supervisor: Supervisor;
  sources: Sources;
  clock: Clock;
  telephone?: Telephone;
}

/** One channel, as the outbox uses it. */
export interface Outlet {
  channel: Channel;
  scopes: Scopes;
  thread: Thread;
  owner: string;
}

/** The audience check of a reroute: its words, if they may be read there and all that they rest on still holds there. */
export async function admitted(
  { sources }: OfferParts,
  { scopes, thread, owner }: Outlet,
  content: Content,
): Promise<Read<Reply | undefined>> {
  const { reply } = content;
  const read = await scopes.readWith({ author: owner, destination: thread }, conversationsIn(reply.labels));
  if (!read.ok) return read;
  const { clearance } = read.value;
  const holds = await holdsFor(sources, clearance, content);
  return { ok: true, value: holds ? new Gate(clearance).admit(reply) : undefined };
}

/** The item's new offer and its effects are one commit, which also ends the offer before. */
export async function offer(
  { store, supervisor, clock, telephone }: OfferParts,
  { channel, thread, owner }: Outlet,
  item: Item,
  { reply: { labels }, evidence }: Content,
  reply: Reply,
): Promise<void> {
  const { conversation } = thread;
  const at = clock.now();
  const call = routeOf(thread) === 'phone' ? telephone?.unlockedAt() : undefined;
  if (routeOf(thread) === 'phone' && call === undefined) return;
  // The time keeps a restored store from using a key again, and the loop does that for a clock that was set back.
  let id = `offer-${digest(`${conversation} ${item.subject} ${item.number} ${at}`)}`;
  while (store.works.has([`n${digest(id)}`])) id = `offer-${digest(id)}`;
  const work = `n${digest(id)}`;
  const input: ChoreInput = {
    id,
    kind: 'chore',
    chore: 'offer',
    about: item.subject,
    author: owner,
    at,
    destination: thread,
  };
  const effects = channel.compose(reply).map((text, index) => ({
    ...causeOf(input),
    key: partKey(id, index + 1),
    payload: new Labelled(text, labels),
    rendered: { evidence, fallback: '' },
  }));
  const keys = effects.map(({ key }) => key);
  return supervisor.change(work, () => ({
    events: [{ type: 'notice', input: id, effects: keys }],
    writes(tables) {
      tables.inputs.put([work, id], input);
      const isWanted = isAsRead(tables, conversation, item);
      const offers = [...ended(item), { work, thread, keys, at, call }];
      if (isWanted) changeItem(tables, conversation, item, () => ({ state: 'offered', wantedIn: undefined, offers }));
      for (const effect of effects)
        tables.effects.put(
          [work, id, effect.key],
          isWanted ? effect : { ...effect, payload: new Labelled('', labels) },
        );
    },
  }));
}

/** The courier waits on services between reading an item and acting on it. Whatever overtook it has woken it again. */
export function isAsRead(store: ReadTables, conversation: string, item: Item): boolean {
  const now = store.outbox.getIntact([conversation, item.subject, item.number]);
  return JSON.stringify(now) === JSON.stringify(item) && !isHeard(store, item) && !isVoid(store, item);
}

export function isHeard(store: ReadTables, { offers }: Item): boolean {
  return offers.some((one) => fateOf(store, one) === 'heard');
}

/** `heard` takes a report of delivery for every part. */
export function fateOf(store: ReadTables, made: Offer): 'heard' | 'failed' | 'open' {
  const statuses = made.keys.map((key) => store.sends.getIntact([key])?.status);
  if (statuses.length > 0 && statuses.every((status) => status === 'delivered')) return 'heard';
  const isUnsent = receiptsOf(store, made).some(({ outcome }) => outcome !== 'sent');
  return statuses.length === 0 || isUnsent || statuses.includes('failed') ? 'failed' : 'open';
}

/** It was given up or called off before any part of it was sent, or refused. */
export function wasNeverMade(store: ReadTables, made: Offer): boolean {
  const dropped = receiptsOf(store, made).filter(({ outcome }) => outcome === 'dropped');
  return dropped.length > 0 && dropped.length === made.keys.length;
}

/** By key, since the Work of an answer is a whole thread's. */
export function receiptsOf({ receipts }: ReadTables, { work, keys }: Offer): Receipt[] {
  return keys.flatMap((key) => receipts.listIntact([work, inputOfKey(key), key]));
}

export function inputOfKey(key: string): string {
  return key.slice(0, key.lastIndexOf('#'));
}
