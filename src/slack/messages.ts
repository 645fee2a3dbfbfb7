import { z } from 'zod';
import type { Message } from '../actors/channel.js';
import { Attachment, attachedFiles, attachedText, File } from './attachments.js';
import type { Identity } from './identity.js';

/** IDs become parts of store keys, so their shape is checked. */
export const SlackId = z.string().regex(/^\w{1,64}$/);
export const Timestamp = z.string().regex(/^\d{10}\.\d{6}$/);

export const SlackMessage = z.object({
  ts: Timestamp,
  thread_ts: Timestamp.nullish(),
  subtype: z.string().nullish(),
  user: SlackId.nullish(),
  bot_id: SlackId.nullish(),
  text: z.string().nullish(),
  edited: z.object({ ts: Timestamp }).nullish(),
  latest_reply: Timestamp.nullish(),
  files: z.array(File).nullish(),
  attachments: z.array(Attachment).nullish(),
});
export type SlackMessage = z.infer<typeof SlackMessage>;

/** Somebody's words. The other subtypes are Slack's own notes: joins, topic changes and the like. */
const SPOKEN = new Set(['thread_broadcast', 'file_share', 'me_message', 'bot_message']);
const SLACK_ITSELF = new Set(['USLACK', 'USLACKBOT']);

export function isDirect(conversation: string): boolean {
  return conversation.startsWith('D');
}

export function isOwn({ user, bot_id }: Pick<SlackMessage, 'user' | 'bot_id'>, self: Identity): boolean {
  return user === self.user || bot_id === self.bot;
}

export function inputId(conversation: string, ts: string): string {
  return `${ts}@${conversation}`;
}

export function micros(ts: string): number {
  return Number(ts.replace('.', ''));
}

/** What a message says, with what is forwarded or pasted into it. A link preview adds nothing. */
export function contentOf({ text, files, attachments }: Pick<SlackMessage, 'text' | 'files' | 'attachments'>): string {
  return [text, ...attachedText(files ?? [], attachments ?? [])].filter(Boolean).join('\n');
}

/** Nothing, for the assistant's own posts and for Slack's. */
export function messageOf(conversation: string, slack: SlackMessage, self: Identity): Message | undefined {
  const { ts, subtype, user, bot_id } = slack;
  const author = user ?? bot_id;
  if (!author || isOwn(slack, self) || SLACK_ITSELF.has(author) || (subtype && !SPOKEN.has(subtype))) return undefined;
  const text = slack.text ?? '';
  const mentioned = mentionedIn(text);
  const thread = slack.thread_ts ?? ts;
  return {
    id: inputId(conversation, ts),
    thread: { conversation, thread },
    author,
    at: Math.floor(Number(ts) * 1000),
    // An edit's time is in whole seconds, so it can seem to come before the message itself.
    revision: slack.edited ? Math.max(micros(slack.edited.ts), micros(ts) + 1) : micros(ts),
    text: contentOf(slack),
    words: contentOf(slack)
      .replace(new RegExp(`<@${self.user}(?:\\|[^>]*)?>`, 'g'), '')
      .trim(),
    files: attachedFiles(slack.files ?? []),
    startsThread: thread === ts,
    direct: isDirect(conversation),
    fromApp: Boolean(bot_id),
    mentionsAssistant: mentioned.includes(self.user),
    opensWithOtherMention: /^\s*<(?:@|!subteam\^)/.test(text) && !mentioned.includes(self.user),
  };
}

export function mentionedIn(text: string): string[] {
  return text.match(/(?<=<@)\w+(?=[|>])/g) ?? [];
}

/** Slack's markup as plain words. Its tokens are read before its entities, so that typed brackets stay text. */
export function plainText(text: string, nameOf: (account: string) => string): string {
  const parts: string[] = [];
  for (const [index, part] of text.split(/<([^<>]+)>/).entries()) {
    const [target = '', label] = part.split('|');
    if (index % 2 === 0) parts.push(part);
    else if (target.startsWith('@')) parts.push(`@${nameOf(target.slice(1))}`);
    else if (target.startsWith('#')) parts.push(`#${label || 'a-channel'}`);
    else if (target.startsWith('!')) parts.push(label ?? `@${target.slice(1).replace(/\^.*/, '')}`);
    else parts.push(label && label !== target ? `${label} (${target})` : target);
  }
  return parts.join('').replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
}
