import { createHash } from 'node:crypto';
import { lstat, readFile } from 'node:fs/promises';
import type { Labelled } from '../access/gate.js';
import { TEAM, type Clearance, type Label } from '../access/labels.js';
import type { Policy } from '../access/policy.js';
import type { Passage } from '../actors/sources.js';
import { codeOf } from '../errors.js';
import { parseDocument, type SourceDocument } from './document.js';
import { FileProblem } from './file-problem.js';
import type { SourceFile } from './folders.js';
import { passagesOf } from './passages.js';

/** Parsing holds up everything else while it runs, acknowledgements included. */
export const MAX_FILE_BYTES = 1024 * 1024;

/** One file as it was when last read, with its passages for each clearance that has asked. */
export class LibraryFile {
  readonly #passages = new Map<string, Labelled<Passage>[]>();

  private constructor(
    readonly file: SourceFile,
    /** Changes whenever the file's metadata or its labelling does. */
    public stamp: string,
    /** Changes whenever its bytes or its labelling do. */
    readonly fingerprint: string | undefined,
    readonly content: SourceDocument | FileProblem,
  ) {}

  /** Returns `known` itself if nothing has changed. Unless `thorough`, unchanged metadata is taken as proof. */
  static async load(
    file: SourceFile,
    policy: Policy,
    known: LibraryFile | undefined,
    thorough: boolean,
  ): Promise<LibraryFile> {
    const rules = { labels: file.labels, bankLabel: policy.bankDetails, defined: [TEAM, ...policy.keepers.keys()] };
    const labelling = JSON.stringify([file.path, rules]);
    let stamp = '';
    let fingerprint: string | undefined;
    try {
      const stats = await lstat(file.path);
      stamp = [labelling, stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join(' ');
      if (known?.stamp === stamp && !thorough) return known;
      if (!stats.isFile()) throw new FileProblem('links and special files are not read');
      if (stats.size > MAX_FILE_BYTES) throw new FileProblem('it is larger than 1 MB: split it');
      const bytes = await readFile(file.path);
      fingerprint = createHash('sha256').update(labelling).update(bytes).digest('hex');
      if (known?.fingerprint === fingerprint) return Object.assign(known, { stamp });
      return new LibraryFile(file, stamp, fingerprint, parseDocument(file.name, bytes, rules));
    } catch (error) {
      if (error instanceof FileProblem) return new LibraryFile(file, stamp, fingerprint, error);
      // With no stamp, it is tried again at the next scan.
      const problem = new FileProblem(`it cannot be read (${codeOf(error) ?? 'not parsed'})`);
      return known?.stamp === '' ? known : new LibraryFile(file, '', undefined, problem);
    }
  }

  get labels(): readonly Label[] {
    return this.content instanceof FileProblem ? [] : this.content.labels;
  }

  passages(clearance: Clearance): Labelled<Passage>[] {
    if (this.content instanceof FileProblem) return [];
    const relevant = this.labels.filter((label) => clearance.includes(label));
    const key = relevant.join(' ');
    const passages = this.#passages.get(key) ?? passagesOf(this.content, relevant);
    this.#passages.set(key, passages);
    return passages;
  }
}
