import { join, posix, relative, sep } from 'node:path';
import { union, type Label } from '../access/labels.js';
import { isDocument } from './file-types.js';
import type { Folder, Root, Survey } from './folders.js';
import { alternativesOf, matcherOf } from './rules.js';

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

/** The documents of the sources, by name, each with the labels and the link that its path gives it. */
export function listFiles({ roots, missing, problems: skipped }: Survey): Listing {
  const problems = [...skipped];
  const labellers = new Map(roots.map((root) => [root, labeller(root, missing, problems)]));
  const files = new Map<string, SourceFile>();
  for (const root of roots) {
    for (const [path, { inner, isFile }] of root.entries) {
      if (!isFile || files.has(path)) continue;
      const name = root.isFolder ? posix.join(root.name, inner) : root.name;
      if (!isDocument(name)) {
        problems.push(`${name} is skipped: it is not a document`);
        continue;
      }
      // The innermost first, whose address is the most exact.
      const holders = roots.filter(({ real }) => holds(real, path)).toSorted((a, b) => b.real.length - a.real.length);
      files.set(path, {
        name,
        path,
        labels: union(holders.flatMap((holder) => labellers.get(holder)?.(pathFrom(holder, path)) ?? [])),
        isExport: holders.some(({ isExport }) => isExport),
        url: holders.map((holder) => linkTo(holder, path)).find(Boolean),
      });
    }
  }
  return { files: [...files.values()].toSorted((a, b) => (a.name < b.name ? -1 : 1)), problems };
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
  const paths = [...root.entries.values()].map(({ inner }) => inner);
  // A copy that is left behind says nothing of where its original has gone.
  const isInUse = (pattern: string) => paths.some(matcherOf(pattern, { copies: false }));
  for (const { match, label } of rules.filter(({ optional }) => !optional)) {
    const idle = isInUse(match) ? alternativesOf(match).find((one) => !isInUse(one)) : match;
    if (idle === undefined) continue;
    everywhere.push(label);
    problems.push(`The rule "${idle}" matches nothing: until it does, or is marked optional, ${all(label)}`);
  }
  return (inner) => [...everywhere, ...rules.filter(({ covers }) => covers(inner)).map(({ label }) => label)];
}

function linkTo(root: Root, path: string): string | undefined {
  if (root.url === undefined) return undefined;
  const [link, inner] = [new URL(root.url), pathFrom(root, path)];
  if (root.isFolder) link.pathname = [link.pathname.replace(/\/+$/, ''), ...inner.split('/').map(encoded)].join('/');
  return link.href;
}

/** Brackets too, since one would end a Markdown link. */
function encoded(part: string): string {
  return encodeURIComponent(part).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** A source in a dot-folder of another is not among the outer one's entries. */
function pathFrom({ real, entries }: Root, path: string): string {
  return entries.get(path)?.inner ?? relative(real, path).replaceAll(sep, '/');
}

function holds(folder: string, path: string): boolean {
  return (path + sep).startsWith(join(folder, sep));
}
