import { permits, PUBLIC, union } from '../../access/labels.js';
import type { Policy } from '../../access/policy.js';
import { backoffMs, type Clock } from '../../clock.js';
import type { Log } from '../../log.js';
import type { GiveUpReason } from '../../machines/work-protocol.js';
import { PATIENCE_MS } from '../../machines/work.js';
import type { Action, ToolWrite, WriteReceipt } from '../../persistence/action-records.js';
import type { Effect } from '../../persistence/records.js';
import type { Store } from '../../persistence/store.js';
import type { Read } from '../channel.js';
import type { Job, Outcome } from '../job.js';
import { entryFor } from '../list-evidence.js';
import { listsOf, type SightingParts } from '../list-sightings.js';
import type { ListEntry } from '../lists.js';
import { Mailboxes } from '../mailboxes.js';
import type { Readers } from '../readers.js';
import { waitAfter } from '../scope.js';
import type { ToolWrites } from '../tool-writes.js';
import { freeTextOf, stillStands } from './action.js';
import { TaskWrite, type Progress, type Sighting } from './task-writes.js';
import { endWrite, type ReportParts, type WriteEffect } from './write-report.js';

interface WriteParts extends ReportParts, SightingParts {
  store: Store;
  readers: Readers;
  lists: () => readonly ListEntry[];
  toolWrites?: ToolWrites;
  clock: Clock;
  log: Log;
  policy: () => Policy;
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
    const { store, clock } = this.parts;
    const { target } = effect.write;
    return this.#targets.run(target, async (): Promise<Outcome> => {
      const { waits } = job.context;
      // After that long, another Work's request has landed if it ever will.
      const isTaken = store.claims
        .listIntact([target])
        .some(({ key, at }) => key !== effect.key && clock.now() - at < PATIENCE_MS);
      if (isTaken) return { result: { type: 'retry_later', waitMs: backoffMs(waits), counted: false } };

      const isRetry = store.claims.has([target, effect.key]);
      const bar = await this.#barTo(job, effect);
      if (!bar.ok) return { result: { type: 'audience_unreadable', ...waitAfter(bar, waits) } };
      const progress = bar.value
        ? ({ type: 'settled', receipt: bar.value } as const)
        : await this.#attempt(job, effect, isRetry);
      if (progress === 'called_off') return { result: { type: 'retry_later', waitMs: 0, counted: false } };
      if (progress.type === 'settled') return endWrite(this.parts, job, effect, progress.receipt);
      const claim = [target, effect.key] as const;
      if (progress.type === 'retry_later') {
        const result = { type: 'retry_later', ...waitAfter(progress.cause, waits) } as const;
        // The claim is all that remembers an earlier try of unknown outcome.
        return isRetry ? { result } : { result, writes: ({ claims }) => claims.remove([...claim]) };
      }
      const { accepted } = progress;
      return {
        result: { type: 'unknown' },
        writes: ({ claims }) => claims.put([...claim], { ...claims.require([...claim]), accepted }),
      };
    });
  }

  async find(job: Job, effect: WriteEffect): Promise<Outcome> {
    const { store, settleMs } = this.parts;
    const claim = store.claims.get([effect.write.target, effect.key]);
    // The process died before the request.
    if (!claim) return { result: { type: 'absent', waitMs: 0, counted: false } };
    const unknowable: Sighting = { type: 'settled', receipt: { result: 'unknown' } };
    const sighting = (await this.#taskWrite(job, effect.write.action)?.look(claim)) ?? unknowable;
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

  /** Why it may no longer be made, if it may not. Whether the task is still theirs is part of its version. */
  async #barTo({ work }: Job, effect: WriteEffect): Promise<Read<WriteReceipt | undefined>> {
    const { readers, policy, lists } = this.parts;
    const { action, approval, repair } = effect.write;
    const barred = (result: WriteReceipt['result']) => ({ ok: true, value: { result } }) as const;
    if (policy().suspended) return { ok: false, why: 'offline', code: 'configuration_broken' };
    if (!this.#isWanted(work, effect)) return barred('withdrawn');
    // Whoever can still use their account holds `public`.
    const label = action.type === 'call' ? PUBLIC : entryFor(lists(), action.evidence)?.label;
    if (!label) return barred('forbidden');

    for (const person of new Set(repair ? [] : [effect.requester, approval?.by ?? effect.requester])) {
      const held = await readers.ofPerson(person, [label]);
      if (!held.ok) return held;
      if (!held.value.includes(label)) return barred('forbidden');
    }
    if (action.type === 'call') return { ok: true, value: undefined };
    const labels = union(...freeTextOf(action).map((text) => text.labels));
    const readable = !permits([PUBLIC], labels) ? await readers.ofHolders(label, effect.requester, labels) : undefined;
    if (readable && !readable.ok) return readable;
    return readable && !permits(readable.value, labels) ? barred('forbidden') : { ok: true, value: undefined };
  }

  #isWanted(work: string, { write, request }: WriteEffect): boolean {
    return write.repair !== undefined || stillStands(this.parts.store, work, request);
  }

  async #attempt(job: Job, effect: WriteEffect, isRetry: boolean): Promise<Progress | 'called_off'> {
    const { store, clock } = this.parts;
    const { key, write } = effect;
    const claim = async () => {
      // An edit may have been committed during the reads. The next try then finds it.
      if (job.signal.aborted || !this.#isWanted(job.work, effect)) return false;
      await store.commit(({ claims }) => claims.put([write.target, key], { work: job.work, key, at: clock.now() }));
      return true;
    };
    if (write.action.type === 'call') return (await claim()) ? this.#call(write.action) : 'called_off';
    const attempt = this.#taskWrite(job, write.action)?.attempt(isRetry, claim);
    return attempt ?? { type: 'settled', receipt: { result: 'forbidden' } };
  }

  /** There is nothing to read back, so whatever comes of it is final. */
  async #call(call: ToolWrite): Promise<Progress> {
    const result = (await this.parts.toolWrites?.perform(call)) ?? 'forbidden';
    return { type: 'settled', receipt: { result } };
  }

  #taskWrite({ signal }: Job, action: Action): TaskWrite | undefined {
    const service = listsOf(this.parts);
    if (action.type === 'call' || !service) return undefined;
    const entry = this.parts.lists().find(({ id }) => id === action.list);
    return entry && new TaskWrite(service, entry, action, signal);
  }
}
