import { z } from 'zod';
import type { ListEntry } from '../actors/lists.js';
import { Audience, labelOf, ListId, optional } from './fields.js';

const NONE = 'none';
const COLUMN = `must be a column's name, key or ID, or the word ${NONE}`;

const Override = z
  .string(COLUMN)
  .trim()
  .min(1, COLUMN)
  .transform((name) => (name.toLowerCase() === NONE ? null : name))
  .optional();

export const ListFields = z.strictObject(
  {
    id: ListId,
    audience: Audience,
    columns: optional(
      z.strictObject(
        { title: Override, assignee: Override, completed: Override, due: Override, status: Override, notes: Override },
        'must be like { due: Deadline }',
      ),
      {},
    ),
  },
  'must be like { id: F012AB3CD, audience: team }',
);

export function listOf({ id, audience, columns: { assignee, ...columns } }: z.infer<typeof ListFields>): ListEntry {
  return {
    id,
    label: labelOf(audience),
    columns: { ...columns, ...(assignee !== undefined && { assignees: assignee }) },
  };
}
