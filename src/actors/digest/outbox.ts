// A digest copies people's words, so they are kept only until it has been sent. A deletion then has nothing to find.
import { unlessDamaged } from '../../errors.js';
import { pendingInputs } from '../../machines/work-protocol.js';
import type { OutgoingDigest, Period, Quote } from '../../persistence/digest-records.js';
import type { Effect } from '../../persistence/effect-records.js';
import { linkOf } from '../../persistence/links.js';
import type { ReadTables, Tables } from '../../persistence/store.js';
import { blank } from '../actions/action.js';
import { Alarm } from '../alarm.js';
import { deliver } from '../delivery/effects.js';
import type { FeatureParts } from '../feature.js';
import type { Job, Outcome } from '../job.js';
import { isSaid } from '../turn/inputs.js';

/** A digest that has been on its way for longer may never arrive, so the next one covers its time too. */
const ON_ITS_WAY_MS = 10 * 60_000;

export interface Part {
  effect: Effect;
  quotes: Quote[];
}

export interface Draft {
  owner: string;
  /** The owner's direct messages. */
  conversation: string;
  isEmpty: boolean;
  covers?: Period;
  parts: Part[];
}

/** Follows each digest from its draft to its last receipt. */
export class Outbox {
  readonly alarm: Alarm;

  constructor(private readonly parts: Pick<FeatureParts, 'store' | 'scopes' | 'clock' | 'log'>) {
    const ring = () =>
      this.tidy().then(
        () => true,
        (error: unknown) => {
          parts.log.error({ error }, 'A digest could not be put away');
          return false;
        },
      );
    this.alarm = new Alarm(parts.clock, () => (this.#isUntidy() ? { at: 0, ring } : undefined));
    parts.scopes.onWithheld((job) => this.#uncover(job));
  }

  /** What the owner was last told of, or is about to be by the other digests that are on their way. */
  lastBefore({ work, input }: Job, owner: string): Period | undefined {
    const { store, clock } = this.parts;
    let [last] = store.digested.listIntact([owner]);
    for (const { covers, ...other } of inOrder(store)) {
      const isAnother = other.owner === owner && (other.work !== work || other.input !== input);
      if (!isAnother || !covers || clock.now() - covers.until > ON_ITS_WAY_MS) continue;
      if (leavesNoGap(store, last, covers) && covers.until > (last?.until ?? 0)) last = covers;
    }
    return last;
  }

  /** Claims a draft's time at once, since the next may be written before this one's turn is on record. */
  async reserve(job: Job, draft: Draft): Promise<void> {
    if (draft.covers) await this.parts.store.commit((tables) => eraseOutdated(tables, rowOf(job, draft)));
  }

  post(job: Job, draft: Draft, after: readonly Effect[] = []): Outcome {
    const outcome = deliver('drafted', job.work, [...draft.parts.map(({ effect }) => effect), ...after]);
    return {
      ...outcome,
      writes(tables) {
        outcome.writes?.(tables);
        // A message may have been deleted while the digest was being written.
        eraseOutdated(tables, rowOf(job, draft));
      },
    };
  }

  committed(work: string): void {
    if (this.parts.store.outgoingDigests.keys([work], { limit: 1 }).length > 0) this.alarm.wake();
  }

  /** Erases each part that quotes what has since changed, and puts away each digest that has ended. */
  async tidy(): Promise<void> {
    if (!this.#isUntidy()) return;
    await this.parts.store.commit((tables) => {
      for (const digest of inOrder(tables)) (hasEnded(tables, digest) ? putAway : eraseOutdated)(tables, digest);
    });
  }

  /** It is on disk before the fallback line is sent, since a post that is found later does not say which it was. */
  async #uncover({ work, input }: Job): Promise<void> {
    const { store } = this.parts;
    if (!store.outgoingDigests.has([work, input])) return;
    await store.commit(({ outgoingDigests }) => {
      for (const digest of outgoingDigests.listIntact([work, input]))
        outgoingDigests.put([work, input], { ...digest, covers: undefined });
    });
  }

  #isUntidy(): boolean {
    const { store } = this.parts;
    return store.outgoingDigests
      .listIntact([])
      .some((digest) => hasEnded(store, digest) || digest.parts.some(({ quotes }) => !areIntact(store, quotes)));
  }
}

function rowOf({ work, input }: Job, { owner, covers, parts }: Draft): OutgoingDigest {
  return { work, input, owner, covers, parts: parts.map(({ effect: { key }, quotes }) => ({ key, quotes })) };
}

function inOrder({ outgoingDigests }: ReadTables): OutgoingDigest[] {
  return outgoingDigests.listIntact([]).toSorted((a, b) => (a.covers?.until ?? 0) - (b.covers?.until ?? 0));
}

function leavesNoGap({ times }: ReadTables, last: Period | undefined, { since }: Period): boolean {
  return since <= (last?.until ?? times.require(['first_start']));
}

function hasEnded({ works }: ReadTables, { work, input }: OutgoingDigest): boolean {
  return !works.listIntact([work]).some(({ context }) => pendingInputs(context).includes(input));
}

function areIntact(store: ReadTables, quotes: readonly Quote[]): boolean {
  const isIntact = (quote: Quote) => {
    if ('turn' in quote) return !store.turns.require([quote.work, quote.turn]).stale;
    const input = store.inputs.get([linkOf(store, quote.thread).work, quote.message]);
    return input && isSaid(input) && input.revision === quote.revision;
  };
  return unlessDamaged(() => quotes.every(isIntact)) ?? false;
}

function eraseOutdated(tables: Tables, digest: OutgoingDigest): void {
  const outdated = digest.parts.filter(({ quotes }) => !areIntact(tables, quotes));
  for (const { key } of outdated) erase(tables, digest, key);
  const parts = digest.parts.filter((part) => !outdated.includes(part));
  const covers = outdated.length > 0 ? undefined : digest.covers;
  tables.outgoingDigests.put([digest.work, digest.input], { ...digest, parts, covers });
}

/** Its time is covered only if every part was posted as it was written, and so was any digest that it went on from. */
function putAway(tables: Tables, digest: OutgoingDigest): void {
  const { work, input, owner, covers, parts } = digest;
  const hasArrived = (key: string) =>
    tables.receipts.listIntact([work, input, key]).some(({ outcome, reason }) => outcome === 'sent' && !reason);
  const last = tables.digested.getIntact([owner]);
  if (covers && leavesNoGap(tables, last, covers) && parts.every(({ key }) => hasArrived(key)))
    tables.digested.put([owner], covers);
  for (const { key } of parts) erase(tables, digest, key);
  tables.outgoingDigests.remove([work, input]);
}

function erase({ effects }: Tables, { work, input }: OutgoingDigest, key: string): void {
  for (const effect of effects.listIntact([work, input, key]))
    effects.put([work, input, key], { ...effect, payload: blank(effect.payload) });
}
