// From what someone wishes to the exact cells. Tools and commands both prepare their actions here.
import type { Labelled } from '../access/gate.js';
import { differences, timesNoted, wordsIn } from '../actors/actions/action.js';
import { doneOption, type Column, type Layout } from '../actors/lists.js';
import { dateIn } from '../dates.js';
import type { Cells, TaskUpdate } from '../persistence/action-records.js';
import { TASKS } from '../wording/tasks.js';
import type { SeenTask } from './task-board.js';

/** In place of a date or a status, it clears the cell. A null would not do: some models send one for every unused field. */
const NONE = 'none';

export interface Wish {
  completed?: boolean | null;
  /** As it was said: "Friday", or 2027-03-05. */
  due?: string | null;
  status?: string | null;
  assignees?: readonly string[];
  hasNote?: boolean;
}

/** When and where it was asked, which says what day "Friday" is. */
export interface Moment {
  at: number;
  timeZone: string;
}

export function cellsFor(layout: Layout, wish: Wish, { at, timeZone }: Moment): Partial<Cells> | { problem: string } {
  const cells: Partial<Cells> = {};
  const done = doneOption(layout);
  const status = wish.status?.trim() || (wish.completed ? done : undefined);
  if (typeof wish.completed === 'boolean' && !done) cells.completed = wish.completed;
  if (wish.completed === false && done && !status) return { problem: TASKS.whichStatus(layout) };
  if (wish.assignees) cells.assignees = [...new Set(wish.assignees)].toSorted();
  if (status) {
    const option = layout.statuses.find(({ label }) => label.trim().toLowerCase() === status.trim().toLowerCase());
    if (!option && layout.columns.status && !isNone(status)) return { problem: TASKS.whichStatus(layout) };
    cells.status = option?.label ?? null;
  }
  if (wish.due?.trim()) {
    const day = isNone(wish.due) ? { date: null } : dateIn(wish.due, at, timeZone);
    if ('problem' in day) return { problem: TASKS.date[day.problem] };
    cells.due = day.date;
  }
  const needed: Column[] = ['completed', 'status', 'due', 'assignees', 'notes'];
  const missing = needed.find(
    (column) => (column === 'notes' ? wish.hasNote : column in cells) && !layout.columns[column],
  );
  return missing ? { problem: TASKS.noColumn(layout, missing) } : cells;
}

/** Nothing, if the task is like that already. */
export function updateOf(task: SeenTask, wanted: Partial<Cells>, note?: Labelled<string>): TaskUpdate | undefined {
  const changed = differences(task.cells, wanted);
  if (changed.length === 0 && !note) return undefined;
  return {
    type: 'update',
    list: task.list.entry.id,
    evidence: task.list.evidence,
    item: task.id,
    title: task.name,
    before: task.cells,
    version: task.version,
    cells: Object.fromEntries(changed.map((name) => [name, wanted[name]])),
    note,
    noted: note && timesNoted(task.notes, wordsIn(note)),
  };
}

export function isNone(words: string): boolean {
  return words.trim().toLowerCase() === NONE;
}
