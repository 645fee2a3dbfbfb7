import { FileProblem, resemblesAudience } from '../sources/file-problem.js';
import { unreadable } from '../wording/formats.js';

const COMMENT = /<!--+\s{0,80}(\/|end|begin|start)?[\s_-]{0,80}(\p{L}{1,20})([^<>]{0,400}?-->)?/giu;
/** "audience: finance", or a fence that a word processor has restyled. */
const CLAIM =
  /(?<!\p{L})(\p{L}{6,10})(?=["' ]{0,8}[:=][\s"'“‘[]{0,8}([\p{L}\p{N}_-]{1,64}(?:, ?[\p{L}\p{N}_-]{1,64}){0,8}))/gu;

export interface Piece {
  text: string;
  /** Whether it may have been meant as a fence. Whether it is a good one is for parseDocument to say. */
  isLabel: boolean;
}

/** Cuts a text at the labels typed into it. */
export function splitAtLabels(text: string): Piece[] {
  if (!text.includes('<!--')) return [{ text, isLabel: false }];
  const pieces: Piece[] = [];
  let at = 0;
  for (const { index, 0: written, 2: word = '', 3: rest } of text.matchAll(COMMENT)) {
    if (!resemblesAudience(word)) continue;
    if (rest === undefined) throw new FileProblem(unreadable.brokenLabel);
    pieces.push({ text: text.slice(at, index), isLabel: false }, { text: written.replace(/\s+/g, ' '), isLabel: true });
    at = index + written.length;
  }
  return [...pieces, { text: text.slice(at), isLabel: false }];
}

export function withoutLabels(text: string): string {
  return splitAtLabels(text)
    .map((piece) => (piece.isLabel ? '' : piece.text))
    .join('');
}

/**
 * All that is kept of hidden text. People hide a label to keep a page tidy, and still rely on it.
 * An audience that is no fence becomes a comment for which parseDocument withholds the file, if it names a real label.
 */
export function labelsOnly(hidden: string): string {
  const claimsIn = (text: string) =>
    [...text.matchAll(CLAIM)].flatMap(([, word = '', names]) =>
      resemblesAudience(word) ? [`<!-- audience ${names} -->`] : [],
    );
  return splitAtLabels(hidden)
    .flatMap(({ text, isLabel }) => (isLabel ? [text] : claimsIn(text)))
    .join('');
}

/** How many more fences a text opens than it closes. */
export function fencesOpened(text: string): number {
  return splitAtLabels(text)
    .filter((piece) => piece.isLabel)
    .reduce((sum, label) => sum + (/^<!-+\s*\//.test(label.text) ? -1 : Number(label.text.includes(':'))), 0);
}

/** Whether a text that is left out holds a fence, or is nothing but a line such as "audience: finance". */
export function isLabelLike(text: string): boolean {
  const [, word = ''] =
    /^(?:\W{0,8})(\p{L}+) ?:\s*\p{L}[\p{L}\p{N}_-]*(?:, ?[\p{L}\p{N}_-]+){0,8}\W{0,8}$/u.exec(text) ?? [];
  return resemblesAudience(word) || splitAtLabels(text).some((piece) => piece.isLabel);
}

/**
 * What is kept of a page header, a footer or a comment. A fence there would restrict nothing, so it is refused.
 * An audience among other words withholds the file as one in hidden text does.
 */
export function labelsInMargin(lines: readonly string[]): string {
  const text = lines.join(' ');
  if ([...lines, text].some(isLabelLike)) throw new FileProblem(unreadable.misplacedLabel);
  return labelsOnly(text);
}

/** A label in a page's footer comes last, where it would restrict nothing of what its author meant. */
export function endsWithOpening(markdown: string): boolean {
  const [label, rest] = splitAtLabels(markdown).slice(-2);
  return label !== undefined && rest !== undefined && /^[\s|]*$/.test(rest.text) && fencesOpened(label.text) > 0;
}
