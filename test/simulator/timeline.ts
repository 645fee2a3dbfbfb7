import { setImmediate } from 'node:timers/promises';

/** Virtual time and seeded chance: the only two sources of variety in a run. */
export class Timeline {
  now = 1_800_000_000_000;
  readonly trace: string[] = [];
  readonly #start = this.now;
  /** Latest first, so that the next is at the end. */
  #due: { at: number; action?: () => void }[] = [];
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed, 0x9e3779b1);
  }

  /** Mulberry32. */
  random() {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 15), 1 | this.#state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  chance = (probability: number) => this.random() < probability;
  between = (low: number, high: number) => low + Math.floor(this.random() * (high - low + 1));
  pick = <T>(choices: readonly T[]) => choices[this.between(0, choices.length - 1)]!;

  note(what: string) {
    this.trace.push(`${((this.now - this.#start) / 1000).toFixed(3).padStart(9)} ${what}`);
  }

  after(ms: number, action: () => void) {
    const timer: { at: number; action?: () => void } = { at: this.now + ms, action };
    this.#due.splice(this.#due.findLastIndex(({ at }) => at > timer.at) + 1, 0, timer);
    return () => void (timer.action = undefined);
  }

  /** Runs one timer at a time, and lets every promise that it set going come to rest before the next. */
  async run(ms: number, isDone = () => false) {
    const end = this.now + ms;
    await setImmediate();
    while (!isDone()) {
      if ((this.#due.at(-1)?.at ?? Infinity) > end) {
        this.now = end;
        return false;
      }
      const { at, action } = this.#due.pop()!;
      this.now = at;
      if (!action) continue;
      action();
      await setImmediate();
    }
    return true;
  }
}

/** One life of the runtime. Once it is killed, nothing that it was waiting for ever happens. */
export class Life {
  alive = true;
  #asleepUntil = 0;

  constructor(private readonly timeline: Timeline) {}

  get awake() {
    return this.alive && this.timeline.now >= this.#asleepUntil;
  }

  now() {
    return this.timeline.now;
  }

  after(ms: number, action: () => void) {
    const fire = () => {
      if (this.awake) action();
      else if (this.alive) cancel = this.timeline.after(this.#asleepUntil - this.timeline.now, fire);
    };
    let cancel = this.timeline.after(ms, fire);
    return () => cancel();
  }

  wait(ms: number) {
    return new Promise<void>((resolve) => this.after(ms, resolve));
  }

  sleep(ms: number) {
    this.#asleepUntil = this.timeline.now + ms;
  }
}
