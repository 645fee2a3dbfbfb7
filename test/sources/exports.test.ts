import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { collectionOf, FINANCE } from './shelf.js';

const [A, B] = ['a1'.repeat(16), 'b2'.repeat(16)];

test('a Notion export is named without its IDs, and can be read by either name', async () => {
  const path = `docs/Gala ${A}/Plan ${B}.md`;
  const { found, read } = collectionOf({ [path]: 'fee' });
  expect(await found('fee')).toEqual(['docs/Gala/Plan.md']);
  for (const name of [path, 'docs/Gala/Plan.md'])
    expect(await read(name)).toMatchObject([{ source: 'docs/Gala/Plan.md', text: 'fee' }]);
});

test('pages of one name both stay readable, and only for those who may read both are they told apart', async () => {
  const { found, read } = collectionOf({
    [`docs/Plan ${A}.md`]: '---\naudience: finance\n---\nfee one',
    [`docs/Plan ${B}.md`]: 'fee two',
  });
  expect(await found('fee')).toEqual(['docs/Plan.md']);
  const names = await found('fee', FINANCE);
  expect(names).toEqual(Array.from({ length: 2 }, () => expect.stringMatching(/^docs\/Plan \(\w{8}\)\.md$/)));
  const texts = [...(await read(names[0], FINANCE)), ...(await read(names[1], FINANCE))].map(({ text }) => text);
  expect(texts).toEqual(expect.arrayContaining(['fee one', 'fee two']));
});

test('an export is a snapshot with the document’s own date, or none', async () => {
  const { read, reader } = collectionOf(
    { 'docs/a.md': '---\ndate: 2026-03-04\n---\nx', 'docs/b.md': 'x', 'live/c.md': 'x', 'live/d.pdf': 'x' },
    [
      { path: 'docs', audience: 'team', export: true },
      { path: 'live', audience: 'team' },
    ],
  );
  vi.spyOn(reader, 'convert').mockResolvedValue({ markdown: 'x', converted: { date: '2025-01-02' } });
  const notes: unknown[] = [];
  for (const name of ['docs/a.md', 'docs/b.md', 'live/c.md', 'live/d.pdf']) notes.push((await read(name))[0].note);
  expect(notes).toEqual([
    'This is an exported copy, dated 2026-03-04; the original may have changed.',
    'This is an exported copy, undated; the original may have changed.',
    undefined,
    'This is an exported copy, dated 2025-01-02; the original may have changed.',
  ]);
});

test.each([
  ['docs', 'https://wiki.example/team/', 'https://wiki.example/team/Q%26A/50%25%20%28%C3%A9%29%20%231.md'],
  ['docs', 'http://wiki.example?x=1', 'http://wiki.example/Q%26A/50%25%20%28%C3%A9%29%20%231.md?x=1'],
  ['docs/Q&A/50% (é) #1.md', 'https://wiki.example/d/7', 'https://wiki.example/d/7'],
])('the source %s at %s links to its file', async (path, url, link) => {
  const { search } = collectionOf({ 'docs/Q&A/50% (é) #1.md': 'fee' }, [{ path, audience: 'team', url }]);
  expect(await search('fee')).toMatchObject([{ url: link }]);
});

test('a rename keeps a passage’s revision', async () => {
  const { dir, search } = collectionOf({ 'docs/a.csv': 'Item,Fee\nHall,4' });
  const [{ revision }] = await search('hall');
  renameSync(join(dir, 'docs/a.csv'), join(dir, 'docs/b.csv'));
  expect(await search('hall')).toMatchObject([{ source: 'docs/b.csv', revision }]);
});

test('fences and bank details count in a converted file', async () => {
  const rows = ['Name,Account number', 'Ann,12345678', '<!-- audience: finance -->', 'Bea,none', '<!-- /audience -->'];
  const { read } = collectionOf({ 'docs/a.csv': rows.join('\n') });
  const shown = async (clearance?) => (await read('docs/a.csv', clearance)).map(({ text }) => text).join();
  expect((await shown()).match(/Ann|Bea|12345678/g)).toEqual(['Ann']);
  expect((await shown(FINANCE)).match(/Ann|Bea|12345678/g)).toEqual(['Ann', '12345678', 'Bea']);
});
