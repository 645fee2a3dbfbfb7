/** While it is shut, every call to the outside waits. */
export class Latch {
  /** How many calls have come to it. */
  passes = 0;
  readonly #held: (() => void)[] = [];

  constructor(public isShut = false) {}

  get isHolding(): boolean {
    return this.#held.length > 0;
  }

  pass(): Promise<void> {
    this.passes += 1;
    return new Promise((resolve) => (this.isShut ? this.#held.push(resolve) : resolve()));
  }

  shut(): void {
    this.isShut = true;
  }

  open(): void {
    this.isShut = false;
    for (const release of this.#held.splice(0)) release();
  }
}
