// The owner's phone calls. No row holds text, a number or a PIN.
import { z } from 'zod';
import type { TableMaker } from './table.js';

export const Call = z.object({
  id: z.string(),
  /** Twilio's ID for it. A call of ours has none until Twilio has named it. */
  sid: z.string().optional(),
  direction: z.enum(['in', 'out']),
  /** A keyed digest of the owner, the numbers and the PIN that it began under. */
  binding: z.string(),
  at: z.number(),
  /** The serial of the last webhook that was taken in. */
  step: z.int(),
  /** With no webhook by then, it is over. */
  deadline: z.number(),
  /** When each wrong PIN was keyed. */
  wrongAt: z.array(z.number()),
  unlocked: z.object({ at: z.number(), step: z.int() }).optional(),
  /** When either side last said something. */
  activeAt: z.number(),
  /** The keys of the sends that wait to be said, in order. */
  queued: z.array(z.string()),
  /** The key of the send in the answer to `step`. */
  playing: z.string().optional(),
  /** The owner has said goodbye. */
  isLeaving: z.boolean().optional(),
  endedAt: z.number().optional(),
});
export type Call = z.infer<typeof Call>;

export function callTables(table: TableMaker) {
  return { calls: table<[call: string], Call>('calls', Call) };
}
