import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { evidenceId, type Evidence, type Labelled } from '../access/gate.js';
import { union, type Clearance } from '../access/labels.js';
import type { Passage } from '../actors/sources.js';
import { masked } from './file-problem.js';
import { Holdings, type Settings } from './holdings.js';
import type { Reader } from './reader.js';
import { meetingOf } from './records.js';
import { View } from './view.js';
import type { Withheld } from './wire.js';

/** The folders are looked over when they are used, at most this often. Nothing watches them, so nothing can be missed. */
const RESCAN_MS = 1000;
const VIEWS_KEPT = 8;
const CLEARANCES_KEPT = 1000;

/** The library itself. It blocks while it works, and takes one call at a time. */
export class Collection {
  readonly #holdings: Holdings;
  readonly #views = new Map<string, View>();
  readonly #relevant = new Map<string, { version: number; labels: Clearance }>();
  #scannedAt = -Infinity;
  #reported = new Set<string>();

  constructor(
    private readonly reader: Reader,
    private readonly warn: (problem: string) => void,
  ) {
    this.#holdings = new Holdings(reader);
  }

  async refresh(settings: Settings, at: number): Promise<void> {
    if (Math.abs(at - this.#scannedAt) < RESCAN_MS && isDeepStrictEqual(settings, this.#holdings.settings)) return;
    this.#scannedAt = -Infinity;
    const { version } = this.#holdings;
    await this.#holdings.scan(settings);
    this.#scannedAt = at;
    if (version !== this.#holdings.version) this.#report();
  }

  withheld(): Withheld[] {
    return this.#holdings.files.flatMap(({ file: { name }, standing }) =>
      standing.type === 'withheld' ? [{ name, line: standing.problem.line, why: standing.problem.message }] : [],
    );
  }

  async search(clearance: Clearance, query: string, limit: number, topic?: string): Promise<Labelled<Passage>[]> {
    const view = await this.#viewOf(clearance);
    // Indexing can block for seconds, in which a recheck's reply that waits for its batch would grow old.
    if (!view.isIndexed) await setImmediate();
    return view.index.search(query, limit, topic);
  }

  async read(clearance: Clearance, source: string): Promise<Labelled<Passage>[]> {
    return (await this.#viewOf(clearance)).read(source);
  }

  async countIntact(clearance: Clearance, evidence: readonly Evidence[]): Promise<number> {
    const sources = [...new Set(evidence.map((item) => item.source))];
    const entriesIn = (view: View) => sources.flatMap((source) => view.entry(source) ?? []);
    const files = entriesIn(await this.#viewOf(clearance)).map(({ file }) => file);
    for (const file of files) await this.#holdings.reread(file);
    // A meeting is also corrected by a newer copy, in a file of any name.
    if (files.some((file) => meetingOf(file)?.record)) await this.#holdings.scan(this.#holdings.settings);
    const passages = entriesIn(await this.#viewOf(clearance)).flatMap((entry) => entry.passages);
    const intact = new Set(passages.map(({ origin }) => origin && evidenceId(origin)));
    const first = evidence.findIndex((item) => !intact.has(evidenceId(item)));
    return first < 0 ? evidence.length : first;
  }

  async #viewOf(clearance: Clearance): Promise<View> {
    const relevant = this.#relevantPart(clearance);
    const key = relevant.join(' ');
    const view = this.#views.get(key) ?? new View(relevant, this.reader);
    this.#views.delete(key);
    if (view.version !== this.#holdings.version) {
      await view.update(this.#holdings);
      this.#report();
    }
    this.#views.set(key, view);
    const [leastRecent] = this.#views.keys();
    if (leastRecent !== undefined && this.#views.size > VIEWS_KEPT) this.#views.delete(leastRecent);
    return view;
  }

  /** Rooms that differ only in labels that open nothing to them share a view. */
  #relevantPart(clearance: Clearance): Clearance {
    const { version } = this.#holdings;
    const known = this.#relevant.get(clearance.join(' '));
    if (known?.version === version) return known.labels;
    if (this.#relevant.size >= CLEARANCES_KEPT) this.#relevant.clear();
    const labels = union(this.#holdings.files.flatMap((file) => file.relevant(clearance)));
    this.#relevant.set(clearance.join(' '), { version, labels });
    return labels;
  }

  /** Each problem is logged once for as long as it lasts. */
  #report(): void {
    const problems = new Set(this.#holdings.problems());
    for (const problem of problems) if (!this.#reported.has(problem)) this.warn(masked(problem));
    this.#reported = problems;
  }
}
