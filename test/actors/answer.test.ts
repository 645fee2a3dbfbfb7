import { expect, test } from 'vitest';
import { answerOf } from '../../src/actors/turn/answer.js';
import { forReaders } from '../../src/actors/turn/model-text.js';

const evidence = ['docs/a.md', 'docs/my notes.md'].map((source) => ({ source, revision: '1', labels: ['team'] }));
const LOOKED = 'Looked at: docs/a.md, docs/my notes.md';

test.each([
  ['Yes.\n\nSources: docs/a.md', 'Yes.', 'Source: docs/a.md'],
  ['Yes.\n\n**Sources:**\n\n1. `docs/my notes.md`\n2. docs/fake.md', 'Yes.', 'Source: docs/my notes.md'],
  ['Yes. Source: old/docs/a.md', 'Yes.', LOOKED],
  ['Hello.\nSources: none', 'Hello.', undefined],
  ['Yes, says docs/a.md.', 'Yes, says docs/a.md.', 'Source: docs/a.md'],
  [
    'Yes.\n\nSource: Pat said so, but it is not confirmed.',
    'Yes.\n\nSource: Pat said so, but it is not confirmed.',
    LOOKED,
  ],
  ['Funding.\n\nSources:\n- Tickets: 12,000', 'Funding.\n\nSources:\n- Tickets: 12,000', LOOKED],
])('the sources of %j', (text, markdown, footer) => {
  const draft = { text, cutShort: false, gaps: [], evidence, admitted: evidence, entries: [] };
  const { reply, cited } = answerOf(draft);
  const line = reply.footer && `${reply.footer.label}: ${cited.map(({ source }) => source).join(', ')}`;
  expect([reply.markdown, line]).toEqual([markdown, footer]);
  expect(reply.footer?.sources.map(({ name }) => name) ?? []).toEqual(cited.map(({ source }) => source));
});

test.each([
  ['<thinking>Use `x`.\n```\ny\n```</thinking>\nAt four.', 'At four.'],
  ['At four.\n<think>never closed', 'At four.'],
  ['At four. NO_REPLY', 'At four.'],
  ['Put it in a <thinking> tag, by Friday.', 'Put it in a <thinking> tag, by Friday.'],
  ['Write to NO_REPLY@example.org. Acme: NO_RESPONSE', 'Write to NO_REPLY@example.org. Acme: NO_RESPONSE'],
  ['<answer>At four.</answer>', 'At four.'],
  ['At four.\n\nNO_REPLY', 'At four.'],
  ['[SILENT]', ''],
  ['stay_silent()', ''],
  ['Set `NO_REPLY` and use `<thinking>` tags.', 'Set `NO_REPLY` and use `<thinking>` tags.'],
  ['The NO_REPLY_ADDRESS is silent.', 'The NO_REPLY_ADDRESS is silent.'],
])('of %j, people read %j', (text, read) => {
  expect(forReaders(text)).toBe(read);
});
