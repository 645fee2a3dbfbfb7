import { holdsBankDetails } from '../access/bank-details.js';
import { Labelled, type Evidence, type Gate } from '../access/gate.js';
import { barsBankDetails } from '../access/labels.js';
import type { Clearance } from '../access/labels.js';
import type { Policy } from '../access/policy.js';
import { listEvidence } from '../actors/actions/list-evidence.js';
import { listsOf, type SightingParts } from '../actors/actions/list-sightings.js';
import { isDone, versionOf, type Layout, type ListEntry, type Task } from '../actors/lists.js';
import { TASKS } from '../wording/tasks.js';

export interface BoardParts extends SightingParts {
  lists: () => readonly ListEntry[];
  policy: () => Policy;
}

export interface SeenList {
  entry: ListEntry;
  layout: Layout;
  evidence: Evidence;
}

/** A task without the cells that its reader may not read, which look like unset ones. */
export interface SeenTask extends Omit<Task, 'native'> {
  list: SeenList;
  isDone: boolean;
  /** Its title, under that cell's own labels. */
  name: Labelled<string>;
  /** Of the whole item. It is never shown. */
  version: string;
}

export interface Board {
  lists: SeenList[];
  /** Open ones first, and among those the soonest due. */
  tasks: SeenTask[];
  /** Why a permitted List is not among `lists`. */
  problems: string[];
}

export function listsFor({ channel, lists }: BoardParts, clearance: Clearance): ListEntry[] {
  return channel.lists ? lists().filter(({ label }) => clearance.includes(label)) : [];
}

/** Reads the Lists that the gate permits, as they are now. A forbidden one is not even asked for. */
export async function readBoard(parts: BoardParts, gate: Gate, signal: AbortSignal): Promise<Board> {
  const board: Board = { lists: [], tasks: [], problems: [] };
  for (const entry of listsFor(parts, gate.clearance)) {
    const result = await listsOf(parts)?.read(entry, signal);
    // With no origin, so that each new read has the audience checked before a model sees it.
    const read = gate.admit(new Labelled(result, [entry.label]));
    if (!read?.ok) {
      board.problems.push(read?.problem ?? TASKS.unreadable);
      continue;
    }
    const { layout, tasks } = read.value;
    const list = { entry, layout, evidence: listEvidence(entry, layout) };
    gate.admit(new Labelled(layout, [entry.label], list.evidence));
    board.lists.push(list);
    const forBank = listEvidence(entry, layout, parts.policy().bankDetails);
    board.tasks.push(...tasks.map((task) => seen(task, list, forBank, gate)));
  }
  const rank = ({ isDone: done, cells }: SeenTask) => `${Number(done)}${cells.due ?? 'none'}`;
  board.tasks.sort((a, b) => rank(a).localeCompare(rank(b)));
  return { ...board, problems: [...new Set(board.problems)] };
}

function seen(task: Task, list: SeenList, forBank: Evidence, gate: Gate): SeenTask {
  const cell = (text: string, captions: string[]) => {
    if (!holdsBankDetails(text, captions)) return text;
    return barsBankDetails(gate.clearance) ? '' : (gate.admit(new Labelled(text, forBank.labels, forBank)) ?? '');
  };
  const title = cell(task.title, []);
  const isBankTitle = holdsBankDetails(task.title, []);
  // A title may say what a bare number is, unless some readers cannot see it.
  const captions = isBankTitle ? [] : [title];
  return {
    id: task.id,
    cells: task.cells,
    title,
    notes: cell(task.notes, captions),
    others: task.others
      .map(({ column, text }) => ({ column, text: cell(text, [...captions, column]) }))
      .filter(({ text }) => text !== ''),
    list,
    isDone: isDone(list.layout, task.cells),
    name: new Labelled(title, (isBankTitle && title ? forBank : list.evidence).labels),
    version: versionOf(task),
  };
}
