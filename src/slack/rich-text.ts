import { z } from 'zod';
import { UNNAMED } from '../wording/lists.js';

/** Fields that we do not know are kept, since the text is written back when a paragraph is added. */
export interface RichNode {
  [field: string]: unknown;
  type: string;
  elements?: RichNode[];
}

export const RichNode: z.ZodType<RichNode> = z.lazy(() =>
  z.looseObject({ type: z.string(), elements: z.array(RichNode).optional() }),
);

export type NameOf = (account: string) => string;

const SECTION = 'rich_text_section';

/** A `text` element is never read as markup, so nothing in it can mention or link. */
export function richText(text: string): RichNode[] {
  return [{ type: 'rich_text', elements: [{ type: SECTION, elements: [{ type: 'text', text }] }] }];
}

/** The same blocks, with a paragraph below them. */
export function withParagraph(blocks: readonly RichNode[], text: string): RichNode[] {
  const block = blocks.at(-1);
  const parts = block?.elements ?? [];
  const last = parts.at(-1);
  if (!block || !last) return [...blocks.slice(0, -1), ...richText(text)];
  // Slack's editor keeps a run of paragraphs in one section, with line breaks between them.
  const elements =
    last.type === SECTION
      ? [
          ...parts.slice(0, -1),
          { ...last, elements: [...(last.elements ?? []), { type: 'text', text: `\n\n${text}` }] },
        ]
      : [...parts, { type: SECTION, elements: [{ type: 'text', text }] }];
  return [...blocks.slice(0, -1), { ...block, elements }];
}

export function plainOf(blocks: readonly RichNode[], nameOf: NameOf): string {
  return lines(blocks.map((block) => wordsOf(block, nameOf)));
}

function wordsOf(node: RichNode, nameOf: NameOf): string {
  const field = (name: string) => (typeof node[name] === 'string' ? node[name] : '');
  const children = (node.elements ?? []).map((child) => wordsOf(child, nameOf));
  switch (node.type) {
    case 'rich_text':
      return lines(children);
    case 'rich_text_list':
      return lines(children.map((item, index) => `${node.style === 'ordered' ? `${index + 1}.` : '•'} ${item}`));
    case 'link':
      return linkText(field('url'), field('text'));
    case 'user':
      return `@${field('user_id') ? nameOf(field('user_id')) : UNNAMED.person}`;
    case 'channel':
      return UNNAMED.channel;
    case 'usergroup':
      return UNNAMED.group;
    case 'broadcast':
      return `@${field('range')}`;
    case 'emoji':
      return `:${field('name')}:`;
    default:
      return children.join('') || field('text') || field('fallback') || field('url');
  }
}

export function linkText(url: string, label: string | null | undefined): string {
  return label && label !== url ? `${label} (${url})` : url;
}

function lines(parts: readonly string[]): string {
  return parts.reduce((text, part) => (text === '' || text.endsWith('\n') ? text + part : `${text}\n${part}`), '');
}
