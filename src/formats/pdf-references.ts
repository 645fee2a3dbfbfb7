import { FileProblem } from '../sources/file-problem.js';
import { unreadable } from '../wording/formats.js';
import { textOf, type Line } from './pdf-lines.js';

const NOTE_MARK = /^(?:\d{1,3}(?![\d.,:])|[*†‡§]+|[ivx]+\b)/;
const LEADER = /(?: ?\.){4,} ?\d{1,4}$/;

/** A PDF does not say where a footnote ends, so one cannot be moved into the fence that calls it. */
export function refuseFencedFootnotes(lines: readonly Line[]): void {
  const called = new Set<string | undefined>();
  let inside: string[] = [];
  let fences = 0;
  for (const line of lines) {
    const text = textOf(line);
    if (called.has(NOTE_MARK.exec(text)?.[0])) throw new FileProblem(unreadable.fencedFootnote);
    const labels = text.split('<!--').length - 1;
    const closed = text.split(/<!--\s*\//).length - 1;
    if (fences > 0 || labels > 0) inside.push(...line.raised.flatMap((marks) => marks.split(/, ?/)));
    fences += labels - 2 * closed;
    if (closed === 0) continue;
    for (const mark of inside) called.add(mark);
    inside = [];
  }
}

/** An entry in a contents list repeats a heading, which may be inside a fence. */
export function withoutContents(lines: readonly Line[]): Line[] {
  const bare = (text: string) => text.replace(/\s/g, '');
  const written = new Set(lines.map((line) => bare(textOf(line))));
  return lines.filter((line) => {
    const text = textOf(line);
    const leader = text.length < 500 && !text.includes('<!--') ? text.search(LEADER) : -1;
    return leader < 0 || !written.has(bare(text.slice(0, leader)));
  });
}
