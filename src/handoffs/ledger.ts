import type { Clock } from '../clock.js';
import type { Copy, Fetch, LedgerStore, Revision } from '../persistence/handoff-records.js';
import { digest } from '../text.js';
import { timeOf, type Entry, type Handoff, type Time } from './handoff.js';

export interface Numbered extends Omit<Handoff, 'entries'> {
  revision: number;
  /** When this revision was first seen. */
  revisedAt: Time;
  entries: (Entry & { changedIn: number })[];
}

/**
 * One owner's revisions and fetches. A revision is given when a handoff is seen to differ from how it was last seen, so
 * nothing that is left out of a handoff can move its number or its time.
 */
export class Ledger {
  constructor(
    private readonly store: LedgerStore,
    private readonly owner: string,
    private readonly clock: Clock,
  ) {}

  /** Nothing, if `make` finds that it has gone. */
  async numbered(id: string, make: () => Promise<Handoff | undefined>): Promise<Numbered | undefined> {
    const { store, owner, clock } = this;
    for (let before = store.revisions.getIntact([owner, id]); ;) {
      const handoff = await make();
      if (!handoff) return undefined;
      const whole = digest(JSON.stringify(handoff));
      const digests = handoff.entries.map((entry) => digest(JSON.stringify(entry)));
      const seen = before;
      const latest = store.transact(({ revisions, fetches }): Revision => {
        const known = revisions.getIntact([owner, id]);
        // If another process has numbered it meanwhile, what that one saw may be the newer.
        if (known && (known.digest === whole || known.revision !== seen?.revision)) return known;
        // With its row damaged, it still must not take a number that has been served.
        const revision = (known?.revision ?? Number(fetches.keys([owner, id]).at(-1)?.[2] ?? 0)) + 1;
        const entries = Object.fromEntries(digests.map((one) => [one, known?.entries[one] ?? revision]));
        const row = { revision, at: clock.now(), digest: whole, entries };
        revisions.put([owner, id], row);
        return row;
      });
      before = latest;
      if (latest.digest !== whole) continue;
      const { revision, at, entries } = latest;
      const changedIn = (index: number) => entries[digests[index] ?? ''] ?? revision;
      return {
        revision,
        revisedAt: timeOf(at),
        ...handoff,
        entries: handoff.entries.map((entry, index) => ({ ...entry, changedIn: changedIn(index) })),
      };
    }
  }

  /** A consumer has a copy only once it has been given the last page. */
  recordFetch(consumer: string, { id, revision }: Numbered, isWhole: boolean): void {
    const { store, owner, clock } = this;
    store.transact(({ fetches, copies }) => {
      const now = clock.now();
      const firstAt = fetches.getIntact([owner, id, revision, consumer])?.firstAt ?? now;
      fetches.put([owner, id, revision, consumer], { consumer, revision, firstAt, lastAt: now });
      if (isWhole) copies.put([owner, consumer, id], { handoff: id, revision });
    });
  }

  /** The consumer has been told that there is no such handoff. */
  dropCopy(consumer: string, id: string): void {
    this.store.transact(({ copies }) => copies.remove([this.owner, consumer, id]));
  }

  /** The consumer is being told to discard these, so one that comes back unchanged is still new to it. */
  markGone(consumer: string, gone: readonly Copy[]): void {
    const unmarked = gone.filter((copy) => !copy.gone);
    if (unmarked.length === 0) return;
    this.store.transact(({ copies }) => {
      for (const copy of unmarked) copies.put([this.owner, consumer, copy.handoff], { ...copy, gone: true });
    });
  }

  fetchedBy(consumer: string, id: string): number | undefined {
    const copy = this.store.copies.getIntact([this.owner, consumer, id]);
    return copy?.gone ? undefined : copy?.revision;
  }

  copiesOf(consumer: string, from: string, limit: number): Copy[] {
    return this.store.copies.listIntact([this.owner, consumer], { from: [this.owner, consumer, from], limit });
  }

  fetchesOf(id: string): Fetch[] {
    return this.store.fetches.listIntact([this.owner, id]);
  }
}
