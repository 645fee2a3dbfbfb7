import { holdsBankDetails } from '../access/bank-details.js';
import { escapeCell, escapeLines, oneLine } from './escape.js';
import { textBudget } from './limits.js';
import { fencesOpened, withoutLabels } from './typed-labels.js';

/** Rows that are looked at to find the header. */
const SAMPLE_ROWS = 50;
/** Rows below a later header in which its first number is looked for. */
const LOOKAHEAD_ROWS = 20;

/** Stands for a cell that the one to its left spans. It is white space, so it reads as empty. */
export const SPANNED = '\v';

interface Row {
  /** Up to the last one that is filled. */
  cells: string[];
  /** The cells before they were tidied, in which spans still show. */
  written: string[];
  filled: number;
  followsGap: boolean;
  isFenced: boolean;
  isOnlyLabels: boolean;
}

/** Writes a grid as a Markdown table, with any title rows as paragraphs above it. */
export function writeTable(grid: readonly string[][]): string {
  const rows = rowsOf(grid);
  const content = rows.filter((row) => !row.isOnlyLabels);
  // Restricted rows must not shape the table that others see.
  const open = content.filter((row) => !row.isFenced);
  const shaping = open.some((row) => row.filled > 1) ? open : content;
  const width = shaping.reduce((widest, row) => Math.max(widest, row.cells.length), 1);
  const headers = headersOf(content, shaping, width);

  const spend = textBudget();
  let hasBegun = false;
  const lines = rows.map((row) => {
    const isHeader = headers.has(row);
    const own = headers.get(row) ?? row.cells;
    if (row.isOnlyLabels) return row.cells.join('');
    if (!isHeader && !hasBegun) return `${escapeLines(row.cells.filter(Boolean).join(' '))}\n`;
    // Markdown drops the cells that reach past the header.
    const cells = Array.from({ length: width }, (_, at) =>
      at < width - 1 ? (own[at] ?? '') : own.slice(at).filter(Boolean).join(', '),
    );
    const line = `| ${cells.map(escapeCell).join(' | ')} |`;
    spend(line.length);
    if (!isHeader) return line;
    const gap = hasBegun ? '\n' : '';
    hasBegun = true;
    return `${gap}${line}\n|${' --- |'.repeat(width)}`;
  });
  return lines.join('\n');
}

function rowsOf(grid: readonly string[][]): Row[] {
  const rows: Row[] = [];
  let followsGap = false;
  let fences = 0;
  let margin = Infinity;
  for (const written of grid) {
    const all = Array.from(written, (cell) => (cell ? oneLine(cell) : ''));
    const cells = all.slice(0, all.findLastIndex(Boolean) + 1);
    if (cells.length > 0) {
      const text = cells.join('');
      const isOnlyLabels = cells.every((cell) => withoutLabels(cell).trim() === '');
      rows.push({
        cells,
        written: [...written],
        filled: cells.filter(Boolean).length,
        followsGap,
        isFenced: fences > 0,
        isOnlyLabels,
      });
      if (!isOnlyLabels) margin = Math.min(margin, cells.findIndex(Boolean));
      fences += fencesOpened(text);
    }
    followsGap = cells.length === 0;
  }
  for (const row of rows) if (!row.isOnlyLabels) for (const cells of [row.cells, row.written]) cells.splice(0, margin);
  return rows;
}

/** The first row that is as wide as most, and the header of any later table of bank details, with their columns' names. */
function headersOf(rows: readonly Row[], shaping: readonly Row[], width: number): Map<Row, string[]> {
  const widths = shaping.slice(0, SAMPLE_ROWS).map((row) => row.cells.length);
  const hasColumns = widths.some((each) => each > 1);
  const sorted = widths.filter((each) => each > 1).toSorted((a, b) => a - b);
  const usual = sorted[Math.floor((sorted.length - 1) / 2)] ?? 1;
  const isWide = (row: Row) => row.filled > 1 || !hasColumns;
  const isBankHeader = (row: Row) => isWide(row) && row.cells.some(namesBankColumn);
  // A sparse row over a full row of words only groups the columns.
  const isGrouping = (row: Row, below?: Row) =>
    below && row.filled * 2 <= below.filled && !/\d/.test(below.cells.join(''));

  const first = rows.findIndex(
    (row, at) => (isWide(row) && row.cells.length >= usual && !isGrouping(row, rows[at + 1])) || isBankHeader(row),
  );
  const start = Math.max(first, 0);
  const headsNumbers = (row: Row, at: number) =>
    spread(row.written).some(
      (cell, column) =>
        namesBankColumn(cell) &&
        rows.slice(at + 1, at + 1 + LOOKAHEAD_ROWS).some(({ cells }) => holdsBankDetails(cells[column] ?? '', [cell])),
    );

  const headers = new Map<Row, string[]>();
  let last: string[] = [];
  for (const [at, row] of rows.entries()) {
    const mayHead = () =>
      !/\d/.test(row.cells.join('')) &&
      (isWide(row) || row.written.includes(SPANNED)) &&
      row.cells.some(namesBankColumn);
    if (at < start || (at > start && !mayHead())) continue;
    const above = rows[at - 1];
    const standsApart = row.followsGap || (hasColumns && above?.filled === 1);
    if (at > start + 1 && !standsApart && !headsNumbers(row, at)) continue;
    // With nothing to set it apart, it may be a lower tier or only a row of words, so bank columns stay named.
    const kept = standsApart || (rows[start]?.isFenced && !row.isFenced) ? [] : last;
    const padded = Array.from({ length: Math.max(width, row.cells.length) }, (_, column) => row.written[column] ?? '');
    const names = spread(padded).map((name, column) => {
      const earlier = kept[column]?.split(' / ').at(-1) ?? '';
      const isLost = namesBankColumn(earlier) && !namesBankColumn(name);
      return isLost ? [name, earlier].filter(Boolean).join(' / ') : name;
    });
    headers.set(row, names);
    if (!row.isFenced || at === start) last = names.map((name) => (name.includes('<!--') ? '' : name));
  }
  return headers;
}

/** A header in each column that it spans. CSV does not mark spans, so a bank header also takes the blanks after it. */
export function spread(header: readonly string[]): string[] {
  let left = '';
  return header.map((written) => {
    const cell = oneLine(written);
    // Half a fence cannot be repeated.
    if (cell !== '' || !(written === SPANNED || namesBankColumn(left))) left = fencesOpened(cell) === 0 ? cell : '';
    return cell || left;
  });
}

/** A bare account number is known only by the header above it. */
export function namesBankColumn(cell: string): boolean {
  return cell.length <= 40 && !holdsBankDetails(cell) && holdsBankDetails('12345678', [cell]);
}
