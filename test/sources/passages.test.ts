import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Gate } from '../../src/access/gate.js';
import { parseDocument } from '../../src/sources/document.js';
import { PASSAGE_CHARS, passagesOf } from '../../src/sources/passages.js';

const TEAM = ['team'];
const ALL = ['team', 'finance', 'legal', 'bank'];
const IBAN = 'GB33 BUKB 2020 1555 5555 55';

function cut(text, clearance) {
  const document = parseDocument('a.md', Buffer.from(text), { labels: TEAM, bankLabel: 'bank', defined: ALL });
  return passagesOf(document, clearance).map((item) => ({
    ...new Gate(ALL).admit(item)!,
    labels: item.labels,
    revision: item.origin!.revision,
  }));
}
const shown = (text, clearance = TEAM) =>
  cut(text, clearance)
    .map((passage) => passage.text)
    .join('\n\n');
const fenced = (text, label = 'finance') => `<!-- audience: ${label} -->${text}<!-- /audience -->`;

test('a passage has its title and headings, and a heading with nothing under it is kept', () => {
  const passages = cut('---\ntitle: Venue\n---\n# Venue\n\n##\u00a0*Dock*\n\nNoon.\n\n## Doors at seven\n', TEAM);
  expect(passages.map(({ heading, text }) => [heading, text])).toEqual([
    ['Venue > Dock', 'Noon.'],
    ['Venue > Doors at seven', '## Doors at seven'],
  ]);
});

test('labels accumulate through the source, the file, nested fences and the heading above', () => {
  const text = `---\naudience: legal\n---\nopen\n\n${fenced(`\n# Deal\n\n${fenced('inner', 'bank')}\n`)}\n\nunder the heading`;
  expect(cut(text, ALL).map((passage) => [passage.text, passage.labels.join(' ')])).toEqual([
    ['open', 'legal team'],
    ['inner', 'bank finance legal team'],
    ['under the heading', 'finance legal team'],
  ]);
  expect(cut(text, ['team', 'legal'])).toMatchObject([{ heading: '', text: 'open\n\nunder the heading' }]);
  expect(cut(text, ['legal', 'finance'])).toEqual([]);
});

test.each([
  '---\naudience: finance\n---\nsecret',
  '\uFEFF---\r\nAudience: Finance\r\n---\r\nsecret\r\n',
  '---\rAUDIENCE : "finance"\r---\rsecret',
  '\n\n--- \naudience:finance\n...\nsecret',
  '\u200b---\u00a0\naudience: finance\n---\nsecret',
  '---\naudience: [team, finance]\n---\nsecret',
  '---\naudience:\n  - finance\n---\nsecret',
  '---\naudience: finance\naudience: team\n---\nsecret',
  '<!--AUDIENCE:Finance-->\nsecret',
  '<!--\n  audience : team, finance\n-->secret<!-- / Audience -->',
  '<!--- audience: “finance” --->secret<!-- /audience: finance -->',
  '```\n<!-- audience: finance -->\n```\nsecret',
  `<!-- audience: finance -->${fenced('a', 'team')}secret`,
  `${fenced('secret', 'finance')}<!-- a note to myself: secret -->`,
])('%j is for finance alone', (text) => {
  expect(shown(text, ALL)).toContain('secret');
  expect(shown(text)).not.toContain('secret');
});

test.each([
  ['---\naudience: [finance\n---\nx', 2],
  ['---\naudience: finance\nx', 1],
  ['---\ntitle: a\naudience:\n---\nx', 3],
  ['---\naudiance: finance\n---\nx', 2],
  ['---\nmeta:\n  audience: finance\n---\nx', 3],
  ['---\naudience finance\n---\nx', 2],
  ['Title row\n---\naudience: finance\n---\nx', 3],
  ['---\ntitle: a\n---\naudience: finance\n---\nx', 4],
  ['+++\naudience = "finance"\n+++\nx', 2],
  ['—\naudience: finance\n—\nx', 2],
  ['<!-- lint off -->\n---\ntags:\n  - money\naudience: finance # board\n---\nx', 5],
  ['# Budget\n---\naudience:\n  - finance\n---\nx', 3],
  ['audience: finanse\n---\nx', 1],
  ['**Audience:** team, Finance\n\nx', 1],
  ['a\n<!-- board only, audience: finance -->x', 2],
  ['a\n{/* audience: finance */}x', 2],
  ['a\n<!-- audience -->x', 2],
  ['a\n\n<!-- /audience -->', 3],
  ['a\n<!-- audiense: finance -->x', 2],
  ['a\n<!-- audience finance -->x', 2],
  ['a\n<!-- audience: -->x', 2],
  ['a\n<!-- audience: finance\nx', 2],
  ['a\n<!— audience: finance —>x', 2],
  ['a\n<-- audience: finance -->x', 2],
  ['a\n\\<\\!-- audience: finance \\--\\>x', 2],
  ['a\n&lt;!-- audience: finance --&gt;x', 2],
  ['<!-- audience: finance -->\n<!-- audience: legal -->\n<!-- /audience: finance -->x', 3],
  [Buffer.from('\uFEFF---\naudience: finance\n---\nx', 'utf16le'), undefined],
])('%j is withheld, with its line', (text, line) => {
  expect(() => cut(text, ALL)).toThrow(expect.objectContaining({ line }));
});

