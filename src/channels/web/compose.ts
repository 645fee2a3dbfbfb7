// A reply is parsed and written out again, so that no client's Markdown finds a link, an image or HTML of the model's.
import type { Reply } from '../../actors/channel.js';
import { linkOf, markerOf, rowsOf, type MarkdownNode } from '../../markdown.js';
import { treeOf } from '../reply-tree.js';

/** A word that some client would make a link of by itself: it has a scheme, a host or a mailbox. */
const ADDRESS = /\/\/|mailto:|xmpp:|www\.|[^\s.]\.\p{L}[\p{L}\p{N}-]|.@.|\d\.\d+\.\d+\.\d/iu;
const WRAPPERS: Partial<Record<string, string>> = { strong: '**', em: '*', s: '~~' };

/** One post, however long. Only `knownUrls` and the sources' own addresses are links, and any other is code. */
export function compose({ markdown, knownUrls, footer }: Reply): string[] {
  const body = rewritten(markdown, knownUrls);
  if (body.trim() === '') return [];
  if (!footer) return [body];
  const sources = footer.sources.map(({ name, url }) => linked(url, name) ?? text(name));
  return [`${body}\n\n${text(footer.label)}: ${sources.join(', ')}`];
}

function rewritten(markdown: string, knownUrls: Reply['knownUrls']): string {
  const blocks = (nodes: readonly MarkdownNode[]) => nodes.map(render).filter(Boolean).join('\n\n');
  // Two code spans that touch would be read as one, or as none.
  const inline = (nodes: readonly MarkdownNode[]) =>
    nodes
      .map(render)
      .join('')
      .replace(/`(?=`)/g, '`\u200b');

  function link(node: MarkdownNode): string {
    const { url, label, target } = linkOf(node, knownUrls);
    const address = linked(target, url) ?? code(url);
    if (label.trim() === '') return address;
    // A label that is an address itself would pass for where the link leads.
    return (ADDRESS.test(label) ? undefined : linked(target, label)) ?? `${text(label)} (${address})`;
  }

  function list(node: MarkdownNode): string {
    const items = node.children.map((item, index) => {
      const marker = `${markerOf(node, index, '-')} `;
      return marker + prefixed(blocks(item.children), ' '.repeat(marker.length)).trimStart();
    });
    return items.join('\n');
  }

  function table(whole: MarkdownNode): string {
    // A bar ends a cell even inside code, and clients disagree on how one is escaped there.
    const cell = (node: MarkdownNode) => inline(node.children).replaceAll('|', '∣').replaceAll('\\∣', '∣');
    const rows = rowsOf(whole).map((row) => row.map(cell));
    const rule = (rows[0] ?? []).map(() => '---');
    return rows
      .toSpliced(1, 0, rule)
      .map((row) => `| ${row.join(' | ')} |`)
      .join('\n');
  }

  function render(node: MarkdownNode): string {
    const { type, token, children } = node;
    switch (type) {
      case 'heading':
        return `${'#'.repeat(Number(token.tag.slice(1)))} ${inline(children).replaceAll('  \n', ' ')}`;
      case 'blockquote':
        return prefixed(blocks(children), '> ');
      case 'bullet_list':
      case 'ordered_list':
        return list(node);
      case 'table':
        return table(node);
      case 'code_block':
        return codeBlock(token.content.replace(/\n$/, ''));
      case 'hr':
        return '___';
      case 'softbreak':
      case 'hardbreak':
        return '  \n';
      case 'code_inline':
        return code(token.content);
      case 'link':
      case 'image':
        return link(node);
      default: {
        const wrapper = WRAPPERS[type] ?? '';
        return children.length > 0 ? wrapper + inline(children) + wrapper : text(token.content);
      }
    }
  }

  return blocks(treeOf(markdown));
}

/** A link, if the address can be one. */
function linked(url: string | undefined, label: string): string | undefined {
  if (!url || !/^https?:\/\/[^\s<>|\\`]+$/i.test(url)) return undefined;
  return `[${text(label)}](<${url.replace(/&(?=#?\w+;)/g, '&amp;')}>)`;
}

/** Plain words, which stay so wherever in a line they stand. */
function text(words: string): string {
  return words.replace(/\s+/g, ' ').replace(/\S+/g, (word, at: number) => {
    if (!ADDRESS.test(word)) return escaped(word, at <= 1);
    const [, before = '', address = '', after = ''] = /^([("']{0,3})(.+?)([.,;:?)"']{0,3})$/su.exec(word) ?? [];
    return before + code(address) + after;
  });
}

function escaped(word: string, mayOpenLine: boolean): string {
  const inert = word.replace(/[\\`*_[\]<~|]|&(?=#?\w+;)|!$/g, '\\$&');
  return mayOpenLine ? inert.replace(/^[#>+=-]|(?<=^:)-|[.)]$(?<=^\d+.)/, '\\$&') : inert;
}

function code(words: string): string {
  return words.trim() === '' ? ' ' : `\`${words.replace(/\s/g, ' ').replaceAll('`', 'ˋ')}\``;
}

function codeBlock(content: string): string {
  const longest = (content.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${content}\n${fence}`;
}

function prefixed(lines: string, prefix: string): string {
  return lines
    .split('\n')
    .map((line) => (line === '' ? prefix.trimEnd() : prefix + line))
    .join('\n');
}
