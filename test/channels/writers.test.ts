// What every writer of a reply must do, whatever its channel shows.
import { describe, expect, test } from 'vitest';
import { speechOf } from '../../src/channels/phone/speech.js';
import { compose as sms } from '../../src/channels/sms/compose.js';
import { compose as telegram } from '../../src/channels/telegram/compose.js';
import { compose as web } from '../../src/channels/web/compose.js';
import { compose as slack } from '../../src/slack/compose.js';

const CONTRIVED = {
  'a deep quotation of many lines': `${'>'.repeat(90)} ${'many words\n'.repeat(1500)}last`,
  'a list deeper than the parser goes': `${'- '.repeat(60)}last`,
  'emphasis deeper than the stack goes': `${'*a '.repeat(5000)}last${' b*'.repeat(5000)}`,
  'a long heading over many rows': `| ${'h'.repeat(5000)} |\n|-|\n${'| a |\n'.repeat(300)}| last |`,
};

describe.each(Object.entries({ slack, web, telegram, sms, phone: speechOf }))('%s', (_channel, write) => {
  test.each(Object.entries(CONTRIVED))('%s keeps its words, and does not swell', (_, markdown) => {
    const sent = write({ markdown }).join('\n');
    expect(sent).toContain('last');
    expect(sent.length).toBeLessThan(markdown.length * 2);
  });
});
