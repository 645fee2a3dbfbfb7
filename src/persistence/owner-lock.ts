import type { RootDatabase } from 'lmdb';
import { ThreadworkError } from '../errors.js';

/** LMDB tells processes apart, not callers within one. */
const ownedHere = new Set<string>();

/**
 * Makes this process the only owner of a data directory, and returns the function that lets go.
 *
 * The owner holds a reader slot in a small database of its own. LMDB ties a slot to a file lock that the kernel
 * drops with the process, so a killed owner is replaced at once, and a reused process ID fools nobody.
 */
export async function takeOwnership(lock: RootDatabase<unknown>, directory: string): Promise<() => Promise<void>> {
  const slot = lock.useReadTransaction();
  const rival = lock.transactionSync(() => {
    lock.readerCheck();
    const owner = lock.get('owner');
    const readers =
      lock
        .readerList()
        .match(/^ *\d+/gm)
        ?.map(Number) ?? [];
    const isAlive = owner === process.pid ? ownedHere.has(directory) : readers.some((pid) => pid === owner);
    if (isAlive) return Number(owner);
    lock.putSync('owner', process.pid);
    return undefined;
  });
  const close = () => {
    slot.done();
    return lock.close();
  };
  if (rival !== undefined) {
    await close();
    throw new ThreadworkError(
      'store_in_use',
      `The store in ${directory} is in use by process ${rival}. One process serves a workspace: stop that one first.`,
    );
  }
  ownedHere.add(directory);
  return () => {
    ownedHere.delete(directory);
    return close();
  };
}
