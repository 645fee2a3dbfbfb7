import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { matcherOf } from '../../src/sources/rules.js';
import { collectionOf, FINANCE, libraryOf } from './shelf.js';

const ID = '0123456789abcdef0123456789abcdef';
const ruled = (...rules) => [{ path: 'docs', audience: 'team', rules }];

test.each([
  ['budgets/**', 'Budgets/2026/a.csv'],
  ['budgets', 'old/budgets/a.csv'],
  ['./budgets/', 'budgets/a.csv'],
  ['/old/budgets', 'old/budgets/deep/a.csv'],
  ['old\\budgets\\*.csv', 'old/budgets/A.CSV'],
  ['*.xlsx', 'a/b/c.xlsx'],
  ['caf\u00e9', 'CAFE\u0301/a.md'],
  ['CAFE\u0301/**', 'caf\u00e9/a.md'],
  ['Budget (final) [2026]*', 'Budget (final) [2026].xlsx'],
  ['{budgets, payroll}/**', 'payroll/a.csv'],
  ['Money/Plan.md', `Money ${ID}/Plan ${ID}.md`],
  [`Money ${ID}/Plan.md`, `Money ${ID}/Plan ${ID}.md`],
  [`Money/Plan ${ID}.md`, `Money ${ID}/Plan ${ID}.md`],
  ['Money', `Money ${ID}.md`],
  ['Money/**', `Money ${ID}.md`],
  ['Fees.csv', `Fees ${ID}_all.csv`],
])('the pattern %s covers %s', (pattern, path) => {
  expect(matcherOf(pattern)(path)).toBe(true);
});

test.each([
  ['budgets', 'budgets-howto/a.md'],
  ['budgets/**', 'old/budgets/a.md'],
  ['*.xlsx', 'a.csv'],
  [`Plan ${ID}.md`, `Plan ${'f'.repeat(32)}.md`],
])('the pattern %s leaves %s alone', (pattern, path) => {
  expect(matcherOf(pattern)(path)).toBe(false);
});

test('a path, pasted as a pattern, covers itself and all below it', () => {
  const part = fc.stringMatching(/^[a-zA-Z][\w ()[\]{}+@!&#$^,'.é|-]{0,8}[\w)\]]$/);
  fc.assert(
    fc.property(fc.array(part, { minLength: 1, maxLength: 3 }), (parts) => {
      const covers = matcherOf(parts.join('/'));
      expect([covers(parts.join('/')), covers(`${parts.join('/')}/x/y.md`)]).toEqual([true, true]);
    }),
    { numRuns: 500 },
  );
});

test('rules add up, and none can widen its source', async () => {
  const { read } = collectionOf(
    { 'docs/a.md': 'fee', 'docs/budgets/b.csv': 'Item,Fee\nHall,4' },
    ruled(
      { match: 'a.md', audience: 'public' },
      { match: 'budgets', audience: 'finance' },
      { match: '*.csv', audience: 'legal' },
    ),
  );
  expect(await read('docs/a.md', ['public'])).toEqual([]);
  expect(await read('docs/budgets/b.csv', FINANCE)).toEqual([]);
  expect(await read('docs/budgets/b.csv', [...FINANCE, 'legal'])).toMatchObject([
    { labels: ['finance', 'legal', 'team'] },
  ]);
});

test('an outer source’s rule covers the files of an inner one', async () => {
  const { found } = collectionOf({ 'docs/in/a.md': 'fee', 'docs/in/b.md': 'fee' }, [
    { path: 'docs/in', audience: 'team' },
    ...ruled({ match: 'in/a.md', audience: 'finance' }),
  ]);
  expect(await found('fee')).toEqual(['docs/in/b.md']);
});

test.each(['budgts/**', 'docs/budgets', '{hall.md,budgts}'])('the mistyped rule %s opens nothing', async (match) => {
  const files = { 'docs/budgets/a.md': 'fee', 'docs/hall.md': 'fee' };
  const { found, log } = collectionOf(files, ruled({ match, audience: 'finance' }));
  expect([await found('fee'), await found('fee', FINANCE)]).toEqual([[], Object.keys(files)]);
  expect(log.lines).toEqual([expect.stringMatching(/matches nothing.*all of docs needs its label, finance/)]);
});

test('renaming what a rule covers does not open it', async () => {
  const files = { 'docs/budgets/a.md': 'fee', 'docs/hall.md': 'fee' };
  const { dir, found } = collectionOf(files, ruled({ match: 'budgets/**', audience: 'finance' }));
  expect(await found('fee')).toEqual(['docs/hall.md']);
  renameSync(join(dir, 'docs/budgets'), join(dir, 'docs/budgets (1)'));
  expect(await found('fee')).toEqual([]);
});

test('an empty folder satisfies a rule, and an optional rule needs nothing', async () => {
  const { dir, found, log } = collectionOf(
    { 'docs/hall.md': 'fee' },
    ruled({ match: 'budgets/**', audience: 'finance' }, { match: '*.xlsx', audience: 'finance', optional: true }),
  );
  mkdirSync(join(dir, 'docs/budgets'));
  expect([await found('fee'), log.lines]).toEqual([['docs/hall.md'], []]);
});

test('a new rule applies to the very next call, with the clock standing still', async () => {
  const { found, configure, library } = libraryOf({ 'docs/a.md': 'fee', 'docs/b.md': 'fee' });
  expect(await found('fee')).toHaveLength(2);
  configure(ruled({ match: 'a.md', audience: { channel: 'C0GALA0001' } }));
  expect([await found('fee'), library.conversations()]).toEqual([['docs/b.md'], ['C0GALA0001']]);
});

test.each([
  [{ rules: [{ match: '../x', audience: 'finance' }] }, 'rules.0.match must be a path'],
  [{ rules: [{ match: './', audience: 'finance' }] }, 'rules.0.match must be a path'],
  [{ rules: [{ match: '!open', audience: 'finance' }] }, 'only narrows'],
  [{ rules: [{ match: 'x' }] }, 'rules.0.audience is required'],
  [{ rule: [] }, 'rule is not a known key'],
  [{ url: 'javascript:alert(1)' }, 'url must be an address'],
  [{ url: 'wiki' }, 'url must be an address'],
  [{ url: 'https://a:b@wiki.example' }, 'url must hold no password'],
])('a source with %j is refused', (entry, message) => {
  expect(() => collectionOf({ 'docs/a.md': '' }, [{ path: 'docs', audience: 'team', ...entry }])).toThrow(message);
});

test.each([
  ['Pay.csv', 'Pay (1).csv', true],
  ['Pay.csv', 'Copy of Pay.csv', true],
  ['Pay.csv', 'Pay - Copy (2).csv', true],
  ['money/Pay.csv', 'money copy 2/Pay.csv', true],
  ['Salaries.gsheet', 'Salaries.xlsx', true],
  ['Salaries.gsheet', 'Salaries - Sheet1 (1).csv', true],
  ['Pay.csv', 'Payroll (1).csv', false],
  ['*.gsheet', 'Rota.xlsx', false],
])('a rule on %s, for the copy or export %s', (pattern, path, isCovered) => {
  expect(matcherOf(pattern)(path)).toBe(isCovered);
});
