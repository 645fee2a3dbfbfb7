import { execFile } from 'node:child_process';
import { renameSync, rmSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test, vi } from 'vitest';
import { Gate } from '../../src/access/gate.js';
import { MAX_FILE_BYTES } from '../../src/sources/file-text.js';
import { writeFiles } from '../support/basics.js';
import { collectionOf, FINANCE, libraryOf, TEAM } from './shelf.js';

test('a search ignores case, accents, endings and filler words', async () => {
  const { found } = libraryOf({ 'docs/a.md': 'The café takes bookings.', 'docs/b.TXT': 'What is it that you do?' });
  expect(await found('what is the CAFE booking?')).toEqual(['docs/a.md']);
});

test('hidden files do not move the ranking', async () => {
  const open = { 'docs/dock.md': 'The dock is wide.', 'docs/doors.md': 'The doors are tall and made of old oak.' };
  const hidden = Object.fromEntries(
    Array.from({ length: 30 }, (_, n) => [`docs/h${n}.md`, '---\naudience: finance\n---\ndock']),
  );
  const { found } = libraryOf({ ...open, ...hidden });
  expect((await found('dock doors', [...TEAM, 'finance']))[0]).toBe('docs/doors.md');
  expect(await found('dock doors')).toEqual(['docs/dock.md', 'docs/doors.md']);
});

test.each([[false], [true]])('a folder inside another needs both audiences (inner first: %s)', async (innerFirst) => {
  const sources = [
    { path: 'docs', audience: 'team' },
    { path: 'docs/money', audience: 'finance' },
  ];
  const { found } = libraryOf(
    { 'docs/money/a.md': 'fee', 'docs/moneybox.md': 'fee' },
    innerFirst ? sources.toReversed() : sources,
  );
  expect(await found('fee')).toEqual(['docs/moneybox.md']);
  expect(await found('fee', ['finance'])).toEqual([]);
  expect((await found('fee', [...TEAM, 'finance'])).toSorted()).toEqual(['docs/money/a.md', 'docs/moneybox.md']);
});

test('renaming a restricted folder inside an open one does not open it', async () => {
  const sources = [
    { path: 'docs', audience: 'team' },
    { path: 'docs/money', audience: 'finance' },
  ];
  const { dir, log, found } = libraryOf({ 'docs/money/a.md': 'fee' }, sources);
  renameSync(join(dir, 'docs/money'), join(dir, 'docs/cash'));
  expect([await found('fee'), await found('fee', [...TEAM, 'finance'])]).toEqual([[], ['docs/cash/a.md']]);
  expect(log.lines.at(-1)).toContain('all of docs needs its label, finance');
});

test('what is not read is reported once, by name and line, and without its text', async () => {
  const { dir, log, clock, found } = libraryOf({
    'docs/ok.md': 'marzipan',
    'docs/.hidden.md': 'marzipan',
    'docs/broken.md': 'marzipan\n<!-- /audience -->',
    'docs/typo.md': '---\naudience: finanse\n---\nmarzipan',
    'docs/huge.md': 'marzipan',
    'docs/GB33BUKB20201555555555.zip': 'marzipan',
    'private.md': 'marzipan',
  });
  truncateSync(join(dir, 'docs/huge.md'), MAX_FILE_BYTES + 1);
  symlinkSync(join(dir, 'private.md'), join(dir, 'docs/link.md'));
  await found('marzipan');
  clock.advance(2000);
  expect(await found('marzipan', [...TEAM, 'finance'])).toEqual(['docs/ok.md']);
  expect(log.lines).toEqual(
    [
      'docs/link.md is skipped',
      'docs/GB##BUKB##############.zip is skipped',
      'docs/broken.md:2 is withheld',
      'docs/huge.md is withheld',
      'docs/typo.md uses the label',
    ].map((start) => expect.stringContaining(start)),
  );
  expect(log.lines.join()).not.toContain('marzipan');
});

