// How another process finds the running one. The store's lock says whether it lives, and the note only where it listens.
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { open } from 'lmdb';
import { z } from 'zod';
import { codeOf, ThreadworkError } from '../errors.js';
import { HEALTH } from '../wording/operations.js';

const FILE = 'health.json';
const Note = z.object({ pid: z.int(), port: z.int().min(1).max(65_535) });

export function writeNote(dataDir: string, port: number): void {
  writeFileSync(join(dataDir, FILE), `${JSON.stringify({ pid: process.pid, port })}\n`, { mode: 0o600 });
}

export function removeNote(dataDir: string): void {
  rmSync(join(dataDir, FILE), { force: true });
}

/** The process that owns the store, if one does. A note that a killed one left names another, and is ignored. */
export async function findRuntime(dataDir: string): Promise<{ pid: number; port?: number } | undefined> {
  const pid = await ownerOf(dataDir);
  if (pid === undefined) return undefined;
  try {
    const note = Note.parse(JSON.parse(readFileSync(join(dataDir, FILE), 'utf8')));
    return note.pid === pid ? note : { pid };
  } catch {
    return { pid };
  }
}

/** Reads the lock of `takeOwnership` without taking it, so a start at the same moment is not refused. */
async function ownerOf(dataDir: string): Promise<number | undefined> {
  const path = join(dataDir, 'owner.mdb');
  try {
    if (!statSync(path, { throwIfNoEntry: false })) return undefined;
  } catch (error) {
    // A service often runs as a user of its own, and nobody else may enter its folder.
    throw new ThreadworkError('store_unreadable', HEALTH.closedFolder(dataDir, codeOf(error)));
  }
  const lock = open<unknown>({ path, encoding: 'json', noSubdir: true, readOnly: true });
  try {
    lock.readerCheck();
    const readers = lock.readerList().match(/^ *\d+/gm) ?? [];
    const owner = lock.get('owner');
    return readers.map(Number).find((pid) => pid === owner && pid !== process.pid);
  } finally {
    await lock.close();
  }
}
