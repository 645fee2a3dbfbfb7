import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, posix, sep } from 'node:path';
import type { Label } from '../access/labels.js';
import { codeOf } from '../errors.js';
import type { Rule } from './rules.js';

export interface Folder {
  path: string;
  /** Its path from the configuration's folder, which begins the name of each file in it. */
  name: string;
  label: Label;
  rules: readonly Rule[];
  /** Its files are copies of originals that live elsewhere. */
  isExport: boolean;
  /** Where a person can open it. */
  url?: string;
}

/** A source as it stands on the disk. */
export interface Root extends Folder {
  real: string;
  isFolder: boolean;
  /** The real path of everything in it, with its path from the source. */
  entries: Map<string, { inner: string; isFile: boolean }>;
}

/** What the disk holds, before anything is labelled. */
export interface Survey {
  roots: Root[];
  missing: Folder[];
  problems: string[];
}

/** Dot-files, and the lock files that Office keeps beside an open document. */
const IGNORED = /^(?:\.|~\$)/;

export function survey(folders: readonly Folder[]): Survey {
  const problems: string[] = [];
  const found = folders.map((folder) =>
    rootOf(folder, (name, why) => void problems.push(`${name} is skipped: ${why}`)),
  );
  return {
    roots: found.filter((root) => root !== undefined),
    missing: folders.filter((_, at) => !found[at]),
    problems,
  };
}

/** A link inside a folder is not followed: it leads out of the folder, or to a file that is read where it lies. */
function rootOf(folder: Folder, skip: (name: string, reason: string) => undefined): Root | undefined {
  const entries: Root['entries'] = new Map();
  const attempt = <T>(inner: string, look: () => T): T | undefined => {
    try {
      return look();
    } catch (error) {
      return skip(posix.join(folder.name, inner), `it cannot be read (${codeOf(error)})`);
    }
  };
  function walk(path: string, above: string): void {
    for (const entry of attempt(above, () => readdirSync(path, { withFileTypes: true })) ?? []) {
      if (IGNORED.test(entry.name)) continue;
      const [real, inner] = [
        (path.endsWith(sep) ? path : path + sep) + entry.name,
        above ? `${above}/${entry.name}` : entry.name,
      ];
      entries.set(real, { inner, isFile: entry.isFile() });
      if (entry.isDirectory()) walk(real, inner);
      else if (!entry.isFile()) skip(posix.join(folder.name, inner), 'links and special files are not read');
    }
  }
  return attempt('', () => {
    const real = realpathSync.native(folder.path);
    const isFolder = statSync(real).isDirectory();
    if (isFolder) walk(real, '');
    else entries.set(real, { inner: basename(folder.path), isFile: true });
    return { ...folder, real, isFolder, entries };
  });
}
