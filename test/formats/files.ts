import { strToU8, zipSync } from 'fflate';
import { Gate } from '../../src/access/gate.js';
import { convert } from '../../src/formats/convert.js';
import { parseMarkdown, textOf } from '../../src/markdown.js';
import { parseDocument } from '../../src/sources/document.js';
import { passagesOf } from '../../src/sources/passages.js';

export const OPEN = '<!-- audience: finance -->';
export const CLOSE = '<!-- /audience -->';

const bytesOf = (content: string | Uint8Array) => (typeof content === 'string' ? strToU8(content) : content);
export const converted = (name: string, content: string | Uint8Array) => convert(name, bytesOf(content));
export const markdownOf = async (name: string, content: string | Uint8Array) =>
  (await converted(name, content)).markdown;

/** The passages of a file, for a reader on the team who also holds `labels`. */
export async function passagesFor(name: string, content: string | Uint8Array, ...labels: string[]) {
  const labelling = { labels: ['team'], bankLabel: 'bank', defined: ['finance', 'bank'] };
  const document = parseDocument(name, strToU8(await markdownOf(name, content)), labelling);
  const clearance = ['team', ...labels].toSorted();
  return passagesOf(document, clearance).map((passage) => new Gate(clearance).admit(passage)!);
}

export async function seenBy(name: string, content: string | Uint8Array, ...labels: string[]) {
  return (await passagesFor(name, content, ...labels)).map(({ heading, text }) => `${heading}\n${text}`).join('\n');
}

/** The cells of a text's first table, as a Markdown parser reads them. */
export function cellsOf(markdown: string) {
  const table = parseMarkdown(markdown).find(({ type }) => type === 'table')!;
  return table.children.flatMap((part) => part.children).map((row) => row.children.map(textOf));
}

export const xml = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

function relations(entries: string[][]) {
  const each = entries.map(
    ([id, type, target]) => `<Relationship Id="${id}" Type="http://example.org/${type}" Target="${target}"/>`,
  );
  return `<Relationships>${each.join('')}</Relationships>`;
}

function office(main: string, parts: Record<string, string>) {
  const all = {
    '_rels/.rels': relations([
      ['a', 'officeDocument', main],
      ['b', 'core-properties', 'docProps/core.xml'],
    ]),
    'docProps/core.xml':
      '<p><d:created>2026-03-04T10:00:00Z</d:created><d:modified>2026-09-09T10:00:00Z</d:modified></p>',
    ...parts,
  };
  return zipSync(Object.fromEntries(Object.entries(all).map(([path, text]) => [path, strToU8(text)])));
}

export const run = (text: string, properties = '') => `<w:r><w:rPr>${properties}</w:rPr><w:t>${xml(text)}</w:t></w:r>`;
export const paragraph = (text: string, properties = '') => `<w:p><w:pPr>${properties}</w:pPr>${run(text)}</w:p>`;
export const wordTable = (rows: string[][]) =>
  `<w:tbl>${rows.map((row) => `<w:tr>${row.map((cell) => `<w:tc>${paragraph(cell)}</w:tc>`).join('')}</w:tr>`).join('')}</w:tbl>`;

/** `parts` are by type, such as `styles`. */
export function docx(body: string, parts: Record<string, string> = {}) {
  return office('word/document.xml', {
    'word/document.xml': `<w:document><w:body>${body}</w:body></w:document>`,
    'word/_rels/document.xml.rels': relations(Object.keys(parts).map((type) => [type, type, `${type}.xml`])),
    ...Object.fromEntries(
      Object.entries(parts).map(([type, inner]) => [`word/${type}.xml`, `<w:part>${inner}</w:part>`]),
    ),
  });
}

export const cell = (text: string) => `<c t="inlineStr"><is><t>${xml(text)}</t></is></c>`;
export const row = (cells: string[], attributes = '') => `<row ${attributes}>${cells.map(cell).join('')}</row>`;

/** Style 0 is General, and the rest are `formats`: built-in numbers, or patterns. */
export function xlsx(
  sheets: { name: string; rows: string; state?: string; columns?: string; note?: string; after?: string }[],
  { formats = [] as (string | number)[], strings = '', properties = '' } = {},
) {
  const listed = sheets.map(
    ({ name, state = 'visible' }, at) => `<sheet name="${name}" state="${state}" r:id="s${at}"/>`,
  );
  const patterns = formats.map((code, at) =>
    typeof code === 'string' ? `<numFmt numFmtId="${200 + at}" formatCode='${code}'/>` : '',
  );
  const styles = formats.map((code, at) => `<xf numFmtId="${typeof code === 'string' ? 200 + at : code}"/>`);
  return office('xl/workbook.xml', {
    'xl/workbook.xml': `<workbook><workbookPr ${properties}/><sheets>${listed.join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relations([
      ['a', 'styles', 'styles.xml'],
      ['b', 'sharedStrings', '/xl/strings.xml'],
      ...sheets.map((_, at) => [`s${at}`, 'worksheet', `${at}.xml`]),
    ]),
    'xl/styles.xml': `<s><numFmts>${patterns.join('')}</numFmts><cellXfs><xf numFmtId="0"/>${styles.join('')}</cellXfs></s>`,
    'xl/strings.xml': `<sst>${strings}</sst>`,
    ...Object.fromEntries(
      sheets.flatMap(({ rows, columns = '', note = '', after = '' }, at) => [
        [`xl/${at}.xml`, `<worksheet><cols>${columns}</cols><sheetData>${rows}</sheetData>${after}</worksheet>`],
        [`xl/_rels/${at}.xml.rels`, relations([['a', 'comments', `notes${at}.xml`]])],
        [`xl/notes${at}.xml`, `<comments><comment><text><t>${xml(note)}</t></text></comment></comments>`],
      ]),
    ),
  });
}

/** Text at a distance from the top of a page. */
export const drawn = (text: string, top: number, left = 50, size = 10) =>
  `BT /F ${size} Tf ${left} ${800 - top} Td (${text.replace(/[()\\]/g, '\\$&')}) Tj ET\n`;
export const pageOf = (lines: string[]) => lines.map((line, at) => drawn(line, 50 + at * 25)).join('');

export function pdf(pages: string[], trailer = '') {
  const font = '/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>';
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, at) => `${4 + at * 2} 0 R`).join(' ')}]>>`,
    '<</Title(Sample plan)/CreationDate(D:20260304100000Z)>>',
    ...pages.flatMap((content, at) => [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]${font}/Contents ${5 + at * 2} 0 R>>`,
      `<</Length ${content.length}>>\nstream\n${content}\nendstream`,
    ]),
  ];
  let file = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [at, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  return strToU8(
    `${file}${table}trailer\n<</Size ${objects.length + 1}/Root 1 0 R/Info 3 0 R${trailer}>>\nstartxref\n${file.length}\n%%EOF`,
  );
}

/** Cues of five seconds, one after another. A block that begins with NOTE stays a note. */
export function vtt(...blocks: string[]) {
  const time = (at: number) => new Date(at * 5000).toISOString().slice(11, 23);
  const written = blocks.map((text, at) =>
    text.startsWith('NOTE') ? text : `${time(at)} --> ${time(at + 1)}\n${text}`,
  );
  return `WEBVTT\n\n${written.join('\n\n')}\n`;
}

export const csv = (rows: string[][], delimiter = ',') =>
  rows.map((cells) => cells.map((text) => `"${text.replaceAll('"', '""')}"`).join(delimiter)).join('\n');
