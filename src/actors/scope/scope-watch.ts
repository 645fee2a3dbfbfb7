import { evidenceId } from '../../access/gate.js';
import { conversationsIn, PUBLIC } from '../../access/labels.js';
import { backoffMs, pause, type Clock } from '../../clock.js';
import { following } from '../../signals.js';
import type { Unreadable } from '../channel.js';
import type { Job } from '../job.js';
import type { OpenSession } from '../turn/session.js';
import type { Asker, Scopes } from './scope.js';

/** A turn has been paid for, so it waits out a few failed reads before it is thrown away. */
const READS_PER_CHECK = 3;

/** Ends a running turn as soon as its scope is seen to have changed. */
export class ScopeWatch {
  /** Why the turn was ended, if it was. */
  verdict?: 'changed' | Unreadable;
  readonly signal: AbortSignal;
  readonly #ended: AbortController;
  readonly #unwatch: () => void;
  #checked: Set<string>;
  #looseChecked: number;

  constructor(
    private readonly parts: { scopes: Scopes; clock: Clock },
    private readonly input: Asker,
    private readonly session: OpenSession,
    private readonly job: Job,
  ) {
    this.#ended = following(job.signal);
    this.signal = this.#ended.signal;
    this.#checked = new Set(session.evidence.map(evidenceId));
    this.#looseChecked = session.gate.loose;
    this.#unwatch = parts.scopes.watch((conversation) => {
      const concerned = conversation === undefined || conversationsIn(session.gate.labels).includes(conversation);
      // If this read fails, the one before the send still stands guard.
      if (concerned) this.#check(1).catch(() => {});
    });
  }

  /** The audience is read before evidence is admitted, and a tool has just found some that the model has not seen. */
  async beforeNewEvidence(): Promise<void> {
    const { evidence, gate } = this.session;
    const unseen = evidence.filter((item) => !this.#checked.has(evidenceId(item)));
    this.#checked = new Set(evidence.map(evidenceId));
    const hasLoose = gate.loose > this.#looseChecked;
    this.#looseChecked = gate.loose;
    if (!hasLoose && unseen.every(({ labels }) => labels.every((label) => label === PUBLIC))) return;
    await this.recheck();
  }

  /** Ends the turn unless its scope is seen to hold. */
  async recheck(): Promise<void> {
    const failure = await this.#check(READS_PER_CHECK);
    if (failure) this.end(failure);
  }

  close(): void {
    this.#unwatch();
  }

  async #check(reads: number): Promise<Unreadable | undefined> {
    const { gate, evidence } = this.session;
    for (let read = 1; !this.signal.aborted; read += 1) {
      const basis = { clearance: gate.clearance, labels: gate.labels, evidence };
      const holds = await this.parts.scopes.recheck(this.input, basis, this.job);
      if (holds.ok && !holds.value) this.end('changed');
      if (holds.ok) break;
      if (read === reads) return holds;
      await pause(this.parts.clock, backoffMs(read - 1, holds.retryAfterMs), this.signal);
    }
    return undefined;
  }

  end(verdict: 'changed' | Unreadable): void {
    this.verdict ??= verdict;
    this.#ended.abort();
  }
}
