import { holdsBankDetails } from '../access/bank-details.js';
import { captioned, type Caption } from './pdf-captions.js';
import { overlap, textOf, type Cell, type Line } from './pdf-lines.js';
import { namesBankColumn } from './table.js';

type Column = Omit<Cell, 'text'>;

/** What may be part of a label, and so must stay whole and in its place. */
export const LABEL_PART = /<!--|-->|\p{L}:/u;

/** Sorts the lines of a table into its columns. A lone cell is the rest of the row above it. */
export function rowsOf(lines: readonly [Line, ...Line[]], captions: ReadonlyMap<Line, Caption>): string[][] {
  const [header] = lines;
  const columns = columnsOf(lines);
  const under = (cell: Cell) => columns.filter((column) => overlap(cell, column) > 0);
  const isAligned = ({ cells }: Line) =>
    cells.every((cell) => under(cell).length === 1) && new Set(cells.flatMap(under)).size === cells.length;
  const fitsAll = (line: Line) => line.cells.length === columns.length && isAligned(line);
  const full = lines.slice(1).filter(fitsAll);
  // Cells that ran together can line up by chance, so each bank column must be seen to hold its numbers.
  const isBorneOut = ({ text }: Cell, at: number) =>
    !namesBankColumn(text) || full.some(({ cells }) => holdsBankDetails(cells[at]?.text ?? '', [text]));
  const isHeaderClear = fitsAll(header) && header.cells.every(isBorneOut);
  const rows: string[][] = [];
  for (const line of lines) {
    if (line !== header && textOf(line) === textOf(header) && !LABEL_PART.test(textOf(line))) continue;
    if (line.cells.length > 1) rows.push([]);
    const row = rows.at(-1) ?? [];
    const caption = captions.get(line);
    const isClear =
      isHeaderClear &&
      isAligned(line) &&
      caption &&
      textOf(caption.line) === textOf(header) &&
      header.cells.some(({ text }) => text.includes(caption.words) && namesBankColumn(text));
    const isFull = line.cells.length === columns.length;
    const mayBeSplit = (cell: Cell) =>
      !isFull && (line === header || !caption) && !LABEL_PART.test(cell.text) && !holdsBankDetails(cell.text);
    const pieces = line.cells.flatMap((cell) => (under(cell).length > 1 && mayBeSplit(cell) ? wordsOf(cell) : [cell]));
    for (const [at, piece] of pieces.entries()) {
      const own = columnOf(piece, columns);
      // The order of the text is kept, since a fence may depend on it.
      const column = isFull ? at : Math.max(row.length - 1, own);
      const isPlaced = isClear && column === own && line.cells.length > 1;
      row[column] = `${row[column] ?? ''} ${isPlaced ? piece.text : captioned(piece.text, caption)}`;
    }
  }
  return rows;
}

/** How far each column reaches in the rows that fill them all. The header counts only if it is such a row. */
function columnsOf(lines: readonly [Line, ...Line[]]): Column[] {
  const counts = lines.slice(1).flatMap(({ cells }) => (cells.length > 1 ? [cells.length] : []));
  const usual = counts.toSorted((a, b) => a - b)[Math.floor(counts.length / 2)] ?? 0;
  const count = Math.max(usual, lines[0].cells.length);
  const columns: Column[] = [];
  for (const { cells } of lines) {
    if (cells.length !== count) continue;
    for (const [at, { left, right }] of cells.entries()) {
      const known = columns[at] ?? { left, right };
      columns[at] = { left: Math.min(left, known.left), right: Math.max(right, known.right) };
    }
  }
  return columns;
}

/** Text between two columns is a figure set to the right of the first, or a header set to the left of the second. */
function columnOf(cell: Cell, columns: readonly Column[]): number {
  const overlaps = columns.map((column) => overlap(cell, column));
  const most = Math.max(...overlaps);
  if (most > 0 || /\p{L}/u.test(cell.text)) return overlaps.indexOf(most);
  return Math.max(
    0,
    columns.findLastIndex(({ left }) => left < cell.left),
  );
}

/** Cells that nearly touch come as one run, so the place of each word is estimated. */
function wordsOf({ text, left, right }: Cell): Cell[] {
  const place = (at: number) => left + ((right - left) * at) / text.length;
  return Array.from(text.matchAll(/\S+/g), ({ 0: word, index }) => ({
    text: word,
    left: place(index),
    right: place(index + word.length),
  }));
}
