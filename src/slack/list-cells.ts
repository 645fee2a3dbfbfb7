// A List's cells, as Slack gives them and as it takes them.
import { z } from 'zod';
import type { Column, Edit, Layout, Task } from '../actors/lists.js';
import { TICKED } from '../wording/lists.js';
import { lenientArray } from './lenient.js';
import type { SlackColumn } from './list-columns.js';
import { SlackId } from './messages.js';
import { linkText, plainOf, RichNode, richText, withParagraph, type NameOf } from './rich-text.js';

/** Slack gives most values in an array and some bare, and its documents disagree on which. An odd one reads as unset. */
const values = <T>(value: z.ZodType<T>) => z.preprocess((given) => [given].flat(), lenientArray(value)).default([]);

const Field = z.object({
  column_id: z.string(),
  text: z.string().catch(''),
  /** `null`: there is something, and it cannot be parsed. */
  rich_text: z
    .preprocess((blocks) => blocks ?? [], z.array(RichNode))
    .nullable()
    .default([])
    .catch(null),
  user: values(SlackId),
  checkbox: values(z.boolean()),
  date: values(z.iso.date()),
  select: values(z.string()),
  number: values(z.number()),
  rating: values(z.number()),
  email: values(z.string()),
  phone: values(z.string()),
  link: values(z.object({ originalUrl: z.string(), displayName: z.string().nullish() })),
  message: values(z.object({ value: z.string() })),
});
type Field = z.infer<typeof Field>;

export const Row = z.object({
  id: SlackId,
  archived: z.boolean().catch(false),
  fields: lenientArray(Field).default([]),
});
export type Row = z.infer<typeof Row>;

/** The notes as they are, to add to. */
const Native = z.array(RichNode);

export function taskOf(row: Row, schema: readonly SlackColumn[], layout: Layout, nameOf: NameOf): Task {
  const fields = new Map(row.fields.map((field) => [field.column_id, field]));
  const cell = (column: Column) => fields.get(layout.columns[column] ?? '');
  const known = new Set(Object.values(layout.columns));
  const [status] = cell('status')?.select ?? [];
  return {
    id: row.id,
    title: textOf(cell('title'), nameOf),
    notes: textOf(cell('notes'), nameOf),
    cells: {
      assignees: [...new Set(cell('assignees')?.user)].toSorted(),
      completed: cell('completed')?.checkbox[0] ?? false,
      due: cell('due')?.date[0] ?? null,
      status: status === undefined ? null : labelOf(status, layout.statuses),
    },
    others: schema.flatMap((column) => {
      const field = known.has(column.id) ? undefined : fields.get(column.id);
      const text = field && readable(field, column, nameOf);
      return text ? [{ column: column.name, text }] : [];
    }),
    native: blocksOf(cell('notes')),
  };
}

function blocksOf(field: Field | undefined): RichNode[] | null {
  if (!field) return [];
  return field.rich_text?.length === 0 && field.text ? richText(field.text) : field.rich_text;
}

function textOf(field: Field | undefined, nameOf: NameOf): string {
  // `text` is markup, with accounts' IDs in it, so it is only the last resort.
  return field?.rich_text?.length ? plainOf(field.rich_text, nameOf) : (field?.text ?? '');
}

function labelOf(value: string, choices: Layout['statuses']): string {
  return choices.find((choice) => choice.value === value)?.label ?? value;
}

/** Files, channels and votes come as bare IDs, and are left out. */
function readable(field: Field, column: SlackColumn, nameOf: NameOf): string {
  const parts = [
    textOf(field, nameOf),
    ...field.user.map((account) => nameOf(account)),
    ...field.select.map((value) => labelOf(value, column.options.choices)),
    ...field.link.map(({ originalUrl, displayName }) => linkText(originalUrl, displayName)),
    ...field.message.map(({ value }) => value),
    ...[field.date, field.number, field.rating, field.email, field.phone].flat().map(String),
    field.checkbox[0] ? TICKED : '',
  ];
  return parts.filter(Boolean).join(', ');
}

export type WireCell = { column_id: string } & Record<string, unknown>;

/** The cells that make an edit, or why it cannot be made whole. `native` is that of the task that it adds to. */
export function wireCells(
  layout: Layout,
  { cells: { assignees, completed, due, status }, note, title }: Edit & { title?: string },
  native: unknown,
): WireCell[] | { code: string } {
  const wanted: [Column, Record<string, unknown>][] = [];
  if (title !== undefined) wanted.push(['title', { rich_text: richText(title) }]);
  if (assignees !== undefined) wanted.push(['assignees', { user: assignees }]);
  if (completed !== undefined) wanted.push(['completed', { checkbox: completed }]);
  if (due !== undefined) wanted.push(['due', { date: due === null ? [] : [due] }]);
  if (status !== undefined) {
    const option = layout.statuses.find(({ label }) => label === status);
    if (status !== null && !option) return { code: 'invalid_option_id' };
    wanted.push(['status', { select: option ? [option.value] : [] }]);
  }
  if (note) {
    const notes = Native.safeParse(native);
    // Writing the cell would lose what is in it.
    if (!notes.success) return { code: 'unreadable_notes' };
    wanted.push(['notes', { rich_text: withParagraph(notes.data, note) }]);
  }
  const cells = wanted.map(([column, value]) => ({ column_id: layout.columns[column] ?? '', ...value }));
  return cells.every(({ column_id }) => column_id) ? cells : { code: 'column_not_found' };
}
