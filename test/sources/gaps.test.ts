import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { MAX_FILE_BYTES } from '../../src/sources/file-text.js';
import { Reader, READING_LIMITS } from '../../src/sources/reader.js';
import { UNREADABLE } from '../../src/wording/sources.js';
import { ManualClock } from '../support/basics.js';
import { collectionOf, FINANCE } from './shelf.js';

test('a file that cannot be read is found by its name, says what to do, and is logged once', async () => {
  const { dir, search, log, reader } = collectionOf({
    'docs/rota.gsheet': '{}',
    'docs/pitch.PPTX': 'x',
    'docs/ledger.csv': 'x',
    'docs/~$pitch.docx': 'x',
  });
  truncateSync(join(dir, 'docs/ledger.csv'), MAX_FILE_BYTES + 1);
  const convert = vi.spyOn(reader, 'convert');
  for (const [query, source, advice] of [
    ['rota', 'docs/rota.gsheet', 'Download'],
    ['pitch', 'docs/pitch.PPTX', 'export it as'],
    ['ledger', 'docs/ledger.csv', 'larger than 50 MB'],
  ]) {
    expect(await search(query)).toMatchObject([{ source, unreadable: true, text: expect.stringContaining(advice!) }]);
  }
  expect(log.lines).toEqual(Array.from({ length: 3 }, () => expect.stringContaining('cannot be read')));
  expect(convert.mock.calls.map(([name]) => name)).toEqual(['docs/rota.gsheet']);
});

test('a gap has the labels of its path', async () => {
  const { found } = collectionOf({ 'docs/layoffs.pptx': 'x' }, [
    { path: 'docs', audience: 'team', rules: [{ match: '*.pptx', audience: 'finance' }] },
  ]);
  expect([await found('layoffs'), await found('layoffs', FINANCE)]).toEqual([[], ['docs/layoffs.pptx']]);
});

test.each([
  ['layoffs.md', '---\naudience: [finance\n---\nx'],
  ['layoffs.txt', Buffer.from('---\naudience: finance\n---\nx', 'utf16le')],
  ['layoffs.csv', 'Name,Fee\n<!-- /audience -->\nHall,4'],
  ['layoffs.csv', 'Name,Fee\n<!-- audience finance\nHall,4'],
  ['layoffs.csv', 'Name,Fee\nHall,4\n<!-- audience: finance -->'],
  ['layoffs.csv', 'Audience: finance\nName,Fee\nHall,4'],
])('a file whose labels are in doubt looks missing: %s %#', async (name, content) => {
  const { found, read, log } = collectionOf({ [`docs/${name}`]: content });
  expect([await found('layoffs hall'), await read(`docs/${name}`)]).toEqual([[], []]);
  expect(log.lines).toEqual([expect.stringContaining('is withheld')]);
});

test('what a converter left out is a gap beside the rest', async () => {
  const { read, reader } = collectionOf({ 'docs/a.pdf': 'x' });
  vi.spyOn(reader, 'convert').mockResolvedValue({ markdown: 'Fee.', converted: { omitted: 'Page 2 has no text' } });
  expect(await read('docs/a.pdf')).toMatchObject([
    { unreadable: true, text: 'Part of this file could not be read: Page 2 has no text.' },
    { text: 'Fee.' },
  ]);
});

test('a conversion that runs out of time is ended, and the next file is read', async () => {
  const clock = new ManualClock();
  const reader = new Reader(clock);
  onTestFinished(() => reader.close());
  const after = vi.spyOn(clock, 'after');
  after.mockImplementationOnce((_, expire) => (queueMicrotask(expire), () => {}));
  const { read } = collectionOf(
    { 'docs/a.csv': 'Item,Fee\nHall,4', 'docs/b.csv': 'Item,Fee\nBar,5' },
    undefined,
    reader,
  );
  expect(await read('docs/a.csv')).toMatchObject([{ text: expect.stringContaining(UNREADABLE.tooSlow) }]);
  expect(await read('docs/b.csv')).toMatchObject([{ text: expect.stringContaining('| Bar | 5 |') }]);
  expect(after).toHaveBeenCalledWith(READING_LIMITS.ms, expect.anything());
});

test('a text that runs out of memory is a gap under its own labels, and the next file is read', async () => {
  const reader = new Reader(new ManualClock(), { ...READING_LIMITS, heapMb: 48 });
  onTestFinished(() => reader.close());
  const files = { 'docs/a.md': `---\naudience: finance\n---\n${'- a\n'.repeat(300_000)}`, 'docs/b.csv': 'A,B\nBar,5' };
  const { read, log } = collectionOf(files, undefined, reader);
  expect(await read('docs/a.md')).toEqual([]);
  expect(await read('docs/a.md', FINANCE)).toMatchObject([{ unreadable: true, labels: ['finance', 'team'] }]);
  expect(log.lines).toEqual([expect.stringContaining('too much memory')]);
  expect(await reader.convert('b.csv', Buffer.from(files['docs/b.csv']))).toHaveProperty('markdown');
});
