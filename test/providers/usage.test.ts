import { describe, expect, test } from 'vitest';
import { answer } from '../support/jev-api.js';
import { fail, say } from '../support/stand-in.js';
import { connect, REQUEST } from './services.js';

const COUNTS = {
  anthropic: [
    { input_tokens: 30, output_tokens: 7, cache_read_input_tokens: 900, cache_creation_input_tokens: 50 },
    { model: 'anthropic/sample', input: 30, output: 7, cacheRead: 900, cacheWrite: 50 },
  ],
  openai: [
    { prompt_tokens: 930, completion_tokens: 7, prompt_tokens_details: { cached_tokens: 900 } },
    { model: 'openai/sample', input: 30, output: 7, cacheRead: 900 },
  ],
};

/** What one call gave, and what it reported. */
async function counted(name, move, how = 'converse') {
  const { provider } = await connect(name, move);
  const [reported, { signal }] = [[] as unknown[], new AbortController()];
  const asked = how === 'converse' ? [REQUEST] : ['Which?', ['a', 'b']];
  return { result: await provider[how](...asked, signal, (usage) => reported.push(usage)), reported };
}

describe.each(Object.entries(COUNTS))('%s', (name, [usage, expected]) => {
  test.each([
    ['an answer', say('Hi'), 'converse'],
    ['a refusal', say('No', 'refusal'), 'converse'],
    ['a decision that is no option', say('prose'), 'choose'],
  ])('%s reports its tokens once, each in one kind', async (_, move, how) => {
    expect((await counted(name, { ...move, usage }, how)).reported).toEqual([expected]);
  });

  test('an error reports none', async () => {
    expect((await counted(name, fail(500, 'api_error'))).reported).toEqual([]);
  });

  test('counts that make no sense are none, and the answer stands', async () => {
    const nonsense = { input_tokens: 'many', output_tokens: -1, prompt_tokens: null, prompt_tokens_details: null };
    expect(await counted(name, { ...say('Hi'), usage: nonsense })).toMatchObject({
      result: { type: 'answer' },
      reported: [{ input: 0, output: 0 }],
    });
  });
});

test('an Anthropic stream that breaks has reported its input', async () => {
  expect(await counted('anthropic', { ...say('Half'), usage: COUNTS.anthropic[0], cutAfter: -2 })).toMatchObject({
    result: { type: 'passing_error' },
    reported: [{ input: 30, cacheRead: 900 }],
  });
});

test('a local server that sends no counts reports none', async () => {
  expect(await counted('openai', say('Hi'))).toMatchObject({ result: { type: 'answer' }, reported: [] });
});

test('Jev reports under the version that answered, even if its answer is of no use', async () => {
  const move = { ...answer({ choice: 7 }), usage: { input_tokens: 40, output_tokens: 2 } };
  expect(await counted('jev', move, 'choose')).toEqual({
    result: undefined,
    reported: [{ model: 'jev/jev-1.13', input: 40, output: 2 }],
  });
});
