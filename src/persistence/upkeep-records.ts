// What a restore and retention leave behind, so that nothing is answered twice. Nothing here holds text.
import { z } from 'zod';
import type { Thread } from './records.js';
import type { ReadTables } from './store.js';
import type { TableMaker } from './table.js';

export const Restore = z.object({
  /** Whatever was asked before this may have been dealt with by a store that is lost. */
  at: z.number(),
  backupAt: z.number(),
  /** It has not been started yet. Its first start moves `at` on to that moment. */
  isUnused: z.boolean().optional(),
  /** The keys of the writes that the backup held with no receipt. */
  writes: z.array(z.string()),
});
export type Restore = z.infer<typeof Restore>;

/** How far this machine's clock may differ from the service's. */
export const SKEW_MS = 3_600_000;

export function upkeepTables(table: TableMaker) {
  return {
    restores: table<[name: 'latest'], Restore>('restores', Restore),
    /** For each thread that retention has emptied, the time of the latest message that it removed. */
    removed: table<[conversation: string, thread: string], number>('removed', z.number()),
  };
}

export function restoreOf({ restores }: ReadTables): Restore | undefined {
  return restores.getIntact(['latest']);
}

export function wasRemoved({ removed }: ReadTables, { thread, at }: { thread: Thread; at: number }): boolean {
  return at <= (removed.get([thread.conversation, thread.thread]) ?? -1);
}
