import { z } from 'zod';
import type { Message } from '../actors/channel.js';
import type { Identity } from './identity.js';
import { messageOf, SlackId, SlackMessage } from './messages.js';

const Callback = z.object({ event: z.looseObject({ type: z.string() }).optional() });
const MessageEvent = SlackMessage.extend({ channel: SlackId });

/** The message that an event carries, if it carries one. Throws a ZodError if it cannot be parsed. */
export function messageIn(body: unknown, self: Identity): Message | undefined {
  const { event } = Callback.parse(body);
  // One mention arrives as both. They give the same message, so whichever is first counts.
  if (event?.type !== 'message' && event?.type !== 'app_mention') return undefined;
  const message = MessageEvent.parse(event);
  return messageOf(message.channel, message, self);
}
