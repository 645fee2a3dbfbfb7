// What people read about tasks. Anything from a List is passed through `literal`, so it stays text.
import type { Column, Layout } from '../actors/lists.js';
import type { NameOf } from '../actors/names.js';
import { dayOf } from '../dates.js';
import { literal } from '../markdown.js';
import type { Cells } from '../persistence/action-records.js';
import type { SeenTask } from '../tools/task-board.js';

const TITLE_CHARS = 200;

export const COLUMNS: Record<Column, string> = {
  title: 'Task',
  completed: 'Completed',
  status: 'Status',
  due: 'Due',
  assignees: 'Assignee',
  notes: 'Notes',
};

export function titleOf(title: string): string {
  const letters = Array.from(title.trim());
  const short = letters.length > TITLE_CHARS ? `${letters.slice(0, TITLE_CHARS).join('')}…` : letters.join('');
  return `**${literal(short) || 'Untitled task'}**`;
}

export function valueOf(name: keyof Cells, cells: Partial<Cells>, nameOf: NameOf): string {
  if (name === 'completed') return cells.completed ? 'yes' : 'no';
  if (name === 'assignees') return literal(cells.assignees?.map(nameOf).join(', ') || 'nobody');
  if (name === 'due') return cells.due ? dayOf(cells.due) : 'none';
  return literal(cells.status ?? 'none');
}

/** One line of a list of tasks. With `nameOf`, it says whose it is. */
export function taskLine({ title, cells }: Pick<SeenTask, 'title' | 'cells'>, nameOf?: NameOf): string {
  const facts = [
    nameOf && valueOf('assignees', cells, nameOf),
    cells.status && literal(cells.status),
    cells.due && `due ${dayOf(cells.due)}`,
  ];
  return [titleOf(title), ...facts.filter(Boolean)].join(' · ');
}

const list = ({ name }: Layout) => `_${literal(name.trim())}_`;
const bullets = (lines: readonly string[], total: number) =>
  [...lines.map((line) => `- ${line}`), ...(total > lines.length ? [`- and ${total - lines.length} more`] : [])].join(
    '\n',
  );

export const TASKS = {
  noList: 'There is no task List that I can use here. Whoever runs me can name one under `lists` in my configuration.',
  unreadable: "I couldn't read the task List just now. Please try again in a minute.",
  from: 'From',
  notChanged: "I haven't changed anything.",
  noLongerShown: "I can't show that here now, since who may read it has changed. Please ask again.",
  open: (lines: readonly string[], total: number, everyone: boolean) =>
    total === 0
      ? everyone
        ? 'There are no open tasks.'
        : "You have no open tasks that I can show here. `tasks all` shows everyone's."
      : `${everyone ? 'Open tasks' : 'Your open tasks'}:\n\n${bullets(lines, total)}`,
  noMatch: {
    done: "I can't find a task of that name. `tasks all` lists them.",
    due: "I can't find a task and a date in that. Try `due badges Friday`. `tasks all` lists the tasks.",
  },
  which: (lines: readonly string[], total: number) =>
    `That fits ${total} tasks, so I haven't changed any. Please say it again with more of the name, or with the ID:\n\n${bullets(lines, total)}`,
  alreadySo: (title: string) => `${titleOf(title)} is like that already, so I haven't changed it.`,
  date: {
    unknown: "I can't tell which day that is. Please give one like Friday or 5 March.",
    ambiguous: 'That date could be read day first or month first. Please write it like 5 March.',
  },
  whichStatus: (layout: Layout) =>
    `The status in ${list(layout)} must be one of: ${layout.statuses.map(({ label }) => literal(label)).join(', ')}.`,
  noColumn: (layout: Layout, column: Column) =>
    `I can't tell which column of ${list(layout)} is "${COLUMNS[column]}". If it has one, whoever runs me can name it under \`columns\`.`,
  widerReaders: (layout: Layout) =>
    `I haven't written that text to ${list(layout)}: not everyone who can read the List may read this conversation and what I have seen in it. Please type it into the List yourself, or ask me in a channel that all its readers can see.`,
  readersUnknown: (layout: Layout) =>
    `I couldn't check who can read ${list(layout)}, so I haven't written that text to it. Please try again in a minute.`,
  tooManyOpen: 'Too many proposals in this thread are waiting for a decision. Please ask in a new thread.',
};
