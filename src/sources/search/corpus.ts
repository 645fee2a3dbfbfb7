import type { Labelled } from '../../access/gate.js';
import type { Passage } from '../../actors/sources.js';
import { tokensOf, type Token } from '../../language/terms.js';
import { otherSpellings } from './spellings.js';

/** A word in a heading counts as this many in the text. */
const HEADING_COUNT = 2;

/** The passages that hold a term, and how often each does. A source's passages stand together. */
export interface Posting {
  readonly term: string;
  readonly slots: number[];
  readonly counts: number[];
}

export interface Entry {
  /** Its place in an array of scores. Slots are reused, so no result may depend on one. */
  slot: number;
  source: string;
  position: number;
  item: Labelled<Passage>;
  passage: Passage;
  /** The words of its heading and text, in order. */
  sequence: Posting[];
  /** How many words of its text are not stop words. */
  length: number;
}

/**
 * An inverted index. It is our own because MiniSearch's scores depend on what it once held: it keeps a discarded
 * document in its statistics for a while, and a running average of lengths. It also keeps no word order.
 */
export class Corpus {
  readonly #postings = new Map<string, Posting>();
  readonly #sources = new Map<string, { entries: Entry[]; postings: Posting[] }>();
  readonly #slots: (Entry | undefined)[] = [];
  readonly #free: number[] = [];
  #length = 0;

  get slots(): readonly (Entry | undefined)[] {
    return this.#slots;
  }

  get size(): number {
    return this.#slots.length - this.#free.length;
  }

  get averageLength(): number {
    return this.#length / this.size || 1;
  }

  posting(term: string): Posting | undefined {
    return this.#postings.get(term);
  }

  *documents(): Iterable<readonly Entry[]> {
    for (const { entries } of this.#sources.values()) yield entries;
  }

  entriesOf(source: string): readonly Entry[] {
    return this.#sources.get(source)?.entries ?? [];
  }

  set(source: string, passages: readonly Pick<Entry, 'item' | 'passage'>[]): void {
    this.#remove(source);
    if (passages.length === 0) return;
    const postings = new Set<Posting>();
    const name = tokensOf(source.replace(/^.*\/|\.\w+$/g, ''));
    const entries = passages.map(({ item, passage }, position) => {
      const slot = this.#free.pop() ?? this.#slots.length;
      const text = tokensOf(withoutAddresses(passage.text));
      this.#add(slot, name, 1, postings);
      const sequence = this.#add(slot, tokensOf(passage.heading), HEADING_COUNT, postings).concat(
        this.#add(slot, text, 1, postings),
      );
      const length = text.filter(({ role }) => role !== 'stop').length;
      this.#length += length;
      return (this.#slots[slot] = { slot, source, position, item, passage, sequence, length });
    });
    this.#sources.set(source, { entries, postings: [...postings] });
  }

  #add(slot: number, tokens: readonly Token[], count: number, used: Set<Posting>): Posting[] {
    const add = (term: string) => {
      let posting = this.#postings.get(term);
      if (!posting) this.#postings.set(term, (posting = { term, slots: [], counts: [] }));
      const isRepeat = posting.slots.at(-1) === slot;
      if (!isRepeat) posting.slots.push(slot);
      posting.counts.push(count + (isRepeat ? (posting.counts.pop() ?? 0) : 0));
      used.add(posting);
      return posting;
    };
    return tokens.map((token, n) => {
      for (const term of otherSpellings(token, tokens[n - 1])) add(term);
      return add(token.term);
    });
  }

  #remove(source: string): void {
    const { entries = [], postings = [] } = this.#sources.get(source) ?? {};
    for (const { slot, length } of entries) {
      this.#slots[slot] = undefined;
      this.#free.push(slot);
      this.#length -= length;
    }
    const gone = new Set(entries.map(({ slot }) => slot));
    for (const { term, slots, counts } of postings) {
      const start = slots.findIndex((slot) => gone.has(slot));
      let count = 1;
      while (gone.has(slots[start + count] ?? -1)) count += 1;
      slots.splice(start, count);
      counts.splice(start, count);
      if (slots.length === 0) this.#postings.delete(term);
    }
    this.#sources.delete(source);
  }
}

/** Where a link goes is not what a passage is about. */
export function withoutAddresses(text: string): string {
  return text.replace(/\]\([^)\n]*\)|https?:\/\/\S+/g, ' ');
}

/** The order of passages that score the same. */
export function byPlace(a: Entry, b: Entry): number {
  if (a.source === b.source) return a.position - b.position;
  return a.source < b.source ? -1 : 1;
}
