import type { Action } from '../persistence/action-records.js';

/** They must all fit on one card, and Slack allows about ten checked writes a minute. */
export const MAX_ACTIONS = 10;

/** Why a turn can prepare nothing more. */
export type Bar = 'not_asked' | 'acted_already' | 'too_many_open' | 'too_many';

/** The changes that one turn has prepared. None is made, or shown to anyone, until the turn has ended. */
export class Preparation {
  /** What was asked for and cannot be done, in sentences for the thread. */
  readonly refusals = new Set<string>();
  /** A change was tried that will not be made in this turn, so the draft may be wrong about it. */
  hasFailure: boolean;
  readonly #actions = new Map<string, Action>();

  constructor(readonly bar?: Exclude<Bar, 'too_many'>) {
    this.hasFailure = bar === 'acted_already';
  }

  get actions(): Action[] {
    return [...this.#actions.values()];
  }

  /** Whether the turn has had anything to do with changes. */
  get isUsed(): boolean {
    return this.hasFailure || this.#actions.size > 0;
  }

  /** Whether the application tells the thread something, so that the model need not. */
  get isReported(): boolean {
    return this.bar === 'acted_already' || this.#actions.size > 0 || this.refusals.size > 0;
  }

  /** `target` names what it changes. A later action for the same target takes the earlier one's place. */
  add(target: string, action: Action): Bar | undefined {
    const bar = this.bar ?? (this.#actions.size >= MAX_ACTIONS && !this.#actions.has(target) ? 'too_many' : undefined);
    if (bar) this.hasFailure = true;
    else this.#actions.set(target, action);
    return bar;
  }

  get(target: string): Action | undefined {
    return this.#actions.get(target);
  }

  remove(target: string): void {
    this.#actions.delete(target);
  }

  /** With a sentence, the application tells the thread. Without, only the model has been told. */
  fail(sentence?: string): void {
    this.hasFailure = true;
    if (sentence) this.refusals.add(sentence);
  }
}
