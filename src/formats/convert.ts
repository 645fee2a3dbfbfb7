import { isUtf8 } from 'node:buffer';
import { FileProblem } from '../sources/file-problem.js';
import { omissions, unreadable } from '../wording/formats.js';
import { writeMarkdown } from './blocks.js';
import type { Converted, Reading } from './converted.js';
import { MAX_FILE_MB, textBudget } from './limits.js';
import { endsWithOpening, isLabelLike, withoutLabels } from './typed-labels.js';

export type { Converted } from './converted.js';
export type Format = 'html' | 'pdf' | 'docx' | 'csv' | 'xlsx' | 'vtt' | 'srt' | 'pointer';

const FORMATS = new Map<string, Format>([
  ['html', 'html'],
  ['htm', 'html'],
  ['pdf', 'pdf'],
  ['docx', 'docx'],
  ['csv', 'csv'],
  ['tsv', 'csv'],
  ['xlsx', 'xlsx'],
  ['vtt', 'vtt'],
  ['srt', 'srt'],
  ['gdoc', 'pointer'],
  ['gsheet', 'pointer'],
  ['gslides', 'pointer'],
]);
/** What Drive should export in place of each pointer. */
const EXPORTS: Record<string, string> = { gdoc: 'DOCX', gsheet: 'XLSX', gslides: 'PDF' };
const WEB_PAGE = /^\s*(?:<\?xml[^>]*>\s*|<!--[^>]*>\s*)*<(?:!doctype html|html|head|body|meta|script|title)[\s>]/i;

export function formatOf(name: string): Format | undefined {
  return FORMATS.get(extensionOf(name));
}

/** What a reader of a file would see, as Markdown. Throws a FileProblem if it cannot be read. */
export async function convert(name: string, bytes: Uint8Array): Promise<Converted> {
  const format = formatOf(name);
  const extension = extensionOf(name);
  if (!format) throw new FileProblem(unreadable.unknown);
  if (format === 'pointer') throw new FileProblem(unreadable.pointer(EXPORTS[extension] ?? 'PDF'));
  if (bytes.length === 0) throw new FileProblem(unreadable.empty);
  if (bytes.length > MAX_FILE_MB * 2 ** 20) throw new FileProblem(unreadable.tooLarge(MAX_FILE_MB));
  const opening = new TextDecoder().decode(bytes.subarray(0, 1024));
  if (format !== 'html' && WEB_PAGE.test(opening)) throw new FileProblem(unreadable.webPage);

  const { blocks, title = '', ...facts } = await read(format, extension, bytes);
  const markdown = writeMarkdown(blocks);
  textBudget()(markdown.length);
  if (withoutLabels(markdown).trim() === '') {
    throw new FileProblem(facts.omitted?.includes(omissions.pictures) ? unreadable.scan : unreadable.empty);
  }
  if (endsWithOpening(markdown)) throw new FileProblem(unreadable.labelAtEnd);
  if (isLabelLike(title)) throw new FileProblem(unreadable.misplacedLabel);
  // A title stands outside every fence, and often repeats a heading that is inside one. So it is never passed on.
  return { markdown, ...facts };
}

/** Each reader is loaded, with its library, when the first file of its kind is. */
async function read(format: Exclude<Format, 'pointer'>, extension: string, bytes: Uint8Array): Promise<Reading> {
  switch (format) {
    case 'csv':
      return (await import('./csv.js')).readCsv(decode(bytes, extension), extension === 'tsv');
    case 'html':
      return (await import('./html.js')).readHtml(decode(bytes, extension));
    case 'vtt':
    case 'srt':
      return (await import('./transcript.js')).readTranscript(decode(bytes, extension), format);
    case 'pdf':
      return unlessDamaged('PDF', (await import('./pdf.js')).readPdf, bytes);
    case 'docx':
      return unlessDamaged('DOCX', (await import('./docx.js')).readDocx, bytes);
    case 'xlsx':
      return unlessDamaged('XLSX', (await import('./xlsx.js')).readXlsx, bytes);
  }
}

/** A library's own message may quote the file, so it is never passed on. */
async function unlessDamaged(
  kind: string,
  reader: (bytes: Uint8Array) => Reading | Promise<Reading>,
  bytes: Uint8Array,
): Promise<Reading> {
  try {
    return await reader(bytes);
  } catch (error) {
    throw error instanceof FileProblem ? error : new FileProblem(unreadable.corrupt(kind));
  }
}

function decode(bytes: Uint8Array, extension: string): string {
  const text = new TextDecoder().decode(bytes);
  if (/^(?:%PDF-|PK\p{Cc}|\{\\rtf)/u.test(text)) throw new FileProblem(unreadable.wrongKind(extension.toUpperCase()));
  if (!isUtf8(bytes) || bytes.includes(0)) throw new FileProblem(unreadable.notUtf8);
  return text.replace(/\r\n?/g, '\n');
}

function extensionOf(name: string): string {
  return /\.([a-z]+)$/.exec(name.toLowerCase())?.[1] ?? '';
}
