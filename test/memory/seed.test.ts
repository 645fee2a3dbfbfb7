import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { openConfig } from '../../src/config/config.js';
import { readReview, writeReview } from '../../src/memory/review.js';
import { readSeed } from '../../src/memory/seed.js';
import { memoryLog } from '../support/basics.js';

const { policy } = openConfig('sample/threadwork.yaml', memoryLog())();
const DEFINED = ['public', 'team', 'owner', 'finance', 'economics'];

const reviewOf = (name, text) => writeReview(readSeed(name, Buffer.from(text), DEFINED), name, 'founder', policy).text;
const approved = (review) => review.replace('reviewed: false', 'reviewed: true');
function sorted(name, text) {
  const review = parse(reviewOf(name, text));
  return ['team_safe', 'restricted', 'undecided'].map((list) => (review[list] ?? []).map((item) => item.text));
}

test.each([
  ['tags.md', '# Notes\n\n- [team] Doors open, at 7\n- [finance] The fee is 9\n- The van is blue\n'],
  ['windows.TXT', '\ufeff[Team] Doors open, at 7\r\n\r\n[ FINANCE ]: The fee is 9\r\nThe van is blue'],
  [
    'headings.md',
    '## Team-safe\n* Doors open,\n  at 7\n\nFinance\n-------\n1. The fee is 9\n\n# Other\n- [ ] The van is blue',
  ],
  ['captions.txt', 'Team:\r• Doors open, at 7\r**Finance only**\r• The fee is 9\r# Other\r• The van is blue'],
  [
    'fences.md',
    '<!-- audience: team -->\n- Doors open, at 7\n<!-- audience: finance -->\n- The fee is 9\n<!-- /audience -->\n<!-- /audience -->\n<!-- old\n- gone -->\n- The van is blue',
  ],
  [
    'table.md',
    '| Fact | Audience |\n|---|---|\n| Doors open, at 7 | team |\n| The fee is 9 | finance |\n| The van is blue | |',
  ],
  ['plain.csv', 'text,label\n"Doors open, at 7",team\nThe fee is 9,finance\nThe van is blue,\n'],
  [
    'excel.csv',
    '\ufeffsep=;\r\nOur notes;;\r\n;;\r\n Audience ;FACT;\r\nTeam;Doors open, at 7;\r\n;;\r\nFinance;The fee is 9;\r\n;The van is blue;\r\n',
  ],
  ['tabs.tsv', 'Memory\tVisibility\nDoors open, at 7\tteam safe\nThe fee is 9\tfinance\nThe van is blue\n'],
])('%s is sorted like any other seed', (name, text) => {
  expect(sorted(name, text)).toEqual([['Doors open, at 7'], ['The fee is 9'], ['The van is blue']]);
});

test.each([
  '- Pay to IBAN GB33 BUKB 2020 1555 5555 55',
  '## Bank account number\n- 55779911',
  '- Sort code\n  - 20-20-15 55779911',
  '- [finanse] The fee is 9',
  '- The fee is 9 (finance only)',
  '- The fee is 9 #finance',
  '- The fee is 9 [confidential]',
  '- Finance: the fee is 9',
  '## Finance\n### Hall\n- [team] The fee is 9',
  '## Notes for finance\n- The fee is 9',
  '<!-- audience: owner -->\n## Offers under 9\n<!-- /audience -->\n- The hall',
  '- [finance] The fee is\n9 at most',
  '## Private notes\n- The fee is 9',
  '- [owner] Offers\n  - The fee is 9',
  '- The fee is <!-- audience: finance -->9<!-- /audience -->',
  '| Fact | Private? |\n|-|-|\n| The fee is 9 | yes |',
  '**Finance only**\n\nHall:\n- The fee is 9',
  'Finance:\nHall:\n- The fee is 9\n\nVan:\n- The fee is 99',
  'Finance only:\n- The van\n\nHall:\n- The fee is 9',
  '_Finance only_\n\nThe hall is big.\n\nThe fee is 9.',
  'What follows is confidential.\n\nHall:\n- The fee is 9',
  '- [finance] Offers\n\n  Hall:\n  - The fee is 9',
  '- Finance only:\n- The hall\n- The fee is 9',
  '| Fact | Date |\n|-|-|\n| [finance] The fee is 9 | 2027 |\n| The fee is 99 (confidential) | |',
  '| Fact | Who can see |\n|-|-|\n| The fee is 9 | finance |\n| The fee is 99 | the board |',
  '| Fact | Circle |\n|-|-|\n| The fee is 9 | Finance |',
  '| Fact | Finance |\n|-|-|\n| The fee is 9 | x |',
  'Fact | Audience\n--- | ---\nThe fee is 9 | finance\nThe fee is 99 | board',
  'The fee is 9 | finance',
  '| Fact | isPrivate |\n|-|-|\n| The fee is 9 | true |',
  '**Board only**\n- The fee is 9',
  '- The fee is 9 (board only)',
  '- CONFIDENTIAL - the venue would go down to 9 if we sign this week',
  '- FINANCE - the venue would go down to 9 if we sign this week',
  '- The venue would go down to 9 if we sign this week, do not share this',
  '- The venue would go down to 9 if we sign this week. Don’t tell the crew',
  '- The venue would go down to 9 if we sign this week, for finance only',
])('in a seed for the team, %j is not team-safe', (text) => {
  const [teamSafe, ...others] = sorted('seed.md', `---\naudience: team\n---\n- Doors open at 7\n\n${text}`);
  expect(teamSafe).toContain('Doors open at 7');
  expect([/9/.test(teamSafe.join()), /9|55/.test(others.join())]).toEqual([false, true]);
});

