// Everything that wants a response.
import { z } from 'zod';
import { Evidence, storedLabelled } from '../access/gate.js';
import { GOAL_FAILURES } from '../machines/goal-protocol.js';
import { Closing } from './action-records.js';
import { Destination, Labels, Text, Thread } from './records.js';

const Said = { id: z.string(), author: z.string(), at: z.number() };

export const AttachedFile = z.object({ id: z.string(), name: z.string() });
export type AttachedFile = z.infer<typeof AttachedFile>;

export const SpokenInput = z.object({
  ...Said,
  /**
   * `request`: addressed, so it must be answered. `reply`: gets a turn, which may end in silence.
   * `context`: gets no turn. `history`: context that was read from the thread, and never arrived as an event.
   */
  kind: z.enum(['request', 'reply', 'context', 'history']),
  destination: Thread,
  text: Text,
  files: storedLabelled(z.array(AttachedFile)).optional(),
  /** Orders the versions of its text. */
  revision: z.number(),
  /** It was sent while the assistant was not listening. */
  missed: z.boolean().optional(),
  /** Earlier messages that its turn is to answer. With `separated`, it is the command that asks for that. */
  about: z.array(z.string()).optional(),
  separated: z.boolean().optional(),
});
export type SpokenInput = z.infer<typeof SpokenInput>;

/** Dealt with on arrival, by a fixed notice. Its own text is never stored. */
export const HandledInput = z.object({
  ...Said,
  kind: z.literal('handled'),
  destination: Destination,
  reason: z.enum([
    'command',
    'why',
    'redirected',
    'unverified',
    'too_long',
    'queue_full',
    'set_aside',
    'trial',
    'held',
    'alert',
    'no_text',
    'restored',
    'outbox',
  ]),
  notice: Text,
  revision: z.number(),
  /** Tells an edit from a repeat. Left out for a DM that was turned away, since a short text can be guessed from it. */
  digest: z.string().optional(),
  /** Of all the inputs that have the same, only the first has its notice posted. */
  sharedBy: z.string().optional(),
  /** A `why` has been answered. Its notice is posted only if that could not be done privately. */
  told: z.boolean().optional(),
  /** The subjects of the outbox that a `results` asked for. */
  results: z.array(z.string()).optional(),
});
export type HandledInput = z.infer<typeof HandledInput>;

/** A copy of a message whose answer has a part that its room may not read. It is in a Work of its own. */
export const PrivateInput = z.object({
  ...SpokenInput.pick({ id: true, author: true, at: true, text: true, revision: true }).shape,
  kind: z.literal('private'),
  destination: z.object({ person: z.string() }),
  room: z.object({ work: z.string(), conversation: z.string(), clearance: Labels }),
});
export type PrivateInput = z.infer<typeof PrivateInput>;

/** A recent answer, with the passages that it cited. */
export const WatchedAnswer = z.object({
  at: z.number(),
  work: z.string(),
  input: z.string(),
  turn: z.int(),
  /** The messages that it answers, as they were. For a correction, they are not its own input. */
  about: z.array(z.object({ id: z.string(), revision: z.number() })),
  clearance: Labels,
  evidence: z.array(Evidence),
  /** Its correction has failed, and is not tried again before this time. */
  retry: z.object({ failures: z.int(), at: z.number() }).optional(),
});
export type WatchedAnswer = z.infer<typeof WatchedAnswer>;

/** Passages behind these answers have changed. Its author is whoever asked last. */
export const CorrectionInput = z.object({
  ...Said,
  kind: z.literal('correction'),
  destination: Thread,
  answers: z.array(WatchedAnswer),
});
export type CorrectionInput = z.infer<typeof CorrectionInput>;

/** A proposal is to be closed: by its author's press, or because it has lapsed, when its author is the requester. */
export const ReviewInput = z.object({
  ...Said,
  kind: z.literal('review'),
  destination: Thread,
  proposal: z.string(),
  as: Closing,
});
export type ReviewInput = z.infer<typeof ReviewInput>;

/** A goal has a result or a question, or has failed for this reason. Its author is the goal's requester. */
export const GoalInput = z.object({
  ...Said,
  kind: z.literal('goal'),
  destination: Thread,
  goal: z.string(),
  attempt: z.int(),
  report: z.enum(['result', 'question', ...GOAL_FAILURES]),
});
export type GoalInput = z.infer<typeof GoalInput>;

/** A follow-up has fallen due. Its author is whoever asked for it. */
export const FollowUpInput = z.object({
  ...Said,
  kind: z.literal('follow_up'),
  destination: Thread,
  followUp: z.string(),
  dueAt: z.number(),
});
export type FollowUpInput = z.infer<typeof FollowUpInput>;

/** A job of the application's own, in a Work of its own, with no model. `about` is its feature's to read. */
export const ChoreInput = z.object({
  ...Said,
  kind: z.literal('chore'),
  destination: Destination,
  chore: z.enum(['digest', 'repair', 'offer']),
  about: z.string(),
});
export type ChoreInput = z.infer<typeof ChoreInput>;

/** Stands in the place of a message that was deleted, or moved to another Work, so that a late event cannot bring it back. */
const DeletedInput = z.object({ id: z.string(), kind: z.literal('deleted'), moved: z.boolean().optional() });

/** Something that wants a response. Its status is not stored: it is pending while its Work's snapshot names it, and done after that. */
export const Input = z.discriminatedUnion('kind', [
  SpokenInput,
  HandledInput,
  PrivateInput,
  CorrectionInput,
  ReviewInput,
  GoalInput,
  FollowUpInput,
  ChoreInput,
  DeletedInput,
]);
export type Input = z.infer<typeof Input>;

/** Whether it is a message that a model is still to answer. */
export function wantsTurn(input: Input): input is SpokenInput & { kind: 'request' | 'reply' } {
  return input.kind === 'request' || input.kind === 'reply';
}

/** Nobody asked for these, so nobody is told if they fail. */
export function isUnasked(input: Input): input is PrivateInput | CorrectionInput {
  return input.kind === 'private' || input.kind === 'correction';
}

/** Someone is waiting for it, and is told if it fails. Nobody is for what they never asked for, or have deleted or stopped. */
export function isAwaited(input: Input): input is Exclude<Input, { kind: 'deleted' }> {
  return wantsTurn(input) || ['handled', 'review', 'goal', 'follow_up'].includes(input.kind);
}

export type TurnInput = (SpokenInput & { kind: 'request' | 'reply' }) | PrivateInput | CorrectionInput | FollowUpInput;

export function needsTurn(input: Input): input is TurnInput {
  return wantsTurn(input) || isUnasked(input) || input.kind === 'follow_up';
}
