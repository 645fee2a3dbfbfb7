import { CsvError, parse } from 'csv-parse/sync';
import { FileProblem } from '../sources/file-problem.js';
import { unreadable } from '../wording/formats.js';
import type { Reading } from './converted.js';
import { textBudget } from './limits.js';

/** A comma comes last and loses a tie, since it is the likeliest to be part of a value. */
const DELIMITERS = ['\t', ';', ','];
const SAMPLE_CHARS = 64_000;
const QUOTED = /(^|[,;\t]) ?"(?:[^"]|"")*"/gm;
const LENIENT = { relax_column_count: true, relax_quotes: true, record_delimiter: '\n' };

export function readCsv(text: string, isTabbed: boolean): Reading {
  textBudget()(text.length);
  // What a service answers when it refuses a download.
  if (/^\s*(?:\[\s*)?\{\s*"/.test(text)) throw new FileProblem(unreadable.wrongKind('CSV'));
  const [hint = '', stated] = /^"?sep=(.)"?[,;\t]*\n/i.exec(text) ?? [];
  const body = text.slice(hint.length);
  const delimiter = stated ?? (isTabbed && body.includes('\t') ? '\t' : delimiterOf(body.slice(0, SAMPLE_CHARS)));
  return { blocks: [{ kind: 'table', rows: rowsOf(body, delimiter) }] };
}

function rowsOf(text: string, delimiter: string): string[][] {
  // Trimming on the right allows a space after a quoted value, and forbids a value such as: "Big" night.
  for (const rtrim of [true, false]) {
    try {
      return parse(text, { ...LENIENT, delimiter, ltrim: true, rtrim });
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
    }
  }
  throw new FileProblem(unreadable.openQuote);
}

/** The delimiter that splits the most rows, and splits them most evenly. */
function delimiterOf(sample: string): string {
  const lines = sample.replace(QUOTED, '$1x').split('\n');
  const scores = DELIMITERS.map((delimiter) => {
    const widths = lines.map((line) => line.split(delimiter).length).filter((width) => width > 1);
    const tally = new Map<number, number>();
    for (const width of widths) tally.set(width, (tally.get(width) ?? 0) + 1);
    return widths.length + Math.max(0, ...tally.values());
  });
  return DELIMITERS[scores.indexOf(Math.max(...scores))] ?? ',';
}
