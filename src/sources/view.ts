import { Labelled } from '../access/gate.js';
import type { Clearance } from '../access/labels.js';
import type { Passage } from '../actors/sources.js';
import type { Holdings } from './holdings.js';
import type { LibraryFile } from './library-file.js';
import type { Reader } from './reader.js';
import { named, newestCopies, type SourceRecord } from './records.js';
import { SearchIndex } from './search-index.js';
import { toRows } from './wire.js';

interface Entry extends SourceRecord {
  /** As the file gave them, and under the record's name and link. */
  cut: readonly Labelled<Passage>[];
  passages: Labelled<Passage>[];
}

/**
 * The library as one clearance sees it. Hidden files are dropped first, and only then are copies compared, names
 * given and passages indexed.
 */
export class View {
  /** Of the holdings that it shows. */
  version?: number;
  #entries = new Map<string, Entry>();
  /** Built at the first search. */
  #index?: SearchIndex;

  constructor(
    private readonly clearance: Clearance,
    private readonly reader: Reader,
  ) {}

  /** Touches the index only for a source whose passages, as this clearance sees them, have changed. */
  async update({ files, version }: Holdings): Promise<void> {
    const cuts = new Map<LibraryFile, Labelled<Passage>[]>();
    const current = newestCopies(files.filter((file) => file.relevant(this.clearance).length > 0));
    for (const { file } of current) cuts.set(file, await file.passages(this.clearance, this.reader));

    const entries = new Map<string, Entry>();
    for (const record of named(current.filter(({ file }) => cuts.get(file)?.length))) {
      const [known, cut] = [this.#entries.get(record.name), cuts.get(record.file) ?? []];
      const passages = known?.cut === cut ? known.passages : this.#presented(record, cut);
      if (!known || !areSame(known.passages, passages)) this.#index?.set(record.name, passages);
      entries.set(record.name, { ...record, cut, passages });
    }
    for (const name of this.#entries.keys()) if (!entries.has(name)) this.#index?.set(name, []);
    this.#entries = entries;
    this.version = version;
  }

  get isIndexed(): boolean {
    return this.#index !== undefined;
  }

  get index(): SearchIndex {
    if (this.#index) return this.#index;
    const index = new SearchIndex(this.clearance);
    for (const { name, passages } of this.#entries.values()) index.set(name, passages);
    return (this.#index = index);
  }

  /** By its name exactly. */
  entry(source: string): Entry | undefined {
    return this.#entries.get(source);
  }

  /** By its name, or by a path. A path that is shared once Notion's IDs are gone leads to all who share it. */
  read(source: string): Labelled<Passage>[] {
    const wanted = source.normalize('NFC');
    const isCalled = ({ name, aliases }: Entry) => [name, ...aliases].some((own) => own.normalize('NFC') === wanted);
    return this.entry(source)?.passages ?? [...this.#entries.values()].filter(isCalled).flatMap((one) => one.passages);
  }

  #presented({ name: source, file }: SourceRecord, cut: readonly Labelled<Passage>[]): Labelled<Passage>[] {
    const { url } = file.file;
    return toRows(cut, this.clearance).map(
      ({ passage, labels, origin }) =>
        new Labelled({ ...passage, source }, labels, origin && { ...origin, source, ...(url && { url }) }),
    );
  }
}

function areSame(a: readonly Labelled<Passage>[], b: readonly Labelled<Passage>[]): boolean {
  // This compares labels and origins, and an origin's revision stands for the content.
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}
