import { readdir, realpath, stat } from 'node:fs/promises';
import { join, posix, sep } from 'node:path';
import { union, type Label } from '../access/labels.js';
import { codeOf } from '../errors.js';

export interface Folder {
  path: string;
  /** Its path from the configuration's folder, which begins the name of each file in it. */
  name: string;
  label: Label;
}

export interface SourceFile {
  name: string;
  path: string;
  /** The audiences of all the sources that hold it: a folder inside another narrows it, and cannot widen it. */
  labels: Label[];
}

export interface Listing {
  files: SourceFile[];
  skipped: { name: string; reason: string }[];
}

const READABLE = /\.(?:md|markdown|txt)$/i;

/** The files of the sources, by name. A link inside a folder is not followed, since it could lead anywhere. */
export async function listFiles(folders: readonly Folder[]): Promise<Listing> {
  const found = new Map<string, string>();
  const skipped: Listing['skipped'] = [];
  const roots: (Folder & { real: string })[] = [];
  const missing: Folder[] = [];

  async function walk(path: string, name: string, isFolder: boolean): Promise<void> {
    if (!isFolder) {
      if (!READABLE.test(path)) skipped.push({ name, reason: 'only Markdown and text files are read' });
      else if (!found.has(path)) found.set(path, name);
      return;
    }
    const entries = await readdir(path, { withFileTypes: true }).catch(skip(name));
    for (const entry of entries ?? []) {
      if (entry.name.startsWith('.')) continue;
      const inner = posix.join(name, entry.name);
      if (entry.isDirectory() || entry.isFile()) await walk(join(path, entry.name), inner, entry.isDirectory());
      else skipped.push({ name: inner, reason: 'links and special files are not read' });
    }
  }

  function skip(name: string) {
    return (error: unknown) => void skipped.push({ name, reason: `it cannot be read (${codeOf(error)})` });
  }

  for (const folder of folders) {
    const path = await realpath(folder.path).catch(skip(folder.name));
    const stats = path === undefined ? undefined : await stat(path).catch(skip(folder.name));
    if (path === undefined || !stats) {
      missing.push(folder);
      continue;
    }
    roots.push({ ...folder, real: path });
    await walk(path, folder.name, stats.isDirectory());
  }
  // A source inside another may have gone missing by being renamed, and its files would then have the outer label alone.
  const narrowed = roots.flatMap((root) =>
    missing.filter(({ path }) => holds(root.path, path)).map(({ name, label }) => ({ ...root, label, lost: name })),
  );
  for (const { name, lost, label } of narrowed) {
    skipped.push({
      name: lost,
      reason: `until it is back or unlisted, all of ${name || '.'} needs its label, ${label}`,
    });
  }
  const labelsOf = (path: string) =>
    union([...roots, ...narrowed].filter(({ real }) => holds(real, path)).map(({ label }) => label));
  const files = [...found].map(([path, name]) => ({ name, path, labels: labelsOf(path) }));
  return { files: files.toSorted((a, b) => (a.name < b.name ? -1 : 1)), skipped };
}

function holds(folder: string, path: string): boolean {
  return (path + sep).startsWith(join(folder, sep));
}
