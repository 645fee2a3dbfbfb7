import type { Clock } from '../../clock.js';
import { unlessDamaged } from '../../errors.js';
import type { Log } from '../../log.js';
import { pendingInputs } from '../../machines/work-protocol.js';
import { needsTurn, type SpokenInput } from '../../persistence/records.js';
import { HOLDS } from '../../wording/spend.js';
import type { Channel } from '../channel.js';
import { causeOf, deliver, noticeEffect, noticeText } from '../effects.js';
import { isGoal } from '../goals/goal-actor.js';
import type { Outcome } from '../job.js';
import { capReached, pauseIn, type Caps, type Hold } from './caps.js';
import type { Meter } from './meter.js';
import { nameOf, pendingIn, tellOf, tellOfPerson, type TellingParts } from './telling.js';

/** A hold ends by a command, an edit of the configuration or midnight. One look notices them all. */
export const LOOK_MS = 1000;

export interface Spending {
  meter: Pick<Meter, 'counterFor' | 'today'>;
  /** As they are now. */
  caps: () => Caps;
}

interface HoldParts extends TellingParts {
  channel: Channel;
  clock: Clock;
  log: Log;
  /** Without it, nothing is counted and only a pause holds. */
  spending?: Spending;
}

interface Waiting {
  hold: Hold;
  signal: AbortSignal;
  release: () => void;
}

/**
 * Keeps a Work or a goal from its next claim while the assistant is paused or at a cap. It stays queued, on disk and
 * with all its claims, so the charts know nothing of this.
 */
export class Holds {
  readonly #waiting = new Map<string, Waiting>();
  #cancelLook?: () => void;
  #isStopped = false;

  constructor(private readonly parts: HoldParts) {}

  /** What would hold a new request of theirs. */
  onPerson(person: string): Hold | undefined {
    const { store, spending } = this.parts;
    return pauseIn(store) ?? (spending && capReached(spending.caps(), spending.meter.today(), person));
  }

  isHeld(id: string): boolean {
    return this.#waiting.get(id)?.signal.aborted === false;
  }

  /** Asked before each claim. Nothing, if it may be made now. */
  until(id: string, signal: AbortSignal): Promise<void> | undefined {
    const hold = this.#on(id);
    if (!hold) return undefined;
    this.#telling(id, tellOf(this.parts, id, hold));
    return new Promise((release) => {
      this.#waiting.set(id, { hold, signal, release });
      this.#lookSoon();
    });
  }

  /** A held Work may have gained a message, whose author is to be told too. */
  committed(work: string): void {
    const hold = this.isHeld(work) && this.#on(work);
    if (hold) this.#telling(work, tellOf(this.parts, work, hold));
  }

  /** One person's cap holds up nobody else. With others waiting behind it, their message ends with the reason. */
  giveWay(work: string, input: SpokenInput, isOurs: boolean): Outcome | undefined {
    const hold = this.onPerson(input.author);
    if (hold?.why !== 'person' || this.#isAllCapped(work)) return undefined;
    this.#telling(work, tellOfPerson(this.parts, input.author, hold));
    const notice = noticeText(this.parts.channel, { mention: [input.author], markdown: HOLDS.gaveWay });
    return deliver('failed', work, isOurs ? [noticeEffect(causeOf(input), 'capped', notice)] : []);
  }

  stop(): void {
    this.#isStopped = true;
    this.#cancelLook?.();
  }

  /** What cannot be read is not held, so that its claim finds the damage and sets it aside. */
  #on(id: string): Hold | undefined {
    const { store } = this.parts;
    return unlessDamaged(() => {
      if (isGoal(id)) return this.onPerson(store.goals.require([id]).requester);
      const [next = ''] = pendingInputs(store.works.require([id]).context);
      const input = store.inputs.require([id, next]);
      const hold = needsTurn(input) ? this.onPerson(input.author) : pauseIn(store);
      return hold?.why !== 'person' || this.#isAllCapped(id) ? hold : undefined;
    });
  }

  #isAllCapped(work: string): boolean {
    return pendingIn(this.parts.store, work).every((input) => needsTurn(input) && this.onPerson(input.author));
  }

  #telling(work: string, told: Promise<void>): void {
    told.catch((error: unknown) => this.parts.log.error({ work, error }, 'Those kept waiting could not be told'));
  }

  #lookSoon(): void {
    if (this.#isStopped || this.#waiting.size === 0) return;
    this.#cancelLook ??= this.parts.clock.after(LOOK_MS, () => {
      this.#cancelLook = undefined;
      for (const [id, { hold, signal, release }] of this.#waiting) {
        const now = signal.aborted ? undefined : this.#on(id);
        // With another hold, it is asked again, and its people are told of that one.
        if (now && nameOf(now) === nameOf(hold)) continue;
        this.#waiting.delete(id);
        release();
      }
      this.#lookSoon();
    });
  }
}
