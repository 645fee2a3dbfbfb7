import { expect, test } from 'vitest';
import { fitted } from '../../src/fitting.js';

const WORDS = 'one two three four five six seven eight nine';

test.each([
  ['a short line is left alone', 'a  b\n\nc', 'a  b\n\nc'],
  [
    'a row goes on under its last column',
    `Paused  ${WORDS}`,
    'Paused  one two three four five six\n        seven eight nine',
  ],
  ['a last column with no room goes below', `${'x'.repeat(30)}  one two three`, `${'x'.repeat(30)}\n    one two three`],
  [
    'quoted words keep their bar',
    `    | ${WORDS}  ten`,
    '    | one two three four five six seven\n    | eight nine  ten',
  ],
  ['an address is left whole', `See ${'x'.repeat(50)}`, `See\n${'x'.repeat(50)}`],
])('in a terminal, %s', (_, text, expected) => {
  expect(fitted(text, 40)).toBe(expected);
});
