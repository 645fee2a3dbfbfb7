import { z } from 'zod';

/** What store-process.ts prints. */
export const Inspection = z.union([
  z.object({ type: z.enum(['unreadable', 'older', 'newer']) }),
  /** `tables` are those with damaged rows. */
  z.object({ type: z.literal('read'), rows: z.int(), damaged: z.int(), tables: z.array(z.string()) }),
]);
export type Inspection = z.infer<typeof Inspection>;
