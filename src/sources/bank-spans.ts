import { holdsBankDetails, namesBankDetails } from '../access/bank-details.js';
import type { Block, Span } from '../markdown.js';

/** A block this short may be only a caption for the next: "Account number:". */
const CAPTION_CHARS = 80;
const LIST_REACH = 4;
const CONTAINERS = new Set(['bullet_list', 'ordered_list', 'list_item', 'blockquote']);

/** The paragraphs, list items, table cells and other blocks that hold bank or card details, in order. */
export function bankSpans(text: string, blocks: readonly Block[]): Span[] {
  const written = (span: Span | undefined) => (span ? text.slice(span.start, span.end) : '');

  function inTable(table: Block, above: readonly string[]): Span[] {
    const rows = table.children.flatMap((part) => part.children).map((row) => cellsOf(written(row), row.start));
    const headers = (rows[0] ?? []).map(written);
    // A second table may follow with no break, so any cell above can name a column.
    const names: string[] = [];
    return rows.flatMap((row) =>
      row.filter((cell, column) => {
        const header = headers[column]?.trim() || headers[0] || '';
        const words = written(cell);
        if (words.length <= CAPTION_CHARS && namesBankDetails(words)) names[column] = words;
        return holdsBankDetails(words, [
          header,
          names[column] ?? '',
          written(row[0]),
          written(row[column - 1]),
          ...above,
        ]);
      }),
    );
  }

  function inBlocks(siblings: readonly Block[], above: readonly string[]): Span[] {
    let headings: Block[] = [];
    return siblings.flatMap((block, index) => {
      const isHeading = block.type === 'heading';
      if (isHeading) headings = [...headings.filter(({ token }) => token.tag < block.token.tag), block];
      // The items of a list are read together, as in "Bank", "Sort code", "Number".
      const before = isHeading
        ? []
        : siblings.slice(Math.max(0, index - (block.type === 'list_item' ? LIST_REACH : 1)), index);
      const after = block.type === 'list_item' ? siblings.slice(index + 1, index + 1 + LIST_REACH) : [];
      const captions = [
        ...[...headings, ...before].map((other) => captionIn(written(other))),
        ...after.map(written).filter((item) => item.length <= CAPTION_CHARS && namesBankDetails(item)),
        ...above,
      ];
      if (block.type === 'table') return inTable(block, captions);
      const [lead] = block.children;
      if (!lead || !CONTAINERS.has(block.type)) return holdsBankDetails(written(block), captions) ? [block] : [];
      const inside = inBlocks(block.children, captions);
      return block.type === 'list_item' && inside[0]?.start === lead.start ? [block] : inside;
    });
  }

  return inBlocks(blocks, []);
}

/** A short block is a caption whole. A long one may end in one: "... so here is their account number:". */
function captionIn(block: string): string {
  if (block.length <= CAPTION_CHARS) return block;
  const ending = block.trimEnd().slice(-CAPTION_CHARS);
  return holdsBankDetails(ending) ? '' : ending;
}

/** The words of each cell, without the pipes and the padding, so that a removed cell looks like an empty one. */
function cellsOf(row: string, offset: number): Span[] {
  let next = /^[\s>]*\|?/.exec(row)?.[0].length ?? 0;
  return row
    .slice(next)
    .split(/(?<!\\)\|/)
    .map((cell) => {
      const start = offset + next + cell.length - cell.trimStart().length;
      next += cell.length + 1;
      return { start, end: start + cell.trim().length };
    });
}
