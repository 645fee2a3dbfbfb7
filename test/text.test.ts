import { expect, test } from 'vitest';
import { startOf, withoutMention } from '../src/text.js';

test('a mention is taken out only where it is the whole name', () => {
  const others = '@JRivera @JR2 @JR-Smith @JR.Lee @JRé sam@JR.example';
  expect(withoutMention(`@JR, ${others} _@JR_ @JR.`, 'JR')).toBe(`, ${others} __ .`);
  expect(withoutMention('@J.R (bot) hi @JxR (bot)', 'J.R (bot)')).toBe(' hi @JxR (bot)');
  expect(withoutMention('@JR ask @JR', 'JR', { onlyLeading: true })).toBe(' ask @JR');
});

test('a cut never leaves half a character', () => {
  expect([1, 2, 3, 9].map((limit) => startOf('a😀b', limit))).toEqual(['a', 'a', 'a😀', 'a😀b']);
});