test.each([
  'Audience: 300 people\n\n---\n\nThe audience: mostly donors',
  '# Talk\n\n---\nDate: 4 May\nAudience: students, parents and donors',
  '<!-- Audience questions go here -->\nStage <- audience left, with the donors',
  '---\nambience: warm\n---\n<!-- ambience: to come -->donors',
  '---\n\nThank the donors',
  'Use `<!--` to open a comment.\n\ndonors\n\nload-in --> sound check',
  '## Thank the donors\n\n---\n\n## Doors\n\nSeven.',
  `Contacts\n--------\n${'    Name: value\n'.repeat(40)}donors`,
  `donors ${fenced('\n---\naudience: finance\n---\n')}`,
])('%j is ordinary text, and none of it is lost', (text) => {
  expect(shown(text)).toContain('donors');
});

test('a document’s date and status go with each of its passages', () => {
  expect(cut('---\ntitle: Hall\nstatus: tentative\ndate: 2027-01-04\n---\nThe 17th.', TEAM)).toMatchObject([
    { heading: 'Hall (date: 2027-01-04) (status: tentative)' },
  ]);
});

describe('bank details', () => {
  test.each([
    ['a paragraph', `Fee 1,800.\n\nPay ${IBAN}\nby Friday.\n\nThanks.`, 'Fee 1,800.\n\nThanks.'],
    ['a list item', `- Fee\n- Pay ${IBAN}\n  - soon\n- Thanks`, '- Fee\n- Thanks'],
    ['a nested item', `- Fee\n  - ${IBAN}\n- Thanks`, '- Fee\n- Thanks'],
    ['a cell', `| Who | Pay to |\n|-|-|\n| Band | ${IBAN} |`, '| Who | Pay to |\n|-|-|\n| Band | |'],
    [
      'a cell, by its column',
      'Who | Account number | Fee\n-|-|-\nBand | 55555555 | 900',
      'Who | Account number | Fee\n-|-|-\nBand | | 900',
    ],
    ['a cell, by its row', '| a | b |\n|-|-|\n| Sort code | 202015 |', '| a | b |\n|-|-|\n| Sort code | |'],
    ['a number, by its caption', 'Account number:\n\n55555555\n\nThanks.', 'Account number:\n\nThanks.'],
    ['items, by their caption', 'Bank details:\n\n- Sample Bank\n- 55555555', 'Bank details:\n\n- Sample Bank'],
    ['a number, by its heading', '## Bank details\n\nSample Bank\n\n55555555', 'Sample Bank'],
    ['items that are read together', '- Bank: Sample\n- Number: 55555555', '- Bank: Sample'],
    [
      'a cell, by the only header',
      '| Bank details | |\n|-|-|\n| Number | 55555555 |',
      '| Bank details | |\n|-|-|\n| Number | |',
    ],
    ['a card’s other lines', 'Fee.\n\n- Card: 5555 5555 5555 4444\n- Expiry: 04/29\n- Security code: 737', 'Fee.'],
    ['a code block', `Fee.\n\n\`\`\`\n${IBAN}\n\`\`\``, 'Fee.'],
    ['a number that a fence splits', `Fee.\n\nGB33 BUKB ${fenced('2020', 'team')} 1555 5555 55`, 'Fee.'],
  ])('in %s are labelled, and only that is withheld', (_, text, rest) => {
    expect(shown(text)).toBe(rest);
    const holding = cut(text, ALL).filter((passage) => /5555|202015/.test(passage.text));
    expect(holding.map((passage) => passage.labels)).toEqual([['bank', 'team']]);
  });

  test('are still known by their column below a hidden row', () => {
    const header = '| Who | Account no |\n|-|-|';
    expect(shown(`${header}\n${fenced('| a | b |')}\n| Sound and light hire | 55555555 |`)).toBe(
      `${header}\n| Sound and light hire | |`,
    );
  });

  test('in a heading or a title do not label other passages', () => {
    expect(cut(`---\ntitle: ${IBAN}\n---\n# Pay ${IBAN}\n\nSoon.`, TEAM)).toMatchObject([
      { heading: '', text: 'Soon.' },
    ]);
  });
});

