import { z } from 'zod';
import type { Incoming } from '../actors/channel.js';
import type { Identity } from './identity.js';
import { contentOf, inputId, isOwn, messageOf, micros, SlackId, SlackMessage, Timestamp } from './messages.js';

const Callback = z.object({ event: z.looseObject({ type: z.string() }).optional() });

const Posted = SlackMessage.extend({ channel: SlackId });
const Earlier = SlackMessage.partial().nullish();
const Changed = z.object({
  channel: SlackId,
  event_ts: Timestamp,
  message: SlackMessage.partial(),
  previous_message: Earlier,
});
const Deleted = z.object({ channel: SlackId, deleted_ts: Timestamp, previous_message: Earlier });

/** The message, edit or deletion that an event carries, if any. Throws a ZodError if it cannot be parsed. */
export function incomingOf(body: unknown, self: Identity): Incoming | undefined {
  const { event } = Callback.parse(body);
  // One mention arrives as both. They give the same message, so whichever is first counts.
  if (event?.type !== 'message' && event?.type !== 'app_mention') return undefined;
  if (event.subtype === 'message_changed') return changeOf(Changed.parse(event), self);
  if (event.subtype === 'message_deleted') {
    const { channel, deleted_ts, previous_message } = Deleted.parse(event);
    const deletion = deletionOf(channel, deleted_ts, previous_message?.thread_ts);
    return isOwn(previous_message ?? {}, self) ? { ...deletion, post: deleted_ts } : deletion;
  }
  const posted = Posted.parse(event);
  const message = messageOf(posted.channel, posted, self);
  // An edit that adds a mention is announced as an `app_mention` too.
  return message && { type: 'posted', message: posted.edited ? { ...message, mentionAdded: true } : message };
}

function deletionOf(conversation: string, ts: string, thread?: string | null) {
  return { type: 'deleted' as const, id: inputId(conversation, ts), thread: { conversation, thread: thread ?? ts } };
}

function changeOf(
  { channel, event_ts, message: changed, previous_message: previous }: z.infer<typeof Changed>,
  self: Identity,
): Incoming | undefined {
  // The event's own timestamp is that of the change, not of the message.
  const ts = Timestamp.parse(changed.ts ?? previous?.ts);
  // A deleted message that has replies is only covered over.
  if (changed.subtype === 'tombstone') return deletionOf(channel, ts);
  const message = messageOf(channel, { ...changed, ts }, self);
  if (!message) return undefined;
  // Link previews and reply counts arrive as changes too, and make no new version of the text.
  const isEdit = previous ? contentOf(previous) !== message.text : Boolean(changed.edited);
  if (!isEdit) return { type: 'seen', message };
  const mentionAdded = Boolean(previous && !messageOf(channel, { ...previous, ts }, self)?.mentionsAssistant);
  return {
    type: 'seen',
    message: { ...message, mentionAdded, revision: Math.max(message.revision, micros(event_ts)) },
  };
}
