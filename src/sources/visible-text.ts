import { Gate } from '../access/gate.js';
import { permits, union, type Clearance, type Label } from '../access/labels.js';
import { parseBlocks, type Block, type Span } from '../markdown.js';
import { bankSpans } from './bank-spans.js';
import type { SourceDocument } from './document.js';

interface Run {
  text: string;
  labels: readonly Label[];
}

/** A document as it would be if what a clearance may not read had never been written. */
export interface VisibleText {
  text: string;
  blocks: Block[];
  labelsOf(span: Span): Label[];
}

export function visibleText(document: SourceDocument, clearance: Clearance): VisibleText {
  const gate = new Gate(clearance);
  let runs = closeUp(document.runs.map((run) => ({ text: gate.admit(run) ?? '', labels: run.labels })));
  // A comment is hidden from the document's readers, so its author did not mean it for them.
  runs = closeUp(relabel(runs, commentsIn(joined(runs)), () => undefined));

  const text = joined(runs);
  const blocks = parseBlocks(text);
  const spans = bankSpans(text, blocks);
  if (permits(clearance, [document.bankLabel])) {
    return { text, blocks, labelsOf: labeller(relabel(runs, spans, (labels) => union(labels, [document.bankLabel]))) };
  }
  if (spans.length === 0) return { text, blocks, labelsOf: labeller(runs) };
  const rest = closeUp(
    relabel(
      runs,
      spans.map((span) => withOwnLines(text, span)),
      () => undefined,
    ),
  );
  return { text: joined(rest), blocks: parseBlocks(joined(rest)), labelsOf: labeller(rest) };
}

function joined(runs: readonly Run[]): string {
  return runs.map((run) => run.text).join('');
}

function commentsIn(text: string): Span[] {
  const spans: Span[] = [];
  for (let start = text.indexOf('<!--'); start >= 0;) {
    const end = text.indexOf('-->', start + 2) + 3;
    if (end < 3) break;
    spans.push(withOwnLines(text, { start, end }));
    start = text.indexOf('<!--', end);
  }
  return spans;
}

/** Widens a span that fills its lines to take their ends too, so that removing it leaves no empty line. */
function withOwnLines(text: string, { start, end }: Span): Span {
  const indent = /(?:^|\n)([ \t]*)$/.exec(text.slice(Math.max(0, start - 80), start))?.[1];
  return indent !== undefined && text[end] === '\n' ? { start: start - indent.length, end: end + 1 } : { start, end };
}

/** Gives the text inside the spans other labels, or, where `change` gives none, removes it. Spans are in order. */
function relabel(
  runs: readonly Run[],
  spans: readonly Span[],
  change: (labels: readonly Label[]) => Label[] | undefined,
): Run[] {
  let offset = 0;
  return runs.flatMap(({ text, labels }) => {
    const pieces: Run[] = [];
    let at = 0;
    for (const span of spans) {
      const [start, end] = [Math.max(at, span.start - offset), Math.min(text.length, span.end - offset)];
      if (start >= end) continue;
      const changed = change(labels);
      pieces.push(
        { text: text.slice(at, start), labels },
        { text: changed ? text.slice(start, end) : '', labels: changed ?? labels },
      );
      at = end;
    }
    offset += text.length;
    return [...pieces, { text: text.slice(at), labels }];
  });
}

/** Drops empty runs, and the doubled space or blank line that would show where one had been. */
function closeUp(runs: readonly Run[]): Run[] {
  const kept: Run[] = [];
  let tail = '\n\n';
  for (const { text, labels } of runs) {
    const doubled = tail === '\n\n' ? /^\n+/ : /\S $/.test(tail) ? /^ +/ : /^$/;
    const rest = text.replace(doubled, '');
    if (rest === '') continue;
    kept.push({ text: rest, labels });
    tail = (tail + rest).slice(-2);
  }
  return kept;
}

function labeller(runs: readonly Run[]): VisibleText['labelsOf'] {
  let offset = 0;
  const placed = runs.map(({ text, labels }) => ({ start: offset, end: (offset += text.length), labels }));
  return ({ start, end }) => union(placed.flatMap((run) => (run.start < end && run.end > start ? run.labels : [])));
}
