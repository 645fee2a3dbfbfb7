import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { environmentFor } from '../../src/config/env-file.js';
import { variablesIn, withVariables } from '../../src/config/env-text.js';
import { tempDir } from '../support/basics.js';

const read = (content, real = {}) => environmentFor(join(tempDir({ '.env': content }), 'threadwork.yaml'), real);

test.for<[string, string | Buffer]>([
  ['clean', 'A=one\nB=two\n'],
  ['with no last line end', 'A=one\nB=two'],
  ['with CRLF', 'A=one\r\nB=two\r\n'],
  ['with CR alone', 'A=one\rB=two\r'],
  ['with a BOM', '\uFEFFA=one\r\nB=two'],
  ['as UTF-16', Buffer.from('\uFEFFA=one\r\nB=two\r\n', 'utf16le')],
  ['as Latin-1', Buffer.from('# café\nA=one\nB=two', 'latin1')],
  ['for a shell', '#!/bin/sh\nexport A=one\nexport   B="two"\n'],
  ['with quotes', `A="one"\r\nB='two'\r\n`],
  ['with curly quotes', 'A=“one”\nB=‘two’'],
  ['with spaces and tabs', '  A = one \n\tB\t=\t"two"\t\n'],
  ['with comments', '# A=no\nA=one # the first\n  # indented\nB="two" # "it\'s" the second\n# B=no'],
  ['with a line of spaces', 'A=one\n\n   \nB=two\n'],
  ['with a title', 'Slack tokens\nA=one\n[model]\nB=two\n'],
  ['with a variable set twice', 'A=old\nB=two\nA=one\n'],
])('a .env that is saved %s gives the same variables', ([, content]) => {
  expect(read(content)).toEqual({ A: 'one', B: 'two' });
});

test('a value keeps its #, = and $, and one line does not run into the next', () => {
  expect(read('A=a#b=$c\nB="x # y"\nC=\nD="open\nE="two\nF=lines"\nG= # none\n')).toEqual({
    A: 'a#b=$c',
    B: 'x # y',
    C: '',
    D: '"open',
    E: 'two\nF=lines',
    G: '',
  });
});

test('a real variable wins, unless it is empty', () => {
  const real = { A: 'real', B: '', C: ' ', D: undefined, E: '' };
  expect(read('A=a\nB=b\nC=c\nD=d', real)).toEqual({ A: 'real', B: 'b', C: 'c', D: 'd', E: '' });
});

test('no .env, or a folder of that name, leaves the real variables', () => {
  for (const files of [{}, { '.env/bin/python': '' }])
    expect(environmentFor(join(tempDir(files), 'threadwork.yaml'), { A: 'a' })).toEqual({ A: 'a' });
});

test('a variable is set wherever it stands, and a new one takes the line ends of the file', () => {
  expect(
    withVariables('\uFEFFexport A=old\r\n# A=no\r\nB = "same" # note\r\nA=older', { A: 'a', B: 'same', C: 'c&d' }),
  ).toBe(`\uFEFFexport A=a\r\n# A=no\r\nB = "same" # note\r\nA=a\r\nC='c&d'\r\n`);
});

test('what is set reads back, and every other line stays', () => {
  const line = fc.constantFrom('', '  ', '# KEY=no', ' # x', 'title', 'OTHER="a b"', 'KEY=old', 'PEM="a\nKEY=b"');
  fc.assert(
    fc.property(fc.array(line), fc.constantFrom('\n', '\r\n'), fc.stringMatching(/^[!-~]*$/), (lines, end, value) => {
      const before = lines.join(end);
      const after = withVariables(before, { KEY: value });
      expect(variablesIn(after)).toEqual({ ...variablesIn(before), KEY: value });
      for (const kept of lines.filter((one) => one !== 'KEY=old')) expect(after).toContain(kept);
    }),
  );
});
