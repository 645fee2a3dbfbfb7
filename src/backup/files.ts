import { chmodSync, closeSync, copyFileSync, fsyncSync, openSync } from 'node:fs';
import { ThreadworkError } from '../errors.js';

/** Puts a file, or a folder's list of names, on disk. */
export function flush(path: string): void {
  const descriptor = openSync(path, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export function copyPrivately(from: string, to: string): void {
  copyFileSync(from, to);
  chmodSync(to, 0o600);
  flush(to);
}

/** Words a failure of the disk or of LMDB for the operator. */
export async function explaining<T>(say: (cause: string) => string, action: () => Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    if (error instanceof ThreadworkError || !(error instanceof Error)) throw error;
    throw new ThreadworkError('store_unwritable', say(error.message));
  }
}
