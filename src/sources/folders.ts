import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join, posix, relative, sep } from 'node:path';
import { union, type Label } from '../access/labels.js';
import { codeOf } from '../errors.js';
import { isDocument } from './file-types.js';
import { matcherOf, type Rule } from './rules.js';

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

export interface SourceFile {
  name: string;
  path: string;
  /** The audiences of all the sources and rules that cover it: each narrows it, and none can widen it. */
  labels: Label[];
  isExport: boolean;
  url?: string;
}

export interface Listing {
  files: SourceFile[];
  problems: string[];
}

/** A source as it stands on the disk. */
interface Root extends Folder {
  real: string;
  isFolder: boolean;
  /** The real path of everything in it, with its path from the source. */
  entries: Map<string, { inner: string; isFile: boolean }>;
}

/** Dot-files, and the lock files that Office keeps beside an open document. */
const IGNORED = /^(?:\.|~\$)/;

/** The files of the sources, by name. */
export function listFiles(folders: readonly Folder[]): Listing {
  const problems: string[] = [];
  const skip = (name: string, reason: string) => void problems.push(`${name} is skipped: ${reason}`);
  const found = folders.map((folder) => rootOf(folder, skip));
  const roots = found.filter((root) => root !== undefined);
  const missing = folders.filter((_, index) => !found[index]);

  const files = new Map<string, SourceFile>();
  // The innermost source that has an address gives the link.
  const linked = roots.filter(({ url }) => url).toSorted((a, b) => b.real.length - a.real.length);
  for (const root of roots) {
    const labelsOf = labeller(root, missing, problems);
    for (const [path, { inner, isFile }] of root.entries) {
      if (!isFile) continue;
      const known = files.get(path);
      const name = known?.name ?? (root.isFolder ? posix.join(root.name, inner) : root.name);
      const labels = union(known?.labels ?? [], labelsOf(inner));
      const url = linked.map((holder) => linkTo(holder, path)).find(Boolean);
      if (isDocument(name)) files.set(path, { name, path, labels, isExport: root.isExport || !!known?.isExport, url });
      else skip(name, 'it is not a document');
    }
  }
  // A source may itself lie in a dot-folder of another, where the outer one's walk does not go.
  for (const file of files.values()) {
    const outer = roots.filter((root) => !root.entries.has(file.path) && holds(root.real, file.path));
    file.labels = union(file.labels, ...outer.map((root) => labeller(root, missing, [])(pathFrom(root, file.path))));
  }
  return { files: [...files.values()].toSorted((a, b) => (a.name < b.name ? -1 : 1)), problems };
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
      const [real, inner] = [join(path, entry.name), above ? `${above}/${entry.name}` : entry.name];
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

/**
 * The labels that a source gives to a path in it. A source inside it that is missing, or a rule that matches nothing,
 * may be mistyped or have lost its files to a rename. Those files could be any, so all of them get its label.
 */
function labeller(root: Root, missing: readonly Folder[], problems: string[]): (inner: string) => Label[] {
  const all = (label: Label) => `all of ${root.name || '.'} needs its label, ${label}`;
  const everywhere = [root.label];
  for (const { name, label, rules } of missing.filter(({ path }) => holds(root.path, path))) {
    everywhere.push(label, ...rules.map((rule) => rule.label));
    problems.push(`${name} is skipped: until it is back or unlisted, ${all(label)}`);
  }
  const rules = root.rules.map((rule) => ({ ...rule, covers: matcherOf(rule.match) }));
  for (const { match, label, optional, covers } of rules) {
    if (optional || [...root.entries.values()].some(({ inner }) => covers(inner))) continue;
    everywhere.push(label);
    problems.push(`The rule "${match}" matches nothing: until it does, or is marked optional, ${all(label)}`);
  }
  return (inner) => [...everywhere, ...rules.filter(({ covers }) => covers(inner)).map(({ label }) => label)];
}

function linkTo({ url, isFolder, entries }: Root, path: string): string | undefined {
  const inner = entries.get(path)?.inner;
  if (url === undefined || inner === undefined) return undefined;
  const link = new URL(url);
  if (isFolder) link.pathname = [link.pathname.replace(/\/+$/, ''), ...inner.split('/').map(encoded)].join('/');
  return link.href;
}

/** Brackets too, since one would end a Markdown link. */
function encoded(part: string): string {
  return encodeURIComponent(part).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

function pathFrom({ real }: Root, path: string): string {
  return relative(real, path).replaceAll(sep, '/');
}

function holds(folder: string, path: string): boolean {
  return (path + sep).startsWith(join(folder, sep));
}
