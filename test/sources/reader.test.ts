import { expect, onTestFinished, test, vi } from 'vitest';
import { Subprocess } from '../../src/sources/subprocess.js';
import { testReader } from './shelf.js';

test('a good file is still read if its process is killed under it', async () => {
  const ask = vi.spyOn(Subprocess.prototype, 'ask');
  onTestFinished(() => ask.mockRestore());
  const converting = testReader().convert('a.csv', Buffer.from('Item,Cost\nRoses,4'));
  await expect.poll(() => ask.mock.contexts, { interval: 1 }).not.toEqual([]);
  Object(ask.mock.contexts[0]).stop();
  expect([(await converting).markdown, ask.mock.calls.length]).toEqual([expect.stringContaining('| Roses | 4 |'), 2]);
});
