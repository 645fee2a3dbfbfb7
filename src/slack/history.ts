import { z } from 'zod';
import type { Read } from '../actors/channel.js';
import type { Thread } from '../persistence/records.js';
import type { Patience, SlackApi } from './api.js';
import { SlackMessage } from './messages.js';

/** A message that cannot be parsed is left out, as its event would be, and does not cost the page. */
export const MessagePage = z
  .object({ messages: z.array(SlackMessage.nullable().catch(null)) })
  .transform((page) => page.messages.filter((message) => message !== null));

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
