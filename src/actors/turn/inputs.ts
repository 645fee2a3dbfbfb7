// A Work can have threads in several rooms. What one room may not read must not even take up a place in a count.
import { conversationLabel, type Clearance } from '../../access/labels.js';
import { wantsTurn, type Input, type PrivateInput, type SpokenInput } from '../../persistence/input-records.js';
import type { ReadTables } from '../../persistence/store.js';
import type { Key } from '../../persistence/table.js';
import { restoreOf } from '../../persistence/upkeep-records.js';

const FIRST_PAGE = 16;

export function isReadable(input: Input, clearance: Clearance): boolean {
  if (input.kind === 'deleted') return false;
  const conversation = input.kind === 'private' ? input.room.conversation : input.destination.conversation;
  return conversation !== undefined && clearance.includes(conversationLabel(conversation));
}

/** A Work's first or latest inputs of those that `keep` takes. The limit is applied last. */
export function inputsWhere(
  store: ReadTables,
  work: string,
  keep: (input: Input) => boolean,
  { limit, from, newestFirst = true }: { limit: number; from?: string; newestFirst?: boolean },
): Input[] {
  for (let reach = limit; ; reach *= 4) {
    const rows = store.inputs.list([work], { newestFirst, from: from ? [work, from] : undefined, limit: reach });
    const kept = rows.filter(keep);
    if (kept.length >= limit || rows.length < reach) return kept.slice(0, limit);
  }
}

/** Newest first, read a page at a time. */
export function* latestInputIds(store: ReadTables, work: string): Generator<string> {
  for (let from: Key | undefined, limit = FIRST_PAGE; ; limit *= 4) {
    const keys = store.inputs.keys([work], { newestFirst: true, from, limit: limit + 1 });
    for (const [, id] of keys.slice(0, limit)) yield String(id);
    from = keys[limit];
    if (!from) return;
  }
}

export function isSaid(input: Input): input is SpokenInput | PrivateInput {
  return 'text' in input;
}

/** What a turn for this input is to answer: a reply to "which one?", or `separate`, stands for an earlier message. */
export function askedBy(store: ReadTables, work: string, input: SpokenInput): SpokenInput[] {
  const earlier = (input.about ?? []).flatMap((id) => store.inputs.get([work, id]) ?? []).filter(wantsTurn);
  return input.separated && earlier.length > 0 ? earlier : [...earlier, input];
}

/** For an input that no message brings. It sorts after all that is there, and before any message to come. */
export function nextInputId(store: ReadTables, work: string): string {
  const last = `${store.inputs.last([work])?.id}`;
  // After `separate`, two Works can end in the same row, and an effect's key must still be its own. Nor may it be
  // one that was used after the backup that this store was restored from.
  const own = `~${work.slice(1, 9)}${restoreOf(store)?.at.toString(36) ?? ''}~`;
  const [, stem, count = '0'] = new RegExp(`^(.*${own}~*)(\\d{8})?$`).exec(last) ?? [];
  // A counter, since a follow-up may repeat for years with no message between, and a key has a limit.
  return stem ? stem + String(Number(count) + 1).padStart(8, '0') : last + own;
}
