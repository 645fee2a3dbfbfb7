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

/** A link or an image, for a channel to write. */
export interface Link {
  url: string;
  /** Empty if it only repeats the address. */
  label: string;
  /** Where it may lead. An address that the model made up leads nowhere, since opening it could carry data away. */
  target?: string;
}

// Link definitions stay text in both parsers. Otherwise a line such as "[Note]: tentative" would be lost.
const full = new MarkdownIt({ linkify: true }).disable('reference');
full.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
// An address is compared with the ones in the sources, so it must stay as it was written.
full.normalizeLink = full.normalizeLinkText = (url) => url;

const blocksOnly = new MarkdownIt().disable(['inline', 'reference']);

/** A writer repeats a margin for each level on every line, and a table's headings in every row. This bounds both. */
const MOST_REPEATED_CHARS = 1_000_000;
/** How deep the longest text may nest, and how deep the shortest. */
const LEVELS = { least: 8, most: 98 };

/** A text that nests too deep for its length, or has too many rows for its headings, is one `code_block`. */
export function parseMarkdown(text: string): MarkdownNode[] {
  const levels = Math.max(LEVELS.least, Math.min(LEVELS.most, Math.floor(MOST_REPEATED_CHARS / text.length)));
  // markdown-it drops whatever is nested deeper than this, and a list opens two levels at once.
  const tokens = full.set({ maxNesting: levels + 2 }).parse(text, {});
  if (reaches(tokens, levels) || repeatedHeadingChars(tokens) > MOST_REPEATED_CHARS) return [leaf('code_block', text)];
  return treeOf(tokens);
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

/** Someone's words, such as a name, written so that Markdown takes none of them for markup. */
export function literal(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\\*_`[\]<~&]|^[#>+-]|(?<=^\d+)[.)]/g, '\\$&');
}

/** A node's words, with no markup. */
export function textOf({ token, children }: MarkdownNode): string {
  if (token.type.endsWith('break')) return ' ';
  return children.length > 0 ? children.map(textOf).join('') : token.content;
}

export function urlOf({ token }: MarkdownNode): string {
  return String(token.attrGet('href') ?? token.attrGet('src') ?? '');
}

export function linkOf(node: MarkdownNode, knownUrls: ReadonlySet<string> | undefined): Link {
  const [url, label] = [urlOf(node), textOf(node)];
  return { url, label: label === url ? '' : label, target: knownUrls?.has(url) ? url : undefined };
}

/** What an item of a list begins with: its number, or else the bullet. */
export function markerOf({ type, token }: MarkdownNode, index: number, bullet: string): string {
  return type === 'ordered_list' ? `${Number(token.attrGet('start') ?? 1) + index}.` : bullet;
}

/** A table's rows of cells, headings first. */
export function rowsOf({ children }: MarkdownNode): MarkdownNode[][] {
  return children.flatMap((part) => part.children).map((row) => row.children);
}

export function leaf(type: string, content: string): MarkdownNode {
  return { type, token: Object.assign(new MarkdownIt.Token(type, '', 0), { content }), children: [] };
}

function reaches(tokens: readonly Token[], depth: number): boolean {
  return tokens.some(({ level, children }) => level >= depth || (children !== null && reaches(children, depth)));
}

function repeatedHeadingChars(tokens: readonly Token[]): number {
  let [headings, repeated, before] = [0, 0, ''];
  for (const { type, content } of tokens) {
    if (type === 'table_open') headings = 0;
    if (before === 'th_open') headings += content.length;
    if (type === 'tr_open') repeated += headings;
    before = type;
  }
  return repeated;
}

function treeOf(tokens: readonly Token[]): MarkdownNode[] {
  const top: MarkdownNode[] = [];
  const open = [top];
  for (const token of tokens) {
    if (token.nesting < 0) {
      open.pop();
      continue;
    }
    const type = token.nesting > 0 ? token.type.replace(/_open$/, '') : token.type;
    const node = { type, token, children: token.children ? treeOf(token.children) : [] };
    open.at(-1)?.push(node);
    if (token.nesting > 0) open.push(node.children);
  }
  return top;
}
