import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Clock } from '../clock.js';
import { codeOf, ThreadworkError } from '../errors.js';
import { copyRows } from '../persistence/copy.js';
import { LEDGER_FILE, STORE_FILE } from '../persistence/lmdb.js';
import { requireWhole } from '../persistence/whole-file.js';
import { BACKUP_ERRORS, STEPS } from '../wording/backups.js';
import { explaining, flush } from './files.js';
import { writeManifest } from './manifest.js';

const PARTIAL = '.threadwork-partial-';

export interface Errand {
  dataDir: string;
  /** The backup's folder, as an absolute path. */
  directory: string;
  clock: Clock;
  onStep: (step: string) => void;
}

/** It is made beside its place and then renamed, so a folder of that name is always whole. It takes no lock. */
export function takeBackup({ dataDir, directory, clock, onStep }: Errand): Promise<{ rows: number; bytes: number }> {
  return explaining(BACKUP_ERRORS.notWritten(directory), async () => {
    if (!existsSync(join(dataDir, STORE_FILE))) throw new ThreadworkError('not_found', BACKUP_ERRORS.noStore(dataDir));
    if (existsSync(directory) && (!statSync(directory).isDirectory() || readdirSync(directory).length > 0))
      throw new ThreadworkError('bad_usage', BACKUP_ERRORS.exists(directory));
    const parent = dirname(directory);
    mkdirSync(parent, { recursive: true, mode: 0o700 });
    removeAbandoned(parent);
    const partial = join(parent, PARTIAL + process.pid);
    mkdirSync(partial, { mode: 0o700 });
    try {
      const takenAt = new Date(clock.now()).toISOString();
      const copy = async (file: string) => {
        await requireWhole(join(dataDir, file), { readOnly: true });
        onStep(STEPS.copying(file));
        const onRows = (rows: number) => onStep(STEPS.copied(rows));
        const copied = await copyRows(join(dataDir, file), join(partial, file), onRows);
        flush(join(partial, file));
        return copied;
      };
      const { rows, format } = await copy(STORE_FILE);
      if (typeof format !== 'number') throw new ThreadworkError('store_unreadable', BACKUP_ERRORS.noStore(dataDir));
      // Second, so that it has every number that was given to what the store holds.
      if (statSync(join(dataDir, LEDGER_FILE), { throwIfNoEntry: false })?.size) await copy(LEDGER_FILE);
      await writeManifest(partial, { takenAt, format });
      flush(partial);
      // This fails if a backup has come to be there meanwhile.
      renameSync(partial, directory);
      flush(parent);
      return { rows, bytes: statSync(join(directory, STORE_FILE)).size };
    } finally {
      rmSync(partial, { recursive: true, force: true });
    }
  });
}

/** What a killed backup left holds messages too, and nobody knows that it is there. */
function removeAbandoned(parent: string): void {
  for (const name of readdirSync(parent)) {
    const pid = name.startsWith(PARTIAL) ? Number(name.slice(PARTIAL.length)) : 0;
    if (pid > 0 && (pid === process.pid || hasEnded(pid))) rmSync(join(parent, name), { recursive: true, force: true });
  }
}

function hasEnded(pid: number): boolean {
  try {
    // Signal 0 only asks.
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}
