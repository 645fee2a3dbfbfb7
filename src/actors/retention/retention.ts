import { pause } from '../../clock.js';
import { hasCode } from '../../errors.js';
import { worksIn } from '../../persistence/all-works.js';
import { Alarm, type Due } from '../alarm.js';
import type { Feature, FeatureParts } from '../feature.js';
import { isAside } from '../intake/asides.js';
import { erase, standingOf } from '../intake/revisions.js';
import { isPrivatePart, workOf as privateWorkOf } from '../turn/private-parts.js';
import { hasExpired } from './expiry.js';
import { removeWork } from './removal.js';

const HOUR_MS = 3_600_000;
/** Works that are looked at, or rows that are removed, before anything else gets a turn. */
const PAGE = 50;

interface RetentionParts extends Pick<FeatureParts, 'store' | 'supervisor' | 'clock' | 'log'> {
  days: () => number | undefined;
}

/** Removes each Work that has been at rest for longer than the configuration says. Unless it says, this does nothing. */
export class Retention implements Feature {
  readonly #stopping = new AbortController();
  readonly #alarm: Alarm;
  #sweptTo = -Infinity;

  constructor(private readonly parts: RetentionParts) {
    this.#alarm = new Alarm(parts.clock, () => this.#next());
  }

  /** Nothing announces a change to the configuration, so this is when one is noticed. */
  look(): Promise<void> {
    this.#alarm.wake();
    return Promise.resolve();
  }

  start(): void {
    this.#alarm.start();
  }

  stop(): Promise<void> {
    this.#stopping.abort();
    return this.#alarm.stop();
  }

  #next(): Due | undefined {
    const { store, clock, log } = this.parts;
    const days = this.parts.days();
    if (days === undefined) return undefined;
    // A message that is older than a removed one is never answered, so none may still be missing.
    const [caughtUp = Infinity] = store.times.listIntact(['caught_up']);
    const cutoff = Math.min(clock.now() - days * 24 * HOUR_MS, caughtUp);
    if (Math.abs(cutoff - this.#sweptTo) < HOUR_MS) return undefined;
    const failed = (error: unknown) => {
      log.error({ error }, 'Old Works could not be removed. It will be tried again');
      return false;
    };
    return { at: 0, ring: () => this.#sweep(cutoff).catch(failed) };
  }

  async #sweep(cutoff: number): Promise<boolean> {
    const { store, log } = this.parts;
    const count = { removed: 0, kept: 0, damaged: 0 };
    const oldAnswers = () => store.watched.keys([], { limit: PAGE }).filter(([at]) => Number(at) < cutoff);
    for (let old = oldAnswers(); old.length > 0; old = oldAnswers()) {
      const keys = old;
      await store.commit(({ watched }) => {
        for (const [at, work, input] of keys) watched.remove([Number(at), String(work), String(input)]);
      });
    }
    // A notice goes only after its thread.
    for (const notices of [false, true])
      for await (const work of this.#works())
        if (isAside(work) === notices) count[await this.#remove(work, cutoff)] += 1;
    this.#sweptTo = cutoff;
    if (count.removed > 0) log.info({ works: count.removed }, 'Removed the Works that are past the retention period');
    if (count.damaged > 0) log.warn({ works: count.damaged }, 'Some Works are damaged, so retention has left them');
    return true;
  }

  async *#works(): AsyncGenerator<string> {
    const { signal } = this.#stopping;
    let seen = 0;
    for (const work of worksIn(this.parts.store)) {
      if ((seen += 1) % PAGE === 0) await pause(this.parts.clock, 0, signal);
      if (signal.aborted) return;
      yield work;
    }
  }

  async #remove(work: string, cutoff: number): Promise<'removed' | 'kept' | 'damaged'> {
    const { store, supervisor } = this.parts;
    let isDue = false;
    try {
      if (!hasExpired(store, work, cutoff)) return 'kept';
      if (!isAside(work) && !isPrivatePart(work)) await this.#eraseCopies(work);
      await supervisor.change(work, () => {
        // A reply may have come while this waited in the mailbox.
        isDue = hasExpired(store, work, cutoff);
        return isDue ? { writes: (tables) => removeWork(tables, work) } : undefined;
      });
      return isDue ? 'removed' : 'kept';
    } catch (error) {
      if (hasCode(error, 'store_unreadable')) return 'damaged';
      throw error;
    }
  }

  /** A private part whose DM has gone on since has a copy of the room's message, which goes as if it were deleted. */
  async #eraseCopies(room: string): Promise<void> {
    const { store, supervisor, clock } = this.parts;
    for (const { id, kind } of store.inputs.list([room])) {
      const work = privateWorkOf(id);
      const copy = () => store.inputs.get([work, id]);
      if (kind !== 'deleted' && copy()?.kind === 'private')
        await supervisor.change(work, () =>
          erase(standingOf(store, work, clock.now()), copy(), { id, kind: 'deleted' }),
        );
    }
  }
}
