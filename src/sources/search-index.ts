import MiniSearch from 'minisearch';
import { Gate, Labelled } from '../access/gate.js';
import type { Clearance } from '../access/labels.js';
import type { Passage } from '../actors/sources.js';
import { termOf, termsOf, wordsOf } from './terms.js';

/** A pasted document is a poor query and a slow one, so only this many distinct words count. */
const QUERY_WORDS = 200;

/**
 * A keyword index of the passages that one clearance may read. Each clearance has its own, since a document moves
 * the scores of all the others even when it is filtered from the results.
 */
export class SearchIndex {
  readonly #passages = new Map<string, Labelled<Passage>>();
  readonly #ids = new Map<string, string[]>();
  readonly #gate: Gate;
  readonly #index = new MiniSearch<Passage & { id: string }>({
    fields: ['source', 'heading', 'text'],
    tokenize: wordsOf,
    processTerm: termOf,
  });

  constructor(clearance: Clearance) {
    this.#gate = new Gate(clearance);
  }

  /** Replaces a source's passages. With none, the source is gone. */
  set(source: string, items: readonly Labelled<Passage>[]): void {
    for (const id of this.#ids.get(source) ?? []) if (this.#passages.delete(id)) this.#index.discard(id);
    const ids = items.flatMap((item, position) => {
      const passage = this.#gate.admit(item);
      if (!passage) return [];
      const id = `${position} ${source}`;
      this.#passages.set(id, item);
      this.#index.add({
        id,
        source: passage.source.replace(/^.*\/|\.\w+$/g, ''),
        heading: passage.heading,
        // Where a link goes is not what the passage is about.
        text: passage.text.replace(/\]\([^)\n]*\)|https?:\/\/\S+/g, ' '),
      });
      return [id];
    });
    this.#ids.set(source, ids);
  }

  search(query: string, limit: number, _topic?: string): Labelled<Passage>[] {
    const words = [...new Set(wordsOf(query.toLowerCase()))].slice(0, QUERY_WORDS);
    const hits = this.#index.search(words.join(' '), { boost: { heading: 1.5, source: 0.5 } });
    const weights = [...new Set(termsOf(words.join(' ')))].map((term) => {
      const holders = hits.filter((hit) => hit.queryTerms.includes(term)).length;
      const total = this.#passages.size;
      return { term, weight: Math.log(1 + total / Math.max(holders, 1, total / 100)) };
    });
    const sum = (some: typeof weights) => some.reduce((total, { weight }) => total + weight, 0);
    return hits.slice(0, limit).flatMap((hit) => {
      const item = this.#passages.get(String(hit.id));
      const passage = item && this.#gate.admit(item);
      if (!passage) return [];
      const match = sum(weights.filter(({ term }) => hit.queryTerms.includes(term))) / sum(weights);
      return new Labelled({ ...passage, match }, item.labels, item.origin);
    });
  }
}
