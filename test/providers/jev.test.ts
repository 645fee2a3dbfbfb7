import { afterEach, expect, test, vi } from 'vitest';
import { answer } from '../support/jev-api.js';
import { API_KEY, fail } from '../support/stand-in.js';
import { connect } from './services.js';

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

test('a decision is one request, and its reason is the version and the leading probabilities', async () => {
  const probabilities = { none: 0.01, new: 0.2, w1: 0.704, w2: 0.086 };
  const { api, choose } = await connect('jev', answer({ choice: 'w1', probabilities }));
  const options = ['w1', 'w2', 'new', 'none'];
  expect(await choose(options)).toEqual({ choice: 'w1', reason: 'Jev (jev-1.13): w1 70%, new 20%, w2 9%.' });
  expect(api.choices).toMatchObject([{ question: 'Has it changed?', options, body: { model: 'sample' } }]);
});

test("none of the service's own text reaches the reason", async () => {
  const move = answer({ choice: 'same', probabilities: { 'see <!channel>': 1 } }, 'see <!channel>');
  const { choose } = await connect('jev', move);
  expect(await choose()).toEqual({ choice: 'same', reason: 'Jev (unknown version): no probabilities.' });
});

test.each([
  ['no choice', answer({ type: 'noul', noul: 1 })],
  ['a probability that is none', answer({ choice: 'same', probabilities: { same: 7 } })],
  ['a page', { raw: '<html>same</html>' }],
  ['a body that breaks off', { raw: '{"answers":', ending: 'drop' }],
  ['a rate limit', fail(429, 'rate_limit_error', 'slow', { 'retry-after': '0' })],
])('a decision answered with %s is left to its default, and not tried again', async (_, move) => {
  const { api, choose } = await connect('jev', move);
  expect(await choose()).toBeUndefined();
  expect(api.choices).toHaveLength(1);
});

test('the deadline covers a body that stalls', async () => {
  const { choose } = await connect('jev', { raw: '{"answers":', ending: 'stall' }, { choiceDeadlineMs: 200 });
  expect(await choose()).toBeUndefined();
});

test('the SDK takes no key, address, model or log level from the environment', async () => {
  const decoy = await connect('jev', 'changed');
  vi.stubEnv('TYPESAFE_BASE_URL', decoy.api.url);
  vi.stubEnv('TYPESAFE_API_KEY', 'ambient');
  vi.stubEnv('TYPESAFE_DEFAULT_MODEL', 'ambient');
  vi.stubEnv('TYPESAFE_LOG_LEVEL', 'debug');
  const logs = [vi.spyOn(console, 'debug'), vi.spyOn(console, 'info')];
  const { api, choose } = await connect('jev', 'same');
  expect(await choose()).toMatchObject({ choice: 'same' });
  expect(api.choices[0].headers.authorization).toBe(`Bearer ${API_KEY}`);
  expect(JSON.stringify(api.choices)).not.toContain('ambient');
  expect(logs.flatMap((log) => log.mock.calls)).toEqual([]);
});
