import { expect, test } from 'vitest';
import { say, use } from '../support/stand-in.js';
import { connect, HELLO } from './services.js';

const textAndCall = [...say('Half').blocks, ...use('look').blocks];

test.each([
  ['stop_sequence', 'answer'],
  ['pause_turn', 'paused'],
  ['model_context_window_exceeded', 'too_long'],
  ['schema_enforcement_failed', 'passing_error'],
])('the stop reason %s gives %s', async (stop, type) => {
  const { converse } = await connect('anthropic', { blocks: textAndCall, stop });
  expect(await converse()).toMatchObject({ type });
});

test('a step is accepted back after being stored, and only behind the prompt that it was made for', async () => {
  const move = { blocks: [...say(' ').blocks, ...textAndCall], stop: 'max_tokens' };
  const { api, converse } = await connect('anthropic', move);
  const { entry } = JSON.parse(JSON.stringify(await converse()));
  const entries = [HELLO, entry, { role: 'user', text: 'go on' }];
  expect(await converse({ entries })).toMatchObject({ type: 'cut_short' });
  expect(await converse({ entries, system: 'Changed.' })).toMatchObject({ type: 'lasting_error' });
  expect(api.rejections).toEqual([expect.stringContaining('different conversation')]);
});
