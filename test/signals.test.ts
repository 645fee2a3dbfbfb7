import { getEventListeners } from 'node:events';
import { expect, test } from 'vitest';
import { following } from '../src/signals.js';

test('a follower aborts with its parent, for the same reason, even one that has aborted already', () => {
  const parent = new AbortController();
  const before = following(parent.signal);
  parent.abort('stopped');
  expect([before.signal.reason, following(parent.signal).signal.reason]).toEqual(['stopped', 'stopped']);
});

test('a follower that has ended leaves its parent running, and holding nothing', () => {
  const { signal } = new AbortController();
  following(signal).abort();
  expect([signal.aborted, getEventListeners(signal, 'abort')]).toEqual([false, []]);
});
