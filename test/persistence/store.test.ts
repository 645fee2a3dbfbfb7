import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { asBinary, open } from 'lmdb';
import { expect, onTestFinished, test } from 'vitest';
import { openStore } from '../../src/persistence/lmdb.js';
import { tempDir } from '../support/basics.js';

const receipt = (key) => ({ key, input: 'i', at: 1, outcome: 'sent' as const });

async function opened(dir = join(tempDir(), 'my.data')) {
  const store = await openStore(dir);
  onTestFinished(() => store.close());
  return { dir, store };
}

/** A closed store, with one raw row written behind its back. */
async function tampered(table, key, value) {
  const dir = tempDir();
  await (await openStore(dir)).close();
  const root = open({ path: join(dir, 'store.mdb'), encoding: 'json', overlappingSync: false });
  await root.openDB({ name: table }).put(key, value);
  await root.close();
  return dir;
}

test('only its user can read it', async () => {
  const { dir } = await opened();
  const modeOf = (path) => (statSync(path).mode & 0o777).toString(8);
  expect([modeOf(dir), ...new Set(readdirSync(dir).map((file) => modeOf(join(dir, file))))]).toEqual(['700', '600']);
});

test('a commit that throws writes nothing, and does not spoil the one beside it', async () => {
  const { store } = await opened();
  const failing = store.commit((tables) => {
    tables.receipts.put(['w', 'i', 'a'], receipt('a'));
    tables.receipts.put(['w', 'i', 'b'], { ...receipt('b'), at: NaN });
  });
  const passing = store.commit((tables) => tables.receipts.put(['w', 'i', 'c'], receipt('c')));
  await expect(failing).rejects.toThrow('NaN');
  await passing;
  expect(store.receipts.list(['w'])).toEqual([receipt('c')]);
});

test('a range holds one Work’s rows, in order, either way round', async () => {
  const { store } = await opened();
  await store.commit((tables) => {
    for (const [work, key] of [
      ['w1', 'b'],
      ['w10', 'x'],
      ['w0', 'y'],
      ['w1', 'a'],
    ] as const)
      tables.receipts.put([work, 'i', key], receipt(key));
  });
  expect(store.receipts.list(['w1']).map(({ key }) => key)).toEqual(['a', 'b']);
  expect([store.receipts.last(['w1'])?.key, store.receipts.last(['w2'])]).toEqual(['b', undefined]);
});

test('a damaged row is refused by name, without its content', async () => {
  const { store } = await opened(await tampered('works', 'w1', { status: 'active', value: 'marzipan' }));
  expect(() => store.works.get(['w1'])).toThrow(/^A stored row is missing or damaged: works w1, field value\.$/);
});

test('a row that is not even JSON does not hide the rows beside it from those who can do without it', async () => {
  const dir = await tampered('receipts', ['w', 'i', 'a'], asBinary(Buffer.from('{"key":')));
  const { store } = await opened(dir);
  await store.commit(({ receipts }) => receipts.put(['w', 'i', 'b'], receipt('b')));
  expect(store.receipts.listIntact(['w'])).toEqual([receipt('b')]);
  expect(() => store.receipts.list(['w'])).toThrow('damaged: receipts w');
});

test('a store from a newer version is refused untouched', async () => {
  const dir = await tampered('meta', 'format', 99);
  const before = readFileSync(join(dir, 'store.mdb'));
  await expect(openStore(dir)).rejects.toThrow('has format 99');
  expect(readFileSync(join(dir, 'store.mdb')).equals(before)).toBe(true);
});

test('a write that the disk refuses is an error that says so, and the next that fits succeeds', () => {
  const script = `
    import { openStore } from './dist/persistence/lmdb.js';
    const store = await openStore(process.argv[1]);
    const put = (size) => store.commit(({ unfinished }) => unfinished.put(['w'], 'x'.repeat(size))).then(() => 'ok', (error) => error.code);
    console.log(await put(1), ...new Set(await Promise.all([put(5e6), put(5e6)])), await put(5e6), await put(2));
    await store.close();`;
  // A limit on file size stands in for a full disk. An unhandled rejection would show in the exit status.
  const command = [
    '-c',
    'ulimit -f 2000; exec "$0" --input-type=module -e "$1" "$2"',
    process.execPath,
    script,
    tempDir(),
  ];
  expect(spawnSync('sh', command, { encoding: 'utf8' })).toMatchObject({
    status: 0,
    stdout: 'ok store_unwritable store_unwritable ok\n',
  });
});

test('it has one owner at a time', async () => {
  const dir = tempDir();
  const first = await openStore(dir);
  await expect(openStore(dir)).rejects.toThrow(`in use by process ${process.pid}`);
  await first.close();
  await opened(dir);
});

test('a reader that must go on is given the rows around a damaged one, and takes that for none', async () => {
  const { store } = await opened(await tampered('receipts', ['w', 'i', 'b'], asBinary(Buffer.from('{"key":'))));
  await store.commit(({ receipts }) => ['a', 'c'].forEach((key) => receipts.put(['w', 'i', key], receipt(key))));
  expect(store.receipts.listIntact(['w'])).toEqual([receipt('a'), receipt('c')]);
  expect(['a', 'b'].map((key) => store.receipts.getIntact(['w', 'i', key]))).toEqual([receipt('a'), undefined]);
});
