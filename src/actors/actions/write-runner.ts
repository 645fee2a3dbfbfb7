import { backoffMs } from '../../clock.js';
import type { GiveUpReason } from '../../machines/work-protocol.js';
import { PATIENCE_MS } from '../../machines/work.js';
import type { Effect } from '../../persistence/effect-records.js';
import type { Store } from '../../persistence/store.js';
import { Mailboxes } from '../hosting/mailboxes.js';
import type { Job, Outcome } from '../job.js';
import { audienceUnreadable, waitAfter } from '../scope/scope.js';
import { toolWrite, type ToolWrites } from '../tool-writes.js';
import { listsOf, type SightingParts } from './list-sightings.js';
import { TaskWrite } from './task-writes.js';
import { barTo, isWanted, type CheckParts } from './write-checks.js';
import { endWrite, type ReportParts, type WriteEffect } from './write-report.js';
import { settled, type Write } from './write.js';

interface WriteParts extends CheckParts, ReportParts, SightingParts {
  store: Store;
  toolWrites?: ToolWrites;
  settleMs: number;
}

export function isWrite(effect: Effect): effect is WriteEffect {
  return effect.write !== undefined && effect.request !== undefined;
}

/** The effect runner's other half: a write is checked, claimed, sent once, and settled by reading. */
export class WriteRunner {
  /** Orders the writes to one target while this process runs. A claim does so across a wait or a restart. */
  readonly #targets = new Mailboxes();

  constructor(private readonly parts: WriteParts) {}

  send(job: Job, effect: WriteEffect): Promise<Outcome> {
    return this.#targets.run(effect.write.target, () => this.#send(job, effect));
  }

  async find(job: Job, effect: WriteEffect): Promise<Outcome> {
    const { store, settleMs } = this.parts;
    const claim = store.claims.get([effect.write.target, effect.key]);
    // The process died before the request.
    if (!claim) return { result: { type: 'absent', waitMs: 0, counted: false } };
    const sighting = (await this.#writeOf(job, effect)?.look(claim)) ?? settled({ result: 'unknown' });
    if (sighting.type === 'cannot_tell') {
      const { waitMs, counted } = waitAfter(sighting.cause, job.context.waits);
      return { result: { type: 'cannot_tell', waitMs: Math.max(waitMs, settleMs), counted } };
    }
    const receipt = sighting.type === 'settled' ? sighting.receipt : job.context.settled && sighting.ifStillSo;
    if (!receipt) return { result: { type: 'absent', waitMs: settleMs, counted: true } };
    return endWrite(this.parts, job, effect, receipt, { reconciled: true });
  }

  giveUp(job: Job, effect: WriteEffect, reason: GiveUpReason, toOwner: Effect[]): Promise<Outcome> {
    const result = reason === 'outcome_unknown' ? 'unknown' : 'unreachable';
    return endWrite(this.parts, job, effect, { result }, { gaveUp: { reason, toOwner } });
  }

  async #send(job: Job, effect: WriteEffect): Promise<Outcome> {
    const { store, clock } = this.parts;
    const { waits } = job.context;
    const { target } = effect.write;
    // After that long, another Work's request has landed if it ever will.
    const isTaken = store.claims
      .listIntact([target])
      .some(({ key, at }) => key !== effect.key && clock.now() - at < PATIENCE_MS);
    if (isTaken) return { result: { type: 'retry_later', waitMs: backoffMs(waits), counted: false } };

    const bar = await barTo(this.parts, job.work, effect);
    if (!bar.ok) return audienceUnreadable(bar, waits);
    const write = this.#writeOf(job, effect);
    if (bar.value || !write) return endWrite(this.parts, job, effect, { result: bar.value ?? 'forbidden' });

    const own: [string, string] = [target, effect.key];
    const isRetry = store.claims.has(own);
    const progress = await write.attempt(isRetry, () => this.#claim(job, effect));
    if (progress === 'called_off') return { result: { type: 'retry_later', waitMs: 0, counted: false } };
    if (progress.type === 'settled') return endWrite(this.parts, job, effect, progress.receipt);
    if (progress.type === 'retry_later') {
      const result = { type: 'retry_later', ...waitAfter(progress.cause, waits) } as const;
      // The claim is all that remembers an earlier try of unknown outcome.
      return isRetry ? { result } : { result, writes: ({ claims }) => claims.remove(own) };
    }
    const { accepted } = progress;
    return {
      result: { type: 'unknown' },
      writes: ({ claims }) => claims.put(own, { ...claims.require(own), accepted }),
    };
  }

  /** Nothing, if its List is no longer configured, or there is nothing to make it with. */
  #writeOf({ signal }: Job, { write: { action } }: WriteEffect): Write | undefined {
    const { toolWrites, lists } = this.parts;
    if (action.type === 'call') return toolWrites && toolWrite(toolWrites, action);
    const [service, entry] = [listsOf(this.parts), lists().find(({ id }) => id === action.list)];
    return service && entry && new TaskWrite(service, entry, action, signal);
  }

  async #claim({ work, signal }: Job, effect: WriteEffect): Promise<boolean> {
    const { store, clock } = this.parts;
    const { key, write } = effect;
    // An edit may have been committed during the reads. The next try then finds it.
    if (signal.aborted || !isWanted(store, work, effect)) return false;
    await store.commit(({ claims }) => claims.put([write.target, key], { work, key, at: clock.now() }));
    return true;
  }
}
