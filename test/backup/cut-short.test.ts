import { readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { takeBackup } from '../../src/backup/backup.js';
import { restoreBackup } from '../../src/backup/restore.js';
import { systemClock } from '../../src/clock.js';
import { openLedger, openStore, viewStore } from '../../src/persistence/lmdb.js';
import { tempDir } from '../support/basics.js';

const person = (id, size) => [['person', id], { id, name: 'x'.repeat(size) }] as const;

async function storeAfter(...commits) {
  const dir = tempDir();
  const dataDir = join(dir, 'data');
  const store = await openStore(dataDir);
  // Small commits leave free pages early in the file, so that only a long row goes at its end.
  for (let round = 0; round < 5; round += 1) await store.commit(({ names }) => names.put(...person('a', round)));
  for (const writes of commits) await store.commit(writes);
  await store.close();
  const errand = { dataDir, directory: join(dir, 'backup'), clock: systemClock, onStep() {} };
  return { dataDir, errand, file: join(dataDir, 'store.mdb') };
}

const withLongRow = ({ names }) => names.put(...person('long', 2_000_000));

test.each([
  ['cut after its head', (file) => truncateSync(file, 8192)],
  ['cut within its head', (file) => truncateSync(file, 100)],
  ['short of one byte', (file) => truncateSync(file, statSync(file).size - 1)],
  ['cut within one long row', (file) => truncateSync(file, 2 ** 20)],
  ['not a store', (file) => writeFileSync(file, 'words '.repeat(9000))],
])('a store that is %s is refused by name, left alone, and can be restored', async (_, spoil) => {
  const { dataDir, errand, file } = await storeAfter(withLongRow, ({ names }) => names.put(...person('a', 9)));
  await takeBackup(errand);
  spoil(file);
  const spoiled = readFileSync(file);
  const said = `${file} is cut short or damaged, and was left as it is. Bring back a backup with threadwork restore.`;
  await expect(openStore(dataDir)).rejects.toThrow(said);
  await expect(viewStore(dataDir)).rejects.toThrow(said);
  await expect(takeBackup({ ...errand, directory: `${errand.directory}2` })).rejects.toThrow(said);
  expect(readFileSync(file).equals(spoiled)).toBe(true);
  await restoreBackup(errand);
  await (await openStore(dataDir)).close();
});

test('a sound store whose last pages were never written is opened', async () => {
  const { dataDir, file } = await storeAfter(({ names }) => {
    const ids = Array.from({ length: 300 }, (_, id) => `${id}`);
    for (const id of ids) names.put(...person(id, 500));
    for (const id of ids) names.remove(['person', id]);
  });
  const bytes = readFileSync(file);
  const pageSize = bytes.readUInt32LE(48);
  const lastPage = Math.max(bytes.readUInt32LE(144), bytes.readUInt32LE(pageSize + 144));
  expect(bytes.length).toBeLessThan(lastPage * pageSize);
  const store = await openStore(dataDir);
  expect(store.names.list([])).toHaveLength(1);
  await store.close();
});

test('the other files each have their own way out, and an empty store is left to the next start', async () => {
  const { dataDir, file } = await storeAfter();
  truncateSync(file, 0);
  await expect(viewStore(dataDir)).rejects.toThrow(`${file} is empty`);
  await (await openStore(dataDir)).close();
  await (await openLedger(dataDir)).close();
  for (const name of ['handoffs.mdb', 'owner.mdb']) truncateSync(join(dataDir, name), 8192);
  await expect(openLedger(dataDir)).rejects.toThrow(/handoffs.mdb is cut short.*a backup's copy/);
  await expect(openStore(dataDir)).rejects.toThrow(/owner.mdb is cut short.*delete it/);
});
