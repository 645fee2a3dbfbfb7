import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SearchIndex } from '../../src/sources/search-index.js';
import { writeFiles } from '../support/basics.js';
import { collectionOf, fenced, FINANCE, TEAM, testReader } from './shelf.js';

const WORDS = ['dock', 'doors', 'fee', 'plan', 'hall', 'deck'];
const SOURCES = [
  { path: 'docs', audience: 'team', url: 'https://wiki.example', rules: [{ match: 'money/**', audience: 'finance' }] },
];

const words = fc.array(fc.constantFrom(...WORDS), { minLength: 1, maxLength: 6 }).map((some) => some.join(' '));
const block = fc.oneof(
  words,
  words.map((text) => `## ${text}`),
  words.map((text) => `${text} `.repeat(40).trim()),
  fc.constant('## Debrief: Ann'),
);
const secret = fc.oneof(
  block.map((text) => fenced(text)),
  fc.constant('IBAN GB33BUKB20201555555555'),
);
/** Names and meeting IDs are few, so that hidden files collide with open ones. */
const file = fc.record({
  stem: fc.constantFrom('plan', 'hall'),
  type: fc.constantFrom('md', 'md', 'md', 'csv', 'pptx'),
  meeting: fc.constantFrom('', 'meeting: m1', 'meeting: m1\nkind: transcript'),
  day: fc.integer({ min: 1, max: 9 }),
  blocks: fc.array(fc.tuple(block, fc.option(secret)), { maxLength: 4 }),
});
const hiding = fc.constantFrom('rule', 'audience: finance', 'audience: [finance', 'audience: legal');

function written({ stem, type, meeting, day, blocks }, n: number, { withSecrets = true, hiddenBy = '' }) {
  const byPath = hiddenBy === 'rule' || (hiddenBy !== '' && type !== 'md');
  const name = `docs/${byPath ? 'money/' : ''}${stem} ${String(n).padStart(32, 'a')}.${type}`;
  if (type !== 'md') return [name, `Item,Fee\n${blocks.map(([text]) => `${text},1`).join('\n')}`];
  const matter = [meeting, `updated: 2026-03-0${day}T00:${10 + n}Z`, byPath ? '' : hiddenBy].join('\n');
  const body = blocks.flatMap(([text, hidden]) => (withSecrets && hidden ? [hidden, text] : [text]));
  return [name, `---\n${matter}\n---\n${body.join('\n\n')}`];
}

test('two folders that differ only in hidden material give the same searches, reads and gaps', async () => {
  const reader = testReader();
  const [bare, full] = [0, 1].map(() => collectionOf({ 'docs/.keep': '' }, SOURCES, reader));
  const seen = new Set<string>();
  const worlds = fc.tuple(
    fc.array(file, { minLength: 1, maxLength: 5 }),
    fc.array(fc.tuple(file, hiding), { maxLength: 5 }),
  );
  await fc.assert(
    fc.asyncProperty(worlds, words, async ([open, hidden], query) => {
      const all = [
        ...open.map((one, n) => written(one, n, {})),
        ...hidden.map(([one, hiddenBy], n) => written(one, n + 10, { hiddenBy })),
      ];
      const observe = async ({ dir, search, read }, files) => {
        rmSync(join(dir, 'docs'), { recursive: true });
        mkdirSync(join(dir, 'docs/money'), { recursive: true });
        writeFiles(dir, Object.fromEntries(files));
        // Someone who may read more asks first, so that anything shared between clearances would show.
        await search(query, FINANCE);
        const results = [await search(query), await search(WORDS.join(' '))];
        const names = [...all.map(([name]) => name), 'docs/plan.md', 'docs/money/hall.pptx', 'meeting m1 (notes)'];
        for (const name of names) results.push(await read(name));
        return results;
      };
      const expected = await observe(
        bare!,
        open.map((one, n) => written(one, n, { withSecrets: false })),
      );
      expect(await observe(full!, all)).toEqual(expected);
      for (const { source, unreadable } of expected.flat())
        seen.add(unreadable ? 'gap' : (/^meeting|\(\w{8}\)|csv/.exec(source)?.[0].replace(/\(.*/, 'twin') ?? 'file'));
    }),
    { numRuns: 150 },
  );
  expect(seen).toEqual(new Set(['file', 'csv', 'gap', 'meeting', 'twin']));
});

test('only what changed is indexed again, and only for those who can see the change', async () => {
  const { dir, search } = collectionOf({ 'docs/a.md': `fee\n\n${fenced('one')}`, 'docs/b.md': 'fee' });
  const roomy = [...TEAM, 'legal'];
  for (const clearance of [TEAM, roomy, FINANCE]) await search('fee', clearance);
  const set = vi.spyOn(SearchIndex.prototype, 'set');
  onTestFinished(() => set.mockRestore());
  const indexedFor = async (clearance) => {
    set.mockClear();
    await search('fee', clearance);
    return set.mock.calls.map(([source]) => source);
  };
  writeFiles(dir, { 'docs/a.md': `fee\n\n${fenced('two')}`, 'docs/c.md': '---\naudience: finance, legal\n---\nfee' });
  expect([await indexedFor(TEAM), await indexedFor(roomy), await indexedFor(FINANCE)]).toEqual([[], [], ['docs/a.md']]);
  rmSync(join(dir, 'docs/b.md'));
  expect(await indexedFor(TEAM)).toEqual(['docs/b.md']);
});
