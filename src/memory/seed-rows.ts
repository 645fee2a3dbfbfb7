// A seed as a table: one item for each row.
import { holdsBankDetails } from '../access/bank-details.js';
import { TEAM, union, type Label } from '../access/labels.js';
import { FileProblem } from '../sources/file-problem.js';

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
  labels: /^(?:labels?|audience|visibility|access|sensitivity|classification|privacy|scope)$/,
  author: /^(?:author|by|from|said by|added by)$/,
  date: /^(?:date|when|added|created)$/,
};
const SYNONYMS = new Map([['team-safe', TEAM]]);

/** A label as people write it. */
export function labelIn(written: string): Label {
  const name = written
    .trim()
    .toLowerCase()
    .replace(/[ -]only$/, '');
  return SYNONYMS.get(name.replace(/[ _]/, '-')) ?? name;
}

/** Rows above the header are titles. A single column needs no header. */
export function readRows(grid: readonly (readonly string[])[]): Seed[] {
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
  if (!header)
    return rows.map((row) => ({ text: row.join(''), labels: [], hasBankDetails: holdsBankDetails(row.join('')) }));

  const known = Object.values(COLUMNS).flatMap((pattern) => named(header, pattern));
  return rows.slice(top + 1).map((row) => {
    const cells = (pattern: RegExp) => named(header, pattern).flatMap((index) => row[index] || []);
    const [author, date] = [cells(COLUMNS.author)[0], cells(COLUMNS.date)[0]];
    // Another column may say what the fact is about, or that it is private, so it is kept in the text and looked at.
    const others = row.flatMap((cell, index) => (cell && !known.includes(index) ? [[header[index], cell]] : []));
    const text = [...cells(COLUMNS.text), ...others.map((pair) => pair.filter(Boolean).join(': '))].join('; ');
    const labels = cells(COLUMNS.labels).flatMap((cell) =>
      cell
        .split(/[,;|+/]/)
        .map(labelIn)
        .filter(Boolean),
    );
    const doubt = others.some(([name]) => !name)
      ? 'its row has more cells than the header'
      : others.some(
            ([name, cell]) =>
              /private|secret|confidential|restricted|sensitive/i.test(`${name} ${cell}`) &&
              !/^(?:no?|false|0)$/i.test(cell ?? ''),
          )
        ? 'another column may mark it as private'
        : undefined;
    return { text, labels: union(labels), hasBankDetails: holdsBankDetails(text), author, date, doubt };
  });
}
