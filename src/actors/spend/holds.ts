import type { Clock } from '../../clock.js';
import { unlessDamaged } from '../../errors.js';
import type { Log } from '../../log.js';
import { pendingInputs } from '../../machines/work-protocol.js';
import { needsTurn, wantsTurn, type Input, type SpokenInput } from '../../persistence/input-records.js';
import type { ReadTables } from '../../persistence/store.js';
import { HOLDS } from '../../wording/spend.js';
import type { Channel } from '../channel.js';
import { causeOf, deliver, noticeEffect, noticeText } from '../delivery/effects.js';
import { isGoal } from '../goals/goal-actor.js';
import { knownGoal } from '../goals/trunk.js';
import type { Outcome } from '../job.js';
import { capReached, holdOnInput, pauseIn, type Caps, type Hold } from './caps.js';
import type { Meter } from './meter.js';
import { nameOf, pendingIn, tellOf, tellOwner, type TellingParts } from './telling.js';

/** A hold ends by a command, an edit of the configuration or midnight. One look notices them all. */
const LOOK_MS = 1000;

export interface Spending {
  meter: Pick<Meter, 'counterFor' | 'flush' | 'today'>;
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
    this.#tell(id, hold);
    return new Promise((release) => {
      this.#waiting.set(id, { hold, signal, release });
      this.#lookSoon();
    });
  }

  /** A held Work may have gained a message, whose author is to be told too. */
  committed(work: string): void {
    const hold = this.isHeld(work) && this.#on(work);
    if (hold) this.#tell(work, hold);
  }

  /** One person's cap holds up nobody else. With others waiting behind it, their message ends with the reason. */
  async giveWay(work: string, input: SpokenInput, isOurs: boolean): Promise<Outcome | undefined> {
    const { channel, tell } = this.parts;
    const { author, destination } = input;
    const hold = this.onPerson(author);
    if (hold?.why !== 'person' || this.#isAllCapped(work)) return undefined;
    await tellOwner(this.parts, author, hold);
    const notice = { mention: [author], markdown: HOLDS.gaveWay };
    if (isOurs) return deliver('gave_up', work, [noticeEffect(causeOf(input), 'capped', noticeText(channel, notice))]);
    // It may only be talk among people, so that gets one notice in a thread, and not one a line.
    const name = `${nameOf(hold)}/${author}/${destination.conversation}/${destination.thread}`;
    await tell(name, 'held', author, destination, notice);
    return { result: { type: 'silent' } };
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
      const hold = holdOnInput(store, store.inputs.require([id, next]), (person) => this.onPerson(person));
      return hold?.why !== 'person' || this.#isAllCapped(id) ? hold : undefined;
    });
  }

  #isAllCapped(work: string): boolean {
    const { store } = this.parts;
    const isCapped = (input: Input) => needsTurn(input) && this.onPerson(input.author) && !answersJob(store, input);
    return pendingIn(store, work).every(isCapped);
  }

  #tell(work: string, hold: Hold): void {
    tellOf(this.parts, work, hold, (person) => this.onPerson(person)).catch((error: unknown) =>
      this.parts.log.error({ work, error }, 'Those who are kept waiting could not be told'),
    );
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

/** That needs no model, and the job goes on at its requester's cost. */
function answersJob(store: ReadTables, input: Input): boolean {
  if (!wantsTurn(input)) return false;
  const { conversation, thread } = input.destination;
  return store.threadGoals.listIntact([conversation, thread]).some((id) => {
    const goal = knownGoal(store, id);
    return goal?.state === 'blocked' && goal.asked === input.author && goal.requester !== input.author;
  });
}
