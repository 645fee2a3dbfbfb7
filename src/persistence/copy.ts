import { rmSync } from 'node:fs';
import { open } from 'lmdb';
import { OPTIONS } from './lmdb.js';

/** Bounds the memory that one commit of the copy takes. */
const BATCH_BYTES = 32 * 2 ** 20;
const RAW = { encoding: 'binary', keyEncoding: 'binary' } as const;

/**
 * Copies the rows of an LMDB file, as they were at one moment, into a new one. It reads no row, so any format will do.
 *
 * LMDB's own compacting copy takes pages whole, and the unused part of a page can hold a row that has been erased.
 */
export async function copyRows(
  from: string,
  to: string,
  onRows: (rows: number) => void,
): Promise<{ rows: number; format: unknown }> {
  const source = open({ ...OPTIONS, path: from, readOnly: true });
  try {
    const names = Array.from(source.getKeys(), String);
    const tables = names.map((name) => ({ name, table: source.openDB<Buffer, Buffer>({ name, ...RAW }) }));
    const target = open({ ...OPTIONS, path: to });
    const transaction = source.useReadTransaction();
    try {
      if (source.getKeysCount({ transaction }) !== names.length) throw new Error('the store is being upgraded');
      let rows = 0;
      for (const { name, table } of tables) {
        const copy = target.openDB<Buffer, Buffer>({ name, ...RAW });
        const all = table.getRange({ transaction })[Symbol.iterator]();
        const copyBatch = () => {
          for (let bytes = 0; bytes < BATCH_BYTES; rows += 1) {
            const row = all.next();
            if (row.done) return false;
            copy.putSync(row.value.key, row.value.value, { append: true });
            bytes += row.value.key.length + row.value.value.length;
          }
          return true;
        };
        while (target.transactionSync(copyBatch)) onRows(rows);
      }
      return { rows, format: names.includes('meta') ? target.openDB({ name: 'meta' }).get('format') : undefined };
    } finally {
      transaction.done();
      await target.close();
      rmSync(`${to}-lock`, { force: true });
    }
  } finally {
    await source.close();
  }
}
