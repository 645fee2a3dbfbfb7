import type { Evidence, Labelled } from '../access/gate.js';
import type { Clearance } from '../access/labels.js';
import { ALL_MEMBERS } from '../actors/memory/all-members.js';
import { revisionOf, shortId } from '../actors/memory/items.js';
import type { Ledger, Recalled } from '../actors/memory/ledger.js';
import type { Passage, Sources } from '../actors/sources.js';
import { SearchIndex } from '../sources/search-index.js';

/** The clearances whose indexes are kept. Each room has its own. */
const INDEXES_KEPT = 32;

interface SourceParts {
  ledger: Ledger;
  switches: () => { read: boolean; write: boolean };
  /** Which of these items a back end finds close in meaning, best first. Never rejects. */
  recall?: (readable: readonly Recalled[], query: string) => Promise<Recalled[]>;
}

/** Memory as passages, one for each item. With `read` off it holds none, and so vouches for none. */
export class MemorySources implements Sources {
  readonly #indexes = new Map<string, { index: SearchIndex; held: Set<string> }>();

  constructor(private readonly parts: SourceParts) {}

  /** The same whatever is remembered, and free to read. `forget` needs it too. */
  conversations(): string[] {
    const { read, write } = this.parts.switches();
    return read || write ? [ALL_MEMBERS] : [];
  }

  async search(clearance: Clearance, query: string, limit: number, topic?: string): Promise<Labelled<Passage>[]> {
    const before = this.#readable(clearance);
    if (before.length === 0) return [];
    const close = (await this.parts.recall?.(before, query)) ?? [];
    // Something may have been forgotten during that wait.
    const readable = this.#readable(clearance);
    const byMeaning = close.flatMap(
      ({ item }) => readable.find((now) => revisionOf(now.item) === revisionOf(item)) ?? [],
    );
    const byWords = this.#indexOf(clearance, readable).search(query, limit, topic);
    const ranked = Array.from({ length: limit }, (_, rank) => {
      const meant = byMeaning[rank]?.passage;
      const isNew = meant && !byWords.some(({ origin }) => origin?.revision === meant.origin?.revision);
      return [byWords[rank] ?? [], isNew ? meant : []].flat();
    });
    return ranked.flat().slice(0, limit);
  }

  /** By its whole name, or by the part before its author's. */
  read(clearance: Clearance, source: string): Promise<Labelled<Passage>[]> {
    const id = /^memory (\w+)(?: \(|$)/.exec(source)?.[1];
    const named = id ? this.#readable(clearance).filter(({ item }) => shortId(item) === id) : [];
    return Promise.resolve(named.map(({ passage }) => passage));
  }

  countIntact(clearance: Clearance, evidence: readonly Evidence[]): Promise<number> {
    const { ledger, switches } = this.parts;
    const first = switches().read ? evidence.findIndex((one) => !ledger.isIntact(clearance, one)) : 0;
    return Promise.resolve(first < 0 ? evidence.length : first);
  }

  #readable(clearance: Clearance): Recalled[] {
    return this.parts.switches().read ? this.parts.ledger.readableBy(clearance) : [];
  }

  #indexOf(clearance: Clearance, readable: readonly Recalled[]): SearchIndex {
    const name = clearance.join(' ');
    const { index, held } = this.#indexes.get(name) ?? { index: new SearchIndex(clearance), held: new Set<string>() };
    const now = new Map(readable.map((one) => [keyOf(one), one.passage]));
    for (const key of held) if (!now.has(key)) index.set(key, []);
    for (const [key, passage] of now) if (!held.has(key)) index.set(key, [passage]);
    this.#indexes.delete(name);
    this.#indexes.set(name, { index, held: new Set(now.keys()) });
    const [oldest] = this.#indexes.keys();
    if (oldest !== undefined && this.#indexes.size > INDEXES_KEPT) this.#indexes.delete(oldest);
    return index;
  }
}

/** The index breaks ties by this, so the newer item wins, and it searches the part after the slash. */
function keyOf({ item, passage }: Recalled): string {
  return `${Number.MAX_SAFE_INTEGER - item.at} ${revisionOf(item)} ${passage.labels.join()}/${item.author.name}`;
}
