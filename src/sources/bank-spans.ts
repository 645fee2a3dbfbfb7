import { holdsBankDetails } from '../access/bank-details.js';
import type { Block, Span } from '../markdown.js';

/** A block this short may be only a caption for the next: "Account number:". */
const CAPTION_CHARS = 80;
const CONTAINERS = new Set(['bullet_list', 'ordered_list', 'list_item', 'blockquote']);

/** The paragraphs, list items, table cells and other blocks that hold bank or card details, in order. */
export function bankSpans(text: string, blocks: readonly Block[]): Span[] {
  const written = (span: Span | undefined) => (span ? text.slice(span.start, span.end) : '');

  /** A bare number takes its meaning from the words over it or before it. */
  function holds(span: Span, captions: readonly string[]): boolean {
    const own = written(span);
    if (holdsBankDetails(own)) return true;
    const opening = own.slice(0, CAPTION_CHARS);
    if (!/\d{2}|[A-Z]{6}/.test(opening)) return false;
    return captions.some((caption) => holdsBankDetails(`${caption} ${opening}`) && !holdsBankDetails(caption));
  }

  function inTable(table: Block, captions: readonly string[]): Span[] {
    const rows = table.children.flatMap((part) => part.children).map((row) => cellsOf(written(row), row.start));
    return rows.flatMap((row) =>
      row.filter((cell, column) =>
        holds(cell, [...[rows[0]?.[column], row[0], row[column - 1]].map(written), ...captions]),
      ),
    );
  }

  function inBlocks(siblings: readonly Block[], inherited: readonly string[]): Span[] {
    return siblings.flatMap((block, index) => {
      const before = written(siblings[index - 1]);
      const captions = before && before.length <= CAPTION_CHARS ? [before, ...inherited] : inherited;
      if (block.type === 'table') return inTable(block, captions);
      const [lead] = block.children;
      if (!lead || !CONTAINERS.has(block.type)) return holds(block, captions) ? [block] : [];
      const inside = inBlocks(block.children, captions);
      return block.type === 'list_item' && inside[0]?.start === lead.start ? [block] : inside;
    });
  }

  return inBlocks(blocks, []);
}

/** Between the pipes, so that a removed cell leaves the others in their columns. */
function cellsOf(row: string, offset: number): Span[] {
  let start = offset + (/^[\s>]*\|?/.exec(row)?.[0].length ?? 0);
  return row
    .slice(start - offset)
    .split(/(?<!\\)\|/)
    .map((cell) => ({ start, end: (start += cell.length + 1) - 1 }));
}
