import { union, type Label } from '../access/labels.js';
import type { Span } from '../markdown.js';

/** A stretch of text with one set of labels. An empty one marks where something was taken out. */
export interface Run {
  text: string;
  labels: readonly Label[];
  /** What was taken out here ended with a line's end. */
  endedLine?: boolean;
}

/** What is left of a line once all its words have gone: a bullet, a number, a quote mark, a row's pipes. */
const HUSK = /^[ \t>|]*(?:[-*+]|\d+[.)])?[ \t|]*$/;
/** No husk is longer, and it keeps the work per hole small. */
const REACH = 200;

export function joined(runs: readonly Run[]): string {
  return runs.map((run) => run.text).join('');
}

export function hole({ text, labels }: Run): Run {
  return { text: '', labels, endedLine: text.endsWith('\n') };
}

/** Passes the text inside the spans through `change`. The spans are in order. */
export function within(runs: readonly Run[], spans: readonly Span[], change: (run: Run) => Run): Run[] {
  const pieces: Run[] = [];
  let next = 0;
  let offset = 0;
  for (const { text, labels } of runs) {
    let at = 0;
    for (let span = spans[next]; span && span.start < offset + text.length; span = spans[(next += 1)]) {
      const [start, end] = [Math.max(at, span.start - offset), Math.min(text.length, span.end - offset)];
      if (start < end)
        pieces.push({ text: text.slice(at, start), labels }, change({ text: text.slice(start, end), labels }));
      at = Math.max(at, end);
      if (span.end > offset + text.length) break;
    }
    pieces.push({ text: text.slice(at), labels });
    offset += text.length;
  }
  return pieces;
}

/** Closes the holes, so that no empty bullet, blank line or doubled space shows where one had been. */
export function closeUp(runs: readonly Run[]): Run[] {
  const text = joined(runs);
  const traces: Span[] = [];
  let offset = 0;
  for (const run of runs) {
    const trace = run.endedLine === undefined ? undefined : traceAt(text, offset, run.endedLine);
    if (trace && trace.start >= (traces.at(-1)?.start ?? 0)) traces.push(trace);
    offset += run.text.length;
  }
  return within(runs, traces, hole).filter((run) => run.text !== '');
}

function traceAt(text: string, at: number, endedLine: boolean): Span | undefined {
  const above = text.slice(Math.max(0, at - REACH), at);
  const below = text.slice(at, at + REACH);
  const before = above.slice(above.lastIndexOf('\n') + 1);
  const [after = ''] = below.split('\n', 1);
  const tookWholeLines = endedLine && before === '';
  if (tookWholeLines || HUSK.test(before + after)) {
    const [start, end] = tookWholeLines ? [at, at] : [at - before.length, at + after.length + 1];
    const followsBlank = start === 0 || text.startsWith('\n\n', start - 2);
    return { start, end: end + (followsBlank ? (/^\n*/.exec(text.slice(end, end + REACH))?.[0].length ?? 0) : 0) };
  }
  if (before === '') return { start: at, end: at + (/^ */.exec(after)?.[0].length ?? 0) };
  return /^(?:[ .,;:!?)]|$)/.test(after) ? { start: at - (/ *$/.exec(before)?.[0].length ?? 0), end: at } : undefined;
}

/** Finds the labels of any span of the joined text. */
export function labeller(runs: readonly Run[]): (span: Span) => Label[] {
  let offset = 0;
  const ends = runs.map(({ text }) => (offset += text.length));
  let first = 0;
  return ({ start, end }) => {
    // Spans are asked for nearly in order, so the last answer is a good place to begin.
    while (first > 0 && (ends[first - 1] ?? 0) > start) first -= 1;
    while ((ends[first] ?? Infinity) <= start) first += 1;
    let last = first;
    while ((ends[last] ?? Infinity) < end) last += 1;
    return union(runs.slice(first, last + 1).flatMap((run) => (run.text === '' ? [] : run.labels)));
  };
}
