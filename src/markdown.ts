import MarkdownIt, { type Token } from 'markdown-it';

/** markdown-it's flat tokens as a tree. `type` is the token's, without `_open`. */
export interface MarkdownNode {
  type: string;
  token: Token;
  children: MarkdownNode[];
}

/** A range of offsets in a text. */
export interface Span {
  start: number;
  end: number;
}

/** A block and the whole lines that it covers, without blank ones at its end. */
export interface Block extends Span {
  type: string;
  token: Token;
  children: Block[];
}

// Link definitions stay text in both parsers. Otherwise a line such as "[Note]: tentative" would be lost.
const full = new MarkdownIt({ linkify: true }).disable('reference');
full.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
// An address is compared with the ones in the sources, so it must stay as it was written.
full.normalizeLink = full.normalizeLinkText = (url) => url;

const blocksOnly = new MarkdownIt().disable(['inline', 'reference']);

export function parseMarkdown(text: string): MarkdownNode[] {
  return treeOf(full.parse(text, {}));
}

/** The block structure of a text whose lines end in \n. */
export function parseBlocks(text: string): Block[] {
  const lineStarts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  const place = ({ type, token, children }: MarkdownNode): Block[] => {
    if (!token.map) return [];
    const start = lineStarts[token.map[0]] ?? text.length;
    const end = start + text.slice(start, lineStarts[token.map[1]]).trimEnd().length;
    return [{ type, token, start, end, children: children.flatMap(place) }];
  };
  return treeOf(blocksOnly.parse(text, {})).flatMap(place);
}

/** A node's words, with no markup. */
/** Someone's words, such as a name, written so that Markdown takes none of them for markup. */
export function literal(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\\*_`[\]<~&]|^[#>+-]|(?<=^\d+)[.)]/g, '\\$&');
}

export function textOf({ token, children }: MarkdownNode): string {
  if (token.type.endsWith('break')) return ' ';
  return children.length > 0 ? children.map(textOf).join('') : token.content;
}

function treeOf(tokens: readonly Token[]): MarkdownNode[] {
  const top: MarkdownNode[] = [];
  const open = [top];
  for (const token of tokens) {
    if (token.nesting < 0) {
      open.pop();
      continue;
    }
    const node = { type: token.type.replace(/_open$/, ''), token, children: treeOf(token.children ?? []) };
    open.at(-1)?.push(node);
    if (token.nesting > 0) open.push(node.children);
  }
  return top;
}
