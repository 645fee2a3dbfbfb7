// Bank details are withheld by the paragraph, list item or cell, and found by the words near them. JSON is one
// paragraph whose words are run together, so it is rewritten as a list with an item for each field.
import { holdsBankDetails, namesBankDetails } from '../access/bank-details.js';
import { printable } from '../text.js';

/** Well inside the depth at which the Markdown parser stops looking. */
const DEEPEST_INDENT = 16;
/** How many of the keys above a value may say what it is, as in `bank.accounts[0].number`. */
const NAMING_KEYS = 3;
const KEY_CHARS = 200;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
/** A key in running text, with any quotes: `"payee_account": "`. */
const KEY_IN_TEXT = /["']?\b([A-Za-z][\w-]{0,63})["']? {0,4}[:=] {0,4}["']?/g;

type Cell = string | boolean | null;

/** A result's text as lines of Markdown. They are made as they are asked for, so a huge result can be cut cheaply. */
export function* markdownLines(text: string): Generator<string, void> {
  const data = dataIn(text);
  if (data) return yield* fields(data, [], 0);
  for (const line of withColumnsNamed(linesOf(text))) {
    const record = dataIn(line);
    if (record) yield* ['', ...field('item', record, [], 0), ''];
    else yield spelled(line);
  }
}

function* fields(data: object, path: readonly string[], depth: number): Generator<string, void> {
  if (isTable(data)) return yield* table(data, path, indent(depth));
  for (const [key, value] of Object.entries(data)) {
    // Items are not numbered, since a missing number would show where one was withheld.
    if (Array.isArray(data)) yield* field('item', value, path, depth);
    else yield* field(oneLine(key), value, [...path, key.slice(0, KEY_CHARS)].slice(-NAMING_KEYS), depth);
  }
}

function* field(key: string, value: unknown, path: readonly string[], depth: number): Generator<string, void> {
  const bullet = `${indent(depth)}- `;
  const data = typeof value === 'string' ? dataIn(value) : value;
  if (typeof data === 'object' && data !== null) {
    yield `${bullet}${key}:${Object.keys(data).length === 0 ? ' (empty)' : ''}`;
    return yield* fields(data, path, depth + 1);
  }
  const text = String(value);
  const name = words(path.join(' '));
  const isDocument = /[\r\n]|<!--/.test(text);
  // How a document is laid out must not depend on a part of it that may be withheld.
  const isBank = isDocument ? holdsBankDetails(`${name}: 12345678`) : holdsBankDetails(`${name}: ${text}`);
  if (isBank) yield `${bullet}${name}: ${oneLine(text)}`;
  else if (!isDocument) yield `${bullet}${key}: ${spelled(oneLine(text))}`;
  else {
    yield* [`${bullet}${key}:`, ''];
    for (const line of withColumnsNamed(linesOf(text))) yield `${indent(depth)}  ${spelled(line)}`;
  }
}

/** Rows of cells, as a spreadsheet's API gives them. The first row may say what a column holds. */
function isTable(data: object): data is Cell[][] {
  const isRow = (row: unknown) => Array.isArray(row) && row.every((cell) => typeof cell !== 'object' || cell === null);
  return Array.isArray(data) && data.length > 0 && data.every(isRow);
}

function* table(rows: Cell[][], path: readonly string[], margin: string): Generator<string, void> {
  const width = rows.reduce((most, row) => Math.max(most, row.length), 1);
  // Title rows may stand above the header, so a column is named by any cell above that could name bank details.
  const names = Array.from({ length: width }, () => words(path.join(' ')));
  const line = (cells: string[]) => `${margin}| ${cells.join(' | ')} |`;
  yield '';
  for (const [index, row] of rows.entries()) {
    const cells = names.map((name, column) => {
      const text = oneLine(String(row[column] ?? '')).replaceAll('|', '\\|');
      if (text.length <= KEY_CHARS && namesBankDetails(words(text))) names[column] = words(text);
      return holdsBankDetails(`${name}: ${text}`) && !holdsBankDetails(text) ? `${name}: ${text}` : text;
    });
    yield line(cells);
    if (index === 0) yield line(names.map(() => '-'));
  }
  yield '';
}

/** In CSV text, a number under a header such as "Account" is given that name, which is what marks it. */
function* withColumnsNamed(lines: readonly string[]): Generator<string, void> {
  let names: string[] = [];
  for (const line of lines) {
    const cells = line.split(/([,;\t])/);
    const isHeader = cells.length > 1 && !/\d/.test(line) && line.length <= KEY_CHARS * 10;
    if (isHeader && cells.some((cell) => namesBankDetails(words(cell)))) names = cells.map(words);
    // A quoted comma shifts the columns, so any long number in the row is taken for the named one.
    const name = names.find(namesBankDetails);
    const isBank = (cell: string) =>
      holdsBankDetails(`${name}: ${cell.replaceAll('"', '')}`) && !holdsBankDetails(cell);
    yield name && cells.length > 1
      ? cells.map((cell) => (isBank(cell) ? `${name}: ${cell.replaceAll('"', '')}` : cell)).join('')
      : line;
  }
}

/** The line with its keys in words, if only that shows it to hold bank details. */
function spelled(line: string): string {
  const inWords = line.replace(KEY_IN_TEXT, (_, key: string) => `${words(key)}: `);
  return inWords !== line && holdsBankDetails(inWords) && !holdsBankDetails(line) ? inWords : line;
}

/** `payeeAccounts.account_no` is "payee account account no". */
function words(key: string): string {
  return oneLine(key)
    .replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[^\p{L}\p{N}]+/gu, ' ')
    .toLowerCase()
    .replace(/\b(account|card|iban|code)s\b/g, '$1')
    .trim();
}

/** The object or array that a text is. Numbers stay as written, since a long one would lose its last digits. */
function dataIn(text: string): object | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    JSON.parse(text);
    const data: unknown = JSON.parse(text.replace(STRING_OR_NUMBER, (at) => (at.startsWith('"') ? at : `"${at}"`)));
    return typeof data === 'object' && data !== null ? data : undefined;
  } catch {
    return undefined;
  }
}

function linesOf(text: string): string[] {
  return printable(text.replace(/\r\n?/g, '\n')).split('\n');
}

function oneLine(text: string): string {
  return linesOf(text).join(' ');
}

function indent(depth: number): string {
  return '  '.repeat(Math.min(depth, DEEPEST_INDENT));
}
