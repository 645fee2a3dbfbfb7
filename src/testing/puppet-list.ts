// A walk's own List and its people, so that a venue needs neither.
import { TEAM } from '../access/labels.js';
import type { Profile } from '../actors/channel.js';
import type { Layout, ListEntry, Lists, Task } from '../actors/lists.js';
import type { Cells } from '../persistence/action-records.js';
import { FAILING, hang, type Strings } from './strings.js';

export const LIST: ListEntry = { id: 'F0SAMPLE01', label: TEAM, columns: {} };
/** One word, so that no channel's markup changes it. */
export const TITLE = 'Sampletask';
export const TASK_CALL = { name: 'update_task', input: { task_id: 'Rec0SAMPLE1', completed: true } };

export const [COLLEAGUE, BYSTANDER] = ['U0COLLEAG1', 'U0BYSTAND1'];
export const OTHERS: readonly Profile[] = [
  { account: COLLEAGUE, name: 'Sample Colleague', standing: 'member', timeZone: 'UTC' },
  { account: BYSTANDER, name: 'Sample Bystander', standing: 'member', timeZone: 'UTC' },
];

const LAYOUT: Layout = {
  name: 'Samples',
  columns: { title: 'title', assignees: 'assignees', completed: 'completed', due: 'due' },
  statuses: [],
};

/** A List of one task. */
export interface Board {
  cells: Cells;
  /** Told of a write just before it lands. */
  onWrite(cells: Partial<Cells>): void;
}

export function puppetList(board: Board, strings: Strings): Lists {
  const id = TASK_CALL.input.task_id;
  const task = (): Task => ({ id, title: TITLE, notes: '', cells: board.cells, others: [] });
  return {
    read: () => Promise.resolve({ ok: true, value: { layout: LAYOUT, tasks: [task()] } }),
    item: async () =>
      (await strings.cue()) === 'list_read_fails' ? FAILING : { ok: true, value: { layout: LAYOUT, task: task() } },
    create: () => Promise.resolve({ type: 'refused', code: 'scripted' }),

    async update(_, __, { cells }) {
      const move = await strings.cue();
      if (move === 'write_is_refused') return { type: 'refused', code: 'scripted' };
      if (move === 'write_is_put_off') return { type: 'retry_later', cause: FAILING };
      if (move === 'write_request_is_lost') return { type: 'unknown' };
      board.onWrite(cells);
      board.cells = { ...board.cells, ...cells };
      if (move === 'kill_after_write') return hang(strings);
      return move === 'write_response_is_lost' ? { type: 'unknown' } : { type: 'accepted', item: id };
    },
  };
}
