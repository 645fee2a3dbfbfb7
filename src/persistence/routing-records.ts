// How threads come to belong to a Work, and the goals that they start.
import { z } from 'zod';
import { Audience } from '../access/audience.js';
import { storedLabelled } from '../access/gate.js';
import { Thread } from './records.js';

const Text = storedLabelled(z.string());

/** Why a new thread went where it did. */
export const ChoiceReceipt = z.object({
  input: z.string(),
  /** The Work that the thread began in. */
  from: z.string(),
  at: z.number(),
  /**
   * `reference`: a link or a short ID. `direct`: the DM before it. `goal`: a DM's active goal. `number`: an answer that
   * picked one. `alone`: there was nothing to choose among. `default`: the choice failed.
   */
  by: z.enum(['reference', 'direct', 'goal', 'number', 'choice', 'alone', 'default', 'separate']),
  /** A Work's ID, or `new`, `none` or `unclear`. */
  choice: z.string(),
  /** All that the choice was shown of them, likeliest first. */
  candidates: z.array(z.object({ work: z.string(), thread: Thread, summary: Text })),
  reason: Text.optional(),
  /** For `unclear`: what its author had added before the question was put. That is part of the request, and no answer. */
  added: z.array(z.string()).optional(),
  /** How many messages were read from the store, and how many other conversations from the service. */
  read: z.object({ records: z.int(), conversations: z.int() }),
});
export type ChoiceReceipt = z.infer<typeof ChoiceReceipt>;

/** A conversation as it was last read. It only says which are worth reading again, and never grants anything. */
export const KnownRoom = z.object({ name: z.string(), audience: Audience });
export type KnownRoom = z.infer<typeof KnownRoom>;

/** What a goal is for. Its state is in its own snapshot, and its words are in its Work's inputs. */
export const Goal = z.object({
  id: z.string(),
  /** It runs with this person's clearance, whoever else has a say in it. */
  requester: z.string(),
  thread: Thread,
  /** Its thread, or nothing in a conversation with one person, which is all one trunk. */
  trunk: z.string(),
  /** `stopped`: it was a turn that ran out of time, so part of it may be done. */
  origin: z.enum(['queued', 'deferred', 'stopped']),
  at: z.number(),
  /** Its request, then its amendments. */
  inputs: z.array(z.string()),
  /** Other people's answers to its questions. They are material, and carry no authority. */
  answers: z.array(z.string()),
  /** Messages that were bound to it, and taken back. Its worker is not told of them. */
  disowned: z.array(z.string()),
  /** Whom its latest question is for. */
  asked: z.string().optional(),
  /** The attempt whose report its Work is to deliver. An amendment makes an earlier one void. */
  reports: z.int().optional(),
  /** The command that cancelled it. A message from before that, still in the queue, does not reopen it. */
  cancelledBy: z.string().optional(),
  closedAt: z.number().optional(),
});
export type Goal = z.infer<typeof Goal>;
