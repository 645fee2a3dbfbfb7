import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { BY_OWNER, BY_REFERENCE, KEPT } from '../../src/actors/retention/tables.js';
import { takeBackup } from '../../src/backup/backup.js';
import { restoreBackup } from '../../src/backup/restore.js';
import { periodOf } from '../../src/cli/export.js';
import { systemClock } from '../../src/clock.js';
import { openLedger, openStore, viewStore } from '../../src/persistence/lmdb.js';
import { createTables } from '../../src/persistence/store.js';
import { tempDir, writeFiles } from '../support/basics.js';

function errandIn(dir = tempDir()) {
  return { dir, dataDir: join(dir, 'data'), directory: join(dir, 'out/one'), clock: systemClock, onStep() {} };
}

async function name(dataDir, id, text) {
  const store = await openStore(dataDir);
  await store.commit(({ names }) => names.put(['person', id], { id, name: text }));
  await store.close();
}

async function namesIn(dataDir) {
  const store = await viewStore(dataDir);
  const all = store.names.list([]).map((one) => one.name);
  await store.close();
  return all;
}

const modeOf = (path) => (statSync(path).mode & 0o777).toString(8);

test('a backup has every row, and no byte of one that was erased', async () => {
  let remnants = 0;
  const rows = fc.array(fc.record({ size: fc.integer({ min: 1, max: 900 }), fate: fc.nat(2) }), { maxLength: 60 });
  await fc.assert(
    fc.asyncProperty(rows, async (all) => {
      const errand = errandIn();
      const store = await openStore(errand.dataDir);
      await store.commit(({ names }) => {
        for (const [id, { size, fate }] of all.entries())
          names.put(['person', `${id}`], { id: `${id}`, name: (fate === 0 ? 'nougat ' : 'marzipan ').repeat(size) });
      });
      await store.commit(({ names }) => {
        for (const [id, { fate }] of all.entries()) {
          if (fate === 1) names.remove(['person', `${id}`]);
          if (fate === 2) names.put(['person', `${id}`], { id: `${id}`, name: '' });
        }
      });
      await store.close();
      await takeBackup(errand);
      if (readFileSync(join(errand.dataDir, 'store.mdb')).includes('marzipan')) remnants += 1;
      expect(readFileSync(join(errand.directory, 'store.mdb')).includes('marzipan')).toBe(false);
      expect(await namesIn(errand.directory)).toEqual(await namesIn(errand.dataDir));
    }),
    { numRuns: 10 },
  );
  expect(remnants).toBeGreaterThan(0);
});

test('a backup is private, replaces nothing, and clears away one that was killed', async () => {
  const errand = errandIn();
  const { dir, dataDir, directory } = errand;
  await expect(takeBackup(errand)).rejects.toThrow('nothing to back up');
  await name(dataDir, 'a', 'first');
  await (await openLedger(dataDir)).close();
  writeFiles(dataDir, { 'memory-check.json': '{}' });

  const script = `import { takeBackup } from './dist/backup/backup.js';
    const onStep = (step) => step.includes('handoffs') && process.kill(process.pid, 'SIGKILL');
    await takeBackup({ ...${JSON.stringify({ dataDir, directory })}, clock: Date, onStep });`;
  expect(spawnSync(process.execPath, ['--input-type=module', '-e', script]).signal).toBe('SIGKILL');
  const [partial, ...more] = readdirSync(join(dir, 'out'));
  expect([partial, more]).toEqual([expect.stringContaining('partial'), []]);
  await expect(restoreBackup({ ...errand, directory: join(dir, 'out', partial!) })).rejects.toThrow('not a backup');

  await takeBackup(errand);
  expect(readdirSync(join(dir, 'out'))).toEqual(['one']);
  const files = readdirSync(directory).toSorted();
  expect(files).toEqual(['backup.json', 'handoffs.mdb', 'store.mdb']);
  expect([directory, ...files.map((file) => join(directory, file))].map(modeOf)).toEqual(['700', '600', '600', '600']);
  await expect(takeBackup(errand)).rejects.toThrow('never replaces');
  await expect(takeBackup({ ...errand, directory: join(directory, 'store.mdb/x') })).rejects.toThrow(
    'No backup was made',
  );
  mkdirSync(join(dir, 'empty'));
  await takeBackup({ ...errand, directory: join(dir, 'empty') });
  expect(modeOf(join(dir, 'empty'))).toBe('700');
});

