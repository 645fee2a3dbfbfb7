// Markdown as a text and a style for each of its characters. It is cut in that form, so no cut can break a tag.
import type { Reply } from '../../actors/channel.js';
import { linkOf, markerOf, rowsOf, type Link, type MarkdownNode } from '../../markdown.js';
import { printable } from '../../text.js';
import { treeOf } from '../reply-tree.js';
import { CODE, isTappable, linkTo, PRE, type Styled } from './html.js';

export interface Layout extends Styled {
  /** For each line that list items or table rows begin on, where they end, outer ones last. */
  items: Map<number, number[]>;
}

const EMPHASIS: Partial<Record<string, string>> = { strong: '<b>', em: '<i>', s: '<s>', heading: '<b>' };

export function layoutOf({ markdown, knownUrls, footer }: Reply): Layout {
  const page: Layout = { text: '', styles: [], items: new Map() };
  /** What each new line begins with. */
  let margin = '';
  let lineStart = 0;

  function write(words: string, style = ''): void {
    const clean = printable(words.replace(/[\u2028\u2029]/g, '\n')).replace(/\p{Cs}/gu, '\uFFFD');
    const text = style === PRE ? clean : clean.replaceAll('\n', `\n${margin}`);
    if (text.includes('\n')) lineStart = page.text.length + text.lastIndexOf('\n') + 1;
    page.text += text;
    for (let left = text.length; left > 0; left -= 1) page.styles.push(style);
  }

  function each<T>(all: readonly T[], between: string, fill: (one: T, index: number) => void): void {
    for (const [index, one] of all.entries()) {
      if (index > 0) write(between);
      fill(one, index);
    }
  }

  function indented(first: string, rest: string, fill: () => void): void {
    const outer = margin;
    write(first);
    margin += rest;
    fill();
    margin = outer;
  }

  function item(marker: string, fill: () => void): void {
    const start = lineStart;
    indented(`${marker} `, '    ', fill);
    page.items.set(start, [...(page.items.get(start) ?? []), page.text.length]);
  }

  function inline(nodes: readonly MarkdownNode[], style = ''): void {
    for (const node of nodes) put(node, style);
  }

  function link({ url, label, target }: Link, style: string): void {
    const anchor = target ? linkTo(target) : undefined;
    if (label.trim() === '') return write(url, anchor ?? CODE);
    // A label that is an address itself would pass for where the link leads.
    if (anchor && !isTappable(label)) return write(label, anchor);
    write(label, style);
    if (url === '') return;
    write(' (', style);
    write(url, anchor ?? CODE);
    write(')', style);
  }

  /** Columns would wrap on a phone, so each row is an item, with a line for each cell. */
  function table(node: MarkdownNode): void {
    const [head = [], ...rows] = rowsOf(node);
    each(rows, '\n', (row) => {
      const filled = [...row.entries()].filter(([, cell]) => cell.children.some((one) => one.token.content !== ''));
      item('•', () =>
        each(filled, '\n', ([column, cell]) => {
          const before = page.text.length;
          inline(head[column]?.children ?? [], '<b>');
          if (page.text.length > before) write(': ');
          inline(cell.children);
        }),
      );
    });
  }

  function put(node: MarkdownNode, style = ''): void {
    const { type, token, children } = node;
    switch (type) {
      case 'blockquote':
        return indented('> ', '> ', () => each(children, '\n\n', (child) => put(child)));
      case 'bullet_list':
      case 'ordered_list':
        return each(children, '\n', (one, index) =>
          item(markerOf(node, index, '•'), () => each(one.children, '\n', (child) => put(child))),
        );
      case 'code_block':
        return write(token.content.replace(/\n$/, ''), PRE);
      case 'table':
        return table(node);
      case 'hr':
        return write('———');
      case 'softbreak':
      case 'hardbreak':
        return write('\n');
      case 'code_inline':
        return write(token.content, CODE);
      case 'link':
      case 'image':
        return link(linkOf(node, knownUrls), style);
      default: {
        const tag = EMPHASIS[type] ?? '';
        if (children.length === 0) return write(token.content, style);
        return inline(children, style.includes(tag) ? style : style + tag);
      }
    }
  }

  each(treeOf(markdown), '\n\n', (node) => put(node));
  if (footer && page.text.trim() !== '') {
    write(`\n\n${footer.label}: `);
    each(footer.sources, ', ', ({ name, url }) => write(name, (url && linkTo(url)) ?? ''));
  }
  return page;
}
