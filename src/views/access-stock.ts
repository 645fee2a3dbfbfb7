// What the sources hold, counted by labels. Passages are cut as for a turn, and never unwrapped.
import { setImmediate } from 'node:timers/promises';
import { sameLabels, union, type Label } from '../access/labels.js';
import { masked } from '../access/masked.js';
import type { Config } from '../config/config.js';
import type { Folder } from '../sources/folders.js';
import { Holdings } from '../sources/holdings.js';
import type { LibraryFile } from '../sources/library-file.js';
import { settingsOf } from '../sources/library.js';
import type { Reader } from '../sources/reader.js';
import { newestCopies } from '../sources/records.js';

/** The passages of one source that need exactly these labels. */
export interface Shelf {
  source: string;
  labels: Label[];
  files: string[];
  passages: number;
}

export interface Stock {
  /** A source with nothing to read has one empty shelf. */
  shelves: Shelf[];
  /** Nobody may read these, since their labels are in doubt. */
  withheld: { file: string; line?: number; why: string }[];
  /** All else that the runtime would log of the sources. */
  problems: string[];
}

type OnProgress = (done: number, of: number) => void;

export async function takeStock(config: Config, reader: Reader, onProgress?: OnProgress): Promise<Stock> {
  const holdings = new Holdings(reader);
  await holdings.scan(settingsOf(config));
  const { files } = holdings;
  const isCurrent = currentAmong(files);
  const shelves = new Map<string, Shelf>();
  for (const [index, file] of files.entries()) {
    onProgress?.(index, files.length);
    await setImmediate();
    const source = sourceOf(file, config.folders);
    for (const { labels, passages } of await countsOf(file, reader)) {
      if (!isCurrent(file, labels)) continue;
      const key = JSON.stringify([source, labels]);
      const shelf = shelves.get(key) ?? { source, labels, files: [], passages: 0 };
      shelf.files.push(masked(file.file.name));
      shelf.passages += passages;
      shelves.set(key, shelf);
    }
  }
  const withheld = files.flatMap(({ file, standing }) =>
    standing.type === 'withheld'
      ? { file: masked(file.name), line: standing.problem.line, why: standing.problem.message }
      : [],
  );
  const problems = holdings.problems().filter((problem) => !problem.includes(' is withheld: '));
  return { shelves: inOrder([...shelves.values()], config.folders), withheld, problems: problems.map(masked) };
}

/**
 * Each set of labels is counted in the cut that its own readers get. One cut with every label would not do: there, open
 * text under a fenced heading has that heading's labels, and would seem to be hidden from people who can read it.
 */
async function countsOf(file: LibraryFile, reader: Reader): Promise<{ labels: Label[]; passages: number }[]> {
  const parts = file.standing.type === 'read' ? file.standing.document.parts : [];
  const whole = await file.passages(file.labels, reader);
  const sets = [...parts, ...whole.map(({ labels }) => labels)].map((labels) => union(labels));
  const counts = [];
  for (const labels of new Map(sets.map((set) => [set.join(' '), set])).values()) {
    const cut = await file.passages(labels, reader);
    counts.push({ labels, passages: cut.filter((passage) => sameLabels(passage.labels, labels)).length });
  }
  return counts.filter(({ passages }) => passages > 0);
}

/** An older copy of a meeting is replaced only for those who may read the newer. */
function currentAmong(files: readonly LibraryFile[]): (file: LibraryFile, labels: readonly Label[]) => boolean {
  const copiesOf = new Map(newestCopies(files).flatMap(({ copies }) => copies.map((copy) => [copy, copies] as const)));
  return (file, labels) =>
    newestCopies(copiesOf.get(file)?.filter((copy) => copy.relevant(labels).length > 0) ?? [])[0]?.file === file;
}

const nameOf = ({ name }: Folder) => name || '.';

/** The innermost source that holds it. */
function sourceOf({ file }: LibraryFile, folders: readonly Folder[]): string {
  const holders = folders.filter(({ name }) => `${file.name}/`.startsWith(`${name}/`));
  return holders.toSorted((a, b) => b.name.length - a.name.length).map(nameOf)[0] ?? '.';
}

function inOrder(shelves: readonly Shelf[], folders: readonly Folder[]): Shelf[] {
  return [...new Set(folders.map(nameOf))].flatMap((source) => {
    const own = shelves.filter((shelf) => shelf.source === source);
    const labels = union(folders.filter((folder) => nameOf(folder) === source).map(({ label }) => label));
    if (own.length === 0) return [{ source, labels, files: [], passages: 0 }];
    return own.toSorted((a, b) => a.labels.length - b.labels.length || a.labels.join().localeCompare(b.labels.join()));
  });
}
