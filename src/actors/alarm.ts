import { backoffMs, pause, type Clock } from '../clock.js';

/** A timer does not run while a laptop sleeps, and does not follow a clock that is set, so the clock is read this often. */
const LONGEST_SLEEP_MS = 60_000;

export interface Due {
  at: number;
  /** Must end with this no longer being due, in the commit that acts on it. With false, it is tried again soon. Never rejects. */
  ring(): Promise<boolean>;
}

/** Waits for the earliest of some times that are kept in the store. With none, it holds no timer. */
export class Alarm {
  readonly #stopping = new AbortController();
  #wake = () => {};
  #running = Promise.resolve();

  constructor(
    private readonly clock: Clock,
    /** May not throw. */
    private readonly next: () => Due | undefined,
  ) {}

  start(): void {
    this.#running = this.#watch();
  }

  stop(): Promise<void> {
    this.#stopping.abort();
    this.#wake();
    return this.#running;
  }

  /** A commit may have left an earlier time. */
  wake(): void {
    this.#wake();
  }

  async #watch(): Promise<void> {
    const { clock } = this;
    const { signal } = this.#stopping;
    for (let failures = 0; !signal.aborted;) {
      const next = this.next();
      const waitMs = (next?.at ?? Infinity) - clock.now();
      if (next && waitMs <= 0) {
        failures = (await next.ring()) ? 0 : failures + 1;
        if (failures > 0) await pause(clock, backoffMs(failures), signal);
        continue;
      }
      let cancel: (() => void) | undefined;
      await new Promise<void>((woken) => {
        this.#wake = woken;
        if (next) cancel = clock.after(Math.min(waitMs, LONGEST_SLEEP_MS), woken);
      });
      cancel?.();
    }
  }
}
