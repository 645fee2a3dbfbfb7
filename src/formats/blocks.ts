import { escapeComments, escapeLines, oneLine, tidy } from './escape.js';
import { SPANNED, spread, writeTable } from './table.js';
import { splitAtLabels, withoutLabels } from './typed-labels.js';

export type Block =
  | { kind: 'paragraph'; text: string }
  | { kind: 'heading'; text: string; level: number }
  /** `depth` counts from 0. An item with no number has a bullet. */
  | { kind: 'item'; text: string; depth: number; number?: number }
  | { kind: 'table'; rows: string[][] };

/** The content of a cell that the one to its left spans. */
export const SPANNED_CELL: Block[] = [{ kind: 'paragraph', text: SPANNED }];

export function writeMarkdown(blocks: readonly Block[]): string {
  let markdown = '';
  /** The width of the marker of each list item that is open. */
  let indents: number[] = [];
  for (const block of blocks) {
    const above = block.kind === 'item' ? indents.slice(0, block.depth) : [];
    const marker = markerOf(block);
    const indent = ' '.repeat(above.reduce((sum, width) => sum + width, 0));
    const written = block.kind === 'table' ? writeTable(block.rows) : writeText(block, indent + marker);
    if (written === '') continue;
    indents = block.kind === 'item' ? [...above, marker.length] : [];
    markdown += `${written}\n\n`;
  }
  return markdown.slice(0, -1);
}

function markerOf(block: Block): string {
  if (block.kind === 'heading') return `${'#'.repeat(Math.min(block.level, 6))} `;
  if (block.kind === 'item') return block.number === undefined ? '- ' : `${block.number}. `;
  return '';
}

function writeText(block: Block & { text: string }, marker: string): string {
  if (block.kind === 'paragraph') return escapeLines(tidy(block.text));
  const text = oneLine(block.text);
  if (withoutLabels(text).trim() === '') return text;
  // A label that opens the line goes before the marker, or an empty heading or item would be left in the open.
  const [before, label] = splitAtLabels(text);
  const lead = before?.text === '' && label ? label.text : '';
  const rest = text.slice(lead.length).trimStart();
  const escaped = block.kind === 'heading' ? escapeComments(rest).replace(/ #(?=#*$)/, ' \\#') : escapeLines(rest);
  return `${lead && `${lead}\n`}${marker}${escaped}`;
}

/** Blocks as the text of one cell. A table inside it keeps each value beside its header. */
export function flattened(blocks: readonly Block[]): string {
  return blocks
    .map((block) => {
      if (block.kind !== 'table') return block.text;
      const [header = [], ...rows] = block.rows;
      const captions = spread(header).map((cell) => (cell.includes('<!--') ? '' : cell.slice(0, 60)));
      const captioned = (cell: string, column: number) =>
        cell.trim() && captions[column] ? `${captions[column]}: ${cell}` : cell;
      return [header, ...rows.map((row) => row.map(captioned))].map((row) => row.join(', ')).join('; ');
    })
    .join(' ');
}

/** A table of one column or one row only frames its content, as in most email. */
export function tableOf(rows: readonly Block[][][]): Block[] {
  const isFrame =
    (rows.length < 2 || rows.every((row) => row.length < 2)) && rows.some((row) => row.some(isStructured));
  return isFrame ? rows.flat(2) : [{ kind: 'table', rows: rows.map((row) => row.map(flattened)) }];
}

function isStructured(cell: readonly Block[]): boolean {
  return cell.length > 1 || cell.some(({ kind }) => kind !== 'paragraph');
}

/** A link keeps its address, unless a label in its text would leave that address outside the fence. */
export function linked(text: string, address = ''): string {
  const words = text.trim();
  const isPlain = words !== '' && words !== address && !/[<>[\]\n]/.test(words);
  if (!isPlain || !/^(?:https?:|mailto:|[^:#]+$)/i.test(address)) return text;
  const target = address.replace(/[\s()<>]/g, (mark) => `%${mark.charCodeAt(0).toString(16).padStart(2, '0')}`);
  return text.replace(words, () => `[${words}](${target})`);
}
