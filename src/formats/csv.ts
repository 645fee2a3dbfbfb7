import { CsvError, parse } from 'csv-parse/sync';
import { FileProblem } from '../sources/file-problem.js';
import { unreadable } from '../wording/formats.js';
import type { Reading } from './converted.js';
import { textBudget } from './limits.js';

/** A comma comes last, since it is the likeliest to be part of a value. */
const DELIMITERS = ['\t', ';', ','];
const SAMPLE_CHARS = 64_000;
const LENIENT = { relax_column_count: true, relax_quotes: true, record_delimiter: '\n' };

export function readCsv(text: string, isTabbed: boolean): Reading {
  textBudget()(text.length);
  const [hint = '', stated] = /^"?sep=(.)"?[,;\t]*\n/i.exec(text) ?? [];
  const body = text.slice(hint.length);
  const delimiter = stated ?? (isTabbed && body.includes('\t') ? '\t' : delimiterOf(body.slice(0, SAMPLE_CHARS)));
  return { blocks: [{ kind: 'table', rows: rowsOf(body, delimiter) }] };
}

function rowsOf(text: string, delimiter: string): string[][] {
  try {
    return parse(text, { ...LENIENT, delimiter, ltrim: true });
  } catch (error) {
    throw error instanceof CsvError ? new FileProblem(unreadable.openQuote) : error;
  }
}

/** The delimiter that splits the most rows. */
function delimiterOf(sample: string): string {
  const scores = DELIMITERS.map((delimiter) => {
    const rows = parse(sample, { ...LENIENT, delimiter, ltrim: true, skip_records_with_error: true, to: 200 });
    const written = rows.filter((row) => row.some(Boolean));
    // A quotation mark left at the edge of a cell shows a cut in the wrong place.
    const split = written.filter((row) => row.length > 1 && !row.some((cell) => /^"|[,;\t]"/.test(cell)));
    return split.length * 2 >= written.length || delimiter === ',' ? split.length : 0;
  });
  const best = Math.max(...scores);
  return (best > 0 && DELIMITERS[scores.indexOf(best)]) || ',';
}
