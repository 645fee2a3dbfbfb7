import { z } from 'zod';
import type { Read } from '../actors/channel.js';
import type { Thread } from '../persistence/records.js';
import type { Patience, SlackApi } from './api.js';
import { SlackMessage } from './messages.js';

/** A message that cannot be parsed is left out, as its event would be, and does not cost the page. */
export const MessagePage = z
  .object({ messages: z.array(SlackMessage.nullable().catch(null)) })
  .transform((page) => page.messages.filter((message) => message !== null));

/** Each thread costs a call, from a limit that catching up shares. */
const RECENT_THREADS = 15;
const RECENT_MESSAGES = 200;

/** The latest messages of a conversation, with the replies in its liveliest threads. */
export async function readRecent(
  api: SlackApi,
  conversation: string,
  since: number,
  patience: Patience,
): Promise<Read<{ messages: SlackMessage[]; isPartial: boolean }>> {
  const args = { channel: conversation, oldest: String(Math.floor(since / 1000)) };
  const read = await api.pages('conversations.history', args, MessagePage, patience, RECENT_MESSAGES);
  if (!read.ok) return read;
  const messages = read.value.flat();
  const threads = messages
    .filter(({ latest_reply }) => latest_reply)
    .toSorted((a, b) => Number(b.latest_reply) - Number(a.latest_reply));
  let isPartial = messages.length >= RECENT_MESSAGES || threads.length > RECENT_THREADS;
  for (const { ts } of threads.slice(0, RECENT_THREADS)) {
    const replies = await readThread(api, { conversation, thread: ts }, { ...patience, forMs: 0 });
    if (replies.ok) messages.push(...replies.value);
    else isPartial = true;
  }
  return { ok: true, value: { messages: [...new Map(messages.map((one) => [one.ts, one])).values()], isPartial } };
}

/** A whole thread, oldest first. */
export async function readThread(
  api: SlackApi,
  { conversation, thread }: Thread,
  patience: Patience,
): Promise<Read<SlackMessage[]>> {
  const read = await api.pages('conversations.replies', { channel: conversation, ts: thread }, MessagePage, patience);
  // Slack repeats the first message on every page.
  return read.ok
    ? { ok: true, value: [...new Map(read.value.flat().map((message) => [message.ts, message])).values()] }
    : read;
}
