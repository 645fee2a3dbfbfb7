import { linkOf, markerOf, parseMarkdown, rowsOf, textOf, urlOf, type MarkdownNode } from '../markdown.js';
import { escapeMarkup } from '../text.js';

export const FENCE = '```';
/** A scheme, or a word that reads as a host. */
const ADDRESS = /\/\/|www\.|[^\s.]\.(?!(?:md|txt|pdf|docx|xlsx|csv|html|vtt|srt)\b)\p{L}{2}/iu;
/** Longer than this, a link might not fit in one message. */
const MAX_LINK_CHARS = 1000;
/** One long cell must not pad every row out to its width. */
const MAX_COLUMN_CHARS = 40;

const WRAPPERS: Partial<Record<string, string>> = { strong: '*', em: '_', s: '~' };

/** With these escaped, no text can ping anyone or make a link. Nor can it open a code block. */
export function escape(text: string): string {
  return unfenced(escapeMarkup(text));
}

/** A link, if the address can be one. */
export function linked(url: string | undefined, label: string): string | undefined {
  if (!url || /[|\s]/.test(url)) return undefined;
  const token = `<${escape(url)}${label && `|${escape(label)}`}>`;
  return token.length <= MAX_LINK_CHARS ? token : undefined;
}

function unfenced(text: string): string {
  return text.replace(/`(?=`)/g, '`\u200b');
}

/** Markdown as Slack's mrkdwn. Only `knownUrls` become links; any other address is shown as code. */
export function toMrkdwn(markdown: string, knownUrls?: ReadonlySet<string>): string {
  const blocks = (nodes: readonly MarkdownNode[], between = '\n\n') => nodes.map(render).filter(Boolean).join(between);

  function inline(nodes: readonly MarkdownNode[]): string {
    const rendered = nodes.map((node, index) => {
      // Slack has no emphasis inside a word, and 2*3*4 meant none.
      const isInWord = WRAPPERS[node.type] && /[\p{L}\p{N}]$/u.test(nodes[index - 1]?.token.content ?? '');
      return isInWord ? node.token.markup + inline(node.children) + node.token.markup : render(node);
    });
    return unfenced(rendered.join(''));
  }

  function link(node: MarkdownNode): string {
    const { url, label, target } = linkOf(node, knownUrls);
    // A label that is an address itself would pass for where the link leads, and a blank one would hide the link.
    const isDisguise = ADDRESS.test(label) || (label !== '' && label.trim() === '');
    const token = linked(target, isDisguise ? '' : label);
    if (token) return isDisguise && label.trim() ? `${escape(label)} (${token})` : token;
    if (!/^https?:/i.test(url)) return escape(label || url);
    return label === '' ? code(url) : `${escape(label)} (${code(url)})`;
  }

  function list(node: MarkdownNode): string {
    const items = node.children.map((item, index) => {
      const body = prefixed(blocks(item.children, '\n'), '    ').trimStart();
      return markerOf(node, index, '•') + (body.startsWith(FENCE) ? '\n' : ' ') + body;
    });
    return items.join('\n');
  }

  function render(node: MarkdownNode): string {
    const { type, token, children } = node;
    switch (type) {
      case 'heading':
        return `*${inline(children).replace(/^\*(.*)\*$/, '$1')}*`;
      case 'blockquote':
        // Slack has one level of quotation.
        return prefixed(blocks(children).replace(/^> ?/gm, ''), '> ');
      case 'bullet_list':
      case 'ordered_list':
        return list(node);
      case 'fence':
      case 'code_block':
        return codeBlock(token.content.replace(/\n$/, ''));
      case 'table':
        return codeBlock(aligned(node));
      case 'hr':
        return '———';
      case 'softbreak':
      case 'hardbreak':
        return '\n';
      case 'code_inline':
        return code(token.content);
      case 'link':
      case 'image':
        return link(node);
      default: {
        const wrapper = WRAPPERS[type] ?? '';
        return children.length > 0 ? wrapper + inline(children) + wrapper : escape(token.content);
      }
    }
  }

  return blocks(parseMarkdown(markdown));
}

function code(text: string): string {
  return `\`${escape(text.replaceAll('`', 'ˋ'))}\``;
}

function codeBlock(text: string): string {
  return `${FENCE}\n${escape(text)}\n${FENCE}`;
}

/** Indents or quotes every line but those of code blocks, which Slack knows only at the margin. */
function prefixed(text: string, prefix: string): string {
  let inCode = false;
  const lines = text.split('\n').map((line) => {
    if (line === FENCE) inCode = !inCode;
    return inCode || line === FENCE ? line : (prefix + line).trimEnd();
  });
  return lines.join('\n');
}

/** mrkdwn has no tables, so one is set in fixed-width columns. */
function aligned(table: MarkdownNode): string {
  const cellText = (node: MarkdownNode): string => {
    if (node.type === 'link' && urlOf(node) !== textOf(node)) return `${textOf(node)} (${urlOf(node)})`;
    return node.children.length > 0 ? node.children.map(cellText).join('') : textOf(node);
  };
  const rows = rowsOf(table).map((row) => row.map(cellText));
  const width = (column: number) =>
    Math.min(
      MAX_COLUMN_CHARS,
      rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
    );
  const widths = (rows[0] ?? []).map((_, column) => width(column));
  const lines = rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join(' | ')
      .trimEnd(),
  );
  return lines.toSpliced(1, 0, widths.map((chars) => '-'.repeat(chars)).join('-|-')).join('\n');
}
