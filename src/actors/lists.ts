import type { Label } from '../access/labels.js';
import type { Cells } from '../persistence/action-records.js';
import { digest } from '../text.js';
import { CELL_NAMES } from './actions/action.js';
import type { Read, Unreadable } from './channel.js';

/** The columns that the assistant knows the meaning of. */
export type Column = keyof Cells | 'title' | 'notes';

/** A List as it is configured. No API says who can see one, so its label is taken on trust. */
export interface ListEntry {
  id: string;
  label: Label;
  /** Repair items are filed in it, so a new task goes there only if it is named, or is the only one. */
  isForRepairs?: boolean;
  /** A column's name, key or ID, where its type does not settle which it is. `null`: this List has none. */
  columns: Partial<Record<Column, string | null>>;
}

export interface Task {
  id: string;
  /** Text is plain, with no markup, and empty when unset. */
  title: string;
  notes: string;
  cells: Cells;
  /** The set cells of every other column, which are read and never written. */
  others: { column: string; text: string }[];
  /** Whatever the service needs back in order to add to this item without loss. */
  native?: unknown;
}

export interface Layout {
  name: string;
  url?: string;
  /** The service's ID for each column that this List has. */
  columns: Partial<Record<Column, string>>;
  /** The options of its status column. */
  statuses: { label: string; value: string }[];
}

export interface Item {
  layout: Layout;
  task: Task;
}

/** `why: 'gone'` will not pass by itself, and then `problem` says what is wrong and who can mend it, with no List text. */
export type ListRead<T> = Read<T> & { problem?: string };

export type ListWrite =
  | { type: 'accepted'; item: string }
  /** These two are certainly not written. */
  | { type: 'refused'; code: string }
  | { type: 'retry_later'; cause: Unreadable }
  | { type: 'unknown' };

export interface Edit {
  cells: Partial<Cells>;
  /** A paragraph to add below the notes that are there. */
  note?: string;
}

/** Where a team keeps its tasks. Every read is a new one, no method throws, and a write makes at most one request. */
export interface Lists {
  /** Every item that is not archived, or a failure. It may wait a little for a rate limit, unless the signal aborts. */
  read(list: ListEntry, signal: AbortSignal): Promise<ListRead<{ layout: Layout; tasks: Task[] }>>;
  /** Undefined, if the item has been deleted or archived. */
  item(list: ListEntry, id: string): Promise<ListRead<Item | undefined>>;
  /** Writes just these cells of an item that was read a moment ago. It cannot be made to depend on that read. */
  update(list: ListEntry, read: Item, edit: Edit): Promise<ListWrite>;
  create(list: ListEntry, layout: Layout, edit: Edit & { title: string }): Promise<ListWrite>;
}

export function versionOf({ title, notes, cells }: Task): string {
  return digest(JSON.stringify([title, notes, CELL_NAMES.map((name) => cells[name])]));
}

/** Many Lists have no tick box, and say it with an option. */
export function doneOption({ columns, statuses }: Layout): string | undefined {
  return columns.completed
    ? undefined
    : statuses.find(({ label }) => /^\W*(?:done|completed?)\W*$/i.test(label))?.label;
}

export function isDone(layout: Layout, { completed, status }: Cells): boolean {
  return completed || status === doneOption(layout);
}
