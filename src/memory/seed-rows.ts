// A seed as a table: one item for each row.
import { holdsBankDetails } from '../access/bank-details.js';
import { union, type Label } from '../access/labels.js';
import { FileProblem } from '../sources/file-problem.js';
import { isOnlyAMark, isWide, labelIn, labelled, secrecyIn } from './seed-marks.js';

export interface Seed {
  text: string;
  labels: Label[];
  hasBankDetails: boolean;
  author?: string;
  date?: string;
  /** Why it may not be what its author meant. */
  doubt?: string;
}

const COLUMNS = {
  text: /^(?:text|facts?|memory|memories|items?|notes?|content|statement)$/,
  labels:
    /^(?:labels?|audience|visibility|access|sensitivity|classification|privacy|scope|readers?|permissions?|(?:who (?:can|may) (?:see|read|know|view)|(?:visible|restricted) to|shared? with)(?: it| this)?\??)$/,
  author: /^(?:author|by|from|said by|added by)$/,
  date: /^(?:date|when|added|created)$/,
};
const [YES, NO] = [/^(?:y(?:es)?|true|x|1|✓)$/i, /^(?:no?|false|0)$/i];

/** Rows above the header are titles. A single column needs no header. */
export function readRows(grid: readonly (readonly string[])[], defined: readonly Label[]): Seed[] {
  const rows = grid
    .map((row) => row.map((cell) => cell.replace(/\s+/g, ' ').trim()))
    .filter((row) => row.some(Boolean));
  const named = (row: readonly string[], pattern: RegExp) =>
    row.flatMap((cell, index) => (pattern.test(cell.toLowerCase().replace(/[*:]/g, '')) ? [index] : []));
  const isSingle = rows.every((row) => row.filter(Boolean).length === 1);
  const top = rows.findIndex(
    (row) => named(row, COLUMNS.text).length > 0 && (isSingle || row.filter(Boolean).length > 1),
  );
  const header = rows[top];
  if (!header && !isSingle)
    throw new FileProblem('a table needs a header row with a column called text, and may have label, author and date');
  const columns = header ?? [];
  const known = Object.values(COLUMNS).flatMap((pattern) => named(columns, pattern));
  const marksIn = (cell = '') => labelled(cell, defined).labels.filter((label) => !isWide(label));
  // "Owner" over a column of names is no label. Over a column of ticks it is.
  const marksOver = (name = '', cell = '') =>
    NO.test(cell) || (defined.includes(name.toLowerCase()) && !YES.test(cell)) ? [] : marksIn(name);
  // A title speaks for the whole table, and a row that is only a mark for the rest of it.
  let above = rows
    .slice(0, Math.max(top, 0))
    .flat()
    .flatMap((title) => labelled(title, defined, true).labels)
    .filter((label) => !isWide(label));

  return rows.slice(top + 1).map((row) => {
    const cells = (pattern: RegExp) => named(columns, pattern).flatMap((index) => row[index] || []);
    const [first = '', ...rest] = row.filter(Boolean);
    if (rest.length === 0 && isOnlyAMark(first, defined)) above = union(above, marksIn(first));
    const facts = (header ? cells(COLUMNS.text) : [first]).map((cell) => labelled(cell, defined));
    const [author, date] = [cells(COLUMNS.author)[0], cells(COLUMNS.date)[0]];
    // Another column may say what the fact is about, or that it is private, so it is kept in the text and looked at.
    const others = row.flatMap((cell, index) =>
      header && cell && !known.includes(index) ? [[header[index], cell]] : [],
    );
    const text = [...facts.map((fact) => fact.text), ...others.map((pair) => pair.filter(Boolean).join(': '))].join(
      '; ',
    );
    const labels = cells(COLUMNS.labels).flatMap((cell) =>
      cell
        .split(/[,;|+/]/)
        .map(labelIn)
        .filter(Boolean),
    );
    const marks = union(
      above,
      ...facts.map((fact) => fact.labels),
      ...others.flatMap(([name, cell]) => [marksIn(cell), marksOver(name, cell)]),
      marksIn(date),
      secrecyIn(author ?? ''),
    );
    const doubt = others.some(([name]) => !name) ? 'its row has more cells than the header' : undefined;
    return { text, labels: union(labels, marks), hasBankDetails: holdsBankDetails(text), author, date, doubt };
  });
}
