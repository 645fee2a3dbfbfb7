import { Labelled, type Evidence } from '../../access/gate.js';
import { barsBankDetails, permits, sameLabels, union, type Clearance, type Label } from '../../access/labels.js';
import type { Memory } from '../../persistence/memory-records.js';
import type { ReadTables } from '../../persistence/store.js';
import { memoryNote, memorySource } from '../../wording/memory.js';
import type { Passage } from '../sources.js';
import { revisionOf, shortId, textOf, widestLabels } from './items.js';

/** An item as one clearance may read it. */
export interface Recalled {
  item: Memory;
  passage: Labelled<Passage>;
}

/** The items, and who may read each. A damaged row is an item that nobody may read. */
export class Ledger {
  #read?: { version: number; items: ReadonlyMap<string, Memory> };

  constructor(
    private readonly store: ReadTables,
    private readonly bankLabel: () => Label,
  ) {}

  get version(): number {
    return this.store.memoryChanges.getIntact(['count']) ?? 0;
  }

  /** All of them by revision, oldest first. Nothing that reaches a person or a model may be counted from this. */
  get items(): ReadonlyMap<string, Memory> {
    const { version } = this;
    if (this.#read?.version !== version) {
      const all = this.store.memories.listIntact([]).toSorted((a, b) => a.at - b.at);
      this.#read = { version, items: new Map(all.map((item) => [revisionOf(item), item])) };
    }
    return this.#read.items;
  }

  readableBy(clearance: Clearance): Recalled[] {
    const bankLabel = this.bankLabel();
    return [...this.items.values()].flatMap((item) => {
      if (item.hasBankDetails && barsBankDetails(clearance)) return [];
      const labels = waysToRead(item, bankLabel).find((way) => permits(clearance, way));
      return labels ? [{ item, passage: passageOf(item, labels) }] : [];
    });
  }

  isIntact(clearance: Clearance, { revision, labels }: Evidence): boolean {
    const item = this.items.get(revision);
    if (!item || !permits(clearance, labels) || (item.hasBankDetails && barsBankDetails(clearance))) return false;
    return waysToRead(item, this.bankLabel()).some((way) => sameLabels(way, labels));
  }
}

/** Either set of labels will do. The second lets a guest in a public channel hear what was said in it. */
function waysToRead(item: Memory, bankLabel: Label): Label[][] {
  // The label for bank details may have been changed since the item was given it.
  const more = item.hasBankDetails ? [bankLabel] : [];
  return [widestLabels(item), item.text.labels].map((labels) => union(labels, more));
}

function passageOf(item: Memory, labels: readonly Label[]): Labelled<Passage> {
  const source = memorySource(shortId(item), item);
  const passage = { source, heading: '', text: textOf(item), note: memoryNote(item) };
  return new Labelled(passage, labels, { source, revision: revisionOf(item) });
}
