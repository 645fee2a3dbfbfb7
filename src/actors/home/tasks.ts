import { listsFor, readBoard, type BoardParts } from '../../tools/task-board.js';
import { HOME } from '../../wording/home.js';
import { taskLine, TASKS } from '../../wording/tasks.js';
import type { ListReads, WholeList } from './list-reads.js';
import type { HomeEntry } from './page.js';
import { andMore, type Sight } from './sight.js';

const TASKS_SHOWN = 20;
const NOT_READ: WholeList = { ok: false, why: 'failing', code: 'not_read' };

export type Fetched = Awaited<ReturnType<ListReads['read']>>;

const gateForLists = ({ lists }: BoardParts, sight: Sight) => sight.gateFor(lists().map(({ label }) => [label]));

/** The slow part, which comes first so that the clearance can be read again after it. A forbidden List is not asked for. */
export async function fetchLists(parts: BoardParts, reads: ListReads, sight: Sight): Promise<Fetched> {
  const { lists } = parts.channel;
  const gate = await gateForLists(parts, sight);
  return gate && lists ? reads.read(lists, listsFor(parts, gate.clearance), sight.account) : new Map();
}

export async function taskEntries(parts: BoardParts, fetched: Fetched, sight: Sight): Promise<HomeEntry[]> {
  const { channel } = parts;
  const gate = await gateForLists(parts, sight);
  if (!gate) return [{ markdown: HOME.tasks.unreadable }];
  if (!channel.lists || listsFor(parts, gate.clearance).length === 0) return [{ markdown: HOME.tasks.noList }];
  if ('notBefore' in fetched) return [{ markdown: HOME.tasks.later }];

  const read = ({ id }: { id: string }) => Promise.resolve(fetched.get(id) ?? NOT_READ);
  const fromFetched = { ...parts, channel: { ...channel, lists: { ...channel.lists, read } } };
  const { lists, tasks, problems } = await readBoard(fromFetched, gate, new AbortController().signal);
  const own = tasks.filter(({ isDone, cells }) => !isDone && cells.assignees.includes(sight.account));
  const entries: HomeEntry[] = [
    ...own.slice(0, TASKS_SHOWN).map((task) => ({
      markdown: taskLine(task),
      details: lists.length > 1 ? [task.list.layout.name] : [],
    })),
    ...andMore(own.length, TASKS_SHOWN),
    ...problems.map((problem) => ({ markdown: problem === TASKS.unreadable ? HOME.tasks.unreadable : problem })),
  ];
  return entries.length > 0 ? entries : [{ markdown: HOME.tasks.none }];
}
