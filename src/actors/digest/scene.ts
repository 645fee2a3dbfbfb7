import type { Evidence, Labelled } from '../../access/gate.js';
import type { Label } from '../../access/labels.js';
import { pendingInputs, type WorkSnapshot } from '../../machines/work-protocol.js';
import type { Trigger } from '../../persistence/follow-up-records.js';
import type { Input, SpokenInput } from '../../persistence/input-records.js';
import type { Thread } from '../../persistence/records.js';
import type { ReadTables } from '../../persistence/store.js';
import type { Failure } from './endings.js';
import type { Span } from './rooms.js';

/** In the order that they are shown: what needs the owner comes first. */
export const SECTIONS = ['failed', 'reviews', 'held', 'waiting', 'gaps', 'finished'] as const;
export type Section = (typeof SECTIONS)[number];

export type Note =
  | { is: Failure | 'answered' | 'unanswered' | 'which' | 'held_up' | 'redrafted' | 'closing' }
  | { is: 'job_running' | 'job_done' | 'job_failed' | 'job_cancelled' | 'expired' | 'followed_up' }
  | { is: 'too_long' | 'queue_full' | 'orphaned' | 'task_gone' | 'source_gone' }
  | { is: 'follow_up_failed'; times: number }
  | { is: 'job_asks' | 'in_review' | 'approved' | 'rejected'; people: string[] }
  | { is: 'follow_up'; on: Trigger['type']; dueAt?: number }
  | { is: 'gaps'; gaps: Labelled<string>[]; work: string; turn: number };

export interface Finding {
  section: Section;
  at: number;
  /** The messages that asked for it. */
  about: string[];
  note: Note;
  /** What its note was made from, beside those messages. */
  labels?: Label[];
  evidence?: Evidence[];
}

export type Status = Pick<Finding, 'section' | 'at' | 'note'>;

/** One thread of a Work, over the time that a digest covers. */
export class Scene {
  /** What was said to the assistant or in its hearing, oldest first. */
  readonly messages: SpokenInput[];
  readonly #snapshot?: WorkSnapshot;

  constructor(
    readonly store: ReadTables,
    readonly work: string,
    readonly thread: Thread,
    readonly inputs: readonly Input[],
    private readonly span: Span,
  ) {
    this.messages = inputs.filter(
      (input): input is SpokenInput => input.kind === 'request' || input.kind === 'reply' || input.kind === 'context',
    );
    this.#snapshot = store.works.get([work]);
  }

  covers(at: number): boolean {
    return at >= this.span.since && at < this.span.until;
  }

  /** It happened while the digest was being written, and so belongs to the next. */
  isAfter(at: number): boolean {
    return at >= this.span.until;
  }

  isPending(input: string): boolean {
    return this.#snapshot !== undefined && pendingInputs(this.#snapshot.context).includes(input);
  }

  /** It waits for a service or for its audience, and not just for its turn. */
  isHeld(input: string): boolean {
    const { value, context } = this.#snapshot ?? {};
    return context?.input === input && (context.waiting !== null || value === 'uncertain_delivery');
  }

  /** The message that an input of this thread goes back to. */
  requestBehind(id: string): string | undefined {
    const input = this.inputs.find((one) => one.id === id);
    if (input?.kind === 'goal') return this.store.goals.get([input.goal])?.inputs[0];
    if (input?.kind === 'follow_up') return this.store.followUps.get([input.followUp])?.request;
    return input?.id;
  }
}
