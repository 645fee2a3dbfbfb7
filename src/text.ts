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
  return startOf(head, limit).length;
}

/** At most `limit` UTF-16 units. Half a surrogate pair is left off, since it is no character and UTF-8 cannot hold it. */
export function startOf(text: string, limit: number): string {
  return text.slice(0, limit).replace(/[\uD800-\uDBFF]$/, '');
}

/** The largest pieces that fit, cut at the first of `cuts` that will do. `lastResort` takes a run that none can cut. */
export function piecesOf(
  text: string,
  fits: (piece: string) => boolean,
  [cut, ...finer]: readonly RegExp[],
  lastResort: (run: string) => string[],
): string[] {
  if (fits(text)) return [text];
  return cut ? text.split(cut).flatMap((piece) => piecesOf(piece, fits, finer, lastResort)) : lastResort(text);
}

/** The pieces in order, each joined to the one before while they still fit. */
export function packed(pieces: readonly string[], fits: (part: string) => boolean, between = ''): string[] {
  const parts: string[] = [];
  for (const piece of pieces) {
    const joined = parts.at(-1) + between + piece;
    if (parts.length > 0 && fits(joined)) parts[parts.length - 1] = joined;
    else parts.push(piece);
  }
  return parts;
}

/** The three escapes that Slack and Telegram both ask for. */
export function escapeMarkup(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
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
