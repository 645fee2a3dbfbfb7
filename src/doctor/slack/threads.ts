import { z } from 'zod';
import type { Read } from '../../actors/channel.js';
import type { SlackApi } from '../../slack/api.js';
import { KINDS, type Conversation } from '../../slack/inquiry.js';
import { THREADS as SAY } from '../../wording/doctor-slack.js';
import { failed, ok, skipped, type Check } from '../check.js';
import { slackFor } from './link.js';

/** Enough to find a thread in a workspace that is in use, for a few calls. */
const TRIED = 3;
const LATEST = 50;

/** No text is kept. */
const Page = z
  .object({
    messages: z.array(z.object({ ts: z.string(), subtype: z.string().nullish(), reply_count: z.int().nullish() })),
  })
  .transform(({ messages }) => messages);

export const threads: Check = {
  id: 'slack.threads',
  title: 'Thread reads',
  async *run(visit) {
    const { api, trouble } = slackFor(visit);
    const joined = visit.need('joined');
    const readable: Conversation['kind'][] = [];
    let isTried = false;
    for (const kind of KINDS) {
      const read = await readSomeThread(api, joined, kind);
      if (read.ok && read.value === 'nothing') continue;
      isTried = true;
      if (read.ok) readable.push(kind);
      else if (read.code === 'missing_scope' || read.code === 'no_response')
        return yield trouble(SAY.doing(kind), read);
      else yield failed(SAY.refused(kind, read.code));
    }
    if (readable.length > 0) yield ok(SAY.readable(readable));
    if (!isTried) yield skipped(SAY.nothing);
  },
};

/** Reads a thread with replies if it finds one, or else any message as a thread. Says which it read. */
export async function readSomeThread(
  api: SlackApi,
  joined: readonly Conversation[],
  kind: Conversation['kind'],
): Promise<Read<'replies' | 'message' | 'nothing'>> {
  let best: { channel: string; ts: string; hasReplies: boolean } | undefined;
  for (const { id: channel } of joined.filter((one) => one.kind === kind).slice(0, TRIED)) {
    const read = await api.call('conversations.history', { channel, limit: LATEST }, Page);
    if (!read.ok) return read;
    // Slack's own notes, such as of a join, cannot be read as threads.
    const root = read.value.find(({ reply_count }) => reply_count) ?? read.value.find(({ subtype }) => !subtype);
    if (root) best = { channel, ts: root.ts, hasReplies: Boolean(root.reply_count) };
    if (best?.hasReplies) break;
  }
  if (!best) return { ok: true, value: 'nothing' };
  const read = await api.call('conversations.replies', { channel: best.channel, ts: best.ts, limit: 2 }, Page);
  if (!read.ok) return read;
  if (read.value.length < (best.hasReplies ? 2 : 1)) return { ok: false, why: 'failing', code: 'no_replies' };
  return { ok: true, value: best.hasReplies ? 'replies' : 'message' };
}
