import type { Run } from '../actors/errands/errand.js';
import type { Answer } from '../actors/turn/answer.js';
import type { Action } from '../persistence/action-records.js';
import type { Effect } from '../persistence/effect-records.js';
import type { SpokenInput, TurnInput } from '../persistence/input-records.js';
import type { Writes } from '../persistence/store.js';

/** They must all fit on one card, and Slack allows about ten checked writes a minute. */
export const MAX_ACTIONS = 10;

/** Why a turn can prepare nothing more. */
export type Bar = 'not_asked' | 'acted_already' | 'too_many_open' | 'too_many';

/** The subject of a failure that does not show which change was meant, such as a wrong ID. */
const UNKNOWN = '';

/** Something besides a change that a tool has the application keep, if the turn ends with an answer or in silence. */
export interface Sequel {
  /** The application tells the thread of it, so the model need not. */
  isReported: boolean;
  /** `draft` is the model's answer, if it gave one. Throws only when aborted. */
  settle(run: Run<SpokenInput & TurnInput>, draft: string | undefined, signal: AbortSignal): Promise<Settled>;
}

export interface Settled {
  /** Posted before the model's answer. */
  effects?: Effect[];
  /** Written with the draft. A draft can be held and its turn run again, so these may be written twice. */
  writes?: Writes;
  withholdsDraft?: boolean;
  amend?: (answer: Answer) => Answer;
}

/** The changes that one turn has prepared. None is made, or shown to anyone, until the turn has ended. */
export class Preparation {
  /** What was asked for and cannot be done, in sentences for the thread. */
  readonly refusals = new Set<string>();
  /** By subject. A later one takes the earlier one's place. */
  readonly sequels = new Map<string, Sequel>();
  readonly #actions = new Map<string, Action>();
  /** Failures that only the model was told of, by subject, each with its round. */
  readonly #unmended = new Map<string, number>();
  #round = 0;
  #failures = 0;

  constructor(readonly bar?: Exclude<Bar, 'too_many'>) {}

  /** A change was tried that may not be made in this turn, so the draft may be wrong about it. */
  get hasFailure(): boolean {
    return this.#failures > 0 || this.bar === 'acted_already';
  }

  get failures(): number {
    return this.#failures;
  }

  /** A change has failed, the thread has no sentence for it, and the model has not put it right. */
  get hasUnmended(): boolean {
    return this.#unmended.size > 0;
  }

  get actions(): Action[] {
    return [...this.#actions.values()];
  }

  /** Whether the turn has had anything to do with changes. */
  get needsPlan(): boolean {
    return this.hasFailure || this.#actions.size > 0;
  }

  get isUsed(): boolean {
    return this.needsPlan || this.sequels.size > 0;
  }

  /** Whether the application tells the thread something, so that the model need not. */
  get isReported(): boolean {
    const isTold = [...this.sequels.values()].some(({ isReported }) => isReported);
    return isTold || this.bar === 'acted_already' || this.#actions.size > 0 || this.refusals.size > 0;
  }

  /** `target` names what it changes. A later action for the same target takes the earlier one's place. */
  add(target: string, action: Action): Bar | undefined {
    const bar = this.bar ?? (this.#actions.size >= MAX_ACTIONS && !this.#actions.has(target) ? 'too_many' : undefined);
    if (bar) {
      this.failOn(target);
      return bar;
    }
    this.#actions.set(target, action);
    this.mend(target);
    return undefined;
  }

  get(target: string): Action | undefined {
    return this.#actions.get(target);
  }

  /** The target is as it should be already. */
  remove(target: string): void {
    this.#actions.delete(target);
    this.mend(target);
  }

  /** With a sentence, the application tells the thread. Without, only the model has been told. */
  fail(sentence?: string): void {
    this.#failures += 1;
    if (sentence) this.refusals.add(sentence);
    else this.#unmended.set(UNKNOWN, this.#round);
  }

  /** A failure that only a later change to the same subject puts right. */
  failOn(subject: string): void {
    this.#failures += 1;
    this.#unmended.set(subject, this.#round);
  }

  /** A call of the same round mends nothing, since the model had not yet seen the failure. */
  mend(subject: string): void {
    for (const key of [subject, UNKNOWN])
      if ((this.#unmended.get(key) ?? this.#round) < this.#round) this.#unmended.delete(key);
  }

  /** The model is about to be shown the results of its calls. */
  endRound(): void {
    this.#round += 1;
  }
}
