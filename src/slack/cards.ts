// A card is a post with Approve and Reject below it.
import { z } from 'zod';
import type { Press } from '../actors/channel.js';
import { BUTTONS } from '../wording/lists.js';
import { PART_CHARS, split } from './compose.js';
import { SlackId, Timestamp } from './messages.js';
import { FENCE } from './mrkdwn.js';

const APPROVE = 'threadwork_approve';
const REJECT = 'threadwork_reject';

export function buttonsBlock(value: string) {
  const button = (action_id: string, text: string) => ({
    type: 'button',
    action_id,
    text: { type: 'plain_text', text },
    value,
  });
  return {
    type: 'actions',
    elements: [{ ...button(APPROVE, BUTTONS.approve), style: 'primary' }, button(REJECT, BUTTONS.reject)],
  };
}

/** A text in pieces that each fit a section, cut between lines and outside code blocks wherever that is possible. */
export function sectionsOf(text: string): string[] {
  if (text.length <= PART_CHARS) return [text];
  const sections: string[] = [];
  for (const piece of wholePieces(text).flatMap((whole) => (whole.length > PART_CHARS ? split(whole) : [whole]))) {
    const last = sections.at(-1);
    if (last !== undefined && last.length + piece.length < PART_CHARS) sections[sections.length - 1] += `\n${piece}`;
    else sections.push(piece);
  }
  return sections.filter((section) => section.trim() !== '');
}

/** Each code block, and each line outside one. */
function wholePieces(text: string): string[] {
  const pieces: string[] = [];
  let inCode = false;
  for (const line of text.split('\n')) {
    if (inCode) pieces[pieces.length - 1] += `\n${line}`;
    else pieces.push(line);
    if (line === FENCE) inCode = !inCode;
  }
  return pieces;
}

const Ours = z.object({
  type: z.literal('block_actions'),
  actions: z.tuple([z.object({ action_id: z.enum([APPROVE, REJECT]) })]),
});

const Pressed = z.object({
  user: z.object({ id: SlackId }),
  container: z.object({ channel_id: SlackId, message_ts: Timestamp, thread_ts: Timestamp.nullish() }),
  message: z.object({ thread_ts: Timestamp.nullish() }).nullish(),
  actions: z.tuple([z.object({ action_id: z.string(), value: z.string() })]),
});

/** The press that a payload carries, if it is of a card's button. Throws a ZodError if that cannot be parsed. */
export function pressOf(body: unknown): Press | undefined {
  if (!Ours.safeParse(body).success) return undefined;
  const { user, container, message, actions } = Pressed.parse(body);
  return {
    by: user.id,
    approves: actions[0].action_id === APPROVE,
    value: actions[0].value,
    conversation: container.channel_id,
    message: container.message_ts,
    thread: container.thread_ts ?? message?.thread_ts ?? undefined,
  };
}
