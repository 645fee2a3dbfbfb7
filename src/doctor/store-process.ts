// Reads every row of the store that is named, as `threadwork works` would: with no lock, and no upgrade.
import { setImmediate } from 'node:timers/promises';
import { hasCode, unlessDamaged } from '../errors.js';
import { viewStore } from '../persistence/lmdb.js';
import { Table, type Key } from '../persistence/table.js';
import type { Inspection } from './store-inspection.js';

const isTable = (value: unknown): value is Table<Key, unknown> => value instanceof Table;

async function inspect(directory: string): Promise<Inspection> {
  const store = await viewStore(directory);
  const found = { rows: 0, damaged: 0, tables: new Array<string>() };
  for (const [name, table] of Object.entries(store)) {
    if (!isTable(table)) continue;
    const keys = table.keys([]);
    const damaged = keys.filter((key) => !unlessDamaged(() => [table.get(key)])).length;
    found.rows += keys.length;
    found.damaged += damaged;
    if (damaged > 0) found.tables.push(name);
    // A running runtime cannot reuse the pages of a snapshot for as long as it is read.
    await setImmediate();
  }
  await store.close();
  return { type: 'read', ...found };
}

const inspection = await inspect(process.argv[2] ?? '').catch((error: unknown): Inspection => {
  if (!hasCode(error, 'store_version')) return { type: 'unreadable' };
  return { type: String(error).includes('next start upgrades') ? 'older' : 'newer' };
});
console.log(JSON.stringify(inspection));
