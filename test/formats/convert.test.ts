import { createHash } from 'node:crypto';
import { zipSync } from 'fflate';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { formatOf } from '../../src/formats/convert.js';
import { FileProblem } from '../../src/sources/file-problem.js';
import { converted, docx, pageOf, paragraph, pdf, row, vtt, xlsx } from './files.js';

const word = docx(paragraph('SECRET'));
const sheet = xlsx([{ name: 'A', rows: row(['SECRET']) }]);
const signIn = '<!DOCTYPE html><html><body>SECRET <input type="password"></body></html>';
const lock = `/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<${'ab'.repeat(32)}>/U<${'cd'.repeat(32)}>>>/ID[<01><01>]`;

function declaring(size: number) {
  const zip = Buffer.from(zipSync({ 'a.xml': createHash('shake256', { outputLength: 400_000 }).digest() }));
  zip.writeUInt32LE(size, zip.lastIndexOf('PK\x01\x02') + 24);
  return zip;
}

describe('convert', () => {
  it('knows a format by its extension in any letter case', () => {
    const names = ['a.HTM', 'b.v2.Pdf', 'c.TSV', 'd.gslides', 'e.md', 'csv', 'f.constructor'];
    expect(names.map(formatOf)).toEqual(['html', 'pdf', 'csv', 'pointer', undefined, undefined, undefined]);
  });

  it.each([
    ['a pointer', 'a.gsheet', '', /File > Download > XLSX/],
    ['an empty file', 'a.pdf', '', /no visible text/],
    ['a table of empty cells', 'a.csv', ',,\n,,\n', /no visible text/],
    ['a page that only runs a script', 'a.html', '<script>SECRET</script>', /no visible text/],
    ['a transcript with no cue', 'a.vtt', 'WEBVTT\n', /no visible text/],
    ['a sign-in page as PDF', 'a.pdf', signIn, /web page/],
    ['a sign-in page as CSV', 'a.csv', signIn, /web page/],
    ['a sign-in page', 'a.html', signIn, /sign-in page/],
    ['an error in JSON as CSV', 'a.csv', '{"error": {"code": 403, "message": "SECRET"}}', /not the CSV/],
    ['a workbook as DOCX', 'a.docx', sheet, /not the DOCX/],
    ['a workbook as CSV', 'a.csv', sheet, /not the CSV/],
    ['prose as PDF', 'a.pdf', 'SECRET', /not the PDF/],
    ['prose as SRT', 'a.srt', 'SECRET', /not the SRT/],
    ['Latin-1', 'a.csv', Buffer.from('SECRET,café', 'latin1'), /UTF-8/],
    ['UTF-16', 'a.vtt', Buffer.from(vtt('SECRET'), 'utf16le'), /UTF-8/],
    ['half a DOCX', 'a.docx', word.slice(0, 300), /damaged/],
    ['broken XML', 'a.docx', docx('<w:p><SECRET></w:p>'), /damaged/],
    ['half a PDF', 'a.pdf', pdf([pageOf(['SECRET'])]).slice(0, 200), /damaged/],
    ['a locked workbook', 'a.xlsx', Buffer.from('d0cf11e0a1b11ae1', 'hex'), /password/],
    ['a locked PDF', 'a.pdf', pdf([pageOf(['SECRET'])], lock), /password/],
    ['a scan', 'a.pdf', pdf(['', '']), /scan/],
    ['an open quotation mark', 'a.csv', 'a,b\n"SECRET,2\n3,4', /quotation mark/],
    ['a broken time line', 'a.vtt', `${vtt('Hello')}\n00:00:09 -> 00:00\nSECRET`, /time line/],
    ['a zip that declares 300 MB', 'a.xlsx', declaring(3e8), /unpacks to more than 250 MB/],
    ['a zip that declares more than it could hold', 'a.xlsx', declaring(4e9), /damaged/],
    ['endless nesting', 'a.html', `${'<div>'.repeat(1000)}SECRET`, /nested/],
  ])('names the cause and quotes nothing for %s', async (_, name, content, cause) => {
    const problem = await converted(name, content).catch((error) => error);
    expect(problem).toBeInstanceOf(FileProblem);
    expect(problem.message).toMatch(cause);
    expect(problem.message).toMatch(/^it .+: ./);
    expect(problem.message).not.toContain('SECRET');
  });

  it('refuses more than its limits', async () => {
    await expect(converted('a.pdf', new Uint8Array(51 * 2 ** 20))).rejects.toThrow('50 MB');
    await expect(converted('a.csv', Buffer.alloc(10_000_001, 'a'))).rejects.toThrow('10 million');
    const repeated = xlsx([{ name: 'A', rows: '<row><c t="s"><v>0</v></c></row>'.repeat(1001) }], {
      strings: `<si><t>${'a'.repeat(10_000)}</t></si>`,
    });
    await expect(converted('a.xlsx', repeated)).rejects.toThrow('10 million');
  });

  it.each([
    ['a.docx', word],
    ['a.xlsx', sheet],
    ['a.pdf', pdf([pageOf(['Hello'])])],
  ])('throws nothing but a FileProblem wherever %s is damaged', async (name, bytes) => {
    const damage = fc.asyncProperty(fc.nat(bytes.length - 1), fc.nat(255), async (at, byte) => {
      const outcome = await converted(name, bytes.with(at, byte)).catch((error) => error);
      expect(outcome instanceof FileProblem || outcome.markdown.length > 0).toBe(true);
    });
    await fc.assert(damage, { seed: 5, numRuns: 60 });
  });
});
