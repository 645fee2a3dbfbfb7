import { chmodSync, existsSync, mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { open, type Database, type RangeOptions, type RootDatabase } from 'lmdb';
import { z } from 'zod';
import { ThreadworkError } from '../errors.js';
import { ledgerTables, type LedgerStore } from './handoff-records.js';
import { MIGRATIONS } from './migrations.js';
import { takeOwnership } from './owner-lock.js';
import { createTables, STORE_FORMAT, type ReadTables, type Store } from './store.js';
import { Table, type Key, type Range, type Rows } from './table.js';
import { requireWhole } from './whole-file.js';

export const STORE_FILE = 'store.mdb';
export const LEDGER_FILE = 'handoffs.mdb';

const Stats = z.object({ lastTxnId: z.number() });

export const OPTIONS = {
  encoding: 'json',
  noSubdir: true,
  maxDbs: 128,
  // By default readers see a commit before it is synced, and a repeated event could be acknowledged on that evidence.
  overlappingSync: false,
  // Each such batch has a promise that nobody is given, so on a full disk its rejection would end the process.
  eventTurnBatching: false,
  permissionsMode: 0o600,
} as const;

/** Sorts after every part of a key. */
const LAST = '\uffff';

/** Becomes the only owner of a data directory, or creates it. Resolves with the function that lets go. */
export function ownDirectory(directory: string): Promise<() => Promise<void>> {
  return opening(directory, async () => {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    chmodSync(directory, 0o700);
    await requireWhole(join(directory, 'owner.mdb'));
    return takeOwnership(open({ ...OPTIONS, path: join(directory, 'owner.mdb') }), directory);
  });
}

/** Opens the store in `directory`, or creates it, as its only owner. */
export async function openStore(directory: string): Promise<Store & StoreView> {
  const release = await ownDirectory(directory);
  const root = await opening(directory, () => openRoot(directory, false)).catch(async (error: unknown) => {
    await release();
    throw error;
  });
  const tables = tablesOf(root);
  return {
    ...tables,
    version: () => versionOf(root),
    async commit(writes) {
      try {
        // A plain transaction() keeps what was written before a throw. A child one rolls back.
        await root.childTransaction(() => writes(tables));
      } catch (error) {
        throw await explainCommitFailure(error, directory);
      }
    },
    async close() {
      await root.close();
      await release();
    },
  };
}

/** A store as someone who only looks sees it. */
export interface StoreView extends ReadTables, Pick<Store, 'close'> {
  /** Changes with every commit, whichever process made it. */
  version(): number;
}

/** Reads a store that another process may be running on. */
export async function viewStore(directory: string): Promise<StoreView> {
  if (!existsSync(join(directory, STORE_FILE))) {
    throw new ThreadworkError('store_unreadable', `There is no store in ${directory}. The first start makes one.`);
  }
  const root = await opening(directory, () => openRoot(directory, true));
  return { ...tablesOf(root), version: () => versionOf(root), close: () => root.close() };
}

/** The handoffs' revisions and fetches. It is a file of its own, with no owner, so any number of processes may write it. */
export async function openLedger(directory: string): Promise<LedgerStore> {
  const path = join(directory, LEDGER_FILE);
  try {
    await requireWhole(path);
    const root = open({ ...OPTIONS, path });
    const tables = ledgerTables((name, schema) => new Table(name, schema, rowsOf(root.openDB<unknown, Key>({ name }))));
    return {
      ...tables,
      transact(action) {
        try {
          return root.transactionSync(() => action(tables));
        } catch (error) {
          throw ledgerFailure(error, path);
        }
      },
      close: () => root.close(),
    };
  } catch (error) {
    throw ledgerFailure(error, path);
  }
}

/** Changes when a file is replaced, as by a restore. A process that has the old one open would read that for ever. */
export function identityOfFiles(directory: string): string {
  return [STORE_FILE, LEDGER_FILE]
    .map((file) => statSync(join(directory, file), { throwIfNoEntry: false })?.ino)
    .join();
}

function ledgerFailure(error: unknown, path: string): unknown {
  if (error instanceof ThreadworkError || !(error instanceof Error)) return error;
  return new ThreadworkError('store_unwritable', `${path} cannot be written (${error.message}), so nothing is served.`);
}

async function openRoot(directory: string, readOnly: boolean): Promise<RootDatabase> {
  await requireWhole(join(directory, STORE_FILE), { readOnly });
  const root = open({ ...OPTIONS, path: join(directory, STORE_FILE), readOnly });
  const meta = root.openDB<unknown, string>({ name: 'meta' });
  if (!readOnly && !meta.doesExist('format')) meta.putSync('format', STORE_FORMAT);
  const format = meta.get('format');
  if (format === STORE_FORMAT) return root;
  const due = typeof format === 'number' && format >= 1 ? MIGRATIONS.slice(format - 1) : [];
  if (due.length > 0 && !readOnly) {
    const tables = tablesOf(root);
    // One transaction, so a kill leaves the old format whole.
    root.transactionSync(() => {
      for (const migrate of due) migrate(tables);
      meta.putSync('format', STORE_FORMAT);
    });
    return root;
  }
  await root.close();
  throw new ThreadworkError(
    'store_version',
    `The store in ${directory} has format ${JSON.stringify(format)}, and this version reads format ${STORE_FORMAT}. ` +
      `It was left as it is. ${due.length > 0 ? 'The next start upgrades it.' : 'Upgrade Threadwork.'}`,
  );
}

function versionOf(root: RootDatabase): number {
  return Stats.parse(root.getStats()).lastTxnId;
}

async function opening<T>(directory: string, action: () => Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    if (error instanceof ThreadworkError || !(error instanceof Error)) throw error;
    throw new ThreadworkError('store_unreadable', `The store in ${directory} cannot be opened: ${error.message}`);
  }
}

function tablesOf(root: RootDatabase) {
  return createTables((name) => rowsOf(root.openDB<unknown, Key>({ name })));
}

function rowsOf(db: Database<unknown, Key>): Rows {
  return {
    get: (key) => db.get(key),
    has: (key) => db.doesExist(key),
    range: (prefix, range) => Array.from(db.getRange(boundsOf(prefix, range)), (row) => row.value),
    // LMDB gives a key of one part as that part.
    keys: (prefix, range) =>
      Array.from(db.getKeys(boundsOf(prefix, range)), (key) => (Array.isArray(key) ? key : [key])),
    put: (key, value) => db.putSync(key, value),
    remove: (key) => db.removeSync(key),
  };
}

function boundsOf(prefix: Key, { newestFirst = false, from, limit }: Range): RangeOptions {
  const ends = prefix.length > 0 ? [prefix, [...prefix, LAST]] : [];
  const [start, end] = newestFirst ? ends.toReversed() : ends;
  return { start: from ?? start, end, reverse: newestFirst, limit };
}

/** LMDB puts the cause in a second promise, which ends the process if nobody catches it. */
async function explainCommitFailure(error: unknown, directory: string): Promise<unknown> {
  if (!(error instanceof Error && 'commitError' in error)) return error;
  // It is not certain ever to settle.
  const cause = await Promise.race([error.commitError, setImmediate()]).catch((reason: unknown) => reason);
  const why = cause instanceof Error ? cause.message.replace(/:.*/, '') : 'the commit failed';
  return new ThreadworkError(
    'store_unwritable',
    `The store in ${directory} cannot be written (${why}). If the disk is full, make room: nothing is acknowledged until then.`,
  );
}
