// Every outward act, and what came of it.
import { z } from 'zod';
import { Evidence } from '../access/gate.js';
import { Request, Write, WriteReceipt } from './action-records.js';
import { Destination, Text } from './records.js';

/** An outward act, on record before it is tried. */
export const Effect = z.object({
  key: z.string(),
  input: z.string(),
  /** For a write: where it is reported, and what it does, in words. */
  destination: Destination,
  payload: Text,
  /** Who asked, and when. It is kept here too, since a deleted input keeps neither. */
  requester: z.string(),
  askedAt: z.number(),
  /** The turn that drafted it. A fixed notice has none. */
  turn: z.int().optional(),
  /**
   * Set if the application wrote it from a List or an action. No turn can be run again for it, so if its readers may
   * no longer read it, they get `fallback`, which anyone may read.
   */
  rendered: z.object({ evidence: z.array(Evidence), fallback: z.string() }).optional(),
  /** The message that asked for the actions in it. */
  request: Request.optional(),
  write: Write.optional(),
  /** The proposal whose card it is, or whose card it tells of. */
  proposal: z.string().optional(),
});
export type Effect = z.infer<typeof Effect>;

export const VERDICTS = ['sent', 'again', 'drop'] as const;

/** The owner's word on a delivery whose outcome was unknown. */
export const Settled = z.object({ as: z.enum(VERDICTS), by: z.string(), at: z.number() });
export type Settled = z.infer<typeof Settled>;

export const Receipt = z.object({
  key: z.string(),
  input: z.string(),
  at: z.number(),
  /**
   * `dropped`: certainly not posted, and given up. `unknown`: perhaps posted, and never sent again.
   * `withdrawn`: the input itself was deleted or stopped.
   */
  outcome: z.enum(['sent', 'refused', 'dropped', 'unknown', 'withdrawn']),
  /** The posted message's ID. */
  message: z.string().optional(),
  /** It was found by reading the service, after its outcome had been unknown. */
  reconciled: z.boolean().optional(),
  /** Someone has since deleted the post. */
  deleted: z.boolean().optional(),
  reason: z.string().optional(),
  write: WriteReceipt.optional(),
  settled: Settled.optional(),
});
export type Receipt = z.infer<typeof Receipt>;
