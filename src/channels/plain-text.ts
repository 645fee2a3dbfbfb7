// Markdown for a place that shows none: line breaks, `- ` bullets, numbers and `label: url` are all that is left.
import { parseMarkdown, rowsOf, urlOf, type MarkdownNode } from '../markdown.js';
import { PLAIN_TEXT } from '../wording/sms.js';

/** An item's later lines are indented, so that a line at the margin always begins something new. */
const INDENT = '  ';

/** No host ends in one of these. */
export const FILE_ENDING = String.raw`\.(?:pdf|docx?|xlsx?|pptx?|od[pst]|rtf|csv|tsv|txt|json|ya?ml|toml|xml|html?|css|png|jpe?g|gif|svg|mp[34]|wav|ics|vtt|srt|[jt]sx?|rc\d*)`;
export const KEYCAP = /([\d#*])\ufe0f?\u20e3/g;
export const LINE_BREAK = /<br ?\/?>/i;

/** Every address is kept. Which of them may be shown is for the caller to decide. */
export function plainText(markdown: string): string {
  return blocks(parseMarkdown(markdown), '\n\n');
}

function blocks(nodes: readonly MarkdownNode[], between: string): string {
  return nodes.map(render).filter(Boolean).join(between);
}

function render(node: MarkdownNode): string {
  const { type, token, children } = node;
  switch (type) {
    case 'blockquote':
      return blocks(children, '\n').replace(/^(?=.)/gm, '> ');
    case 'bullet_list':
    case 'ordered_list':
      return list(node);
    case 'table':
      return table(node);
    case 'fence':
    case 'code_block':
      return token.content.trimEnd();
    case 'softbreak':
    case 'hardbreak':
      return '\n';
    case 'code_inline':
      // Mostly words to send back, which need their edges shown.
      return token.content.includes('"') ? token.content : `"${token.content}"`;
    case 'link':
    case 'image':
      return link(node);
    case 's':
      return PLAIN_TEXT.struck(inline(children, render));
    default:
      return children.length > 0 ? inline(children, render) : token.content.split(LINE_BREAK).join('\n');
  }
}

/** What Markdown took for emphasis, and was none, keeps its marks: 2*3*4 is not 234, nor __init__.py init.py. */
export function inline(nodes: readonly MarkdownNode[], wordsOf: (node: MarkdownNode) => string): string {
  const rendered = nodes.map((node, index) => {
    const [before = '', after = ''] = [nodes[index - 1]?.token.content, nodes[index + 1]?.token.content];
    const { markup } = node.token;
    const isSum = (markup === '*' ? /[\p{sc=Latin}\d]$/u : /\d$/).test(before);
    const isName = markup === '__' && /^\.[a-z]/.test(after);
    return /^(?:em|strong)$/.test(node.type) && (isSum || isName) ? markup + wordsOf(node) + markup : wordsOf(node);
  });
  return rendered.join('');
}

/** "1. 1. 1." leaves the counting to its reader. Any other numbers may be referred to. */
export function numbersOf(items: readonly MarkdownNode[]): number[] {
  const written = items.map(({ token }) => Number(token.info));
  return new Set(written).size === 1 ? written.map((first, index) => first + index) : written;
}

function link(node: MarkdownNode): string {
  const url = urlOf(node).replace(/^(?:mailto|tel):|^#.*/i, '');
  const label = inline(node.children, render).trim();
  if (label.includes(url)) return label;
  return label === '' ? url : `${label.replace(/:$/, '')}: ${url}`;
}

function list({ type, children }: MarkdownNode): string {
  const numbers = numbersOf(children);
  const items = children.map((item, index) => {
    const marker = type === 'ordered_list' ? `${numbers[index]}.` : '-';
    return `${marker} ${blocks(item.children, '\n').replace(/\n+/g, `\n${INDENT}`)}`.trimEnd();
  });
  return items.join('\n');
}

/** Columns do not line up on a phone, so each row is an item. */
function table(node: MarkdownNode): string {
  const cellOf = (cell: MarkdownNode) => render(cell).replace(/ ?\n ?/g, ', ');
  const [headings = [], ...rows] = rowsOf(node).map((row) => row.map(cellOf));
  if (rows.length === 0) return headings.join('; ');
  return rows.flatMap((row) => (row.some(Boolean) ? `- ${withHeadings(row, headings).join('; ')}` : [])).join('\n');
}

/** A row's values, each after its column's heading. */
export function withHeadings(row: readonly string[], headings: readonly string[]): string[] {
  return row.flatMap((cell, column) => (cell === '' ? [] : headings[column] ? `${headings[column]}: ${cell}` : cell));
}
