// The ledger: whichever back end is configured, an item exists only if it is here, and with the labels given here.
import { z } from 'zod';
import { storedLabelled } from '../access/gate.js';
import { Thread } from './records.js';
import type { TableMaker } from './table.js';

const SaidIn = z.object({ type: z.literal('message'), id: z.string(), thread: Thread });

export const Memory = z.object({
  id: z.string(),
  /** Moves on when its message is edited. */
  revision: z.number(),
  text: storedLabelled(z.string()),
  /** It was said where every full member of the workspace could read it. */
  isOpen: z.boolean(),
  hasBankDetails: z.boolean(),
  /** A seed's author may have no account. */
  author: z.object({ name: z.string(), account: z.string().optional() }),
  /** The day that it is credited to, as it is shown. */
  date: z.string(),
  at: z.number(),
  source: z.discriminatedUnion('type', [SaidIn, z.object({ type: z.literal('seed'), name: z.string() })]),
});
export type Memory = z.infer<typeof Memory>;

/** An item's words are gone from the ledger, and have still to be taken out of what was made from them. */
export const Erasure = z.object({
  /** As evidence names it. */
  revision: z.string(),
  /** The message that asked to remember it, if our copy of that goes too. */
  message: SaidIn.optional(),
  /** Set once the whole store has been gone through: the turns that were under way then, and may yet store the words. */
  underWay: z.array(z.object({ owner: z.string(), attempt: z.int() })).optional(),
});
export type Erasure = z.infer<typeof Erasure>;

/** An item as Honcho holds it. The row comes first, so that a create of unknown outcome is looked for. */
export const Copy = z.object({
  workspace: z.string(),
  revision: z.string(),
  conclusion: z.string().optional(),
  /** A digest of the settings that its workspace was given. */
  settings: z.string(),
  at: z.number(),
});
export type Copy = z.infer<typeof Copy>;

export function memoryTables(table: TableMaker) {
  return {
    memories: table<[id: string], Memory>('memories', Memory),
    /** Counts the changes to `memories`, so that a reader knows when to read them again. */
    memoryChanges: table<[name: 'count'], number>('memory_changes', z.int()),
    /** So that applying a review again does not bring back what was forgotten since. */
    forgottenSeeds: table<[id: string], true>('forgotten_seeds', z.literal(true)),
    erasures: table<[revision: string], Erasure>('erasures', Erasure),
    memoryCopies: table<[server: string, workspace: string, revision: string], Copy>('memory_copies', Copy),
  };
}