test.each([
  'text,label\n[finance] The fee is 9,team\nThe fee is 99 (confidential),team',
  'Finance only,\ntext,label\nThe fee is 9,team',
  'text,label\nCONFIDENTIAL,\nThe fee is 9,team',
  'text,label,Who can see?\nThe fee is 9,team,finance',
])('no row of %j is team-safe', (text) => {
  const [teamSafe, ...others] = sorted('seed.csv', text);
  expect([teamSafe, others.join()]).toEqual([[], expect.stringContaining('The fee is 9')]);
});

test('a restriction ends at a heading, a sibling or a caption for the team, and a column of owners is none', () => {
  const seed = [
    '# Team\n- Finance:\n  - fee 1\n- a',
    'Finance:\n- fee 2\n\nTeam:\n- b',
    '**Finance only**\nHall:\n- fee 3\n## Team\n- c',
    '## Team\nFact | Owner | Private\n-|-|-\nd | Sam | no',
  ];
  expect(sorted('seed.md', seed.join('\n\n'))).toEqual([
    ['a', 'b', 'c', 'd; Owner: Sam; Private: no'],
    ['fee 1', 'fee 2', 'Hall: fee 3'],
    [],
  ]);
});

test('an item keeps what its heading and its parent say of it', () => {
  const seed = '# Notes\n## Team\n### Cancelled\n- Spring:\n  - the gala\n- the fair';
  expect(sorted('seed.md', seed)[0]).toEqual(['Cancelled: Spring: the gala', 'Cancelled: the fair']);
});

test('a seed that cannot be read with certainty is refused, with the cause', () => {
  expect(() => reviewOf('a.csv', 'Doors open at 7,team')).toThrow('needs a header row');
  expect(() => reviewOf('a.md', '- a\n<!-- /audience -->')).toThrow('none is open');
  expect(() => reviewOf('a.txt', Buffer.from('Doors', 'utf16le'))).toThrow('UTF-8');
  expect(() => reviewOf('a.md', '# Team\nAudience: finance\n- a')).toThrow('front matter at the very top');
  expect(() => reviewOf('a.md', `- a${'\n  word'.repeat(9000)}`)).toThrow('more than 2000 characters');
  expect(() => reviewOf('a.docx', 'x')).toThrow('.csv');
  expect(sorted('a.csv', 'label,text\nteam,Doors open, at 7')).toEqual([[], [], ['Doors open; at 7']]);
});

test.each([
  ['reviewed: false\nsource: a', 'set reviewed to true', 1],
  ['team_safe:\n  - { text: a, author: b }\n  - { text: IBAN GB33BUKB20201555555555, author: b }', 'bank details', 5],
  ['team_safe:\n  - { text: a, author: b, audience: finance }', 'Move it to restricted', 4],
  ['restricted:\n  - { text: a, author: b }', 'needs an audience', 4],
  ['restricted:\n  - { text: a, author: b, audience: team }', 'needs an audience', 4],
  ['restricted:\n  - { text: a, author: b, audience: finanse }', '"finanse" is not a label', 4],
  ['team_safe:\n  - text: a\n    author: b\n    audiense: finance', 'audiense is not a known key', 6],
  ['team_safe:\n  - { text: LONG, author: b }', 'longer than 500', 4],
])('a review with %j is refused', (body, message, line) => {
  const text = body.startsWith('reviewed') ? body : `reviewed: true\nsource: a\n${body}`;
  expect(() => readReview(text.replace('LONG', 'a'.repeat(501)), policy)).toThrow(
    expect.objectContaining({ line, message: expect.stringContaining(message) }),
  );
});

test('a review gives back any text as it was, under its own label', () => {
  const text = fc.oneof(
    fc.stringMatching(/^[!-~]([ -~]{0,30}[!-~])?$/),
    fc.constantFrom('null', '007', 'restricted: []', '*a'),
  );
  fc.assert(
    fc.property(fc.array(fc.tuple(text, fc.constantFrom('team', 'finance'))), (items) => {
      const seeds = items.map(([one, label]) => ({
        text: one.replace(/ +/g, ' '),
        labels: [label],
        hasBankDetails: false,
      }));
      const { entries } = readReview(approved(writeReview(seeds, 'a.md', 'founder', policy).text), policy);
      const apart = ['team', 'finance'].flatMap((label) => seeds.filter(({ labels }) => labels[0] === label));
      expect(entries.map((one) => [one.text, one.audience])).toEqual(apart.map((one) => [one.text, one.labels]));
    }),
    { numRuns: 30 },
  );
});
