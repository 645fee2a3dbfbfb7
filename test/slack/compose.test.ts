import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { compose, PART_CHARS } from '../../src/slack/compose.js';

const URL = 'https://example.org/a?b=1&c=2';
const parts = (markdown) => compose({ markdown, knownUrls: new Set([URL]) });

test.each([
  ['# Title\n\n**bold**, *slanted*, ~~gone~~, `a<b`', '*Title*\n\n*bold*, _slanted_, ~gone~, `a&lt;b`'],
  [`[bank.example](${URL})`, 'bank.example (<https://example.org/a?b=1&amp;c=2>)'],
  [
    `[ ](${URL}) [plan.pdf](${URL})`,
    '<https://example.org/a?b=1&amp;c=2> <https://example.org/a?b=1&amp;c=2|plan.pdf>',
  ],
  ['- a\n  - b\n- c\n\n3. d\n4. e', '• a\n    • b\n• c\n\n3. d\n4. e'],
  ['> a\n>\n> > b', '> a\n>\n> b'],
  ['- a\n  ```js\n  x < 1\n  ```', '• a\n```\nx &lt; 1\n```'],
  ['| Who | Fee |\n|-|-|\n| The **band** | 900 |', '```\nWho      | Fee\n---------|----\nThe band | 900\n```'],
  [`[form](${URL}) or ${URL}`, '<https://example.org/a?b=1&amp;c=2|form> or <https://example.org/a?b=1&amp;c=2>'],
  [
    '![x](https://example.org/?leak) <https://example.org/b>',
    'x (`https://example.org/?leak`) `https://example.org/b`',
  ],
  ['<https://example.org/b>`<https://example.org/b>', '`https://example.org/b`\u200b`\u200b`https://example.org/b`'],
  ['2*3*4\n\n[Note]: tentative', '2*3*4\n\n[Note]: tentative'],
  ['See docs/venue.md and [the page](/venue)', 'See docs/venue.md and the page'],
  ['&lt;!here&gt; <!subteam^S1> <b>', '&lt;!here&gt; &lt;!subteam^S1&gt; &lt;b&gt;'],
])('%j renders', (markdown, mrkdwn) => {
  expect(parts(markdown)).toEqual([mrkdwn]);
});

test('a footer stays text, and links the sources that have an address', () => {
  const sources = [
    { name: '<!here>.md' },
    { name: 'a>b.md', url: 'https://wiki.example/a?x=1&y=2' },
    { name: 'c.md', url: 'https://wiki.example/|<!here>' },
  ];
  expect(compose({ markdown: 'a', footer: { label: 'Sources', sources } })).toEqual([
    'a\n\nSources: &lt;!here&gt;.md, <https://wiki.example/a?x=1&amp;y=2|a&gt;b.md>, c.md',
  ]);
});

test('a long reply is split at the end of a paragraph', () => {
  const paragraphs = ['a', 'b', 'c'].map((letter) => `${letter} `.repeat(600).trim());
  expect(parts(paragraphs.join('\n\n'))).toEqual([paragraphs.slice(0, 2).join('\n\n'), paragraphs[2]]);
});

test('whatever is written, each part fits, closes its code blocks, and holds no token but a known link', () => {
  const piece = fc.oneof(
    fc.constantFrom(
      '\n',
      '\n\n',
      '\n```\n',
      '`',
      '``',
      '\n> ',
      '\n- ',
      '<!channel>',
      '<@U1>',
      '&lt;',
      '&',
      '|',
      '😀'.repeat(900),
      `[<!here>|](${URL})`,
      '<https://evil.example|x>',
      '&'.repeat(700),
    ),
    fc.lorem({ maxCount: 400 }),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40, size: 'max' }), (pieces) => {
      for (const part of parts(pieces.join(''))) {
        expect(part.length).toBeLessThanOrEqual(PART_CHARS);
        expect((part.match(/```/g) ?? []).length % 2).toBe(0);
        expect(part.replace(/<https:\/\/example\.org\/a\?b=1&amp;c=2(\|[^<>]*)?>/g, '')).not.toMatch(
          /<|&(?!amp;|lt;|gt;)|\p{Cs}/u,
        );
      }
    }),
  );
});

test('splitting loses and repeats no word', () => {
  const block = fc.tuple(
    fc.array(fc.lorem({ maxCount: 200 }), { minLength: 1, maxLength: 12 }),
    fc.constantFrom('', '```'),
  );
  fc.assert(
    fc.property(fc.array(block, { minLength: 1, maxLength: 5 }), (blocks) => {
      const markdown = blocks.map(([lines, fence]) => [fence, ...lines, fence].join('\n')).join('\n\n');
      expect(parts(markdown).join(' ').match(/\w+/g)).toEqual(markdown.match(/\w+/g));
    }),
  );
});
