// Where there may be something to report. Each limit is a room's own, so that no room can crowd out another.
import { unlessDamaged } from '../../errors.js';
import { roomsOf, shelfOf } from '../../persistence/catalogue.js';
import type { Period } from '../../persistence/digest-records.js';
import { linkOf } from '../../persistence/links.js';
import type { Thread } from '../../persistence/records.js';
import type { ReadTables } from '../../persistence/store.js';

/** How many of a room's latest Works, and of its latest follow-ups, are looked at. What is still open always is. */
export const ROOM_REACH = 200;
/** The shelves go by when a Work was asked, and a review or a goal can end days later. */
const ENDS_WITHIN_MS = 7 * 86_400_000;

export type Span = Pick<Period, 'since' | 'until'>;

export interface Reach extends Omit<Period, 'spent'> {
  /** A message from this far back may have been caught up, and answered, after `since`. */
  askedSince: number;
}

export interface BusyRoom extends Span {
  conversation: string;
  works: string[];
  askedAt: number;
  /** More was asked there than is looked at. */
  isCut: boolean;
}

/** The rooms in which a Work is open or has moved, whoever may read them. */
export function busyRooms(store: ReadTables, reach: Reach): BusyRoom[] {
  const open = openWorks(store);
  return conversationsOf(store).flatMap((conversation) => {
    const since = Math.min(reach.since, reach.behind[conversation] ?? Infinity);
    const hasMoved = (work: string) => store.summaries.listIntact([work]).some(({ steppedAt }) => steppedAt >= since);
    const shelf = shelfOf({ conversation });
    const from = [shelf, Math.min(since, reach.askedSince) - ENDS_WITHIN_MS];
    // Counted by their keys first, so that a quiet room's old rows are not read. The latest one ranks the room.
    const limit = Math.max(1, store.shelves.keys([shelf], { from, limit: ROOM_REACH + 1 }).length);
    const asked = store.shelves.listIntact([shelf], { newestFirst: true, limit });
    const chased = store.threadFollowUps
      .keys([conversation], { newestFirst: true, limit: ROOM_REACH })
      .flatMap(([, thread]) => workOf(store, { conversation, thread: String(thread) }) ?? []);
    const moved = [...asked.slice(0, ROOM_REACH).map(({ work }) => work), ...chased].filter(hasMoved);
    const asking = asked
      .slice(0, ROOM_REACH)
      .filter(({ work, at }) => at >= reach.until - ENDS_WITHIN_MS && hasAskedWhich(store, work))
      .map(({ work }) => work);
    const works = [...new Set([...moved, ...asking, ...(open.get(conversation) ?? [])])];
    const isCut = (asked[ROOM_REACH]?.at ?? -1) >= since;
    const askedAt = asked[0]?.at ?? 0;
    return works.length > 0 ? [{ conversation, works, isCut, askedAt, since, until: reach.until }] : [];
  });
}

/** Whether someone could read a room when it was last seen. It says what is worth waiting for, and grants nothing. */
export function wasIn({ rooms }: ReadTables, account: string, conversation: string): boolean {
  return rooms
    .listIntact([conversation])
    .some(({ audience }) => audience.open || audience.readers.some((reader) => reader.account === account));
}

/** Such a Work is at rest, though its request is still unanswered. */
function hasAskedWhich({ choices }: ReadTables, work: string): boolean {
  return choices.listIntact([work]).some(({ choice }) => choice === 'unclear');
}

/** One look-up for each, however many threads it has. */
function conversationsOf({ links }: ReadTables): string[] {
  const found: string[] = [];
  for (let [key] = links.keys([], { limit: 1 }); key;) {
    const conversation = String(key[0]);
    found.push(conversation);
    [key] = links.keys([], { from: [conversation, '\uffff'], limit: 1 });
  }
  return found;
}

function openWorks(store: ReadTables): Map<string, string[]> {
  const open = new Map<string, string[]>();
  const add = (conversation: string, work?: string) => {
    if (work && !open.get(conversation)?.push(work)) open.set(conversation, [work]);
  };
  for (const work of store.unfinished.listIntact([]))
    for (const summary of store.summaries.listIntact([work]))
      for (const conversation of Object.keys(roomsOf(summary))) add(conversation, work);
  const goals = store.openGoals.listIntact([]).flatMap((id) => store.goals.listIntact([id]));
  for (const { thread } of goals) add(thread.conversation, workOf(store, thread));
  for (const { thread } of store.agenda.listIntact([]).flatMap((id) => store.followUps.listIntact([id])))
    add(thread.conversation, workOf(store, thread));
  return open;
}

function workOf(store: ReadTables, thread: Thread): string | undefined {
  return unlessDamaged(() => linkOf(store, thread).work);
}
