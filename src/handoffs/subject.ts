// Which Works have a handoff, and under what ID. All of it follows from the rooms that the owner may read.
import { wasTakenForDigest } from '../actors/digest/command.js';
import { isReadable } from '../actors/turn/inputs.js';
import { roomsOf, shelfOf } from '../persistence/catalogue.js';
import { wantsTurn, type Input, type SpokenInput } from '../persistence/input-records.js';
import type { Thread } from '../persistence/records.js';
import { threadOfLink } from '../slack/links.js';
import type { OwnerSight } from './sight.js';

/** The part of a Work that the owner may read. */
export interface Subject {
  /** Names its first thread there. The Work's own ID may have been made from a thread elsewhere. */
  id: string;
  work: string;
  threads: Thread[];
  inputs: Exclude<Input, { kind: 'deleted' }>[];
  request: SpokenInput;
}

function subjectOf(sight: OwnerSight, work: string): Subject | undefined {
  const { store } = sight;
  const joined = ({ conversation, thread }: Thread) =>
    Number(store.links.getIntact([conversation, thread])?.joined !== undefined);
  const threads = store.threads
    .listIntact([work])
    .filter(({ conversation }) => sight.rooms.has(conversation))
    .toSorted((a, b) => joined(a) - joined(b) || a.thread.localeCompare(b.thread));
  const [first] = threads;
  if (!first) return undefined;
  const inputs = store.inputs
    .listIntact([work])
    .filter((input) => input.kind !== 'deleted')
    .filter((input) => isReadable(input, sight.clearance) && (!('text' in input) || sight.permits(input.text.labels)))
    .filter((input) => !wasTakenForDigest(store, work, input.id));
  const request = inputs.filter(isSpoken).find((input) => wantsTurn(input) || wasStopped(sight, work, input));
  return request && { id: `${first.conversation}-${first.thread}`, work, threads, inputs, request };
}

/** By a handoff's ID, or by the link to any message in it. */
export function findSubject(sight: OwnerSight, reference: string): Subject | undefined {
  const [, conversation, thread] = /^([^\s\0]{1,64})-([^\s\0-]{1,64})$/.exec(reference.trim()) ?? [];
  const place = threadOfLink(reference.trim()) ?? (conversation && thread ? { conversation, thread } : undefined);
  if (!place || !sight.rooms.has(place.conversation)) return undefined;
  const link = sight.store.links.getIntact([place.conversation, place.thread]);
  return link && subjectOf(sight, link.work);
}

/** Newest first, by when each was last asked something in one of the owner's rooms. Those of one instant come together. */
export function* subjectsBefore(sight: OwnerSight, before = Infinity): Generator<{ at: number; subjects: Subject[] }> {
  const { shelves, summaries } = sight.store;
  const latest = (shelf: string, until: number) =>
    Number(shelves.keys([shelf], { newestFirst: true, from: [shelf, until], limit: 1 })[0]?.[1] ?? -Infinity);
  const placeOf = (work: string) =>
    summaries
      .listIntact([work])
      .flatMap((summary) => Object.entries(roomsOf(summary)))
      .flatMap(([conversation, people]) => (sight.rooms.has(conversation) ? Object.values(people) : []))
      .reduce((a, b) => Math.max(a, b), 0);
  const heads = [...sight.rooms.keys()]
    .map((conversation) => shelfOf({ conversation }))
    .map((shelf) => ({ shelf, at: latest(shelf, Math.min(before, Number.MAX_SAFE_INTEGER)) }));
  for (;;) {
    const at = Math.max(...heads.map((head) => head.at));
    if (at === -Infinity) return;
    const due = heads.filter((head) => head.at === at);
    const works = new Set(due.flatMap(({ shelf }) => shelves.listIntact([shelf, at]).map(({ work }) => work)));
    const subjects = [...works].flatMap((work) => (placeOf(work) === at && subjectOf(sight, work)) || []);
    for (const head of due) head.at = latest(head.shelf, at);
    yield { at, subjects: subjects.toSorted((a, b) => a.id.localeCompare(b.id)) };
  }
}

export function isSpoken(input: Input): input is SpokenInput {
  return 'text' in input && input.kind !== 'private';
}

export function wasStopped({ store }: OwnerSight, work: string, { id, kind }: SpokenInput): boolean {
  return kind === 'context' && store.receipts.has([work, id, `${id}#stopped`]);
}
