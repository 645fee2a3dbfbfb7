import { z } from 'zod';
import { ListId, optional } from './fields.js';

export const RepairsEntry = optional(
  z.strictObject({ list: optional(ListId.optional(), undefined) }, 'must be like { list: F012AB3CD }'),
  {},
);
export type RepairsEntry = z.infer<typeof RepairsEntry>;
