import { expect, test } from 'vitest';
import { MemoryEntry } from '../../src/config/memory-entry.js';
import { checkHoncho } from '../../src/memory/check-honcho.js';
import { HONCHO_KEY, HonchoApi } from '../support/honcho-api.js';

const noWaiting = { now: () => 0, after: (_, action) => (queueMicrotask(action), () => {}) };

async function failuresOf(server, settings = {}) {
  const api = Object.assign(await HonchoApi.start(), server);
  const { honcho } = MemoryEntry.parse({ honcho: { url: api.url, workspace: 'sample', ...settings } });
  const failed: string[] = [];
  for await (const { what, holds } of checkHoncho(honcho!, HONCHO_KEY, noWaiting, (left) => failed.push(left)))
    if (!holds) failed.push(what);
  expect(api.workspaces.size).toBe(0);
  return failed.join('\n');
}

test('the check passes on a server that obeys, with its features off or configured on', async () => {
  expect(await failuresOf({})).toBe('');
  expect(await failuresOf({}, { derive: true, dream: true, summaries: true, peer_cards: true })).toBe('');
});

test.each([
  ['reasoning', 'Nothing was derived'],
  ['dream', 'Nothing was dreamed'],
  ['summary', 'Nothing was summarised'],
  ['peer_card', 'No peer card was made'],
])('the check catches a server that ignores the switch for %s', async (feature, finding) => {
  expect(await failuresOf({ ignores: [feature] })).toContain(finding);
});

test('the check catches a server whose peers span workspaces', async () => {
  expect(await failuresOf({ sharesPeers: true })).toContain('left no conclusion in the shared peer');
});

test('Honcho has no default address, and takes none that the SDK would cut short', () => {
  for (const url of [undefined, 'honcho.example', 'https://honcho.example/api', 'https://a:b@honcho.example'])
    expect(MemoryEntry.safeParse({ honcho: { url, workspace: 'sample' } }).success).toBe(false);
});
