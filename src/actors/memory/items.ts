import type { Audience } from '../../access/audience.js';
import { holdsBankDetails } from '../../access/bank-details.js';
import { Gate, Labelled } from '../../access/gate.js';
import { conversationLabel, conversationsIn, union, type Label } from '../../access/labels.js';
import type { Memory } from '../../persistence/memory-records.js';
import type { Tables } from '../../persistence/store.js';
import { digest } from '../../text.js';
import { ALL_MEMBERS } from './all-members.js';

/** One fact. Anything longer belongs in a source. */
export const MAX_ITEM_CHARS = 500;
/** For one conversation, and for the seeds of one audience. */
export const MAX_ITEMS = 1000;

/** From the message alone, so that a turn which runs again makes the same item. */
export function idOfMessage(message: string): string {
  return digest(`memory ${message}`);
}

/** What people see, and type after `forget`. */
export function shortId({ id }: Pick<Memory, 'id'>): string {
  return `m${id.slice(0, 8)}`;
}

/** Names one wording of an item, and says nothing of its words. */
export function revisionOf({ id, revision }: Memory): string {
  return `memory ${id} ${revision}`;
}

export function wording(text: string, labels: readonly Label[], bankLabel: Label) {
  const hasBankDetails = holdsBankDetails(text);
  return { hasBankDetails, text: new Labelled(text, union(labels, hasBankDetails ? [bankLabel] : [])) };
}

/** For comparing and copying. What a person or a model is shown comes from `Ledger`, through their own gate. */
export function textOf({ text }: Memory): string {
  return new Gate(text.labels).admit(text) ?? '';
}

/** Whether what is remembered there may be told to every full member. */
export function isOpenToAll({ open, shared }: Audience): boolean {
  return open && !shared;
}

export function isSaidIn({ source }: Memory, conversation: string): boolean {
  return source.type === 'message' && source.thread.conversation === conversation;
}

/** The labels that reach the most readers. */
export function widestLabels({ text: { labels }, isOpen }: Memory): Label[] {
  const isRoom = (label: Label) => conversationsIn([label]).length > 0;
  return union(labels.map((label) => (isOpen && isRoom(label) ? conversationLabel(ALL_MEMBERS) : label)));
}

export function putItem(tables: Tables, item: Memory): void {
  const earlier = tables.memories.getIntact([item.id]);
  if (earlier && earlier.revision !== item.revision)
    tables.erasures.put([revisionOf(earlier)], { revision: revisionOf(earlier) });
  tables.memories.put([item.id], item);
  countChange(tables);
}

/** From this commit on it is told to nobody. The rest of the store, and Honcho, follow. */
export function removeItem(tables: Tables, id: string, { withMessage }: { withMessage: boolean }): void {
  const item = tables.memories.getIntact([id]);
  tables.memories.remove([id]);
  countChange(tables);
  if (!item) return;
  const { source } = item;
  const message = withMessage && source.type === 'message' ? source : undefined;
  tables.erasures.put([revisionOf(item)], { revision: revisionOf(item), message });
  if (source.type === 'seed') tables.forgottenSeeds.put([id], true);
}

function countChange({ memoryChanges }: Tables): void {
  memoryChanges.put(['count'], (memoryChanges.getIntact(['count']) ?? 0) + 1);
}