test('new, changed and deleted files are seen after a second', async () => {
  const { dir, clock, found } = libraryOf({ 'docs/a.md': 'fee', 'docs/b.md': 'fee' });
  expect(await found('fee')).toHaveLength(2);
  writeFiles(dir, { 'docs/a.md': 'fed', 'docs/new/c.md': 'fee' });
  rmSync(join(dir, 'docs/b.md'));
  clock.advance(1000);
  expect(await found('fee')).toEqual(['docs/new/c.md']);
});

test.each([
  ['another passage changes', '# A\n\none\n\n# B\n\ntwo\n\n# C\n\nnew', 2],
  ['the second changes', '# A\n\none\n\n# B\n\ntoo', 1],
  ['the second is restricted', '# A\n\none\n\n# B\n\n<!-- audience: finance -->two', 1],
  ['the file breaks', '# A\n\none\n\n# B\n\ntwo\n\n<!-- /audience -->', 0],
])('evidence is checked against the file itself, with no delay, when %s', async (_, text, intact) => {
  const { dir, library } = libraryOf({ 'docs/a.md': '# A\n\none\n\n# B\n\ntwo' });
  const gate = new Gate(TEAM);
  gate.admitAll(await library.read(TEAM, 'docs/a.md'));
  writeFiles(dir, { 'docs/a.md': text });
  expect(await library.countIntact(TEAM, gate.evidence)).toBe(intact);
});

test('unchanged bytes are not converted again, for a recheck or for a new rule', async () => {
  const { dir, read, reader, collection, configure } = collectionOf({ 'docs/a.csv': 'Item,Fee\nHall,4' });
  const convert = vi.spyOn(reader, 'convert');
  const evidence = await read('docs/a.csv');
  writeFiles(dir, { 'docs/a.csv': 'Item,Fee\nHall,4' });
  expect(await collection.countIntact(TEAM, evidence)).toBe(1);
  configure([{ path: 'docs', audience: 'team', rules: [{ match: '*.csv', audience: 'finance' }] }]);
  expect([await read('docs/a.csv'), convert.mock.calls.length]).toEqual([[], 1]);
  writeFiles(dir, { 'docs/a.csv': 'Item,Fee\nHall,5' });
  expect(await collection.countIntact(FINANCE, evidence)).toBe(0);
});

test('a program waits for the library’s answers, and ends without closing it', async () => {
  const { dir } = collectionOf({ 'docs/a.csv': 'Item,Fee\nHall,4' });
  const module = (name) => `await import(${JSON.stringify(new URL(`../../dist/${name}.js`, import.meta.url))})`;
  const program = `
    const config = (${module('config/config')}).openConfig('threadwork.yaml', console);
    const clock = (${module('clock')}).systemClock;
    const library = new (${module('sources/library')}).Library({ config, clock, log: console });
    const file = { name: 'b.md', bytes: Buffer.from('x'), labels: ['team'] };
    const answers = [await library.search(['team'], 'hall', 5), await library.passagesOf(file, ['team'])];
    console.log(answers.map(({ length }) => length).join());`;
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', program], { cwd: dir });
  expect(stdout).toBe('1,1\n');
});

test('a call that the library’s end cuts short fails, and the next starts it again', async () => {
  const { library, found } = libraryOf({ 'docs/a.md': 'fee' });
  const cutShort = found('fee');
  library.close();
  await expect(cutShort).rejects.toBeInstanceOf(Error);
  expect(await found('fee')).toEqual(['docs/a.md']);
});

test('a long file arrives whole and in order', async () => {
  const texts = Array.from({ length: 1100 }, (_, n) => `${n}${' fee'.repeat(200)}`);
  const { library } = libraryOf({ 'docs/a.md': texts.join('\n\n') });
  expect(new Gate(TEAM).admitAll(await library.read(TEAM, 'docs/a.md')).map(({ text }) => text)).toEqual(texts);
});

test('the replies that are ready can leave before an index is built', async () => {
  const { collection, read } = collectionOf({ 'docs/a.md': 'The dock is wide.' });
  await read('docs/a.md');
  const order: string[] = [];
  setImmediate(() => order.push('replies'));
  await collection.search(TEAM, 'dock', 1).then(() => order.push('search'));
  expect(order).toEqual(['replies', 'search']);
});
