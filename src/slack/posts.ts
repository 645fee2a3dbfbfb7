import { z } from 'zod';
import type { FindOutcome, Post, Read, SendOutcome, Trace, Unreadable } from '../actors/channel.js';
import type { Destination } from '../persistence/records.js';
import { digest } from '../text.js';
import { neverArrived, type SlackApi } from './api.js';
import { buttonsBlock, sectionsOf } from './cards.js';
import type { Identity } from './identity.js';
import { isOwn } from './messages.js';

const LATEST_DIRECT = 100;
const MARK = 'threadwork';
/** As many as fit in a block's ID beside the mark. */
const MOST_TAGS = 10;

/** Errors that mean that nothing was posted, and nothing will be. After any error not listed, it may have been. */
const REFUSED =
  /^(?:channel_not_found|not_in_channel|is_archived|invalid_blocks(?:_format)?|msg_blocks_too_long|msg_too_long|no_text|missing_scope|no_permission|access_denied|ekm_access_denied|cannot_reply_to_message|messages_tab_disabled|message_limit_exceeded|restricted_action\w*|user_not_found|user_not_visible|user_disabled|cannot_dm_bot)$/;

const Sent = z.object({ ts: z.string() });

const Posted = z.object({
  ts: z.string(),
  user: z.string().nullish(),
  bot_id: z.string().nullish(),
  blocks: z.array(z.object({ block_id: z.string().nullish() })).nullish(),
  metadata: z
    .object({ event_payload: z.object({ effect: z.unknown().optional(), tags: z.unknown().optional() }).nullish() })
    .nullish(),
});

/** Slack has no idempotency key, so each post is marked, twice over, with an opaque name that a read can find. */
export async function sendPost(api: SlackApi, post: Post, text: string): Promise<SendOutcome> {
  const place = await placeOf(api, post.destination);
  if (!place.ok) return notSent(place) ?? { type: 'retry_later', cause: place };
  const message = {
    channel: place.value.channel,
    thread_ts: place.value.thread,
    ...contentOf(post, text),
    unfurl_links: false,
    unfurl_media: false,
  };
  const sent = await api.call('chat.postMessage', message, Sent);
  return sent.ok ? { type: 'sent', message: sent.value.ts } : (notSent(sent) ?? { type: 'unknown' });
}

/** The marks stay: one unmarked post would leave every later `findPost` in its thread unable to tell. */
export async function closeCard(
  api: SlackApi,
  { key, tags, conversation, message }: Pick<Post, 'key' | 'tags'> & { conversation: string; message: string },
  text: string,
): Promise<boolean> {
  const update = { channel: conversation, ts: message, ...contentOf({ key, tags }, text) };
  return (await api.call('chat.update', update, z.unknown())).ok;
}

export async function sendEphemeral(
  api: SlackApi,
  { conversation, thread }: { conversation: string; thread?: string },
  user: string,
  parts: readonly string[],
): Promise<boolean> {
  const message = {
    channel: conversation,
    thread_ts: thread,
    user,
    text: parts[0],
    blocks: parts.map(section),
    parse: 'none',
  };
  return (await api.call('chat.postEphemeral', message, z.unknown())).ok;
}

export async function findPost(api: SlackApi, self: Identity, post: Post): Promise<FindOutcome> {
  const read = await tracePosts(api, self, post, [post.key]);
  if (!read.ok) return { type: 'cannot_tell', cause: read };
  const [found] = read.value;
  return found ? { type: 'found', message: found.message } : { type: 'absent' };
}

