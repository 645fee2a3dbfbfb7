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
  for (const { index, 1: word = '', 2: separator = '', 3: list = '' } of text.slice(start, end).matchAll(CLAIM)) {
    if (!resemblesAudience(word)) continue;
    const at = start + index;
    if (!/[:=]/.test(separator) && !/<!--\s*$/.test(text.slice(Math.max(0, at - 20), at))) continue;
    const names = list
      .toLowerCase()
      .split(',')
      .map((item) => /[\p{L}\p{N}]+(?:[_-][\p{L}\p{N}]+)*/u.exec(item)?.[0] ?? '');
    if (!lacking.some((label) => names.some((name) => distance(name, label) <= (label.length > 5 ? 1 : 0)))) continue;
    throw new FileProblem(
      'an audience counts only in front matter at the very top, or in a <!-- audience: label --> fence',
      lineAt(text, at),
    );
  }
}
