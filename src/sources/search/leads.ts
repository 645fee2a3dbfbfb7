import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { fold, termsOf } from '../../language/terms.js';
import { withoutAddresses, type Entry } from './corpus.js';

const INDEX_NAME = /(?:^|[^a-z])(?:index|readme|contents|toc)(?:$|[^a-z])/;
const LINK = /\]\(\s*(?:<([^>\n]+)>|((?:[^()\n"]|\([^()\n]*\))+))|\[\[([^\]|\n]+)|^\[[^\]\n]+\]: +(\S+)/gm;
const ITEM_START = /\n(?=\s*(?:\n|[-*+|]|\d+[.)] ))/;
/** A bare file name may have spaces in it, so this many words before its extension are tried. */
const NAME_WORDS = 8;
/** A long list on one subject must not fill the results. */
const LEADS_EACH = 3;

/** Follows index files and READMEs to the records that they name. Names are resolved as they are asked for. */
export class Leads {
  /** Sources by the last part of their key. */
  readonly #named = new Map<string, Set<string>>();

  set(source: string, isPresent: boolean): void {
    const name = posix.basename(keyOf(source));
    const sources = this.#named.get(name) ?? new Set();
    if (isPresent) sources.add(source);
    else sources.delete(source);
    if (sources.size > 0) this.#named.set(name, sources);
    else this.#named.delete(name);
  }

  /** The records that a passage names beside the words asked for. `weigh` says how much of the query some terms are. */
  from({ source, passage }: Entry, weigh: (terms: ReadonlySet<string>) => number): string[] {
    const key = keyOf(source);
    const isIndex = INDEX_NAME.test(posix.basename(key));
    if (!isIndex && !passage.text.includes('](')) return [];
    // A Notion page is the index of the folder that has its name.
    const namedIn = (text: string) =>
      this.#namedIn(text, posix.dirname(key)).filter(
        (record) => record !== source && (isIndex || keyOf(record).startsWith(`${key}/`)),
      );
    const heading = passage.heading.split(' > ').at(-1);
    const items = passage.text
      .split(ITEM_START)
      .flatMap((item) =>
        item.split('\n').filter((line) => namedIn(line).length > 0).length > 1 ? item.split('\n') : item,
      )
      .map((item) => ({ item, weight: weigh(new Set(termsOf(`${heading}\n${withoutAddresses(item)}`))) }))
      .toSorted((a, b) => b.weight - a.weight);
    const enough = (items[0]?.weight ?? 0) / 2;
    return [...new Set(items.flatMap(({ item, weight }) => (weight > enough ? namedIn(item) : [])))].slice(
      0,
      LEADS_EACH,
    );
  }

  #namedIn(text: string, folder: string): string[] {
    const linked = [...text.matchAll(LINK)].flatMap((link) => {
      const target = (link.slice(1).find(Boolean) ?? '').trim().replace(/[#?].*/, '');
      const notion = /^https:\/\/(?:[\w-]+\.)?notion\.(?:so|site)\/(?:.*\/)?(.+)/.exec(target)?.[1];
      return !notion && /^[a-z]+:/i.test(target) ? [] : this.#resolve(unescape(notion ?? target), folder);
    });
    const prose = withoutAddresses(text).replaceAll('\\_', '_');
    const bare = [...prose.matchAll(/(?<=\S)\.[a-z][a-z\d]{1,7}\b(?!\.\w)/gi)].flatMap(({ 0: extension, index }) => {
      const words = prose
        .slice(Math.max(0, index - 200), index)
        .split(/\s/)
        .slice(-NAME_WORDS);
      const names = words.map(
        (_, n) =>
          words
            .slice(n)
            .join(' ')
            .replace(/^.*[|`*"“[]|^[('‘]/, '') + extension,
      );
      return names.map((name) => this.#resolve(name, folder)).find((records) => records.length > 0) ?? [];
    });
    return [...linked, ...bare];
  }

  /** The record at that path from the folder, or else the only one below the folder whose path ends that way. */
  #resolve(path: string, folder: string): string[] {
    const key = keyOf(path.replace(/\/$/, ''));
    const sources = [...(this.#named.get(posix.basename(key)) ?? [])].toSorted();
    const exact = sources.filter((source) => keyOf(source) === posix.join(folder, key));
    const sameKind = exact.filter((source) => fold(posix.extname(source)) === fold(posix.extname(path)));
    if (exact.length > 0) return sameKind.length > 0 ? sameKind : exact;
    const below = sources.filter((source) => {
      const own = keyOf(source);
      return (folder === '.' || own.startsWith(`${folder}/`)) && `/${own}`.endsWith(posix.join('/', key));
    });
    return below.length === 1 ? below : [];
  }
}

/** A path without its case, its extension, Notion's hex suffixes, or the choice of what parts its words. */
function keyOf(path: string): string {
  return fold(path)
    .replace(/\.[a-z][a-z\d]{1,7}$/, '')
    .replace(/[ -][\da-f]{32}(?=\/|$)/g, '')
    .replace(/[\s_-]+/g, ' ');
}
