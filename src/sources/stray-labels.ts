import { distance } from 'fastest-levenshtein';
import type { Label } from '../access/labels.js';
import type { FencedRun } from './fences.js';
import { FileProblem, lineAt, resemblesAudience } from './file-problem.js';

/** "audience: finance" in any dress, or "audience finance" inside a comment. */
const CLAIM =
  /(?<!\p{L})(\p{L}{6,10})(?=(["'*_\\ ]{0,8}[:=]|\s)[\s"'“‘*_\\[-]{0,40}([\p{L}\p{N}][\p{L}\p{N}_, "'-]{0,200}))/gu;

/**
 * Throws if the text names a real label as its audience in a place where that is not read, such as front matter
 * below a title. Its author believes it restricted. "Audience: 300 people" names no label, and is only prose.
 */
export function refuseStrayLabel(text: string, { start, end, labels }: FencedRun, defined: readonly Label[]): void {
  const lacking = defined.filter((label) => !labels.includes(label));
  const namesLabel = (list: string) => {
    const names = list
      .toLowerCase()
      .split(',')
      .map((item) => /[\p{L}\p{N}]+(?:[_-][\p{L}\p{N}]+)*/u.exec(item)?.[0] ?? '');
    return lacking.some((label) => names.some((name) => distance(name, label) <= (label.length > 5 ? 1 : 0)));
  };
  const run = text.slice(start, end);
  const claim = [...claimsInProse(run), ...claimsInTables(run)].find(({ list }) => namesLabel(list));
  if (!claim) return;
  throw new FileProblem(
    'an audience counts only in front matter at the very top, or in a <!-- audience: label --> fence',
    lineAt(text, start + claim.at),
  );
}

interface Claim {
  at: number;
  list: string;
}

function* claimsInProse(text: string): Generator<Claim> {
  for (const { index: at, 1: word = '', 2: separator = '', 3: list = '' } of text.matchAll(CLAIM)) {
    if (!resemblesAudience(word)) continue;
    if (/[:=]/.test(separator) || /<!--\s*$/.test(text.slice(Math.max(0, at - 20), at))) yield { at, list };
  }
}

/** A cell under an "Audience" cell, as in a Notion database, or beside one, as on a cover page. */
function* claimsInTables(text: string): Generator<Claim> {
  const isAudience = (cell = '') => cell.length < 20 && resemblesAudience(cell.replace(/[*_:]/g, ''));
  let [column, rowEnd] = [-1, 0];
  for (const { index: at, 0: row } of text.matchAll(/^[ \t>]*\|.*/gm)) {
    const cells = row.split('|').map((cell) => cell.trim());
    if (at > rowEnd + 1) column = -1;
    rowEnd = at + row.length;
    const named = cells.findIndex(isAudience);
    // "Owner" beside it is far more often the next column's header.
    const list = named < 0 ? cells[column] : cells[named + 1]?.replace(/^\W*owner\W*$/i, '');
    // "Finance teams in small firms" is an audience in the ordinary sense.
    if (list && list.split(',').every((name) => !/\S\s+\S/.test(name))) yield { at, list };
    if (named >= 0) column = named;
  }
}