test.each([
  ['is cut short', (at) => truncateSync(join(at, 'store.mdb'), 8192), 'store.mdb has changed'],
  ['has a broken manifest', (at) => writeFileSync(join(at, 'backup.json'), '{'), 'backup.json has changed'],
  [
    'is of a later format',
    (at) =>
      writeFiles(at, { 'backup.json': readFileSync(join(at, 'backup.json'), 'utf8').replace(/"format": /, '$&9') }),
    'Upgrade Threadwork',
  ],
])('a backup that %s is refused, and nothing changes', async (_, spoil, message) => {
  const errand = errandIn();
  await name(errand.dataDir, 'a', 'first');
  await takeBackup(errand);
  await name(errand.dataDir, 'b', 'second');
  const files = readdirSync(errand.dataDir);
  spoil(errand.directory);
  await expect(restoreBackup(errand)).rejects.toThrow(message);
  expect([readdirSync(errand.dataDir), await namesIn(errand.dataDir)]).toEqual([files, ['first', 'second']]);
});

test('a restore that is killed at any change to a file leaves the old store or the marked new one', async () => {
  const errand = errandIn();
  const { dataDir, directory } = errand;
  await name(dataDir, 'a', 'first');
  await takeBackup(errand);
  await name(dataDir, 'b', 'second');
  const outcomes: string[] = [];
  for (let changes = 1; !outcomes.includes('first true'); changes += 1) {
    const script = `import fs from 'node:fs';
      import { syncBuiltinESMExports } from 'node:module';
      let left = ${changes};
      for (const name of ['copyFileSync', 'linkSync', 'renameSync']) {
        const real = fs[name];
        fs[name] = (...args) => (real(...args), (left -= 1) === 0 && process.kill(process.pid, 'SIGKILL'));
      }
      syncBuiltinESMExports();
      const { restoreBackup } = await import('./dist/backup/restore.js');
      await restoreBackup({ ...${JSON.stringify({ dataDir, directory })}, clock: Date, onStep() {} });`;
    expect((await once(spawn(process.execPath, ['--input-type=module', '-e', script]), 'close'))[1]).toBe('SIGKILL');
    const store = await openStore(dataDir);
    outcomes.push(
      `${store.names
        .list([])
        .map((one) => one.name)
        .join()} ${store.restores.has(['latest'])}`,
    );
    await store.close();
  }
  expect(outcomes).toEqual(['first,second false', 'first,second false', 'first true']);
});

test('a restore keeps the store that it replaces, and a ledger that is newer', async () => {
  const { dir, dataDir, ...rest } = errandIn();
  const errand = { ...rest, dataDir, directory: join(dataDir, 'restoring') };
  const revise = async (at, revision?) => {
    const ledger = await openLedger(at);
    if (revision) ledger.transact(({ copies }) => copies.put(['o', 'c', 'h'], { handoff: 'h', revision }));
    const known = ledger.copies.get(['o', 'c', 'h'])?.revision;
    await ledger.close();
    return known;
  };
  await name(dataDir, 'a', 'first');
  await revise(dataDir, 1);
  await takeBackup(errand);
  await name(dataDir, 'b', 'second');
  await revise(dataDir, 2);
  const { aside } = await restoreBackup(errand);
  expect([await namesIn(dataDir), await namesIn(aside), await revise(dataDir)]).toEqual([
    ['first'],
    ['first', 'second'],
    2,
  ]);
  expect(readdirSync(dataDir).filter((one) => one.includes('restoring'))).toEqual(['restoring']);

  const fresh = join(dir, 'new/data');
  expect(await restoreBackup({ ...errand, dataDir: fresh })).toMatchObject({ aside: undefined });
  expect([await namesIn(fresh), await revise(fresh), modeOf(join(fresh, 'store.mdb'))]).toEqual([['first'], 1, '600']);
});

test('retention sweeps each table, or says why it is kept', () => {
  const all = Object.keys(createTables(() => Object()));
  expect([...BY_OWNER, ...BY_REFERENCE, ...Object.values(KEPT).flat()].toSorted()).toEqual(all.toSorted());
});

test('a day is taken whole, a time exactly, and anything else is refused', () => {
  expect(periodOf({ since: '2027-01-31', until: ' 2027-01-31 ' })).toEqual({
    since: new Date(2027, 0, 31).getTime(),
    until: new Date(2027, 1, 1).getTime(),
  });
  expect(periodOf({ until: '2027-01-31 14:00+02:00' })).toEqual({ since: -Infinity, until: Date.UTC(2027, 0, 31, 12) });
  for (const since of ['', '14:00', '2027', '01/02/2027', '2027-02-30', '2027-01-31T25:00'])
    expect(() => periodOf({ since })).toThrow('--since must be a day or a time');
  expect(() => periodOf({ since: '2027-02-01', until: '2027-01-31' })).toThrow('must come before');
});
