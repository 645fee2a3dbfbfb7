import { expect, test } from 'vitest';
import { Gate } from '../../src/access/gate.js';
import { MAX_FILE_BYTES } from '../../src/sources/file-text.js';
import { FINANCE, libraryOf, TEAM } from './shelf.js';

function attach() {
  const { library } = libraryOf({ 'docs/a.md': 'fee' });
  return async (name, content, clearance = TEAM) => {
    const bytes = typeof content === 'string' ? Buffer.from(content) : content;
    const items = await library.passagesOf({ name, bytes, labels: ['team'] }, clearance);
    return items.map((item) => ({ ...new Gate(clearance).admit(item)!, labels: item.labels, origin: item.origin }));
  };
}

test('fences and bank details narrow an attachment, and its passages have no origin', async () => {
  const read = attach();
  const text = 'Open.\n\n<!-- audience: finance -->Closed.<!-- /audience -->\n\nIBAN GB33BUKB20201555555555';
  expect(await read('a.md', text)).toEqual([{ source: 'a.md', heading: '', text: 'Open.', labels: ['team'] }]);
  expect((await read('a.md', text, FINANCE)).map(({ labels }) => labels)).toEqual([['team'], ['finance', 'team']]);
  expect(await read('a.md', text, ['public'])).toEqual([]);
});

test('an attachment is converted like a source', async () => {
  expect(await attach()('fees.csv', 'Item,Fee\nHall,400\n')).toMatchObject([
    { text: expect.stringContaining('| Hall | 400 |'), note: expect.stringContaining('exported copy') },
  ]);
});

test.each([
  ['deck.pptx', 'x', 'export it as'],
  ['a.md', 'secret\n<!-- /audience -->', 'at line 2'],
  ['big.csv', new Uint8Array(MAX_FILE_BYTES + 1), 'larger than 50 MB'],
])('an attachment that cannot be read is one gap: %s', async (name, content, reason) => {
  expect(await attach()(name, content)).toEqual([
    { source: name, heading: name, text: expect.stringContaining(reason), unreadable: true, labels: ['team'] },
  ]);
});
