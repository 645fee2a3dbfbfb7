// Markdown as sentences for a voice to read.
import type { Reply } from '../../actors/channel.js';
import { parseMarkdown, rowsOf, textOf, urlOf, type MarkdownNode } from '../../markdown.js';
import { packed, piecesOf } from '../../text.js';
import { SPOKEN } from '../../wording/phone.js';
import { SIGNS } from '../../wording/signs.js';
import { FILE_ENDING, inline, KEYCAP, LINE_BREAK, numbersOf, withHeadings } from '../plain-text.js';

/** About half a minute of speech, and a tenth of what Twilio's Say takes. */
export const PART_CHARS = 400;

/** With no scheme, only a host in lower case: "incl.VAT/tips" and "Node.js/Go" are words. */
const ADDRESS = new RegExp(
  String.raw`(?:\b[a-zA-Z][a-zA-Z\d+]{1,15}://|\bwww\.|(?<![\w@.-])(?:[\w-]{1,63}\.){1,5}[a-z]{2,12}(?<!${FILE_ENDING})/)\S*[^\s.,;:!?)]`,
  'g',
);
const STARS = /(?:[⭐★]\uFE0F?){2,}/gu;
const SIGN = new RegExp(`[${[...SIGNS.keys()].join('')}]`, 'gu');
const PICTURES = /(?![©®™])\p{Extended_Pictographic}|\p{Emoji_Modifier}|\p{Regional_Indicator}|\uFE0F|\u200D/gu;
const JOB_ID = /^[\da-f]{4}$/;
/** Where a line that is too long for a part is broken, best first. */
const BREAKS = [/(?<=[.!?]) |(?<=。)/, /(?<=[,;:]) /, / /];
/** The last resort. A character may take two units. */
const CHARACTERS = new RegExp(`.{1,${PART_CHARS / 2}}`, 'gsu');

/** The sources' footer is left out: a list of file names is no use to the ear. */
export function speechOf({ markdown }: Reply): string[] {
  if (markdown.trim() === '') return [];
  const lines = parseMarkdown(markdown).flatMap(linesOf).flatMap(sentenceOf);
  const fits = (text: string) => text.length <= PART_CHARS;
  const pieces = lines.flatMap((line) => piecesOf(line, fits, BREAKS, (run) => run.match(CHARACTERS) ?? []));
  return lines.length > 0 ? packed(pieces, fits, ' ') : [SPOKEN.nothing];
}

function linesOf(node: MarkdownNode): string[] {
  const { type, token, children } = node;
  if (type === 'inline') return wordsOf(node).split('\n');
  if (type === 'fence' || type === 'code_block') return token.content.split('\n');
  if (type === 'table') return tableOf(node);
  if (type === 'bullet_list') return children.flatMap((item) => itemOf(item, ''));
  if (type !== 'ordered_list') return children.flatMap(linesOf);
  const numbers = numbersOf(children);
  return children.flatMap((item, index) => itemOf(item, `${numbers[index]}: `));
}

function itemOf(item: MarkdownNode, marker: string): string[] {
  const [first = '', ...rest] = linesOf(item);
  return [marker + first.replace(/^\[([ x])\] /i, (_, mark: string) => SPOKEN.task(mark !== ' ')), ...rest];
}

/** Each cell is said with its column's name, since a listener cannot look back at the heading. */
function tableOf(table: MarkdownNode): string[] {
  const [names = [], ...rows] = rowsOf(table).map((row) => row.map(cellOf));
  return rows.length === 0 ? [names.join(', ')] : rows.map((row) => withHeadings(row, names).join(', '));
}

/** A picture that is a cell's whole value is no decoration. */
function cellOf(cell: MarkdownNode): string {
  const words = wordsOf(cell).trim();
  return words && !audible(words) ? SPOKEN.emoji : words;
}

function wordsOf(node: MarkdownNode): string {
  const { type, token, children } = node;
  if (type.endsWith('break')) return '\n';
  if (type === 'image') return SPOKEN.picture(children.map(textOf).join(''));
  if (type === 'code_inline' && JOB_ID.test(token.content)) return token.content.toUpperCase().split('').join(' ');
  const words = children.length > 0 ? inline(children, wordsOf) : token.content;
  if (type === 's') return SPOKEN.struck(words);
  if (type !== 'link') return words;
  const href = urlOf(node);
  const [, contact] = /^(?:mailto|tel):([^?]+)/i.exec(href) ?? [];
  if (contact) return words.includes(contact) ? words : `${words}: ${contact}`;
  return words === '' || words === href ? SPOKEN.address : SPOKEN.linked(words);
}

function audible(line: string): string {
  return line
    .split(LINE_BREAK)
    .join(', ')
    .replace(ADDRESS, SPOKEN.address)
    .replace(KEYCAP, '$1')
    .replace(STARS, (run) => ` ${SPOKEN.stars(run.replaceAll('\uFE0F', '').length)} `)
    .replace(SIGN, (sign) => ` (${SIGNS.get(sign)}) `)
    .replace(PICTURES, ' ')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replace(/ (?=[,.](?: |$))/g, '')
    .trim();
}

/** A full stop makes the voice pause, which is all that sets one item off from the next. */
function sentenceOf(line: string): string[] {
  const words = audible(line);
  if (!/[\p{L}\p{N}]/u.test(words)) return [];
  return [/[.!?:;,。।؟！？]["'”’)]?$/.test(words) ? words : `${words}.`];
}
