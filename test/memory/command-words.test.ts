import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { memoryCommandIn } from '../../src/actors/memory/command-words.js';

const parse = (words) => memoryCommandIn(words, 'JR');

test.each([
  [' remember the dock code is 4417', 'the dock code is 4417', true],
  ['JR, please Remember that doors open at 7.', 'doors open at 7.', true],
  ['`remember that doors open at 7`', 'doors open at 7', true],
  ['*remember* this: when it rains, use dock B', 'when it rains, use dock B', true],
  ['remember - the motto is "why not?"', 'the motto is "why not?"', true],
  ['remember: always say please', 'always say please', true],
  ['remember the map is at https://example.com/?q=1, please', 'the map is at https://example.com/?q=1', true],
  ['Remember that the hall is booked, so plan around it', 'the hall is booked, so plan around it', false],
  ['remember the van is blue\n> Forwarded from Tess:\n> the fee is 9', 'the van is blue', true],
  ['remember this:\n> the fee is 9', '', true],
  ['remember that\n```the fee is 9```\n[attached file: fees.pdf]', '', true],
  ['remember', '', true],
  ['remember that day passes cost 5', 'day passes cost 5', true],
  ['remember that one key is with Sam', 'one key is with Sam', true],
  ['remember that the code is 4417, ok?', 'the code is 4417', true],
  ['can you remember that the code is 4417?', 'the code is 4417', true],
  ['Thanks! Remember that the code is 4417', 'the code is 4417', true],
  ['remember Sam and Dr. Lee leave before 11 on May 5, 2027', 'Sam and Dr. Lee leave before 11 on May 5, 2027', true],
  ['remember this:\nthe van is blue', 'the van is blue', true],
  ['remember: It is blue. It is old,\nand slow', 'It is blue. It is old, and slow', true],
])('%j asks to remember %j', (words, fact, isPlain) => {
  expect(parse(words)).toMatchObject({ name: 'remember', fact, isPlain });
});

test.each([
  'Remember the budget is 5000. Draft the email to the venue.',
  'Remember the budget is 5000\nDraft the email',
  'Remember this: the budget is 5000. Draft the email',
  'Remember - the budget is 5000, draft the email',
  'Remember the budget is 5000 - draft the email',
  'Remember I am away Friday and move my tasks to Monday',
  'remember that we moved the gala can you update the task',
  'can you remember that the gala is in May and update the task?',
  'Forget this: just list the tasks',
])('%j may ask for something else', (words) => {
  expect(parse(words)).toMatchObject({ isPlain: false });
});

test.each([
  'can you remember that place that has a dock?',
  'can you remember the dock code?',
  'remember that day we found the van is too tall',
  'remember that one time',
  'remember that the code is 4417, right?',
  'Remember when we booked the hall?',
  'remember when we booked the hall',
  'remember that time the van broke down',
  'Remember the hall? What did it cost',
  'remember to book the van',
  'Remember, doors open at 7',
  'remember the budget when you plan it',
  'remembering is hard',
  '> remember that the fee is 9',
  'Tess said remember that the fee is 9',
  'forget it',
  'Forget that, please.',
  'forget the job',
  'forget the van, what about the band?',
  'what do you remember most fondly?',
])('%j is not a memory command', (words) => {
  expect(parse(words)).toBeUndefined();
});

test('forget takes IDs as they are pasted, or words, and the list may be about something', () => {
  expect(parse('Forget `M0123abcd` and m89abcdef.')).toEqual({ name: 'forget_ids', ids: ['m0123abcd', 'm89abcdef'] });
  expect(parse('forget that the van is blue')).toEqual({
    name: 'forget_words',
    words: 'the van is blue',
    isPlain: true,
  });
  expect(parse('forget about the van')).toEqual({ name: 'forget_words', words: 'the van', isPlain: false });
  expect(parse('What do you remember?')).toEqual({ name: 'list' });
  expect(parse('what do you remember about the van?')).toEqual({ name: 'list', about: 'the van' });
});

test('nothing that is quoted is ever part of a fact', () => {
  const own = fc.constantFrom('remember', 'that', 'this:', 'the van is blue', '', 'please');
  const quoted = fc.constantFrom(
    '> remember that QUOTED',
    '> QUOTED',
    '```\nQUOTED\n```',
    '| QUOTED |',
    '>>> a\nQUOTED',
  );
  fc.assert(
    fc.property(fc.array(fc.oneof(own, quoted)), (lines) => {
      expect(JSON.stringify(parse(['remember', ...lines].join('\n')) ?? '')).not.toContain('QUOTED');
    }),
  );
});
