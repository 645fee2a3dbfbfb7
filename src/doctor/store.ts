import { execFile } from 'node:child_process';
import { constants, existsSync, promises as disk, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { codeOf, hasCode } from '../errors.js';
import { STORE_FORMAT } from '../persistence/store.js';
import { requireWhole } from '../persistence/whole-file.js';
import { FILE_ERRORS } from '../wording/backups.js';
import { STORE as SAY } from '../wording/doctor.js';
import { failed, note, ok, warning, type Check, type Finding } from './check.js';
import { isOpenToOthers } from './settings.js';
import { Inspection } from './store-inspection.js';

const INSPECTOR = fileURLToPath(new URL('../../dist/doctor/store-process.js', import.meta.url));
const LOW_MB = 100;

export const store: Check = {
  id: 'store',
  title: 'Store',
  limitMs: 10 * 60_000,
  async *run({ need, signal }) {
    const { dataDir } = need('config');
    const folder = nearestThatExists(dataDir);
    if (!statSync(folder).isDirectory()) return yield failed(SAY.notFolder(folder));
    const names = folder === dataDir ? await disk.readdir(dataDir).catch(() => []) : [];
    const files = names.filter((name) => /\.mdb(?:-lock)?$/.test(name)).map((name) => join(dataDir, name));
    for (const path of [folder, ...files]) {
      const mode = constants.W_OK | (path === folder ? constants.X_OK : constants.R_OK);
      const refusal = await disk.access(path, mode).then(() => undefined, codeOf);
      if (refusal) return yield failed(SAY.unwritable(path, refusal));
    }
    const { bavail, bsize } = await disk.statfs(folder);
    const freeMb = Math.floor((bavail * bsize) / 2 ** 20);
    if (freeMb < LOW_MB) yield (freeMb === 0 ? failed : warning)(SAY.full(freeMb));

    for (const name of ['owner.mdb', 'handoffs.mdb']) {
      try {
        await requireWhole(join(dataDir, name));
      } catch (error) {
        if (!hasCode(error, 'store_unreadable')) throw error;
        yield failed(FILE_ERRORS.damaged(join(dataDir, name), name));
      }
    }

    // A first start that was killed can leave an empty file, which the next one takes up.
    if (!statSync(join(dataDir, 'store.mdb'), { throwIfNoEntry: false })?.size) return yield ok(SAY.none(dataDir));
    if ([dataDir, ...files].some((path) => isOpenToOthers(statSync(path)))) yield warning(SAY.open(dataDir));
    yield findingOf(await inspect(dataDir, signal), dataDir);
  },
};

function nearestThatExists(path: string): string {
  return existsSync(path) || dirname(path) === path ? path : nearestThatExists(dirname(path));
}

/** LMDB maps its file into memory, so one that is cut short or overwritten can kill the process that reads it. */
async function inspect(dataDir: string, signal: AbortSignal): Promise<Inspection> {
  try {
    const { stdout } = await promisify(execFile)(process.execPath, [INSPECTOR, dataDir], { signal });
    return Inspection.parse(JSON.parse(stdout));
  } catch (error) {
    // A process that could not be started says nothing of the store, and the fix for a damaged one loses messages.
    if (error instanceof Error && 'syscall' in error) throw error;
    return { type: 'unreadable' };
  }
}

function findingOf(found: Inspection, dataDir: string): Finding {
  switch (found.type) {
    case 'unreadable':
      return failed(SAY.unreadable(dataDir));
    case 'newer':
      return failed(SAY.newer(STORE_FORMAT));
    case 'older':
      return note(SAY.older);
    case 'read':
      // The runtime sets aside the Work that such a row belongs to, and serves the others.
      return found.damaged > 0
        ? warning(SAY.damaged(found.damaged, found.rows, found.tables))
        : ok(SAY.sound(STORE_FORMAT, found.rows));
  }
}
