import { Labelled } from '../../access/gate.js';
import { conversationLabel } from '../../access/labels.js';
import type { SpokenInput } from '../../persistence/input-records.js';
import type { Link } from '../../persistence/records.js';
import { startOf } from '../../text.js';
import type { Message } from '../channel.js';

/** A few pages. Longer text belongs in a source, where it is searched and not sent whole with every turn. */
export const MAX_INPUT_CHARS = 20_000;

/** A person's mention or DM. An app is never answered, so two of them cannot loop. */
export function isAddressed(message: Message): boolean {
  return !message.fromApp && (message.direct || message.mentionsAssistant);
}

/** Whether a message gets an answer, a turn that may end in silence, or only a place in the context. */
export function kindOf(message: Message, link: Link, isInvited = false): SpokenInput['kind'] {
  if (isAddressed(message)) return 'request';
  if (isInvited && !message.fromApp) return 'reply';
  if (message.fromApp || message.opensWithOtherMention || link.muted) return 'context';
  return link.origin === 'addressed' || link.asked === message.author ? 'reply' : 'context';
}

/** A bare "stop" is for the assistant only while nobody else is there to be told to stop. */
export function mayBeCommand(message: Message, link: Link): boolean {
  return (
    isAddressed(message) || (!message.fromApp && link.origin === 'addressed' && link.soleSpeaker === message.author)
  );
}

export function newLink(work: string, { thread, author, at }: Message): Link {
  return { work, thread: thread.thread, origin: 'joined', unread: true, soleSpeaker: author, activeAt: at };
}

export function linkAfter(message: Message, link: Link): Link {
  const { author, fromApp, opensWithOtherMention, startsThread, at } = message;
  return {
    ...link,
    ...(startsThread &&
      isAddressed(message) &&
      (message.direct || !message.mentionAdded) && { origin: 'addressed', unread: false }),
    asked: link.asked === author && !opensWithOtherMention ? undefined : link.asked,
    soleSpeaker: fromApp || link.soleSpeaker === author ? link.soleSpeaker : undefined,
    activeAt: Math.max(link.activeAt, at),
  };
}

export function inputOf(
  { id, author, at, thread, text, files, revision }: Message,
  kind: SpokenInput['kind'],
): SpokenInput {
  // Only context is ever cut. A request that is too long is refused, so that nobody is answered on half a question.
  const kept = text.length > MAX_INPUT_CHARS ? `${startOf(text, MAX_INPUT_CHARS)} [cut: too long]` : text;
  const labels = [conversationLabel(thread.conversation)];
  const attached = files?.length ? new Labelled(files, labels) : undefined;
  return { id, author, at, destination: thread, kind, revision, text: new Labelled(kept, labels), files: attached };
}
