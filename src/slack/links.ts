import type { MessageLink } from '../actors/home/page.js';
import type { Thread } from '../persistence/records.js';
import type { Identity } from './identity.js';

/** What "Copy link" gives. A reply's link names its thread in the query. */
const PERMALINK = /^\/archives\/(\w{1,64})\/p(\d{10})(\d{6})\/?$/;
/** The address bar of Slack in a browser, with a thread open. */
const CLIENT = /^\/client\/.*\/thread\/(\w{1,64})-(\d{10})\.(\d{6})\/?$/;

/** The thread that a link to a Slack message points into. The link is only read, never followed. */
export function threadOfLink(link: string): Thread | undefined {
  const url = URL.parse(link.replaceAll('&amp;', '&'));
  const [, conversation, seconds, fraction] =
    PERMALINK.exec(url?.pathname ?? '') ?? CLIENT.exec(url?.pathname ?? '') ?? [];
  if (!url || !conversation) return undefined;
  const thread = url.searchParams.get('thread_ts') ?? `${seconds}.${fraction}`;
  return /^\d{10}\.\d{6}$/.test(thread) ? { conversation: conversation.toUpperCase(), thread } : undefined;
}

/** Slack puts every address in angle brackets, with any label after a bar. */
export function threadsLinkedIn(text: string): Thread[] {
  return [...text.matchAll(/<(https:\/\/(?:[\w-]+\.)*slack(?:-gov)?\.com\/[^|>]*)/gi)].flatMap(
    ([, link = '']) => threadOfLink(link) ?? [],
  );
}

export function permalink(
  { url = 'https://slack.com/' }: Pick<Identity, 'url'>,
  { conversation, message, thread }: Omit<MessageLink, 'label'>,
): string {
  const query = thread ? `?thread_ts=${thread}&cid=${conversation}` : '';
  return `${url.replace(/\/$/, '')}/archives/${conversation}/p${message.replace('.', '')}${query}`;
}
