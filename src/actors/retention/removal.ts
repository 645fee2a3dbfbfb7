// Takes one Work out of every table and index, in one commit.
import { catalogue, FAILED_GOALS_SHELF, NO_SUMMARY, shelfOf } from '../../persistence/catalogue.js';
import type { Input } from '../../persistence/input-records.js';
import { linkOf, putLink } from '../../persistence/links.js';
import type { Destination, Thread } from '../../persistence/records.js';
import { Failure, REPAIR_SHELVES } from '../../persistence/repair-records.js';
import type { Tables } from '../../persistence/store.js';
import type { Key } from '../../persistence/table.js';
import { digest } from '../../text.js';
import { placeOf } from '../follow-ups/rows.js';
import { goalsOfWork } from '../goals/trunk.js';
import { isAside } from '../intake/asides.js';
import { eraseQuotes } from '../routing/receipts.js';
import { isRemembered } from './expiry.js';
import { removeFromOutbox } from './outbox.js';
import { BY_OWNER } from './tables.js';

export function removeWork(tables: Tables, work: string): void {
  const [threads, inputs] = [tables.threads.list([work]), tables.inputs.list([work])];
  const goals = goalsOfWork(tables, work);
  for (const thread of threads) eraseQuotes(tables, thread);
  for (const { input, candidates } of tables.choices.list([work]))
    for (const { thread } of candidates) tables.quoted.remove([thread.conversation, thread.thread, input]);
  unshelve(tables, work, goals, inputs);
  removeFromOutbox(tables, work, inputs);
  for (const owner of [work, ...goals]) for (const name of BY_OWNER) clear(tables[name], [owner]);
  for (const thread of threads) emptyThread(tables, thread, inputs);
  // By message, since a request that was turned away has no link. A notice's Work holds only a copy of one.
  if (!isAside(work)) for (const input of inputs) if ('revision' in input) noteRemoved(tables, input);
}

function noteRemoved({ removed }: Tables, { destination, at }: { destination: Destination; at: number }): void {
  if (!('thread' in destination)) return;
  const { conversation, thread } = destination;
  removed.put([conversation, thread], Math.max(at, removed.get([conversation, thread]) ?? at));
}

function clear(table: { keys(prefix: Key): Key[]; remove(key: Key): void }, prefix: Key): void {
  for (const key of table.keys(prefix)) table.remove(key);
}

function unshelve(tables: Tables, work: string, goals: readonly string[], inputs: readonly Input[]): void {
  const { shelves, repairs, summaries, steps } = tables;
  // An empty summary has just one place.
  catalogue(tables, work, summaries.get([work]), NO_SUMMARY);
  shelves.remove([shelfOf({}), NO_SUMMARY.askedAt, work]);
  for (const goal of goals) for (const { at } of steps.list([goal])) shelves.remove([FAILED_GOALS_SHELF, at, goal]);

  const { all, open, of, listed } = REPAIR_SHELVES;
  for (const { id, at, works } of shelves.list([of(work)]).map((shelved) => repairs.require([shelved.work]))) {
    const isOwn = works[0] === work;
    for (const shelf of isOwn ? [all, open, ...works.map(of)] : [of(work)]) shelves.remove([shelf, at, id]);
    if (isOwn) repairs.remove([id]);
  }
  for (const input of inputs)
    if (input.kind === 'chore')
      for (const failure of Failure.options) shelves.remove([listed(failure), input.at, work]);
}

/** Its link stays, with a Work that has nothing yet, so that a new reply is still caught up and answered. */
function emptyThread(tables: Tables, place: Thread, inputs: readonly Input[]): void {
  const { conversation, thread } = place;
  for (const id of tables.threadFollowUps.list([conversation, thread])) {
    const waiting = placeOf(tables.followUps.require([id]));
    if (waiting) tables.agenda.remove(waiting);
    tables.followUps.remove([id]);
  }
  for (const table of [tables.threadFollowUps, tables.threadGoals, tables.quoted]) clear(table, [conversation, thread]);

  const { work: old, origin, muted, mutedBy, activeAt } = linkOf(tables, place);
  const work = `w${digest(`${old} ${conversation} ${thread} removed`)}`;
  for (const input of inputs) {
    if (!('text' in input && 'thread' in input.destination)) continue;
    if (input.destination.conversation !== conversation || input.destination.thread !== thread) continue;
    if (isRemembered(tables, input)) tables.inputs.put([work, input.id], input);
  }
  putLink(tables, conversation, { work, thread, origin, muted, mutedBy, activeAt, unread: false });
  noteRemoved(tables, { destination: place, at: activeAt });
}