export async function tracePosts(
  api: SlackApi,
  self: Identity,
  post: Pick<Post, 'destination' | 'notBefore'>,
  names: readonly string[],
): Promise<Read<Trace[]>> {
  const place = await placeOf(api, post.destination);
  if (!place.ok) return place;
  const { channel, thread } = place.value;
  const oldest = Math.floor(post.notBefore / 1000) - 1;
  const args = { channel, include_all_metadata: true };
  const Page = z.object({ messages: z.array(Posted) }).transform(({ messages }) => messages);
  // `notBefore` may be by our own clock, which may be ahead of Slack's. So it cuts short only a DM, and never its latest.
  const reads = thread
    ? [await api.pages('conversations.replies', { ...args, ts: thread }, Page)]
    : [
        await api.pages('conversations.history', { ...args, oldest: String(oldest) }, Page),
        await api.pages('conversations.history', args, Page, undefined, LATEST_DIRECT),
      ];
  const failed = reads.find((read) => !read.ok);
  if (failed) return failed;

  const own = reads
    .flatMap((read) => (read.ok ? read.value.flat() : []))
    .filter((message) => isOwn(message, self) && message.ts !== thread);
  const sought = new Map(names.map((name) => [digest(name), name]));
  const found = [...new Map(own.map((message) => [message.ts, marksOn(message)]))]
    .map(([ts, marks]) => ({
      message: ts,
      at: Number(ts) * 1000,
      names: marks.flatMap((one) => sought.get(one) ?? []),
    }))
    .filter((trace) => trace.names.length > 0)
    .toSorted((a, b) => a.at - b.at);
  // A post of ours with both marks stripped could be the one that is sought.
  const isSure = found.length > 0 || own.every((message) => marksOn(message).length > 0 || Number(message.ts) < oldest);
  return isSure ? { ok: true, value: found } : { ok: false, why: 'failing', code: 'unmarked_post' };
}

function contentOf(post: Pick<Post, 'key' | 'buttons' | 'tags'>, text: string) {
  const mark = markOf(post.key);
  const tags = post.tags?.slice(0, MOST_TAGS).map(digest) ?? [];
  const [first = text, ...rest] = sectionsOf(text);
  const buttons = post.buttons === undefined ? [] : [buttonsBlock(post.buttons)];
  return {
    // Only notifications show it, and Slack limits it to 4,000 characters.
    text: first,
    blocks: [{ ...section(first), block_id: [mark, ...tags].join('_') }, ...rest.map(section), ...buttons],
    metadata: {
      event_type: MARK,
      event_payload: { effect: mark, ...(tags.length > 0 && { tags: [MARK, ...tags].join('_') }) },
    },
    parse: 'none',
  };
}

function markOf(key: string): string {
  return `${MARK}_${digest(key)}`;
}

/** The digests of its key and its tags. */
function marksOn({ blocks, metadata }: z.infer<typeof Posted>): string[] {
  const { effect, tags } = metadata?.event_payload ?? {};
  return [effect, tags, ...(blocks ?? []).map((block) => block.block_id)].flatMap((mark) =>
    typeof mark === 'string' && mark.startsWith(`${MARK}_`) ? mark.split('_').slice(1) : [],
  );
}

function notSent(failure: Unreadable): SendOutcome | undefined {
  if (REFUSED.test(failure.code)) return { type: 'refused', code: failure.code };
  return neverArrived(failure) ? { type: 'retry_later', cause: failure } : undefined;
}

async function placeOf(api: SlackApi, destination: Destination): Promise<Read<{ channel: string; thread?: string }>> {
  if ('thread' in destination)
    return { ok: true, value: { channel: destination.conversation, thread: destination.thread } };
  const direct = await openDirect(api, destination.person);
  return direct.ok ? { ok: true, value: { channel: direct.value } } : direct;
}

/** `gone` means that there is no DM to be had with them. Any other failure may pass. */
export async function openDirect(api: SlackApi, person: string): Promise<Read<string>> {
  const Opened = z.object({ channel: z.object({ id: z.string() }) }).transform(({ channel }) => channel.id);
  const opened = await api.call('conversations.open', { users: person }, Opened);
  return !opened.ok && REFUSED.test(opened.code) ? { ...opened, why: 'gone' } : opened;
}

function section(text: string) {
  // `verbatim` stops Slack from making links and mentions out of plain words.
  return { type: 'section', expand: true, text: { type: 'mrkdwn', text, verbatim: true } };
}
