import type { Reply } from '../actors/channel.js';
import { breakPoint } from '../text.js';
import { escape, FENCE, linked, toMrkdwn } from './mrkdwn.js';

/** The most that a section block holds. */
export const PART_CHARS = 3000;
/** Room to close a code block that is cut. */
const RESERVE = FENCE.length + 1;

/** A reply as mrkdwn, in parts that each fit one message. */
export function compose({ mention = [], markdown, knownUrls, footer, pointTo }: Reply): string[] {
  const body = toMrkdwn(markdown, knownUrls) + (pointTo ? ` <#${pointTo}>` : '');
  if (body.trim() === '') return [];
  const mentions = mention.map((account) => `<@${escape(account)}>`).join(' ');
  // Slack knows a code block or a quotation only at the margin.
  const text = mentions ? mentions + (body.startsWith(FENCE) || body.startsWith('>') ? '\n' : ' ') + body : body;
  return split(footer ? `${text}\n\n${footerOf(footer)}` : text);
}

function footerOf({ label, sources }: NonNullable<Reply['footer']>): string {
  return `${label}: ${sources.map(({ name, url }) => linked(url, name) ?? escape(name)).join(', ')}`;
}

export function split(text: string): string[] {
  const parts: string[] = [];
  let rest = text;
  while (rest.length > PART_CHARS) {
    const reach = rest.slice(0, breakPoint(rest, PART_CHARS - RESERVE));
    // Never inside a link or an entity.
    const head = reach.replace(/<[^>]*$|&\w*$/, '');
    const inCode = head.split('\n').filter((line) => line === FENCE).length % 2 === 1;
    rest = rest.slice(head.length);
    if (inCode) {
      parts.push(`${head.replace(/\n$/, '')}\n${FENCE}`.replace(/\n*^```\n```$/m, ''));
      rest = `${FENCE}\n${rest}`.replace(/^```\n```(?:\n+|$)/, '');
    } else {
      parts.push(head.trimEnd());
      rest = (/(?:^|\n)> [^\n]*$/.test(head) ? '> ' : '') + rest.replace(/^\n+/, '');
    }
  }
  return [...parts, rest].filter((part) => part.trim() !== '');
}
