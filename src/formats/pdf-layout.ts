import type { Block } from './blocks.js';

/** A run of text on a page. `y` grows downwards. */
export interface Placed {
  text: string;
  x: number;
  y: number;
  width: number;
  size: number;
}

interface Cell {
  text: string;
  left: number;
  right: number;
}

export interface Line {
  /** Text that wide gaps separate. Prose has one cell. */
  cells: [Cell, ...Cell[]];
  y: number;
  size: number;
  page: number;
}

const BULLET = /^(?:[•◦▪‣●○■\uf0a7\uf0b7]\s*|[-–](?: |$))/u;
const NUMBER = /^(\d{1,3})[.)](?: |$)/;
/** In heights of the type. */
const WORD_GAP = 0.15;
const CELL_GAP = 0.9;
const LINE_GAP = 1.5;
const HEADING_SIZE = 1.15;
/** How many lines a table cell may wrap over and still be joined to its row. */
const WRAPPED_LINES = 4;

export function linesOf(runs: readonly Placed[], page: number): Line[] {
  const lines: Line[] = [];
  for (const { text, x, y, width, size } of runs) {
    const isLevel = (line: Line) => Math.abs(line.y - y) < Math.max(size, line.size) / 2 && x > lastCell(line).left;
    const back = lines.slice(-WRAPPED_LINES).toReversed().findIndex(isLevel);
    const wrapped = back > 0 ? lines.splice(-back) : [];
    const line = lines.at(-1);
    const cell = { text, left: x, right: x + width };
    if (back < 0 || !line) {
      lines.push({ cells: [cell], y, size, page });
      continue;
    }
    const last = lastCell(line);
    for (const below of wrapped) last.text += ` ${textOf(below)}`;
    const gap = (x - last.right) / size;
    const isMarker = last.text.replace(BULLET, '').replace(NUMBER, '') === '';
    if ((gap > CELL_GAP || back > 0) && !isMarker) line.cells.push(cell);
    else Object.assign(last, { text: last.text + (gap > WORD_GAP ? ' ' : '') + text, right: cell.right });
  }
  const isPageNumber = (line: Line) =>
    /^(?:page |- ?)?(\d+)(?: (?:of|\/) \d+| ?-)?$/i.exec(textOf(line))?.[1] === String(page);
  const ordered = inReadingOrder(lines);
  return ordered.filter((line, at) => !((at === 0 || at === ordered.length - 1) && isPageNumber(line)));
}

/**
 * Text is drawn in the order that it is read, which keeps a page's columns apart. But a label that was added
 * afterwards is drawn last, and must still come before the text below it.
 */
function inReadingOrder(lines: Line[]): Line[] {
  const isLabel = (line: Line) => textOf(line).includes('<!--');
  if (!lines.some(isLabel)) return lines;
  const downwards = lines.toSorted((a, b) => a.y - b.y);
  const isBeside = (line: Line, other?: Line) =>
    other && !isLabel(line) && !isLabel(other) && other.y - line.y < line.size * 0.8;
  return downwards.some((line, at) => isBeside(line, downwards[at + 1])) ? lines : downwards;
}

/** A PDF has only places and sizes, so its headings, paragraphs, lists and tables are inferred from them. */
export function blocksOf(lines: readonly Line[]): Block[] {
  const bodySize = commonestSize(lines);
  const blocks: Block[] = [];
  let columns: Cell[] = [];
  for (const [at, line] of lines.entries()) {
    const [above, block, text] = [lines[at - 1], blocks.at(-1), textOf(line)];
    const isRow = line.cells.length > 1;
    const drop = above?.page === line.page ? (line.y - above.y) / line.size : undefined;
    if (
      block?.kind === 'table' &&
      (isRow || line.cells[0].left > (columns[0]?.right ?? 0)) &&
      (drop ?? 0) < 2 * WRAPPED_LINES
    ) {
      addRow(block.rows, line, columns);
    } else if (isRow && lines.slice(at + 1, at + 3).some((next) => next.cells.length > 1)) {
      columns = line.cells;
      blocks.push({ kind: 'table', rows: [columns.map((cell) => cell.text)] });
    } else if (block && block.kind !== 'table' && above && runsOn(above, line, drop)) {
      block.text += /\p{L}-$/u.test(textOf(above)) ? text : ` ${text}`;
    } else blocks.push(blockOf(text, line.size / bodySize));
  }
  return blocks;
}

function blockOf(text: string, scale: number): Block {
  if (scale >= HEADING_SIZE && text.length < 200)
    return { kind: 'heading', level: scale >= 1.6 ? 1 : scale >= 1.3 ? 2 : 3, text };
  const [marker, number] = BULLET.exec(text) ?? NUMBER.exec(text) ?? [];
  if (!marker) return { kind: 'paragraph', text };
  return { kind: 'item', depth: 0, text: text.slice(marker.length), number: number ? Number(number) : undefined };
}

/** Over a page or a column, where there is no drop to go by, a sentence that has not ended runs on. */
function runsOn(above: Line, line: Line, drop: number | undefined): boolean {
  const text = textOf(line);
  if (Math.abs(above.size - line.size) > 0.5 || BULLET.test(text) || NUMBER.test(text)) return false;
  return drop !== undefined && drop > 0 ? drop < LINE_GAP : !/[.!?:]["”)]?$/.test(textOf(above));
}

/** Each cell goes under the header that it overlaps most. A lone cell is the rest of the one above it. */
function addRow(rows: string[][], { cells }: Line, columns: readonly Cell[]): void {
  if (cells.length > 1) rows.push([]);
  const row = rows.at(-1) ?? [];
  let earliest = 0;
  for (const [at, { text, left, right }] of cells.entries()) {
    const overlaps = columns.map((column) => Math.min(right, column.right) - Math.max(left, column.left));
    // The order of the text is kept, since a fence may depend on it.
    earliest =
      cells.length >= columns.length ? at : Math.max(earliest, row.length - 1, overlaps.indexOf(Math.max(...overlaps)));
    row[earliest] = `${row[earliest] ?? ''} ${text}`;
  }
}

function commonestSize(lines: readonly Line[]): number {
  const chars = new Map<number, number>();
  for (const line of lines) chars.set(line.size, (chars.get(line.size) ?? 0) + textOf(line).length);
  return [...chars].toSorted(([, a], [, b]) => b - a)[0]?.[0] ?? 1;
}

function lastCell({ cells }: Line): Cell {
  return cells.at(-1) ?? cells[0];
}

function textOf({ cells }: Line): string {
  return cells.map(({ text }) => text).join(' ');
}
