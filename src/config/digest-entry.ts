import { z } from 'zod';
import { optional } from './fields.js';

export const DigestEntry = optional(z.strictObject({}), {});
export type DigestEntry = z.infer<typeof DigestEntry>;
