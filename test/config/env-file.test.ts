import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { environmentFor, variablesIn } from '../../src/config/env-file.js';
import { withVariables } from '../../src/setup/env-lines.js';
import { tempDir } from '../support/basics.js';

const read = (content, real = {}) => environmentFor(join(tempDir({ '.env': content }), 'threadwork.yaml'), real);

test.for<[string, string | Buffer]>([
  ['clean', 'A=one\nB=two\n'],
  ['with no last line end', 'A=one\nB=two'],
  ['with CRLF', 'A=one\r\nB=two\r\n'],
  ['with CR alone', 'A=one\rB=two\r'],
  ['with a BOM', '\uFEFFA=one\r\nB=two'],
  ['as Latin-1', Buffer.from('# café\nA=one\nB=two', 'latin1')],
  ['for a shell', '#!/bin/sh\nexport A=one\nexport   B="two"\n'],
  ['with quotes', `A="one"\r\nB='two'\r\n`],
  ['with spaces and tabs', '  A = one \n\tB\t=\t"two"\t\n'],
  ['with comments', '# A=no\nA=one # the first\n  # indented\nB="two" # "it\'s" the second\n# B=no'],
  ['with a line of spaces', 'A=one\n\n   \nB=two\n'],
  ['with a title', 'Slack tokens\nA=one\n[model]\nB=two\n'],
  ['with a variable set twice', 'A=old\nB=two\nA=one\n'],
])('a .env that is saved %s gives the same variables', ([, content]) => {
  expect(read(content)).toEqual({ A: 'one', B: 'two' });
});

test('a value keeps its = and $, and in quotes its #', () => {
  expect(read('A=ab=$c\nB="x # y"\nC=\nG= # none\n')).toEqual({ A: 'ab=$c', B: 'x # y', C: '', G: '' });
});

test('a real variable wins, unless it is empty', () => {
  const real = { A: 'real', B: '', C: ' ', D: undefined, E: '' };
  expect(read('A=a\nB=b\nC=c\nD=d', real)).toEqual({ A: 'real', B: 'b', C: 'c', D: 'd', E: '' });
});

test('no .env, or a folder of that name, leaves the real variables', () => {
  for (const files of [{}, { '.env/bin/python': '' }])
    expect(environmentFor(join(tempDir(files), 'threadwork.yaml'), { A: 'a' })).toEqual({ A: 'a' });
});

test('a changed variable replaces its earlier lines, and takes the line ends of the file', () => {
  const before = Buffer.from('export A=old\r\n# A=caf\xe9\r\nB = "same" # note\r\nA=older', 'latin1');
  expect(withVariables(before, { A: 'a', B: 'same', C: 'c&d' }).toString('latin1')).toBe(
    `# A=caf\xe9\r\nB = "same" # note\r\nA=a\r\nC='c&d'\r\n`,
  );
});

test('what is set reads back, and every other line stays', () => {
  const line = fc.constantFrom('', '  ', '# KEY=no', ' # x', 'title', 'OTHER="a b"', 'KEY=old', 'PEM="a\nb"');
  fc.assert(
    fc.property(fc.array(line), fc.stringMatching(/^[!-&(-~]*$/), (lines, value) => {
      const before = Buffer.from(lines.join('\n'));
      const after = withVariables(before, { KEY: value });
      expect(variablesIn(after)).toEqual({ ...variablesIn(before), KEY: value });
      for (const kept of lines.filter((one) => one !== 'KEY=old')) expect(String(after)).toContain(kept);
    }),
  );
});
