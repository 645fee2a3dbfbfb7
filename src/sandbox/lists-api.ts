import { z } from 'zod';
import { kindOf, textIn, type Cell, type ListItem, type SandboxList } from './list.js';
import { needs, page, parsed, refuse, type Method } from './request.js';
import type { Json, Workspace } from './workspace.js';

const Given = z.looseObject({ column_id: z.string() });
const Updates = z
  .array(Given.extend({ row_id: z.string() }))
  .min(1)
  .max(100);

const Leaf = z.looseObject({ type: z.string(), text: z.string().min(1).optional() });
const Part = z.looseObject({ type: z.string().startsWith('rich_text_'), elements: z.array(Leaf) });
const RichText = z.array(z.looseObject({ type: z.literal('rich_text'), elements: z.array(Part) }));

const Columns = z.array(
  z.object({ key: z.string(), name: z.string(), type: z.string(), is_primary_column: z.boolean().optional() }),
);
const TODO_COLUMNS = Object.entries({
  todo_completed: 'Completed',
  todo_assignee: 'Assignee',
  todo_due_date: 'Due Date',
}).map(([key, name]) => ({ key, name, type: key }));

export const LIST_METHODS: Record<string, Method> = {
  'slackLists.create'(workspace, { name, schema = '[]', todo_mode }) {
    needs(workspace, 'lists:write');
    if (workspace.plan === 'free') refuse('lists_disabled_user_team');
    const given = [...parsed(Columns, schema, 'invalid_schema'), ...(todo_mode === 'true' ? TODO_COLUMNS : [])];
    const columns = given.map((column, index) => ({ ...column, id: `Col${index}` }));
    const id = `F${workspace.nextTs().replace('.', '')}`;
    workspace.addList(id, name ?? refuse('invalid_arguments'), columns);
    return { list_id: id, list_metadata: { schema: columns } };
  },

  'slackLists.access.set'(workspace, { list_id, access_level = '', user_ids, channel_ids }) {
    const list = find(workspace, list_id, 'write');
    if (!['read', 'write', 'owner'].includes(access_level)) refuse('invalid_arguments');
    for (const id of parsed(z.array(z.string()), user_ids ?? channel_ids, 'invalid_arguments'))
      list.shares.set(id, access_level);
    return {};
  },

  'files.delete'(workspace, { file = '' }) {
    needs(workspace, 'files:write');
    if (!workspace.lists.delete(file)) refuse('file_not_found');
    return {};
  },

  'slackLists.items.delete'(workspace, { list_id, id = '' }) {
    const list = find(workspace, list_id, 'write');
    list.remove(list.items.has(id) ? id : refuse('record_not_found'));
    return {};
  },

  'slackLists.items.list'(workspace, args) {
    const list = find(workspace, args.list_id, 'read');
    const items = [...list.items.values()].filter(
      ({ state }) => state === (args.archived === 'true' ? 'archived' : 'active'),
    );
    const rows = items.map((item) => rowOf(list, item));
    // Unlike the other methods that page, it has only the cursor.
    return { ...page('items', rows, args), has_more: undefined };
  },

  'slackLists.items.info'(workspace, { list_id, id = '' }) {
    const list = find(workspace, list_id, 'read');
    const item = list.items.get(id) ?? refuse('record_not_found');
    if (item.state === 'deleted') refuse('record_deleted');
    return { list: fileOf(list), record: rowOf(list, item), subtasks: [] };
  },

  'slackLists.items.update'(workspace, { list_id, cells }) {
    const list = find(workspace, list_id, 'write');
    const updates = parsed(Updates, cells, 'invalid_arguments').map(({ row_id, column_id, ...cell }) => {
      if ((list.items.get(row_id) ?? refuse('invalid_row_id')).state === 'deleted') refuse('row_not_found');
      check(workspace, list, column_id, cell);
      return { row_id, column_id, cell };
    });
    for (const { row_id, column_id, cell } of updates) list.put(row_id, column_id, cell);
    return {};
  },

  'slackLists.items.create'(workspace, { list_id, initial_fields = '[]' }) {
    const list = find(workspace, list_id, 'write');
    const fields = parsed(z.array(Given), initial_fields, 'invalid_arguments');
    for (const { column_id, ...cell } of fields) check(workspace, list, column_id, cell);
    const id = list.add();
    for (const { column_id, ...cell } of fields) list.put(id, column_id, cell);
    return { item: rowOf(list, list.items.get(id) ?? refuse('internal_error')) };
  },
};

export function fileOf({ id, title, columns, access }: SandboxList): Json {
  return {
    id,
    title,
    name: 'list',
    mimetype: 'application/vnd.slack-list',
    filetype: 'list',
    mode: 'list',
    access,
    permalink: `https://sandbox.slack.example/lists/T0SANDBOX1/${id}`,
    list_metadata: { schema: columns.map((column) => ({ is_primary_column: false, ...column })) },
  };
}

function find(workspace: Workspace, id = '', use: 'read' | 'write'): SandboxList {
  needs(workspace, `lists:${use}`);
  if (workspace.plan === 'free') refuse('lists_disabled_user_team');
  const list = workspace.lists.get(id);
  if (!list || list.access === 'none') refuse('list_not_found');
  if (use === 'write' && list.access === 'read') refuse('permission_denied');
  return list;
}

function check(workspace: Workspace, list: SandboxList, columnId: string, cell: Cell): void {
  const column = list.columns.find(({ id }) => id === columnId) ?? refuse('invalid_column_id');
  const kind = kindOf(column);
  const value = cell[kind];
  if (Object.keys(cell).join() !== kind) refuse('invalid_input_type');
  if (kind === 'checkbox' ? typeof value !== 'boolean' : !Array.isArray(value)) refuse('invalid_input_type');
  if (kind === 'rich_text' && !RichText.safeParse(value).success) refuse('invalid_blocks');
  const all = [value].flat();
  if (all.length > 1 && column.options?.format?.startsWith('single_')) refuse('over_cell_fields_limit');
  for (const one of all) {
    if (kind === 'user' && !workspace.users.has(String(one))) refuse('user_not_found');
    if (kind === 'date' && !z.iso.date().safeParse(one).success) refuse('invalid_date');
    if (kind === 'select' && !column.options?.choices?.some((choice) => choice.value === one))
      refuse('invalid_option_id');
  }
}

function rowOf(list: SandboxList, { id, cells, state, createdAt, updatedAt }: ListItem): Json {
  const fields = list.columns.flatMap(({ id: column_id, key }) => {
    const cell = cells.get(column_id);
    if (!cell) return [];
    const read = cell.rich_text
      ? { value: JSON.stringify(cell.rich_text), text: textIn(cell.rich_text) }
      : { value: cell.checkbox ?? Object.values(cell).flat().map(String).join() };
    return [{ key, column_id, ...read, ...cell }];
  });
  return {
    id,
    list_id: list.id,
    date_created: Math.floor(createdAt / 1000),
    updated_timestamp: String(Math.floor(updatedAt / 1000)),
    fields,
    ...(state === 'archived' && { archived: true }),
  };
}