test('every piece of a long table has its header', () => {
  const passages = cut(`| Name | Shift |\n|-|-|\n${'| Sample person | evening |\n'.repeat(200)}`, TEAM);
  expect(passages.length).toBeGreaterThan(3);
  expect(passages.filter(({ text }) => !text.startsWith('| Name | Shift |\n|-|-|\n| Sample'))).toEqual([]);
});

const words = fc.lorem({ maxCount: 300 });
const block = fc.oneof(
  words,
  fc.lorem().map((text) => `## ${text}`),
  fc.array(fc.lorem(), { minLength: 1 }).map((items) => `- ${items.join('\n- ')}`),
);

test('hidden text, wherever it stands, leaves the passages as they would be without it', () => {
  const hidden = fc
    .array(fc.oneof(block, fc.constantFrom('```', IBAN, '| a |\n|-|', 'Account number:')), { maxLength: 3 })
    .map((blocks) => blocks.join('\n\n'));
  fc.assert(
    fc.property(fc.array(fc.tuple(block, hidden, fc.nat(6)), { minLength: 1, maxLength: 6 }), (parts) => {
      const ways = [
        (open) => open,
        (open, secret) => `${open}\n\n${fenced(`\n${secret}\n`)}`,
        (open, secret) => open.replace(/(?<=\w) /, () => ` ${fenced(secret)} `),
        (open) => `${open}\n\nPay ${IBAN}.`,
        (open, secret) => open.replace(/\n- |$/, (next) => `\n- ${fenced(secret.trim())}${next}`),
        (open, secret) => open.replace(/\.?$/, (stop) => ` ${fenced(secret.trim())}${stop}`),
        (open) => `<!-- a note -->\n${open}`,
      ];
      const withHidden = parts.map(([open, secret, way]) => ways[way]!(open, secret)).join('\n\n');
      expect(cut(withHidden, TEAM)).toEqual(cut(parts.map(([open]) => open).join('\n\n'), TEAM));
    }),
  );
});

test('cutting loses no word and keeps to the size', () => {
  fc.assert(
    fc.property(fc.array(words, { minLength: 1, maxLength: 6 }), (paragraphs) => {
      const texts = cut(paragraphs.join('\n\n'), TEAM).map((passage) => passage.text);
      expect(texts.join(' ').split(/\s+/)).toEqual(paragraphs.join(' ').split(/\s+/));
      expect(Math.max(...texts.map((text) => text.length))).toBeLessThanOrEqual(PASSAGE_CHARS);
    }),
  );
});

test.each([
  [
    'a long paragraph that ends in its name',
    `${'Please pay them by transfer. '.repeat(5)}What is their account number?\n\n31926819.`,
  ],
  ['a header with an underscore', '| Payee | bank_account |\n|-|-|\n| Sample Ltd | 31926819 |'],
  ['an escaped one', '| Payee | payee\\_account |\n|-|-|\n| Sample Ltd | 31926819 |'],
  ['a header in camel case', '| Payee | payeeAccount |\n|-|-|\n| Sample Ltd | 31926819 |'],
  [
    'a second header in the same table',
    '| Payee | Bank |\n|-|-|\n| A | B |\n| Payee | Acct No |\n| Sample Ltd | 31926819 |',
  ],
  ['a later item of its list', '- value: 31926819\n- id: 1\n- name: Account number'],
])('a bare number is bank details by %s', (_, text) => {
  expect([shown(text).includes('31926819'), shown(text, ALL).includes('31926819')]).toEqual([false, true]);
});

test.each([
  ['under it', '| Name | Audience |\n|-|-|\n| Picnic | |\n| Raise | Finance |', true],
  ['beside it', '| Author | Dana |\n|-|-|\n| **Audience:** | finance, legal |', true],
  ['in the ordinary sense', '| Name | Audience |\n|-|-|\n| Advert | Finance teams |', false],
  [
    'in the next table',
    '| Name | Audience |\n|-|-|\n| Advert | Students |\n\n| Desk | Team |\n|-|-|\n| 4 | finance |',
    false,
  ],
])('a label by an Audience cell, %s', (_, text, isWithheld) => {
  let message = '';
  try {
    shown(text);
  } catch (error) {
    message = String(error);
  }
  expect(message.includes('an audience counts only in front matter')).toBe(isWithheld);
});
