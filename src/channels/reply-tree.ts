// A reply's Markdown for a channel that writes it out again, with every word that the parser would drop or misread.
import { leaf, parseMarkdown, rowsOf, textOf, type MarkdownNode } from '../markdown.js';

/** About a line on a phone, twice over. */
const HEADING_CHARS = 80;
/** The only HTML that models write as a matter of course, since a table's cell has no other way to break a line. */
const LINE_BREAK = /<br ?\/?>/gi;

/** What cannot be laid out without a loss becomes a `code_block`, as it was written. */
export function treeOf(markdown: string): MarkdownNode[] {
  const lines = markdown.split(/\r\n?|\n/);

  function mended(node: MarkdownNode, before?: MarkdownNode, inCell = false): MarkdownNode[] {
    const { type, token } = node;
    const isCell = inCell || type === 'td' || type === 'th';
    const children = node.children.flatMap((child, index, all) => mended(child, all[index - 1], isCell));
    switch (type) {
      case 'table': {
        const own = lines.slice(...(token.map ?? []));
        return [isWhole(node, own) ? { ...node, children } : leaf('code_block', own.join('\n'))];
      }
      case 'fence': {
        // One word there names a language. Any more were meant to be read.
        const opening = /\S\s+\S/.test(token.info) ? `${token.info.trim()}\n` : '';
        return [leaf('code_block', opening + token.content)];
      }
      case 'link':
      case 'image': {
        const title = token.attrGet('title');
        return [{ ...node, children }, ...(title ? [words(` (${title})`)] : [])];
      }
      case 'em':
        // 2*3*4 meant no emphasis.
        return before?.type === 'text' && /\p{N}$/u.test(before.token.content)
          ? [words(token.markup), ...children, words(token.markup)]
          : [{ ...node, children }];
      case 'text':
        return [isCell ? words(token.content.replace(LINE_BREAK, '; ')) : node];
      default:
        return [{ ...node, children }];
    }
  }

  return parseMarkdown(markdown).flatMap((node) => mended(node));
}

/** markdown-it drops the cells that have no heading. A heading may be repeated in each row, so it must be short. */
function isWhole(table: MarkdownNode, lines: readonly string[]): boolean {
  const [head = [], ...rows] = rowsOf(table);
  const cellsIn = (line: string) =>
    line
      .trimEnd()
      .replace(/^[\s>]*\||\|$/g, '')
      .split(/(?<!\\)\|/).length;
  const isShort = head.every((cell) => textOf(cell).length <= HEADING_CHARS);
  return isShort && rows.length > 0 && lines.every((line) => cellsIn(line) <= head.length);
}

function words(text: string): MarkdownNode {
  return leaf('text', text);
}
