// LMDB maps a file into memory and trusts it, so one that is cut short kills its reader with a signal, and no error.
import { execFile } from 'node:child_process';
import { closeSync, existsSync, fstatSync, openSync, readSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { ThreadworkError } from '../errors.js';
import { FILE_ERRORS } from '../wording/backups.js';

const READER = fileURLToPath(new URL('../../dist/persistence/whole-file-process.js', import.meta.url));

/** Offsets in each of the two pages that head the file, on a 64-bit machine: `MDB_meta`, in LMDB's mdb.c. */
const HEAD = { magic: 24, pageSize: 48, freeRoot: 88, lastPage: 144, bytes: 152 };
const MAGIC = 0xbeefc0de;
const NO_PAGE = 2n ** 64n - 1n;
const SMALLEST_PAGE = 4096;

/**
 * Throws for a file that is cut short, or is not LMDB's. It costs two small reads, unless they leave a doubt. Pages that
 * were overwritten in the middle of a file are for `doctor` to find.
 */
export async function requireWhole(path: string, { readOnly = false } = {}): Promise<void> {
  if (!existsSync(path)) return;
  const verdict = byItsHead(path);
  // A first start that was killed can leave an empty file, which the next writer takes up.
  if (verdict === 'empty' && readOnly) throw new ThreadworkError('store_unreadable', FILE_ERRORS.empty(path));
  if (verdict === 'cut' || (verdict === 'doubtful' && !(await survivesReading(path)))) {
    const { what, fix } = FILE_ERRORS.damaged(path, basename(path));
    throw new ThreadworkError('store_unreadable', `${what} ${fix}`);
  }
}

function byItsHead(path: string): 'empty' | 'whole' | 'cut' | 'doubtful' {
  const file = openSync(path, 'r');
  const headAt = (position: number) => {
    const head = Buffer.alloc(HEAD.bytes);
    readSync(file, head, { position });
    return head;
  };
  try {
    if (fstatSync(file).size === 0) return 'empty';
    const first = headAt(0);
    const pageSize = first.readUInt32LE(HEAD.pageSize);
    const heads = [first, headAt(pageSize)];
    if (pageSize === 0 || heads.some((head) => head.readUInt32LE(HEAD.magic) !== MAGIC)) return 'doubtful';
    // Asked last: a running writer lengthens the file before it says so in a head.
    const { size } = fstatSync(file);
    const pages = Math.floor(size / pageSize);
    const lacks = (field: number) =>
      heads.map((head) => head.readBigUInt64LE(field)).some((page) => page !== NO_PAGE && page >= pages);
    if (!lacks(HEAD.lastPage)) return 'whole';
    // A sound file may end early, where its last pages are free ones. A reader would not miss the list of those, nor
    // the end of a page, which reads as zeros.
    return lacks(HEAD.freeRoot) || size % SMALLEST_PAGE !== 0 ? 'cut' : 'doubtful';
  } finally {
    closeSync(file);
  }
}

async function survivesReading(path: string): Promise<boolean> {
  try {
    await promisify(execFile)(process.execPath, [READER, path]);
    return true;
  } catch (error) {
    // A process that could not start, or was stopped from outside, says nothing of the file.
    if (!(error instanceof Error && 'signal' in error) || /^SIG(?:INT|TERM|HUP|KILL)$/.test(String(error.signal)))
      throw error;
    return false;
  }
}
