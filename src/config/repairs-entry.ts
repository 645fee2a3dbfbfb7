import { z } from 'zod';
import { optional } from './fields.js';

export const RepairsEntry = optional(z.strictObject({}), {});
export type RepairsEntry = z.infer<typeof RepairsEntry>;
