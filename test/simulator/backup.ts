import { markRestored } from '../../src/actors/restore/mark.js';
import type { Disk } from './disk.js';
import type { Timeline } from './timeline.js';

/** Counted in commits, so that either moment can fall at any step of a request. */
const MOST_COMMITS = [10, 60];

/** Copies the disk at one moment, and at a later one kills the process and puts the copy back. */
export class Backup {
  readonly #acts: { backup: number; restore: number };
  /** How many more commits each waits for, once its act has come. */
  readonly #commits = { backup: Infinity, restore: Infinity };
  #taken?: { copy: Disk; at: number };
  #isRestored = false;

  constructor(
    private readonly timeline: Timeline,
    private readonly disk: Disk,
    private readonly kill: () => void,
    acts: number,
    private readonly referees: { restored(backupAt: number): void },
  ) {
    // After the last act there is still much to do: cards are pressed, jobs run, and threads are separated.
    const from = (first: number) => (timeline.chance(0.3) ? acts : timeline.between(first, acts));
    const backup = from(0);
    this.#acts = { backup, restore: from(backup) };
  }

  beforeAct(act: number) {
    for (const step of ['backup', 'restore'] as const)
      if (act === this.#acts[step]) this.#commits[step] = this.timeline.between(1, this.timeline.pick(MOST_COMMITS));
  }

  committed() {
    if (!this.#taken) {
      if ((this.#commits.backup -= 1) === 0) this.#take();
      return;
    }
    // Long enough, at times, for what that commit started to have left.
    if ((this.#commits.restore -= 1) === 0) this.timeline.after(this.timeline.between(0, 200), () => this.restore());
  }

  /** Now, unless it has been done. */
  restore() {
    if (this.#isRestored) return;
    this.#isRestored = true;
    const { copy, at: backupAt } = this.#taken ?? this.#take();
    this.kill();
    this.timeline.note('restored');
    this.disk.putBack(copy, (tables) => markRestored(tables, { at: this.timeline.now, backupAt }));
    this.referees.restored(backupAt);
  }

  #take() {
    this.timeline.note('backed up');
    return (this.#taken = { copy: this.disk.copy(), at: this.timeline.now });
  }
}
