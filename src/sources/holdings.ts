import { conversationsIn, PUBLIC, type Label } from '../access/labels.js';
import { contentsOf } from './contents.js';
import { survey, type Folder, type Survey } from './folders.js';
import { listFiles, type Listing, type SourceFile } from './listing.js';
import { LibraryFile } from './library-file.js';
import { meetingProblems } from './records.js';
import type { Reader } from './reader.js';

/** All that the library needs of the configuration. Who holds a label is not its concern. */
export interface Settings {
  folders: readonly Folder[];
  bankLabel: Label;
  /** Every label that restricts anything. */
  defined: readonly Label[];
}

/** Every file of the sources, whoever may read it. */
export class Holdings {
  settings: Settings = { folders: [], bankLabel: '', defined: [] };
  /** Rises with every change. */
  version = 0;
  #files = new Map<string, LibraryFile>();
  #listing: Listing = { files: [], problems: [] };
  /** What the listing was made from. Rules are matched again only when that changes. */
  #listed = '';

  constructor(private readonly reader: Reader) {}

  /** In the order of their names. */
  get files(): LibraryFile[] {
    return [...this.#files.values()];
  }

  async scan(settings: Settings): Promise<void> {
    const found = survey(settings.folders);
    const listed = signatureOf(settings, found);
    if (listed !== this.#listed) {
      this.#listing = listFiles(found);
      this.#listed = listed;
      this.version += 1;
    }
    this.settings = settings;
    const files = new Map<string, LibraryFile>();
    for (const file of this.#listing.files) {
      const loaded = await this.#load(file, false);
      if (loaded) files.set(file.name, loaded);
    }
    if (files.size !== this.#files.size) this.version += 1;
    this.#files = files;
  }

  /** Reads a file's bytes again, whatever its metadata says. */
  async reread({ file }: LibraryFile): Promise<void> {
    const loaded = await this.#load(file, true);
    if (loaded) this.#files.set(file.name, loaded);
    else if (this.#files.delete(file.name)) this.version += 1;
  }

  /** For the operator. They name files, and hold none of their text. */
  problems(): string[] {
    const { files } = this;
    return [
      ...this.#listing.problems,
      ...files.flatMap((file) => problemsOf(file, this.settings.defined)),
      ...meetingProblems(files),
    ];
  }

  async #load(file: SourceFile, thorough: boolean): Promise<LibraryFile | undefined> {
    const known = this.#files.get(file.name);
    const contents = await contentsOf(file, known?.contents, { reader: this.reader, thorough });
    if (!contents) return undefined;
    if (known?.contents === contents && known.file === file) return known;
    const { bankLabel, defined } = this.settings;
    const labelling = { labels: file.labels, bankLabel, defined, isExport: file.isExport };
    const isSame =
      known?.contents.hash === contents.hash &&
      JSON.stringify([known.file, known.labelling]) === JSON.stringify([file, labelling]);
    // Its time alone can make it the newest copy of a meeting.
    if (!isSame || known.contents.modifiedAt !== contents.modifiedAt) this.version += 1;
    return isSame ? Object.assign(known, { file, contents }) : new LibraryFile(file, contents, labelling);
  }
}

function signatureOf(settings: Settings, { roots, problems }: Survey): string {
  const paths = roots.map(({ real, entries }) => [
    real,
    ...[...entries.values()].map((one) => `${one.isFile} ${one.inner}`),
  ]);
  return JSON.stringify([settings, paths, problems]);
}

function problemsOf(
  { file: { name }, standing, labels, cutProblem }: LibraryFile,
  defined: readonly Label[],
): string[] {
  if (standing.type === 'withheld') {
    const { line, message } = standing.problem;
    return [`${name}${line ? `:${line}` : ''} is withheld: ${message}`];
  }
  const problem = standing.type === 'read' ? cutProblem : standing.problem;
  const isPartial = standing.type === 'read' && standing.document.omitted !== undefined;
  return [
    ...(problem ? [`${name} cannot be read: ${problem.message}`] : []),
    ...(isPartial ? [`${name} is read only in part. A search for its name says why`] : []),
    ...labels
      .filter((label) => label !== PUBLIC && !defined.includes(label) && conversationsIn([label]).length === 0)
      .map((label) => `${name} uses the label "${label}", which is not defined, so nobody may read that text`),
  ];
}
