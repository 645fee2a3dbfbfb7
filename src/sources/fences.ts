import { sameLabels, union, type Label } from '../access/labels.js';
import type { Span } from '../markdown.js';
import { FileProblem, resemblesAudience } from './file-problem.js';
import { labelsIn } from './front-matter.js';

export interface FencedRun extends Span {
  labels: Label[];
}

/** The start of anything that may have been meant as a fence, even after an editor has escaped or restyled it. */
const ATTEMPT =
  /(?:<|&lt;)[\\!\s]{0,8}[-–—!][-–—\\\s]{0,80}(\/|end|begin|start)?[\s_-]{0,80}(\p{L}+)(?=(\s{0,80}[-–—\\:=>])?)/giu;
const FENCE = /<!--+\s*(\/?)\s*audience\s*(?::([^<>]{0,400}?))?--+>/iy;

/**
 * Cuts a text at its fences into runs, each with `base` and the labels of the fences around it.
 * Fences are found in the raw text, code blocks included, so no other markup can hide one.
 */
export function splitAtFences(text: string, from: number, base: readonly Label[]): FencedRun[] {
  const runs: FencedRun[] = [];
  const open: Label[][] = [];
  let at = from;
  let line = 1;
  let counted = 0;
  const endRun = (end: number) => {
    if (end > at || open.length > 0) runs.push({ start: at, end, labels: union(base, ...open) });
  };

  for (const attempt of text.matchAll(ATTEMPT)) {
    // "<!-- audience questions go here -->" is only a comment.
    const [, opener, word = '', punctuation] = attempt;
    if (!resemblesAudience(word) || !(opener ?? punctuation)) continue;
    line += text.slice(counted, attempt.index).split('\n').length - 1;
    counted = attempt.index;
    if (attempt.index < from) throw new FileProblem('a fence cannot stand in the front matter', line);
    FENCE.lastIndex = attempt.index;
    const [written, closes, names] = FENCE.exec(text) ?? [];
    if (written === undefined) {
      throw new FileProblem('a fence must read <!-- audience: label --> or <!-- /audience -->', line);
    }
    const [start, end] = withOwnLine(text, attempt.index, attempt.index + written.length);
    endRun(start);
    at = end;
    if (closes) close(open, names === undefined ? undefined : labelsIn(names, line), line);
    else open.push(labelsIn(names ?? '', line));
  }
  endRun(text.length);
  return runs;
}

function close(open: Label[][], named: Label[] | undefined, line: number): void {
  const innermost = open.pop();
  if (!innermost) throw new FileProblem('this fence closes, and none is open', line);
  if (named && !sameLabels(named, innermost))
    throw new FileProblem('this fence closes another label than the open one', line);
}

/** A fence that is alone on its line takes the line with it, so that it leaves no hole in a list or a table. */
function withOwnLine(text: string, start: number, end: number): [number, number] {
  const before = /(?:^|\n)([ \t>]*)$/.exec(text.slice(Math.max(0, start - 80), start))?.[1];
  const after = /^[ \t]*(?:\n|$)/.exec(text.slice(end, end + 80))?.[0];
  return before !== undefined && after !== undefined ? [start - before.length, end + after.length] : [start, end];
}
