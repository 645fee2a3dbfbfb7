import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { open } from 'lmdb';
import { expect, onTestFinished, test } from 'vitest';
import { dataDirOfBroken, patienceOf } from '../../src/config/config.js';
import { createRuntime } from '../../src/embed.js';
import { ThreadworkError } from '../../src/errors.js';
import { serveHealth } from '../../src/health/server.js';
import { Vitals } from '../../src/health/vitals.js';
import { readableLine } from '../../src/log-lines.js';
import { openStore, OPTIONS, STORE_FILE } from '../../src/persistence/lmdb.js';
import { ManualClock, memoryLog, tempDir } from '../support/basics.js';
import { threadwork } from '../support/command.js';
import { ownVenue } from '../support/own-channel.js';

async function endpoint() {
  const dataDir = tempDir();
  const vitals = new Vitals(() => ({ patience: patienceOf() }), new ManualClock());
  const store = vitals.watching(await openStore(dataDir));
  const server = await serveHealth({ port: 0, dataDir, log: memoryLog(), read: () => vitals.read(store) });
  onTestFinished(() => server!.close().then(() => store.close()));
  const { port } = JSON.parse(readFileSync(join(dataDir, 'health.json'), 'utf8'));
  const status = (headers = {}, path = '/health') =>
    new Promise((resolve) =>
      get({ host: '127.0.0.1', port, path, headers }, (response) => resolve(response.resume().statusCode)),
    );
  return { vitals, store, port, status };
}

test('it is 200 only while linked, caught up and writable', async () => {
  const { vitals, store, status } = await endpoint();
  const fail = (error) => expect(store.commit(() => raise(error))).rejects.toBe(error);
  const seen = [await status()];
  for (const change of [
    () => (vitals.link = 'up'),
    () => (vitals.catchUp = { isCaughtUp: true }),
    () => fail(new Error('one Work’s own fault')),
    () => fail(new ThreadworkError('store_unwritable', 'The disk is full.')),
    () => store.commit(({ times }) => times.put(['caught_up'], 1)),
    () => (vitals.link = 'down'),
  ]) {
    await change();
    seen.push(await status());
  }
  expect(seen).toEqual([503, 503, 200, 200, 503, 200, 503]);
});

function raise(error) {
  throw error;
}

test('it refuses another name for this machine and a web page, and a port in use is a clear error', async () => {
  const { port, status } = await endpoint();
  expect([
    await status({ host: `LOCALHOST:${port}` }),
    await status({ host: `example.test:${port}` }),
    await status({ origin: 'https://example.test' }),
    await status({}, '/'),
  ]).toEqual([503, 403, 403, 404]);
  await expect(serveHealth({ port, dataDir: tempDir(), log: memoryLog(), read: Object })).rejects.toThrow(
    `cannot use port ${port} (another program is using it). Set another as health.port`,
  );
});

test('an embedded runtime serves nothing unasked, and is seen to run whatever note was left', async () => {
  const dir = tempDir({
    'threadwork.yaml': 'owner: founder\npeople: { founder: {} }\nmodel: { provider: offline }\n',
    'data/health.json': 'left by a kill',
  });
  const config = join(dir, 'threadwork.yaml');
  const runtime = await createRuntime({ config, env: {}, log: memoryLog(), channel: ownVenue().channel });
  onTestFinished(() => runtime.stop());
  const { status, out } = await threadwork(['status', '--config', config]);
  expect([status, existsSync(join(dir, 'data/health.json'))]).toEqual([0, false]);
  expect(out).toMatch(new RegExp(`^Running, as process ${process.pid}[^]*no endpoint`));
});

test('status does not say "not running" or "nothing pending" of data that it cannot read', async () => {
  const dir = tempDir({ 'threadwork.yaml': 'owner: founder\npeople: { founder: {} }\nmodel: { provider: offline }\n' });
  const status = () => threadwork(['status', '--config', join(dir, 'threadwork.yaml')]);
  // It stands for another user's folder, since a test that runs as root may read any.
  symlinkSync('data', join(dir, 'data'));
  expect(await status()).toMatchObject({ status: 1, out: '', err: expect.stringContaining('cannot be looked into') });

  rmSync(join(dir, 'data'));
  mkdirSync(join(dir, 'data'));
  const older = open({ ...OPTIONS, path: join(dir, 'data', STORE_FILE) });
  older.openDB({ name: 'meta' }).putSync('format', 4);
  await older.close();
  const { out } = await status();
  expect(out).toContain('The next start upgrades it');
  expect(out).not.toContain('Pending');
});

test.each([
  ['\uFEFFdata_dir: "kept here" # moved\r\nlabels: [', 'kept here'],
  ['labels: [\n# data_dir: old\n', 'data'],
  ['data_dir: *gone', 'data'],
])('the data folder of the broken configuration %j is found', (text, folder) => {
  const dir = tempDir({ 'threadwork.yaml': text });
  expect(dataDirOfBroken(join(dir, 'threadwork.yaml'))).toBe(join(dir, folder));
});

const line = (fields, options?) =>
  readableLine(JSON.stringify({ level: 'warn', time: new Date(2027, 0, 2, 14, 5, 9), ...fields }), options);

test('a log line reads as time, level, message and fields', () => {
  const fields = { work: 'w1', error: { code: 'bad_config', message: 'two words' }, msg: 'It waits' };
  expect(line(fields)).toBe('14:05:09 WARN  It waits  work=w1 error.code=bad_config error.message="two words"\n');
  expect(line(fields, { inColour: true })).toContain('\u001B[33mWARN \u001B[0m');
});

test('whatever a name holds, a log line stays one line that cannot drive a terminal', () => {
  const text = fc.string({ unit: fc.constantFrom(...'a \n\r\u001B\u0007\u007F\u009B\u2028\u202E'.split('')) });
  fc.assert(
    fc.property(text, text, text, (msg, key, value) => {
      expect(line({ msg, [`k${key}`]: value, list: [value] })).toMatch(/^[ -~]+\n$/);
    }),
  );
});
