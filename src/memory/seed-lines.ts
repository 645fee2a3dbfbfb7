// A seed in Markdown or text: one item for each bullet, or for each line that is no heading.
import { holdsBankDetails } from '../access/bank-details.js';
import { union, type Label } from '../access/labels.js';
import { splitAtFences } from '../sources/fences.js';
import { FileProblem } from '../sources/file-problem.js';
import { readFrontMatter } from '../sources/front-matter.js';
import { refuseStrayLabel } from '../sources/stray-labels.js';
import { isOnlyAMark, isWide, labelIn, labelled, TAG } from './seed-marks.js';
import { readRows, type Seed } from './seed-rows.js';

interface Line {
  text: string;
  /** From front matter and fences. */
  labels: Label[];
}

/** A heading or a bullet, which labels what is under it and may say what a bare number there is. */
interface Parent extends Line {
  depth: number;
  /** What it says of the items under it. "The gala" under "Cancelled" must not lose that. */
  context?: string;
  isBullet: boolean;
}

const BULLET = /^(?:[-*+•◦–]|\d{1,4}[.)])\s+(?:\[[ xX]\]\s+)?/;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[\s|:-]+$/;
/** Far more than a seed has. They bound the work on a file that is something else. */
const [MAX_LINES, MAX_LINE_CHARS] = [20_000, 2000];
/** Deeper than any heading. */
const [CAPTION_DEPTH, BULLET_DEPTH] = [7, 8];

