import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { phraseIn } from '../../src/tools/command-words.js';

const PHRASES = {
  greeting: ['hi', 'Good morning', 'hey there'],
  courtesy: ['thanks', 'ok, thank you', 'sounds good', ':+1:', 'go ahead'],
  loose_cancel: ['cancel the job', 'cancel job', 'stop it', 'nevermind', 'forget it'],
  loose_status: ['what’s the status', 'are you done yet', "how's it going", 'any news'],
  cancel_all: ['cancel all', 'stop all my jobs'],
  cancel_job: ['cancel 1a2b', 'cancel job `1a2b'],
  words: [
    'cancel',
    'status',
    'hi, when are doors',
    'cancel the band',
    'is the hall ready',
    'good venues only',
    'thanks, and add Leeds',
  ],
};
const cases = Object.entries(PHRASES).flatMap(([says, all]) => all.map((words) => [words, says] as const));

test.each(cases)('%j is %s', (words, says) => {
  expect(phraseIn(words, 'JR').says).toBe(says);
});

test('case, emphasis, closing punctuation, "please" and the assistant’s name change nothing', () => {
  const before = fc.constantFrom('', ': ', 'JR, ', 'please ', 'JR please ', '*');
  const after = fc.constantFrom('', '!', '?', ' JR', ' please', ', JR.', '*');
  fc.assert(
    fc.property(fc.constantFrom(...cases), before, after, fc.boolean(), ([words], head, tail, isLoud) => {
      expect(phraseIn(head + (isLoud ? words.toUpperCase() : words) + tail, 'JR')).toEqual(phraseIn(words, 'JR'));
    }),
  );
});
