/** A run of text on a page. `y` grows downwards. */
export interface Placed {
  text: string;
  x: number;
  y: number;
  width: number;
  size: number;
}

export interface Cell {
  text: string;
  left: number;
  right: number;
}

export interface Line {
  /** Text that gaps wider than a space separate. */
  cells: [Cell, ...Cell[]];
  /** What is set small and raised, as the reference to a footnote is. */
  raised: string[];
  y: number;
  size: number;
  page: number;
}

export const BULLET = /^(?:[•◦▪‣●○■\uf0a7\uf0b7]\s*|[-–](?: |$))/u;
export const NUMBER = /^(\d{1,3})[.)](?: |$)/;
/** How many lines a table cell may wrap over and still be joined to its row. */
export const WRAPPED_LINES = 4;
/** In heights of the type. */
const WORD_GAP = 0.15;
const CELL_GAP = 0.5;
const ROW_GAP = 0.9;

export function linesOf(runs: readonly Placed[], page: number): Line[] {
  const lines: Line[] = [];
  for (const { text, x, y, width, size } of runs) {
    const isLevel = (line: Line) => Math.abs(line.y - y) < Math.max(size, line.size) / 2 && x > lastCell(line).left;
    const back = lines.slice(-WRAPPED_LINES).toReversed().findIndex(isLevel);
    const wrapped = back > 0 ? lines.splice(-back) : [];
    const line = lines.at(-1);
    const cell = { text, left: x, right: x + width };
    if (back < 0 || !line) {
      lines.push({ cells: [cell], raised: [], y, size, page });
      continue;
    }
    // A wrapped line ends the last cell or, if it stands to the right of that, begins the next.
    for (const other of wrapped) {
      for (const each of other.cells) append(line, each, ' ');
      line.raised.push(...other.raised);
    }
    append(line, cell, back > 0 || (x - lastCell(line).right) / size > WORD_GAP ? ' ' : '');
    if (size < line.size * 0.85 && y < line.y) line.raised.push(text.trim());
  }
  const ordered = inReadingOrder(lines);
  const edges = [ordered[0], ordered.at(-1), ...outermost(lines)];
  const isPageNumber = (line: Line) =>
    /^(?:page |- ?)?(\d+)(?: (?:of|\/) \d+| ?-)?$/i.exec(textOf(line))?.[1] === String(page);
  return ordered.filter((line) => !(edges.includes(line) && isPageNumber(line)));
}

function append(line: Line, cell: Cell, joint: string): void {
  const last = lastCell(line);
  const isMarker = last.text.replace(BULLET, '').replace(NUMBER, '') === '';
  if ((cell.left - last.right) / line.size > CELL_GAP && !isMarker) line.cells.push(cell);
  else Object.assign(last, { text: last.text + joint + cell.text, right: Math.max(last.right, cell.right) });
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

/** The top and bottom lines of a page. */
export function outermost(lines: readonly Line[]): Line[] {
  return lines.toSorted((a, b) => a.y - b.y).filter((_, at) => at === 0 || at === lines.length - 1);
}

/** Whether a line has a gap too wide for justified prose. */
export function isRow({ cells, size }: Line): boolean {
  return cells.some((cell, at) => (cell.left - (cells[at - 1]?.right ?? Infinity)) / size > ROW_GAP);
}

export function overlap(a: Omit<Cell, 'text'>, b: Omit<Cell, 'text'>): number {
  return Math.min(a.right, b.right) - Math.max(a.left, b.left);
}

export function textOf({ cells }: Line): string {
  return cells.map(({ text }) => text).join(' ');
}

function lastCell({ cells }: Line): Cell {
  return cells.at(-1) ?? cells[0];
}
