import { Gate, Labelled } from '../access/gate.js';
import type { Clearance } from '../access/labels.js';
import type { Passage } from '../actors/sources.js';
import { Corpus, type Entry } from './search/corpus.js';
import { Leads } from './search/leads.js';
import { parseQuery, type Want } from './search/query.js';
import { best, phraseScores, scoresOf, shareOf } from './search/scores.js';
import { withTopic } from './search/topic.js';

/**
 * A keyword index of the passages that one clearance may read. Each clearance has its own, since a document moves
 * the scores of all the others even when it is filtered from the results. Results depend on the passages that it
 * holds now, and never on the order they came in or on what it held before.
 */
export class SearchIndex {
  readonly #corpus = new Corpus();
  readonly #leads = new Leads();

  constructor(private readonly clearance: Clearance) {}

  /** Replaces a source's passages. With none, the source is gone. */
  set(source: string, items: readonly Labelled<Passage>[]): void {
    const gate = new Gate(this.clearance);
    const permitted = items.flatMap((item) => {
      const passage = gate.admit(item);
      return passage ? { item, passage } : [];
    });
    this.#corpus.set(source, permitted);
    this.#leads.set(source, permitted.length > 0);
  }

  /** The best passages, each with its `match`. `topic` is the thread's earlier question. */
  search(text: string, limit: number, topic?: string): Labelled<Passage>[] {
    const corpus = this.#corpus;
    const query = parseQuery(text, corpus);
    const scores = query.wants.length > 0 ? scoresOf(query.wants, corpus) : phraseScores(query.tokens, corpus);
    const score = topic ? withTopic(query, scores, topic, corpus) : scores.score;
    const hits = new Set<Entry>();
    for (const entry of best(score, limit, corpus)) {
      if (hits.size >= limit) break;
      hits.add(entry);
      for (const record of this.#recordsNamedBy(entry, query.wants, score)) hits.add(record);
    }
    return [...hits].slice(0, limit).map(({ slot, item, passage }) => {
      return new Labelled({ ...passage, match: scores.match[slot] ?? 0 }, item.labels, item.origin);
    });
  }

  /** The best passage of each record that an index file leads to, or its first if none has the query's words. */
  #recordsNamedBy(entry: Entry, wants: readonly Want[], score: Float64Array): Entry[] {
    const weigh = (terms: ReadonlySet<string>) =>
      wants
        .filter(({ spellings }) => [...spellings].some((term) => terms.has(term)))
        .reduce(
          (sum, want) => sum + shareOf(want, this.#corpus.posting(want.term)?.slots.length ?? 0, this.#corpus),
          0,
        );
    return this.#leads.from(entry, weigh).map((source) => {
      return this.#corpus.entriesOf(source).reduce((a, b) => ((score[b.slot] ?? 0) > (score[a.slot] ?? 0) ? b : a));
    });
  }
}
