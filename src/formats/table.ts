import { holdsBankDetails } from '../access/bank-details.js';
import { escapeCell, escapeLines, oneLine } from './escape.js';
import { textBudget } from './limits.js';
import { fencesOpened, withoutLabels } from './typed-labels.js';

/** Rows that are looked at to find the header. */
const SAMPLE_ROWS = 50;

interface Row {
  /** Up to the last one that is filled. */
  cells: string[];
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
  const headers = headersOf(content, shaping);
  const width = shaping.reduce((widest, row) => Math.max(widest, row.cells.length), 1);

  const spend = textBudget();
  let hasBegun = false;
  const lines = rows.map((row) => {
    const isHeader = headers.has(row);
    if (row.isOnlyLabels) return row.cells.join('');
    if (!isHeader && !hasBegun) return `${escapeLines(row.cells.filter(Boolean).join(' '))}\n`;
    // Markdown drops the cells that reach past the header.
    const cells = Array.from({ length: width }, (_, at) =>
      at < width - 1 ? (row.cells[at] ?? '') : row.cells.slice(at).filter(Boolean).join(', '),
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
      rows.push({ cells, filled: cells.filter(Boolean).length, followsGap, isFenced: fences > 0, isOnlyLabels });
      if (!isOnlyLabels) margin = Math.min(margin, cells.findIndex(Boolean));
      fences += fencesOpened(text);
    }
    followsGap = cells.length === 0;
  }
  for (const row of rows) if (!row.isOnlyLabels) row.cells.splice(0, margin);
  return rows;
}

/** The first row that is as wide as most, and the header of any later table that holds bank details. */
function headersOf(rows: readonly Row[], shaping: readonly Row[]): Set<Row> {
  const widths = shaping.slice(0, SAMPLE_ROWS).map((row) => row.cells.length);
  const hasColumns = widths.some((width) => width > 1);
  const sorted = widths.filter((width) => width > 1).toSorted((a, b) => a - b);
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
  const isAnother = (row: Row, at: number) => {
    const above = rows[at - 1];
    const standsApart = at === start + 1 || row.followsGap || (hasColumns && above?.filled === 1);
    return at > start && standsApart && !/\d/.test(row.cells.join('')) && isBankHeader(row);
  };
  return new Set(rows.filter((row, at) => at === start || isAnother(row, at)));
}

/** A bare account number is known only by the header above it. */
function namesBankColumn(cell: string): boolean {
  return cell.length <= 40 && holdsBankDetails('12345678', [cell]);
}
