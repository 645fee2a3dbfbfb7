import { setImmediate } from 'node:timers/promises';
import { holdsBankDetails } from '../access/bank-details.js';
import { evidenceId, type Evidence, type Labelled } from '../access/gate.js';
import { conversationsIn, type Clearance, type Label } from '../access/labels.js';
import { isDefined, type Policy } from '../access/policy.js';
import type { Passage, Sources } from '../actors/sources.js';
import type { Clock } from '../clock.js';
import type { Log } from '../log.js';
import { FileProblem } from './file-problem.js';
import { listFiles, type Folder } from './folders.js';
import { LibraryFile } from './library-file.js';
import { SearchIndex } from './search-index.js';

/** The folders are looked over when they are used, at most this often. Nothing watches them, so nothing can be missed. */
const RESCAN_MS = 1000;
const INDEXES_KEPT = 8;

interface LibraryParts {
  /** Returns the same object for as long as the configuration is unchanged. */
  config: () => { folders: readonly Folder[]; policy: Policy };
  clock: Clock;
  log: Log;
}

/** The configured folders as labelled passages, kept up to date with the disk. */
export class Library implements Sources {
  #files = new Map<string, LibraryFile>();
  #labelsInUse = new Set<Label>();
  readonly #indexes = new Map<string, Promise<SearchIndex>>();
  #scan?: { config: object; at: number; done: Promise<void> };
  #reported = new Set<string>();

  constructor(private readonly parts: LibraryParts) {}

  conversations(): string[] {
    return [...new Set(conversationsIn(this.parts.config().folders.map((folder) => folder.label)))];
  }

  async search(clearance: Clearance, query: string, limit: number, topic?: string): Promise<Labelled<Passage>[]> {
    await this.refresh();
    return (await this.#indexFor(clearance)).search(query, limit, topic);
  }

  async read(clearance: Clearance, source: string): Promise<Labelled<Passage>[]> {
    await this.refresh();
    return this.#files.get(source)?.passages(clearance) ?? [];
  }

  async countIntact(clearance: Clearance, evidence: readonly Evidence[]): Promise<number> {
    await this.refresh();
    const sources = new Set(evidence.map((item) => item.source));
    const files = await Promise.all([...sources].map((source) => this.#reread(source)));
    const passages = files.flatMap((file) => file?.passages(clearance) ?? []);
    const intact = new Set(passages.map(({ origin }) => origin && evidenceId(origin)));
    const first = evidence.findIndex((item) => !intact.has(evidenceId(item)));
    return first < 0 ? evidence.length : first;
  }

  /** Resolves once the library reflects the configuration as it is, and the disk as it was at most a second ago. */
  refresh(): Promise<void> {
    const config = this.parts.config();
    const at = this.parts.clock.now();
    const last = this.#scan;
    if (last?.config === config && Math.abs(at - last.at) < RESCAN_MS) return last.done;
    const scan = () => this.#rescan(config.folders, config.policy);
    this.#scan = { config, at, done: last?.done.then(scan, scan) ?? scan() };
    return this.#scan.done;
  }

  async #rescan(folders: readonly Folder[], policy: Policy): Promise<void> {
    const listing = await listFiles(folders);
    const files = new Map<string, LibraryFile>();
    for (const file of listing.files) {
      files.set(file.name, await LibraryFile.load(file, policy, this.#files.get(file.name), false));
    }
    const same = files.size === this.#files.size && [...files].every(([name, file]) => this.#files.get(name) === file);
    if (!same) this.#replace(files);
    this.#report([
      ...listing.skipped.map(({ name, reason }) => `${name} is skipped: ${reason}`),
      ...[...files.values()].flatMap((file) => problemsOf(file, policy)),
    ]);
  }

  async #reread(source: string): Promise<LibraryFile | undefined> {
    const known = this.#files.get(source);
    if (!known) return undefined;
    const file = await LibraryFile.load(known.file, this.parts.config().policy, known, true);
    if (file !== known && this.#files.get(source) === known) this.#replace(new Map(this.#files).set(source, file));
    return file;
  }

  #replace(files: Map<string, LibraryFile>): void {
    this.#files = files;
    this.#labelsInUse = new Set([...files.values()].flatMap((file) => file.labels));
    this.#indexes.clear();
  }

  /** Rooms that differ only in labels that no file uses share an index. */
  #indexFor(clearance: Clearance): Promise<SearchIndex> {
    const relevant = clearance.filter((label) => this.#labelsInUse.has(label));
    const key = relevant.join(' ');
    const index = this.#indexes.get(key) ?? buildIndex([...this.#files.values()], relevant);
    this.#indexes.delete(key);
    this.#indexes.set(key, index);
    const [leastRecent] = this.#indexes.keys();
    if (leastRecent !== undefined && this.#indexes.size > INDEXES_KEPT) this.#indexes.delete(leastRecent);
    return index;
  }

  /** Each problem is logged once for as long as it lasts. */
  #report(problems: readonly string[]): void {
    for (const problem of new Set(problems)) {
      // A file's name can hold an account number.
      if (!this.#reported.has(problem))
        this.parts.log.warn(holdsBankDetails(problem) ? problem.replace(/\d/g, '#') : problem);
    }
    this.#reported = new Set(problems);
  }
}

async function buildIndex(files: readonly LibraryFile[], clearance: Clearance): Promise<SearchIndex> {
  const index = new SearchIndex(clearance);
  for (const file of files) {
    index.set(file.file.name, file.passages(clearance));
    // Events must still be acknowledged while this runs.
    await setImmediate();
  }
  return index;
}

function problemsOf({ file, content, labels }: LibraryFile, policy: Policy): string[] {
  if (content instanceof FileProblem) {
    return [`${file.name}${content.line ? `:${content.line}` : ''} is withheld: ${content.message}`];
  }
  return labels
    .filter((label) => !isDefined(policy, label) && conversationsIn([label]).length === 0)
    .map((label) => `${file.name} uses the label "${label}", which is not defined, so nobody may read that text`);
}
