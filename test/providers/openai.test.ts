import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ChatReply, MAX_CHUNKS } from '../../src/providers/chat-reply.js';
import { chunkOf, deltas } from '../support/chat-api.js';
import { fail, say } from '../support/stand-in.js';
import { connect, HELLO } from './services.js';

const fragment = (json, { name = 'look', ...rest } = {}) => ({
  tool_calls: [{ ...rest, function: { name, arguments: json } }],
});
const TOO_LONG = { type: 'too_long' };

test('the vendor is told to store nothing', async () => {
  const { api, converse, choose } = await connect('openai', say('Hi'));
  await converse();
  await choose();
  expect([...api.requests, ...api.choices].map(({ body }) => body.store)).toEqual([false, false]);
});

test('the SDK takes no headers from the environment', async () => {
  vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'x-extra: ambient\nauthorization: Bearer ambient');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { api, converse } = await connect('openai', say('Hi'));
  expect(await converse()).toMatchObject({ type: 'answer' });
  expect(api.requests[0].headers).not.toHaveProperty('x-extra');
});

test.each([
  ['an empty account', fail(429, 'insufficient_quota'), { type: 'lasting_error', code: '429 insufficient_quota' }],
  [
    'an overflow named by its code',
    { status: 400, error: { code: 'context_length_exceeded', message: 'No' } },
    TOO_LONG,
  ],
  ['an overflow named by its type', { status: 400, error: { code: 400, type: 'exceed_context_size_error' } }, TOO_LONG],
  ['an overflow with no envelope', { status: 400, body: { message: 'The maximum context length is 9' } }, TOO_LONG],
  ['an overflow in the stream', deltas([{ error: { code: 500, message: 'Context size exceeded' } }], 'stop'), TOO_LONG],
  [
    'another error in the stream',
    deltas([{ content: 'Half' }, { error: { message: 'Oh' } }], 'stop'),
    { type: 'passing_error' },
  ],
  ['a chunk of another shape', deltas([{ content: 7 }], 'stop'), { type: 'passing_error' }],
  ['a refusal in its own field', deltas([{ refusal: 'No' }], 'stop'), { type: 'declined' }],
  ['a call with no name', deltas([fragment('{}', { name: '' })], 'tool_calls'), { type: 'passing_error' }],
])('%s is handled', async (_, move, step) => {
  const { converse } = await connect('openai', move);
  expect(await converse()).toMatchObject(step);
});

test.each([
  ['no IDs', [fragment('{"q":1}', { index: 0 }), fragment('{"q":2}', { index: 1 })], [{ q: 1 }, { q: 2 }]],
  ['one ID', [fragment('{"q":1}', { index: 0, id: 'a' }), fragment('{}', { index: 1, id: 'a' })], [{ q: 1 }, {}]],
  ['one index', [fragment('', { index: 0, id: 'a' }), fragment('{"q":2}', { index: 0, id: 'b' })], [{}, { q: 2 }]],
  ['no index or ID', [fragment('{"q":1}'), fragment('{"q":2}')], [{ q: 1 }, { q: 2 }]],
  ['a name in every fragment', [fragment('{"q"', { id: 'a' }), fragment(':1}', { id: 'a' })], [{ q: 1 }]],
  ['broken JSON', [fragment('{"q":', { id: 'a' })], ['{"q":']],
  ['a list for arguments', [fragment('[1]', { id: 'a' })], [[1]]],
])('calls with %s and a plain stop are read, and accepted back round after round', async (_, list, inputs) => {
  const { api, converse } = await connect('openai', deltas(list, 'stop'));
  const entries = [HELLO];
  for (let round = 0; round < 3; round += 1) {
    const { type, entry } = await converse({ entries });
    expect(api.rejections).toEqual([]);
    expect(type).toBe('tool_calls');
    expect(entry.calls.map(({ input }) => input)).toEqual(inputs);
    entries.push(entry, {
      role: 'tool',
      results: entry.calls.map(({ id }) => ({ call: id, text: 'ok', failed: false })),
    });
  }
});

test('a model that never stops is cut short', async () => {
  const endless = deltas(
    Array.from({ length: MAX_CHUNKS }, () => ({ content: 'a' })),
    'stop',
  );
  const { converse } = await connect('openai', { ...endless, cutAfter: -2, ending: 'stall' });
  expect(await converse()).toMatchObject({ type: 'cut_short' });
});

test('however calls are split, interleaved and named, they come out whole and with IDs of their own', () => {
  const id = fc.constantFrom('', 'a', 'call_0', 'call_1', 'call_2');
  const call = fc.record({
    id,
    input: fc.dictionary(fc.string(), fc.string(), { noNullPrototype: true }),
    cut: fc.nat(30),
  });
  fc.assert(
    fc.property(fc.array(call, { minLength: 1, maxLength: 5 }), fc.uniqueArray(id), (calls, earlier) => {
      const reply = new ChatReply();
      for (const [index, { input, cut, id: given }] of calls.entries()) {
        reply.add(chunkOf(fragment(JSON.stringify(input).slice(0, cut), { index, id: given })));
      }
      for (const [index, { input, cut }] of calls.entries()) {
        reply.add(chunkOf(fragment(JSON.stringify(input).slice(cut), { index, name: null })));
      }
      reply.add(chunkOf({}, 'tool_calls'));
      const read = reply.step(earlier).entry.calls;
      expect(read.map(({ input }) => input)).toEqual(calls.map(({ input }) => input));
      expect(new Set(read.map((one) => one.id).filter((one) => one && !earlier.includes(one))).size).toBe(calls.length);
    }),
  );
});
