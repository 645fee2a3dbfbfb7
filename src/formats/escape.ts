import { splitAtLabels } from './typed-labels.js';

/** What would begin a heading, a quotation, a list, a rule, a code block or a table. */
const BLOCK_MARK = /^( ?)(?=[#>|]|[-+*](?: |$)|[-=_*:][-=_*:| ]*$|```|~~~)/gm;
const LIST_NUMBER = /^( ?\d{1,9})(?=[.)](?: |$))/gm;

/** Text without control characters, invisible joints, blank lines or runs of spaces. */
export function tidy(text: string): string {
  return text
    .replace(/[\u00ad\u200b\u2060\ufeff]/g, '')
    .replace(/[\s\p{Cc}]+/gu, (gap) => (/[\n\r]/.test(gap) ? '\n' : ' '))
    .trim();
}

export function oneLine(text: string): string {
  return tidy(text).replaceAll('\n', ' ');
}

/** Labels stay as typed, and any other comment stays text. */
export function escapeComments(text: string, escapeMore = (plain: string) => plain): string {
  return splitAtLabels(text)
    .map((piece) => (piece.isLabel ? piece.text : escapeMore(piece.text.replaceAll('<!--', '<\\!--'))))
    .join('');
}

/** What follows a label is escaped like the start of a line, which it may be once the label is gone. */
export function escapeLines(text: string): string {
  return escapeComments(text, (plain) => plain.replace(BLOCK_MARK, '$1\\').replace(LIST_NUMBER, '$1\\'));
}

export function escapeCell(text: string): string {
  return escapeComments(text).replaceAll('|', '\\|');
}
