import { backoffMs, type Clock } from '../clock.js';
import { Alarm, type Due } from './alarm.js';

/** When any room may have changed, ten are read a minute, since turns need the same calls. */
export const REREAD_STEP_MS = 6000;

/** Resolves with nothing once the room needs no other try. It may not reject. */
type Reread = (conversation: string) => Promise<{ afterMs?: number } | undefined>;

/** Rooms that are to be read again in the background, one at a time and each at its own time. */
export class Rereads {
  readonly alarm: Alarm;
  readonly #due = new Map<string, { at: number; failures: number }>();

  constructor(
    private readonly clock: Clock,
    private readonly read: Reread,
  ) {
    this.alarm = new Alarm(clock, () => this.#next());
  }

  /** How long those that wait already would take, a step apart. */
  get backlogMs(): number {
    return this.#due.size * REREAD_STEP_MS;
  }

  has(conversation: string): boolean {
    return this.#due.has(conversation);
  }

  /** With no time, at once. */
  add(conversation: string, at = 0): void {
    this.#due.set(conversation, { at, failures: 0 });
    this.alarm.wake();
  }

  #next(): Due | undefined {
    let first: Due | undefined;
    for (const [conversation, { at, failures }] of this.#due)
      if (!first || at < first.at) first = { at, ring: () => this.#try(conversation, failures) };
    return first;
  }

  /** A failure has its own wait, so that it holds up no other room. */
  async #try(conversation: string, failures: number): Promise<true> {
    this.#due.delete(conversation);
    const retry = await this.read(conversation);
    if (retry && !this.#due.has(conversation)) {
      // Many rooms can fail at once, and their retries must not use up the calls either.
      const waitMs = backoffMs(failures, Math.max(retry.afterMs ?? 0, this.backlogMs));
      this.#due.set(conversation, { at: this.clock.now() + waitMs, failures: failures + 1 });
    }
    return true;
  }
}
