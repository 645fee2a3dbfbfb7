import { z } from 'zod';
import { optional } from './fields.js';

export const MemoryEntry = optional(
  z.strictObject({ read: z.boolean().default(false), write: z.boolean().default(false) }),
  {},
);
export type MemoryEntry = z.infer<typeof MemoryEntry>;
