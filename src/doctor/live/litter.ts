import { z } from 'zod';
import type { Post } from '../../actors/channel.js';
import { findPost } from '../../slack/posts.js';
import { TIDY as SAY } from '../../wording/doctor-live.js';
import { ok, warning, type Check, type Finding, type Visit } from '../check.js';
import { slackFor, type SlackLink } from '../slack/link.js';

/** All that the live checks have made, each noted before it is sent, since one that gets no answer may still arrive. */
export interface Litter {
  /** The owner's DM. */
  direct?: string;
  /** Oldest first. `message` is unset while the outcome is unknown. */
  posts: { post: Post; message?: string }[];
  list?: { id?: string; item?: string; url?: string };
}

export function litterOf({ known }: Visit): Litter {
  return (known.litter ??= { posts: [] });
}

export const tidyUp: Check = {
  id: 'live.tidy_up',
  title: 'Tidying up',
  tidiesUp: true,
  limitMs: 5 * 60_000,
  async *run(visit) {
    const { posts, direct, list } = litterOf(visit);
    if (posts.length > 0) {
      const slack = slackFor(visit);
      let left = 0;
      // Replies first: a message that still has any is only covered over.
      for (const made of posts.toReversed()) if (!(await deletePost(slack, direct, made))) left += 1;
      yield left > 0 ? warning(SAY.postsLeft(left)) : ok(SAY.postsDeleted(posts.length));
    }
    if (list) yield await deleteList(slackFor(visit), list, visit.need('owner'));
  },
};

async function deletePost({ api, self }: SlackLink, channel: string | undefined, made: Litter['posts'][number]) {
  const found = made.message
    ? ({ type: 'found', message: made.message } as const)
    : await findPost(api, self, made.post);
  // One that is absent now may still be on its way.
  if (found.type !== 'found') return false;
  const deleted = await api.call('chat.delete', { channel, ts: found.message }, z.unknown());
  return deleted.ok || deleted.code === 'message_not_found';
}

async function deleteList(
  { api }: SlackLink,
  { id, item, url }: NonNullable<Litter['list']>,
  owner: string,
): Promise<Finding> {
  if (!id) return warning(SAY.listUnknown);
  const deleted = await api.call('files.delete', { file: id }, z.unknown());
  if (deleted.ok) return ok(SAY.listDeleted);
  // That takes files:write, which the assistant has no other use for, and so does not ask for.
  if (item) await api.call('slackLists.items.delete', { list_id: id, id: item }, z.unknown());
  const handOver = { list_id: id, access_level: 'owner', user_ids: [owner] };
  const handed = await api.call('slackLists.access.set', handOver, z.unknown());
  return warning(SAY.listLeft(url ?? id, deleted.code, handed.ok));
}
