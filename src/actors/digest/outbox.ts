// A digest copies people's words, so they are kept only until it has been sent. A deletion then has nothing to find.
import { unlessDamaged } from '../../errors.js';
import { pendingInputs } from '../../machines/work-protocol.js';
import type { OutgoingDigest, Period, Quote } from '../../persistence/digest-records.js';
import { linkOf } from '../../persistence/links.js';
import type { Effect } from '../../persistence/records.js';
import type { ReadTables, Tables } from '../../persistence/store.js';
import { blank } from '../actions/action.js';
import { Alarm } from '../alarm.js';
import { deliver } from '../effects.js';
import type { FeatureParts } from '../feature.js';
import { isSaid } from '../inputs.js';
import type { Job, Outcome } from '../job.js';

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

  constructor(private readonly parts: Pick<FeatureParts, 'store' | 'clock' | 'log'>) {
    const ring = () =>
      this.tidy().then(
        () => true,
        (error: unknown) => {
          parts.log.error({ error }, 'A digest could not be put away');
          return false;
        },
      );
    this.alarm = new Alarm(parts.clock, () => (this.#isUntidy() ? { at: 0, ring } : undefined));
  }

  post({ work, input }: Job, { owner, covers, parts }: Draft, after: readonly Effect[] = []): Outcome {
    const outcome = deliver('drafted', work, [...parts.map(({ effect }) => effect), ...after]);
    const digest = { work, input, owner, covers, parts: parts.map(({ effect: { key }, quotes }) => ({ key, quotes })) };
    return {
      ...outcome,
      writes(tables) {
        outcome.writes?.(tables);
        // A message may have been deleted while the digest was being written.
        eraseOutdated(tables, digest);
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
      for (const digest of tables.outgoingDigests.listIntact([]))
        (hasEnded(tables, digest) ? putAway : eraseOutdated)(tables, digest);
    });
  }

  #isUntidy(): boolean {
    const { store } = this.parts;
    return store.outgoingDigests
      .listIntact([])
      .some((digest) => hasEnded(store, digest) || digest.parts.some(({ quotes }) => !areIntact(store, quotes)));
  }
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

/** Its time is covered only if every part was posted as it was written. */
function putAway(tables: Tables, digest: OutgoingDigest): void {
  const { work, input, owner, covers, parts } = digest;
  const hasArrived = (key: string) =>
    tables.receipts.listIntact([work, input, key]).some(({ outcome, reason }) => outcome === 'sent' && !reason);
  if (covers && parts.every(({ key }) => hasArrived(key))) tables.digested.put([owner], covers);
  for (const { key } of parts) erase(tables, digest, key);
  tables.outgoingDigests.remove([work, input]);
}

function erase({ effects }: Tables, { work, input }: OutgoingDigest, key: string): void {
  for (const effect of effects.listIntact([work, input, key]))
    effects.put([work, input, key], { ...effect, payload: blank(effect.payload) });
}
