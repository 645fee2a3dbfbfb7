import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Label } from '../access/labels.js';
import { withoutNotionIds } from './notion.js';

export interface Rule {
  match: string;
  label: Label;
  /** It may match nothing. Otherwise that is taken for a slip or a rename. */
  optional: boolean;
}

const POINTER = /(?<![*])\.g(?:doc|sheet|slides)$/;
/** What a browser, Drive, Finder or Explorer adds to the name of a second copy. */
const COPY_MARKS = /(?<=^|\/)(?:copy of )+|(?: ?\(\d+\)|(?: -)? copy(?: \d+)?)+(?=(?:\.\w+)?(?:\/|$))/g;

const folded = (text: string) => text.toLowerCase().normalize('NFC');

function patternOf(written: string): string {
  const parts = folded(written).split(/[\\/]/);
  return parts
    .map((part) => part.trim())
    .filter((part) => part !== '' && part !== '.')
    .join('/');
}

/**
 * Whether a pattern covers a path from its source, by matching it or a folder above it.
 * A rule only narrows, so wherever a pattern could be read in two ways, both count.
 */
export function matcherOf(written: string, { copies = true } = {}): (path: string) => boolean {
  const pattern = patternOf(written);
  // In "Budget (final) [2026].xlsx" the brackets are part of the name.
  // In "{budgets, payroll}" the space is not.
  const tight = pattern.replace(/\{[^{}]*\}/g, (group) => group.replace(/ *([{,}]) */g, '$1'));
  const readings = [pattern, tight, pattern.replace(/[()[\]{}+@!|"$^]/g, '\\$&')];
  // A Drive pointer has no text. What its rule is meant for is the export that is saved beside it.
  const exports = readings.flatMap((reading) =>
    POINTER.test(reading) ? ['.*', ' - *.*'].map((end) => reading.replace(POINTER, end)) : [],
  );
  const globs = [...readings, ...exports].map((reading) => (pattern.includes('/') ? reading : `**/${reading}`));
  const isMatch = picomatch(globs, { dot: true, nonegate: true, windows: false, flags: 's' });
  return (path) => {
    const parts = folded(path).split('/');
    const prefixes = parts.map((_, depth) => parts.slice(0, depth + 1).join('/'));
    const originals = copies ? prefixes.map((prefix) => prefix.replace(COPY_MARKS, '')) : [];
    return [...new Set([...prefixes, ...originals])].flatMap(spellingsOf).some((spelling) => isMatch(spelling));
  };
}

function spellingsOf(path: string): string[] {
  const parts = path.split('/').map((part) => part.trim());
  const plain = parts.map(withoutNotionIds);
  if (plain.join('/') === path) return [path];
  const [folder, own] = [parts.slice(0, -1), parts.at(-1) ?? ''];
  const name = withoutNotionIds(own);
  // A Notion page is a file beside the folder of its subpages, and a database is written twice. One name means all.
  const twins = name === own ? [] : [own, name].map((file) => file.replace(/_all(?=\.\w+$)/, ''));
  const pages = twins.flatMap((file) => [file, posix.parse(file).name]);
  return [folder, plain.slice(0, -1)].flatMap((above) =>
    [own, name, ...pages].map((last) => [...above, last].join('/')),
  );
}

/** The pattern once for each choice in its braces. A slip in `{budgets,payrol}` would hide behind the other name. */
export function alternativesOf(written: string): string[] {
  return [...written.matchAll(/\{([^{}]*,[^{}]*)\}/g)].flatMap(({ 0: group, 1: choices = '', index }) =>
    choices.split(',').map((choice) => written.slice(0, index) + choice.trim() + written.slice(index + group.length)),
  );
}
