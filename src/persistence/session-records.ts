// What a model was told and said: each turn, and the session that it added to.
import { z } from 'zod';
import { Audience } from '../access/audience.js';
import { Evidence, storedLabelled } from '../access/gate.js';
import { Labels, Text } from './records.js';

export const ToolCall = z.object({ id: z.string(), name: z.string(), input: z.unknown() });
export type ToolCall = z.infer<typeof ToolCall>;

export const Image = z.object({
  type: z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp']),
  base64: z.string(),
});
export type Image = z.infer<typeof Image>;

/** One step of a transcript, in no vendor's format. */
export const Entry = z.discriminatedUnion('role', [
  z.object({ role: z.literal('user'), text: z.string(), images: z.array(Image).optional() }),
  z.object({
    role: z.literal('assistant'),
    text: z.string(),
    calls: z.array(ToolCall),
    /** The provider's own form of this step, which it needs back unchanged (signed reasoning, for one). */
    native: z.unknown().optional(),
  }),
  z.object({
    role: z.literal('tool'),
    results: z.array(z.object({ call: z.string(), text: z.string(), failed: z.boolean() })),
  }),
]);
export type Entry = z.infer<typeof Entry>;

/** What one turn added to its session. */
export const Transcript = storedLabelled(z.array(Entry));

export const Retirement = z.enum([
  'scope_changed',
  'input_changed',
  'prompt_changed',
  'too_long',
  'turn_failed',
  'answer_not_posted',
  'for_one_request',
  'images_refused',
]);
export type Retirement = z.infer<typeof Retirement>;

export const Session = z.object({
  number: z.int(),
  conversation: z.string(),
  clearance: Labels,
  /** A digest of the model, the system prompt and the tools, which are fixed for the session's life. */
  frame: z.string(),
  /** The inputs that it has seen, and the newest one that was left out of it for lack of room. */
  inputs: z.array(z.string()),
  after: z.string(),
  /** Every passage behind it, in the order seen, including those behind the earlier answers that it was given. */
  evidence: z.array(Evidence),
  /** The IDs of those whose text it was really shown. */
  shown: z.array(z.string()),
  /** It was given bank details, or an answer that was made with some. Evidence covers only passages, and not all text. */
  hasBankDetails: z.boolean().optional(),
  /** Characters in its transcript. */
  size: z.int(),
  retired: Retirement.optional(),
  /** It is a copy of what this goal's report rests on, and has no transcript here. */
  goal: z.string().optional(),
});
export type Session = z.infer<typeof Session>;

export const Turn = z.object({
  /** The attempt that ran it. */
  number: z.int(),
  input: z.string(),
  author: z.string(),
  at: z.number(),
  audience: Audience,
  session: z.int(),
  /** The messages that its session was first told in this turn. */
  heard: z.array(z.string()),
  /** The passages admitted in this turn. */
  evidence: z.array(Evidence),
  /** Its draft rests on this many of the session's passages, counted from the first. */
  restsOn: z.int(),
  /** `working`: a goal's checkpoint. */
  outcome: z.enum(['drafted', 'held', 'silent', 'failed', 'working']),
  /** It was built on a message that has since changed, so its answer is neither sent nor shown to a later turn. */
  stale: z.boolean().optional(),
  /** It was built on a message that has since been deleted, so the free text of its changes is gone. */
  erased: z.boolean().optional(),
  draft: Text.optional(),
  /** A goal's draft, ready for its Work to post. */
  parts: z.array(Text).optional(),
  /** The sources that its answer named. */
  cited: z.array(z.string()).optional(),
  /** What the sources did not settle. */
  gaps: z.array(Text),
});
export type Turn = z.infer<typeof Turn>;
