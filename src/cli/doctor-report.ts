import { styleText } from 'node:util';
import { STATUSES, type Status } from '../doctor/check.js';
import type { Result } from '../doctor/examine.js';
import { REPORT } from '../wording/doctor.js';

type Style = Parameters<typeof styleText>[0];

const STYLES: Record<Status, Style> = {
  failed: ['red', 'bold'],
  warning: 'yellow',
  unsettled: 'magenta',
  skipped: 'dim',
  ok: 'green',
  note: 'cyan',
};
const TITLE_CHARS = 17;
const MARK_CHARS = 11;
const MOST_CHARS = 120;
/** A folder of scans can have hundreds of findings that all say the same. */
const MOST_FINDINGS = 15;

export function describe({ title, findings }: Result): string {
  const isLong = findings.length > MOST_FINDINGS;
  // Where some must be left out, it is not the failures.
  const all = isLong ? findings.toSorted((a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status)) : findings;
  const lines = all.slice(0, MOST_FINDINGS).flatMap(({ status, what, fix }) => {
    const mark = paint(STYLES[status], REPORT.marks[status].padEnd(MARK_CHARS));
    const label = REPORT.fix(status);
    const fixes = fix === undefined ? [] : wrapped(`${label} ${fix}`);
    return [...wrapped(what), ...fixes.map((line, at) => (at ? line : line.replace(label, paint('bold', label))))].map(
      (line, at) => (at ? ' '.repeat(MARK_CHARS) : mark) + line,
    );
  });
  if (isLong) lines.push(' '.repeat(MARK_CHARS) + REPORT.more(findings.length - MOST_FINDINGS));
  return lines.map((line, at) => (at ? '' : title).padEnd(TITLE_CHARS) + line).join('\n');
}

export function heading(text: string): string {
  return `\n${paint('bold', text)}`;
}

export function countsOf(results: readonly Result[]): Record<Status, number> {
  const counts = { failed: 0, warning: 0, unsettled: 0, skipped: 0, ok: 0, note: 0 };
  for (const { status } of results.flatMap(({ findings }) => findings)) counts[status] += 1;
  return counts;
}

/** Only on a terminal, so that a line in a file can be searched for. A long path or address is left whole. */
function wrapped(text: string): string[] {
  if (!process.stdout.isTTY) return [text];
  const width = Math.max(30, Math.min(process.stdout.columns || MOST_CHARS, MOST_CHARS) - TITLE_CHARS - MARK_CHARS);
  return text.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, 'gu')) ?? [];
}

function paint(style: Style, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}
