// Which of a List's columns is which. Writing the wrong cell is worse than having no such column, so nothing is guessed.
import { z } from 'zod';
import type { Column, Layout, ListEntry } from '../actors/lists.js';
import { LIST_PROBLEMS, UNNAMED } from '../wording/lists.js';
import { lenientArray } from './lenient.js';

const SlackColumn = z.object({
  id: z.string(),
  key: z.string().catch(''),
  name: z.string().catch(''),
  type: z.string(),
  is_primary_column: z.boolean().catch(false),
  options: z
    .object({
      format: z.string().nullish(),
      choices: lenientArray(z.object({ value: z.string(), label: z.string() })).catch([]),
    })
    .catch({ choices: [] }),
});
export type SlackColumn = z.infer<typeof SlackColumn>;

/** A List is a file. */
export const ListFile = z.object({
  title: z.string().catch(''),
  permalink: z
    .url({ protocol: /^https?$/ })
    .optional()
    .catch(undefined),
  list_metadata: z.object({ schema: lenientArray(SlackColumn) }),
});
export type ListFile = z.infer<typeof ListFile>;

type Test = (column: SlackColumn) => boolean;

const typed =
  (...types: string[]): Test =>
  ({ type }) =>
    types.includes(type);
// A key outlives a renaming, so only the name says what a column means now.
const named =
  (pattern: RegExp, test: Test): Test =>
  (column) =>
    test(column) && pattern.test(wordsOf(column.name));

const isText = typed('text', 'rich_text');
const isBody: Test = (column) => isText(column) && !column.is_primary_column;
const isSingleSelect: Test = ({ type, options }) => type === 'select' && options.format !== 'multi_select';
const NOTES = /^(?:rich text )?(?:notes?|description|details)$/;

/** `holds`: what a setting may name. `signs`, surest first: the first that any column shows decides. */
const ROLES: { role: Column; holds: Test; signs: Test[] }[] = [
  { role: 'title', holds: isText, signs: [(column) => isText(column) && column.is_primary_column] },
  {
    role: 'assignees',
    holds: typed('todo_assignee', 'assignee', 'user'),
    signs: [
      typed('todo_assignee'),
      typed('assignee'),
      named(/^(?:assignees?|assigned(?: to)?|(?:task )?owners?|responsible)$/, typed('user')),
    ],
  },
  {
    role: 'completed',
    holds: typed('todo_completed', 'completed', 'checkbox'),
    signs: [typed('todo_completed'), typed('completed'), named(/^(?:done|completed?|finished)$/, typed('checkbox'))],
  },
  {
    role: 'due',
    holds: typed('todo_due_date', 'due_date', 'date'),
    signs: [
      typed('todo_due_date'),
      typed('due_date'),
      named(/^(?:due(?: date| by| on)?|date due|deadline)$/, typed('date')),
    ],
  },
  {
    role: 'status',
    holds: isSingleSelect,
    signs: [named(/^status$/, isSingleSelect), named(/^(?:task status|progress|stage|state)$/, isSingleSelect)],
  },
  {
    role: 'notes',
    holds: isText,
    signs: [named(NOTES, isBody), (column) => isBody(column) && NOTES.test(wordsOf(column.key))],
  },
];

export function layoutOf(list: ListEntry, file: ListFile): Layout | { problem: string } {
  const { schema } = file.list_metadata;
  const columns: Layout['columns'] = {};
  const isFree: Test = ({ id }) => !Object.values(columns).includes(id);

  for (const { role, holds } of ROLES) {
    const setting = list.columns[role];
    if (typeof setting !== 'string') continue;
    const matches = matching(schema, setting);
    const [column, rival] = matches.filter(holds);
    if (matches.length === 0) return { problem: LIST_PROBLEMS.noSuchColumn(list.id, role) };
    if (!column) return { problem: LIST_PROBLEMS.wrongType(list.id, role) };
    if (rival) return { problem: LIST_PROBLEMS.severalColumns(list.id, role) };
    if (!isFree(column)) return { problem: LIST_PROBLEMS.columnTaken(list.id, role) };
    columns[role] = column.id;
  }
  for (const { role, signs } of ROLES.filter((one) => list.columns[one.role] === undefined)) {
    const [column, rival] = firstFound(signs.map((sign) => schema.filter(isFree).filter(sign)));
    if (column && !rival) columns[role] = column.id;
  }
  const statuses = schema.find(({ id }) => id === columns.status)?.options.choices ?? [];
  return { name: file.title || UNNAMED.list, url: file.permalink, columns, statuses };
}

function matching(schema: readonly SlackColumn[], setting: string): SlackColumn[] {
  const by = (field: 'id' | 'name' | 'key') =>
    schema.filter((column) => column[field].trim().toLowerCase() === setting.toLowerCase());
  return firstFound([by('id'), by('name'), by('key')]);
}

function firstFound(groups: SlackColumn[][]): SlackColumn[] {
  return groups.find((group) => group.length > 0) ?? [];
}

/** "Done?" and ":calendar: Due_Date" are named "done" and "due date". */
function wordsOf(name: string): string {
  return name
    .toLowerCase()
    .replace(/:[\w+-]+:|[^\p{L}\p{N}]/gu, ' ')
    .replace(/ +/g, ' ')
    .trim();
}
