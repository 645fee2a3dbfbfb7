import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseMarkup } from '../../src/console/web/chat/markup.js';
import { escape } from '../../src/slack/mrkdwn.js';

const parsed = (markup) =>
  parseMarkup(markup, (id) => `name of ${id}`).map(({ style, spans }) => [
    style,
    ...spans.map((span) => `${span.style}:${span.text}`),
  ]);

test('Slack’s markup becomes styled text, and a link shows its address', () => {
  expect(parsed('<@U1> *a &gt; b* 2*3*4\n> _said_ <https://a.example|here>\n> `*c*`\n\n```\n*d*\n```')).toEqual([
    ['plain', 'mention:@name of U1', 'plain: ', 'bold:a > b', 'plain: 2*3*4'],
    ['quote', 'italic:said', 'plain: ', 'plain:here (https://a.example)', 'plain:\n', 'code:*c*'],
    ['code', 'plain:*d*'],
  ]);
});

test('whatever is typed keeps every character but the marks of a style', () => {
  const piece = fc.constantFrom('<', '>', '&', '&lt;', '<@U1>', '*', '_', '`', '```', '\n', ' ', 'a', '|');
  const bare = (text) => text.replace(/[*_`\s\u200b]/g, '');
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 20 }), (pieces) => {
      const spans = parseMarkup(escape(pieces.join('')), () => 'name').flatMap((block) => block.spans);
      expect(bare(spans.map(({ text }) => text).join(''))).toBe(bare(pieces.join('')));
    }),
  );
});

test('emphasis may hold a link', () => {
  expect(parseMarkup('_From <https://a.example/b_c|a thread>._', String)).toEqual([
    { style: 'plain', spans: [{ style: 'italic', text: 'From a thread (https://a.example/b_c).' }] },
  ]);
});
