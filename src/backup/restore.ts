import { existsSync, linkSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { markRestored } from '../actors/restore/mark.js';
import { ThreadworkError } from '../errors.js';
import { LEDGER_FILE, openStore, ownDirectory, STORE_FILE } from '../persistence/lmdb.js';
import { STORE_FORMAT } from '../persistence/store.js';
import { BACKUP_ERRORS, STEPS } from '../wording/backups.js';
import type { Errand } from './backup.js';
import { copyPrivately, explaining, flush } from './files.js';
import { checkBackup } from './manifest.js';

export interface Restored {
  backupAt: number;
  expired: number;
  /** The folder of the store that it replaced. */
  aside?: string;
}

/** The new store is made ready beside the old one, and takes its place in one rename. A kill leaves one or the other. */
export function restoreBackup({ dataDir, directory, clock, onStep }: Errand): Promise<Restored> {
  return explaining(BACKUP_ERRORS.notRestored(dataDir), async () => {
    onStep(STEPS.checking);
    const { takenAt, format, sha256 } = await checkBackup(directory);
    if (format > STORE_FORMAT) throw new ThreadworkError('store_version', BACKUP_ERRORS.tooNew(format, STORE_FORMAT));
    const release = await ownDirectory(dataDir);
    // It is deleted unseen, so it has a name that nobody would give a backup.
    const staging = join(dataDir, '.threadwork-restoring');
    const clear = () => rmSync(staging, { recursive: true, force: true });
    try {
      clear();
      mkdirSync(staging, { mode: 0o700 });
      // A ledger that is still here is the newer, and agents hold the numbers in it.
      const needsLedger = sha256[LEDGER_FILE] !== undefined && !existsSync(join(dataDir, LEDGER_FILE));
      const files = [...(needsLedger ? [LEDGER_FILE] : []), STORE_FILE];
      for (const file of files) {
        onStep(STEPS.copying(file));
        copyPrivately(join(directory, file), join(staging, file));
      }
      const backupAt = Date.parse(takenAt);
      const at = Math.max(clock.now(), backupAt);
      const expired = await prepare(staging, { at, backupAt });
      const aside = setAside(dataDir, at);
      for (const file of files) replace(join(staging, file), join(dataDir, file));
      flush(dataDir);
      return { backupAt, expired, aside };
    } finally {
      clear();
      await release();
    }
  });
}

/** Opening it upgrades an older format. */
async function prepare(staging: string, times: { at: number; backupAt: number }): Promise<number> {
  const store = await openStore(staging);
  let expired = 0;
  try {
    await store.commit((tables) => void (expired = markRestored(tables, times)));
  } finally {
    await store.close();
  }
  return expired;
}

/** It is not moved, since a start that found no store would begin a new one. */
function setAside(dataDir: string, at: number): string | undefined {
  const old = join(dataDir, STORE_FILE);
  if (!existsSync(old)) return undefined;
  const aside = mkdtempSync(join(dataDir, `replaced-${new Date(at).toISOString().slice(0, 10)}-`));
  try {
    linkSync(old, join(aside, STORE_FILE));
  } catch {
    // Not every file system has links.
    copyPrivately(old, join(aside, STORE_FILE));
  }
  flush(aside);
  flush(dataDir);
  return aside;
}

/** A reader may have the old file open, or open it just now, and that one's lock file would misdescribe the new. */
function replace(from: string, to: string): void {
  rmSync(`${to}-lock`, { force: true });
  renameSync(from, to);
  rmSync(`${to}-lock`, { force: true });
}
