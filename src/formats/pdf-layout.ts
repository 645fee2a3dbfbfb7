import type { Block } from './blocks.js';
import { captioned, captionsOver } from './pdf-captions.js';
import { BULLET, isRow, NUMBER, outermost, textOf, WRAPPED_LINES, type Cell, type Line } from './pdf-lines.js';
import { refuseFencedFootnotes, withoutContents } from './pdf-references.js';
import { LABEL_PART, rowsOf } from './pdf-table.js';

/** In heights of the type. */
const LINE_GAP = 1.5;
const HEADING_SIZE = 1.15;

/** A PDF has only places and sizes, so its headings, paragraphs, lists and tables are inferred from them. */
export function blocksOf(pages: readonly Line[][]): Block[] {
  const lines = withoutContents(pages.flat());
  refuseFencedFootnotes(lines);
  const bodySize = commonestSize(lines);
  const captions = captionsOver(lines, ({ size }) => size / bodySize >= HEADING_SIZE);
  const running = runningLines(pages);
  const blocks: Block[] = [];
  let table: [Line, ...Line[]] | undefined;
  const endTable = () => {
    if (table) blocks.push({ kind: 'table', rows: rowsOf(table, captions) });
    table = undefined;
  };
  for (const [at, line] of lines.entries()) {
    if (table && running.has(line)) continue;
    if (table && continues(table, line)) {
      table.push(line);
      continue;
    }
    endTable();
    const [above, block, text] = [lines[at - 1], blocks.at(-1), captioned(textOf(line), captions.get(line))];
    if (beginsTable(line, lines.slice(at + 1, at + 3))) table = [line];
    else if (block && block.kind !== 'table' && above && runsOn(above, line)) {
      block.text += /\p{L}-$/u.test(textOf(above)) ? text : ` ${text}`;
    } else blocks.push(blockOf(text, line.size / bodySize));
  }
  endTable();
  return blocks;
}

/** A header may be set more tightly than the rows below it. */
function beginsTable(line: Line, below: readonly Line[]): boolean {
  const [next] = below;
  if (isRow(line)) return below.some(isRow);
  return line.cells.length > 1 && next !== undefined && isRow(next) && linesUp(line, [next]).some(Boolean);
}

function continues(table: readonly [Line, ...Line[]], line: Line): boolean {
  const [header] = table;
  const drop = dropOf(table.at(-1) ?? header, line);
  const fits = () => linesUp(line, [header, ...table.slice(-10)]).every(Boolean);
  if (drop !== undefined && drop >= 2 * WRAPPED_LINES) return false;
  if (line.cells.length > 1) return (drop !== undefined && isRow(line)) || fits();
  return line.cells[0].left > header.cells[0].right && (drop !== undefined || fits());
}

/** For each cell of a line after its first, whether it shares an edge or a centre with a cell of another line. */
function linesUp({ cells, size }: Line, others: readonly Line[]): boolean[] {
  const isLevel = (a: Cell, b: Cell) =>
    [a.left - b.left, a.right - b.right, (a.left + a.right - b.left - b.right) / 2].some((off) => Math.abs(off) < size);
  return cells
    .slice(cells.length > 1 ? 1 : 0)
    .map((cell) => others.some((other) => other.cells.some((each) => isLevel(cell, each))));
}

/** Page headers and footers, which would cut a table off from its header: the same words in the same place. */
function runningLines(pages: readonly Line[][]): Set<Line> {
  const keyOf = (line: Line) => `${Math.round(line.y)} ${textOf(line).replace(new RegExp(`\\b${line.page}\\b`), '')}`;
  const edges = pages.flatMap(outermost).filter((line) => !isRow(line) && !LABEL_PART.test(textOf(line)));
  const counts = new Map<string, number>();
  for (const key of edges.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return new Set(edges.filter((line) => counts.get(keyOf(line)) !== 1));
}

function dropOf(above: Line, line: Line): number | undefined {
  return above.page === line.page ? (line.y - above.y) / line.size : undefined;
}

function blockOf(text: string, scale: number): Block {
  if (scale >= HEADING_SIZE && text.length < 200)
    return { kind: 'heading', level: scale >= 1.6 ? 1 : scale >= 1.3 ? 2 : 3, text };
  const [marker, number] = BULLET.exec(text) ?? NUMBER.exec(text) ?? [];
  if (!marker) return { kind: 'paragraph', text };
  return { kind: 'item', depth: 0, text: text.slice(marker.length), number: number ? Number(number) : undefined };
}

/** Over a page or a column, where there is no drop to go by, a sentence that has not ended runs on. */
function runsOn(above: Line, line: Line): boolean {
  const [text, drop] = [textOf(line), dropOf(above, line)];
  if (Math.abs(above.size - line.size) > 0.5 || BULLET.test(text) || NUMBER.test(text)) return false;
  return drop !== undefined && drop > 0 ? drop < LINE_GAP : !/[.!?:]["”)]?$/.test(textOf(above));
}

function commonestSize(lines: readonly Line[]): number {
  const chars = new Map<number, number>();
  for (const line of lines) chars.set(line.size, (chars.get(line.size) ?? 0) + textOf(line).length);
  return [...chars].toSorted(([, a], [, b]) => b - a)[0]?.[0] ?? 1;
}
