import { createHash } from 'node:crypto';

/** A short name for a text: 80 bits of its SHA-256, in hex. */
export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 20);
}

const BREAKS = ['\n\n', '\n', '. ', ' '];

/** Where to cut a text to at most `limit`: after a paragraph if one ends late enough, else a line, a sentence, a word. */
export function breakPoint(text: string, limit: number): number {
  if (text.length <= limit) return text.length;
  const head = text.slice(0, limit);
  for (const mark of BREAKS) {
    const at = head.lastIndexOf(mark);
    if (at > limit / 4) return at + mark.length;
  }
  return head.replace(/[\uD800-\uDBFF]$/, '').length;
}

/** Without control characters, so that a document cannot drive a terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '');
}

/** Plain words without `@name`. A longer name that begins alike, or an address that holds it, is left whole. */
export function withoutMention(words: string, name: string, { onlyLeading = false } = {}): string {
  const before = onlyLeading ? '^' : '(?<![\\p{L}\\p{N}])';
  const escaped = name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return words.replace(new RegExp(`${before}@${escaped}(?![._-]?[\\p{L}\\p{M}\\p{N}])`, 'gu'), '');
}
