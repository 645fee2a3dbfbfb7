import { holdsBankDetails } from '../access/bank-details.js';
import { perhapsUnder } from '../wording/formats.js';
import { isRow, overlap, textOf, type Line } from './pdf-lines.js';
import { namesBankColumn } from './table.js';

/** Words that name bank details, in a line that may be a table's header. */
export interface Caption {
  words: string;
  line: Line;
}

const LONG_NUMBER = /(?<!\w)\w{0,12}?\d(?:[ -]?\d){5,}\w*/g;
const SENTENCE_END = /\p{L}[.!?]$/u;
/** So many sentences with no long number among them show that a table is over. */
const SENTENCES = 3;

/** The caption that each line stands below. It is found without the columns, so it holds where they are misread. */
export function captionsOver(lines: readonly Line[], isHeading: (line: Line) => boolean): Map<Line, Caption> {
  const captions = new Map<Line, Caption>();
  let caption: Caption | undefined;
  let sentences = 0;
  for (const [at, line] of lines.entries()) {
    const [text, above] = [textOf(line), lines[at - 1]];
    const hasNumber = text.search(LONG_NUMBER) >= 0;
    const words = hasNumber ? undefined : bankWordsIn(line, above);
    if (hasNumber || words) sentences = 0;
    else if (!isRow(line) && SENTENCE_END.test(text)) sentences++;
    const beginsAnotherTable = above && isHeading(above) && isRow(line) && !/\d/.test(text) && caption?.line !== above;
    if (words) caption = { words, line };
    else if (beginsAnotherTable || sentences >= SENTENCES) caption = undefined;
    if (caption) captions.set(line, caption);
  }
  return captions;
}

/** Writes a caption beside each long number, where the search for bank details will see it. */
export function captioned(text: string, caption: Caption | undefined): string {
  if (!caption || holdsBankDetails(text)) return text;
  return text.replace(LONG_NUMBER, (number) =>
    holdsBankDetails(number, [caption.words]) ? perhapsUnder(caption.words, number) : number,
  );
}

function bankWordsIn(line: Line, above: Line | undefined): string | undefined {
  const text = textOf(line);
  const words = text.split(' ');
  const isTitled = words.length <= 6 || words.filter((word) => /^\p{Ll}/u.test(word)).length * 2 <= words.length;
  if (!isRow(line) && (!isTitled || SENTENCE_END.test(text.replace(/\bno\.$/i, '')))) return undefined;
  const pairs = words.slice(1).map((word, at) => `${words[at]} ${word}`);
  const wrapped = line.cells.flatMap((cell) => {
    const over = above?.cells.find((each) => overlap(each, cell) > 0)?.text.split(' ');
    const pair = `${over?.at(-1)} ${cell.text.split(' ')[0]}`;
    return over && !leavesNoDoubt(over.at(-1) ?? '') ? [pair] : [];
  });
  // "Savings" in a row of figures is an item, not a header.
  return (
    [...words, ...pairs, ...wrapped].find(leavesNoDoubt) ?? (/\d/.test(text) ? undefined : words.find(namesBankColumn))
  );
}

/** Whether words mark a number that does not follow them at once. */
function leavesNoDoubt(words: string): boolean {
  return holdsBankDetails('is at 12345678', [words]);
}