/** Throws a FileProblem if a label cannot be read with certainty. `defined` are the real labels. */
export function readLines(text: string, defined: readonly Label[]): Seed[] {
  if (text.split('\n', MAX_LINES + 1).length > MAX_LINES) throw new FileProblem(`it has more than ${MAX_LINES} lines`);
  const seeds: Seed[] = [];
  let above: Label[] = [];
  let parents: Parent[] = [];
  /** The last line, if it restricted and was no item itself. */
  let mark: Parent | undefined;
  let table: Line[] = [];
  const add = (seed: Seed, own: readonly Label[]) => {
    const captions = parents.map((parent) => parent.text);
    const labels = union(seed.labels, own, ...parents.map((parent) => parent.labels));
    const whole = [...parents.flatMap(({ context }) => context || []), seed.text].join(': ');
    const hasBankDetails = seed.hasBankDetails || holdsBankDetails(seed.text, captions) || holdsBankDetails(whole);
    if (seed.text !== '') seeds.push({ ...seed, text: whole, labels, hasBankDetails });
  };
  const endTable = () => {
    const rows = table
      .filter((row) => /[^\s|:-]/.test(row.text))
      .map((row) =>
        row.text
          .trim()
          .split(/(?<!\\)\|/)
          .slice(1),
      );
    const fenced = union(...table.map(({ labels }) => labels));
    for (const seed of readRows(rows, defined)) add(seed, fenced);
    if (table.length > 0) mark = undefined;
    table = [];
  };

  for (const line of unwrapped(withLeadingPipes(linesOf(text, defined)))) {
    const written = line.text.trim();
    if (written === '') above = [];
    if (written.startsWith('|')) {
      table.push(line);
      continue;
    }
    endTable();
    if (!/[\p{L}\p{N}]/u.test(written)) continue;
    const hashes = /^(#{1,6})\s+/.exec(written)?.[1]?.length;
    const isBullet = BULLET.test(written);
    const isCaption = /:[*_]*$|^\*\*[^*]+\*\*$|^\[[^\]]+\]$/.test(written) || isOnlyAMark(written, defined);
    const isHeading = hashes !== undefined || (!isBullet && isCaption);
    const indent = line.text.replaceAll('\t', '    ').search(/\S/);
    const depth = hashes ?? (isHeading ? CAPTION_DEPTH : BULLET_DEPTH + indent + Number(isBullet));
    // A mark speaks for what comes straight after it, even at its own level.
    if (mark && !hashes) mark.depth = Math.min(mark.depth, depth - 0.5);
    const ended = parents.filter((parent) => parent.depth >= depth);
    parents = parents.filter((parent) => parent.depth < depth);
    const tagged = labelled(written.replace(hashes ? /^#+\s+/ : BULLET, ''), defined, isHeading);
    const isProse = !isHeading && !isBullet;
    const mayGoOn = isProse && tagged.labels.length === 0 && above.length > 0;
    const doubt = mayGoOn ? 'it may go on from the restricted line above it' : undefined;
    const isItem = !isHeading && !tagged.text.endsWith(':');
    if (isItem) add({ ...tagged, hasBankDetails: false, doubt }, line.labels);
    if (!mayGoOn) above = isHeading ? [] : tagged.labels.filter((one) => !isWide(one));
    // Captions have no levels, so one that names no audience may still be under the restriction before it.
    const mayBeUnder = isHeading && !hashes && tagged.labels.length === 0;
    const inherited = ended.flatMap((parent) => (mayBeUnder && (!parent.isBullet || indent > 0) ? parent.labels : []));
    // A line of prose restricts the bullets under it, and does not open them.
    const labels = [
      ...tagged.labels.filter((one) => !isProse || !isWide(one)),
      ...union(line.labels, inherited).filter((one) => !isWide(one)),
    ];
    const caption = tagged.text.replace(/^[*_]+|[*_:]+$/g, '');
    const isContext = !isProse && depth > 1 && !tagged.labels.includes(labelIn(caption));
    parents.push({ text: tagged.text, depth, labels, isBullet, context: isContext ? caption : undefined });
    const saysNoMore = !isItem || tagged.text === '' || isOnlyAMark(tagged.text, defined);
    mark = !hashes && saysNoMore && !tagged.labels.every(isWide) ? parents.at(-1) : undefined;
  }
  endTable();
  return seeds;
}

/** Markdown lets a table's rows go without them. */
function withLeadingPipes(lines: readonly Line[]): Line[] {
  let isTable = false;
  return lines.map((line, index) => {
    isTable = line.text.includes('|') && (isTable || TABLE_RULE.test(lines[index + 1]?.text ?? ''));
    const isBare = isTable && !/^\s*(?:\||#+\s)/.test(line.text);
    return isBare ? { ...line, text: `|${line.text}` } : line;
  });
}

/** Without front matter, fences and comments. A line has the labels of every part of it. */
function linesOf(text: string, defined: readonly Label[]): Line[] {
  const matter = readFrontMatter(text);
  // A table's own column of audiences is read.
  const prose = text.replace(/^[ \t]*\|.*/gm, (row) => ' '.repeat(row.length));
  const restricting = defined.filter((label) => !isWide(label));
  let line: Line = { text: '', labels: [] };
  const lines = [line];
  for (const run of splitAtFences(text, matter.end, matter.labels)) {
    refuseStrayLabel(prose, run, restricting);
    const pieces = text
      .slice(run.start, run.end)
      .replace(/<!--[^]*?(?:-->|$)/g, '')
      .split('\n');
    for (const [index, piece] of pieces.entries()) {
      if (index > 0) lines.push((line = { text: '', labels: [] }));
      line.text += piece;
      if (piece.trim()) line.labels = union(line.labels, run.labels);
    }
  }
  return lines;
}

/** Joins what an editor has wrapped, and gives an underlined heading its hashes. */
function unwrapped(lines: readonly Line[]): Line[] {
  const joined: Line[] = [];
  for (const line of lines) {
    const last = joined.at(-1);
    const [before, written] = [last?.text.trim() ?? '', line.text.trim()];
    const isText = written !== '' && !BULLET.test(written) && !/^[#|]/.test(written);
    const mayGoOn = before !== '' && !/^[#|]|:$/.test(before);
    const goesOn =
      (BULLET.test(before) && /^\s/.test(line.text)) ||
      (/^\p{Ll}/u.test(written) && /^\p{Lu}.{50,}[^.!?]$/u.test(before.replace(BULLET, '').replace(TAG, '')));
    if (last && mayGoOn && !BULLET.test(before) && /^(?:=+|-{2,})$/.test(written))
      last.text = `${written.startsWith('=') ? '#' : '##'} ${before}`;
    else if (last && mayGoOn && isText && goesOn)
      Object.assign(last, { text: `${last.text} ${written}`, labels: union(last.labels, line.labels) });
    else joined.push({ ...line });
    if ((joined.at(-1)?.text.length ?? 0) > MAX_LINE_CHARS)
      throw new FileProblem(
        `a paragraph has more than ${MAX_LINE_CHARS} characters. Write one fact for each bullet or line`,
      );
  }
  return joined;
}
