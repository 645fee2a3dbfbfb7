import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { correctionIn, fileNamesIn, isCalled, repairedIn } from '../../src/tools/repair-words.js';

test('`correction:` is taken whatever its case, emphasis and spacing, and gives back what follows', () => {
  const before = fc.constantFrom('', ' ', ': ', ', ', 'JR, ', 'jr ', '\n');
  const word = fc.constantFrom(
    'correction:',
    'CORRECTION :',
    '*Correction:*',
    '_correction_:',
    '`correction:`',
    'Correction：',
  );
  fc.assert(
    fc.property(before, word, fc.constantFrom(' ', '\n'), fc.string(), (head, opening, gap, said) => {
      expect(correctionIn(head + opening + gap + said, 'JR')).toBe(said.trim());
    }),
  );
});

test.each([
  '> correction: it is seven',
  'is there a correction: yes or no',
  'corrections: none',
  'correction fluid',
  '```\ncorrection: x\n```',
])('%j is no correction', (message) => expect(correctionIn(message, 'JR')).toBeUndefined());

test('a file is found in a sentence whatever stands around it', () => {
  const name = fc.constantFrom('venue.md', 'docs/Venue.MD', 'q3_plan.v2.xlsx', 'café.docx');
  const around = fc.constantFrom(['', ''], ['(', ').'], ['`', '`,'], ['“', '”'], ['_', '_'], ['', '’s'], ['*', '*!']);
  fc.assert(
    fc.property(name, around, (file, [left, right]) => {
      expect(fileNamesIn(`at 4.30, i.e. late: ${left}${file}${right} is old`)).toEqual([file]);
    }),
  );
  expect(fileNamesIn('see `Run sheet.pdf`, a.md, a.md, b.md and c.md')).toEqual(['Run sheet.pdf', 'a.md', 'b.md']);
  const names = ['Venue.md', './docs/venue.md', 'nue.md', 'old/venue.md'];
  expect(names.map((one) => isCalled('docs/venue.md', one))).toEqual([true, true, false, false]);
});

test('`repaired` takes one ID, as a whole message', () => {
  const messages = ['Repaired `R12ab34cd`.', 'JR, repaired: r12ab34cd', 'repaired the van', 'not repaired r12ab34cd'];
  expect(messages.map((one) => repairedIn(one, 'JR'))).toEqual(['r12ab34cd', 'r12ab34cd', undefined, undefined]);
});
