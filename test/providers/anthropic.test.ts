import { expect, test } from 'vitest';
import { anthropicProvider } from '../../src/providers/anthropic.js';
import { API_KEY, fail, MessagesApi, say, use } from '../support/messages-api.js';

const request = {
  system: 'Be brief.',
  tools: [{ name: 'look', description: 'Looks.', input: {} }],
  entries: [{ role: 'user' as const, text: 'hello' }],
  mayCallTools: true,
  brief: { question: 'hello', passages: [], mayStaySilent: false },
};

async function providerFor(move, apiKey = API_KEY) {
  const api = await MessagesApi.start();
  api.script = () => move;
  const provider = anthropicProvider({ model: 'sample', apiKey, baseUrl: api.url });
  return {
    api,
    provider,
    converse: (changes = {}, signal = new AbortController().signal) =>
      provider.converse({ ...request, ...changes }, signal),
  };
}

const textAndCall = [...say('Half').blocks, ...use('look').blocks];

test.each([
  ['end_turn', say('Hi'), { type: 'answer', entry: { text: 'Hi', calls: [] } }],
  ['stop_sequence', say('Hi', 'stop_sequence'), { type: 'answer' }],
  ['tool_use', use('look', { q: 1 }), { type: 'tool_calls', entry: { calls: [{ name: 'look', input: { q: 1 } }] } }],
  [
    'max_tokens',
    { blocks: textAndCall, stop: 'max_tokens' },
    { type: 'cut_short', entry: { text: 'Half', calls: [] } },
  ],
  ['pause_turn', say('So', 'pause_turn'), { type: 'paused' }],
  ['refusal', say('No', 'refusal'), { type: 'declined' }],
  ['a full context', say('So', 'model_context_window_exceeded'), { type: 'too_long' }],
  ['a failed schema', { blocks: textAndCall, stop: 'schema_enforcement_failed' }, { type: 'passing_error' }],
  ['a stream that is cut', { ...say('Half'), cutAfter: 7 }, { type: 'passing_error' }],
  ['429', fail(429, 'rate_limit_error', 'slow', { 'retry-after': '7' }), { type: 'passing_error', retryAfterMs: 7000 }],
  ['529', fail(529, 'overloaded_error'), { type: 'passing_error', code: '529 overloaded_error' }],
  ['400', fail(400, 'invalid_request_error'), { type: 'lasting_error' }],
  ['400 for length', fail(400, 'invalid_request_error', 'prompt is too long: 9 tokens'), { type: 'too_long' }],
])('%s is handled, in one request', async (_, move, step) => {
  const { api, converse } = await providerFor(move);
  expect(await converse()).toMatchObject(step);
  expect(api.requests).toHaveLength(1);
});

test('a wrong key is a lasting error', async () => {
  const { converse } = await providerFor(say('Hi'), 'wrong');
  expect(await converse()).toEqual({ type: 'lasting_error', code: '401 authentication_error' });
});

test('a step is accepted back after being stored, and only behind the prompt that it was made for', async () => {
  const { api, converse } = await providerFor({ blocks: [...say(' ').blocks, ...textAndCall], stop: 'max_tokens' });
  const { entry } = JSON.parse(JSON.stringify(await converse()));
  const entries = [...request.entries, entry, { role: 'user', text: 'go on' }];
  expect(await converse({ entries })).toMatchObject({ type: 'cut_short' });
  expect(await converse({ entries, system: 'Changed.' })).toMatchObject({ type: 'lasting_error' });
  expect(api.rejections).toEqual([expect.stringContaining('different conversation')]);
});

test('an abort ends the request', async () => {
  const { api, converse } = await providerFor(say('Hi'));
  const stop = new AbortController();
  void api.hold('').reached.then(() => stop.abort());
  await expect(converse({}, stop.signal)).rejects.toThrow(/abort/i);
});

test.each([
  ['an option', 'SAME', { choice: 'same', reason: 'scripted' }],
  ['something else', 'other', undefined],
  ['an error', fail(529, 'overloaded_error'), undefined],
  ['a refusal', say('No', 'refusal'), undefined],
])('a decision answered with %s', async (_, move, expected) => {
  const { api, provider } = await providerFor(say('Hi'));
  api.choose = () => move;
  expect(await provider.choose('Changed?', ['changed', 'same'], new AbortController().signal)).toEqual(expected);
  expect(api.choices).toMatchObject([{ question: 'Changed?', options: ['changed', 'same'] }]);
  expect(api.requests).toEqual([]);
});
