// The rows that say where things are, and what the others are made of.
import { z } from 'zod';
import { storedLabelled } from '../access/gate.js';

export const Text = storedLabelled(z.string());
export const Labels = z.array(z.string()).readonly();

export const Thread = z.object({ conversation: z.string(), thread: z.string() });
export type Thread = z.infer<typeof Thread>;

/** A thread, or one person's direct messages. An answer there names that conversation, for its recheck. */
export const Destination = z.union([Thread, z.object({ person: z.string(), conversation: z.string().optional() })]);
export type Destination = z.infer<typeof Destination>;

/** Ties a thread to its Work. */
export const Link = z.object({
  work: z.string(),
  thread: z.string(),
  /** `addressed`: the thread began with a mention or a DM. `joined`: the assistant was tagged in midway. */
  origin: z.enum(['addressed', 'joined']),
  /** What was said before the assistant was tagged in has still to be read. */
  unread: z.boolean(),
  /** The account that the assistant's last answer put a question to. */
  asked: z.string().optional(),
  /** The one person who has spoken in it, for as long as there is only one. */
  soleSpeaker: z.string().optional(),
  /** Untagged replies get no turn. The message that last said so, or unsaid it, outranks any older one. */
  muted: z.boolean().optional(),
  mutedBy: z.string().optional(),
  /** The time of its latest message. */
  activeAt: z.number(),
  /** A new thread may be routed to it. */
  listed: z.boolean().optional(),
  /** It was routed to a Work that began elsewhere. `input` brought it there, and is set until a reply has said so. */
  joined: z.object({ input: z.string().optional(), earlier: Thread.optional() }).optional(),
});
export type Link = z.infer<typeof Link>;

export const Deadline = z.object({ dueAt: z.number() });
export type Deadline = z.infer<typeof Deadline>;
