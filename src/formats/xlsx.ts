import { NO_SAVED_VALUE, omissions } from '../wording/formats.js';
import type { Block } from './blocks.js';
import { builtInPattern, cellFormat, type CellFormat } from './cell-values.js';
import { sentences, type Reading } from './converted.js';
import { textBudget } from './limits.js';
import { child, isTrue, OfficeFile, type XmlElement } from './office.js';
import { SPANNED } from './table.js';
import { labelsInMargin, labelsOnly } from './typed-labels.js';

const MAX_COLUMNS = 16_384;
/** In a print header, the codes that style text. Any other code begins a section or stands for a field. */
const STYLE_CODE = /&(?:"[^"]*"|K[\dA-F+-]{6}|\d+|[BIUESXY])/g;

interface Workbook {
  file: OfficeFile;
  strings: string[];
  formats: CellFormat[];
  omitted: Set<string>;
  /** The labels in notes and print headers, which are otherwise left out. */
  margins: string[];
  spend: (chars: number) => void;
}

/** For a row, the last column of each merged cell by its first. */
type Spans = Map<Map<number, string>, Map<number | undefined, number>>;

export function readXlsx(bytes: Uint8Array): Reading {
  const file = new OfficeFile(bytes, 'XLSX');
  const strings = Array.from(file.elements(file.related(file.main, 'sharedStrings'), 'si'), stringOf);
  const book: Workbook = {
    file,
    strings,
    formats: formatsOf(file),
    omitted: new Set(),
    margins: [],
    spend: textBudget(),
  };
  const relations = file.relations(file.main);
  const blocks = [...file.elements(file.main, 'sheet')].flatMap(({ attributes: { name = '', state, id } }): Block[] => {
    if (state !== undefined && state !== 'visible') return [];
    const sheet = relations.get(id)?.target ?? '';
    for (const note of file.elements(file.related(sheet, 'comments'), 'text'))
      book.margins.push(labelsInMargin(stringOf(note).split('\n')));
    const rows = rowsOf(book, sheet);
    if (!rows.some((row) => row.length > 0)) return [];
    return [
      { kind: 'heading', level: 1, text: name },
      { kind: 'table', rows },
    ];
  });
  blocks.unshift({ kind: 'paragraph', text: book.margins.join('') });
  return { blocks, date: file.created(), omitted: sentences(book.omitted) };
}

function formatsOf(file: OfficeFile): CellFormat[] {
  const [properties] = file.elements(file.main, 'workbookPr');
  const lists = [...file.elements(file.related(file.main, 'styles'), 'numFmts', 'cellXfs')];
  const list = (name: string) =>
    lists.find((each) => each.name === name)?.children.map((each) => each.attributes) ?? [];
  const patterns = new Map(list('numFmts').map(({ numFmtId, formatCode }) => [numFmtId, formatCode]));
  return list('cellXfs').map(({ numFmtId }) =>
    cellFormat(patterns.get(numFmtId) ?? builtInPattern(Number(numFmtId)), isTrue(properties?.attributes.date1904)),
  );
}

function rowsOf(book: Workbook, sheet: string): string[][] {
  const hiddenColumns = new Uint8Array(MAX_COLUMNS);
  /** Each row's filled cells, by column. */
  const rows: Map<number, string>[] = [];
  const numbered = new Map<number, Map<number, string>>();
  const spans: Spans = new Map();
  let lastNumber = 0;
  for (const { name, attributes, children } of book.file.elements(
    sheet,
    'col',
    'row',
    'drawing',
    'mergeCell',
    'headerFooter',
  )) {
    const isHidden = isTrue(attributes.hidden) || Number(attributes.width ?? attributes.ht) === 0;
    if (name === 'drawing' && book.file.related(sheet, 'drawing')) book.omitted.add(omissions.pictures);
    if (name === 'col' && isHidden) hiddenColumns.fill(1, Number(attributes.min) - 1, Number(attributes.max));
    if (name === 'headerFooter') {
      for (const { text } of children)
        book.margins.push(labelsInMargin(text.replace(STYLE_CODE, '').split(/&[A-Z]|\n/)));
    }
    if (name === 'mergeCell') {
      const [from = '', to] = attributes.ref?.split(':') ?? [];
      const cells = numbered.get(Number(from.replace(/\D/g, '')));
      if (cells)
        spans.set(
          cells,
          (spans.get(cells) ?? new Map<number | undefined, number>()).set(columnOf(from), columnOf(to) ?? 0),
        );
    }
    if (name !== 'row') continue;

    const number = Number(attributes.r ?? lastNumber + 1);
    if (number > lastNumber + 1) rows.push(new Map());
    lastNumber = number;
    const cells = new Map<number, string>();
    let column = -1;
    /** From hidden cells. Each goes to the nearest visible cell that keeps it on the same side of the row's text. */
    let labels = '';
    let lastFilled = -1;
    for (const cell of children) {
      column = columnOf(cell.attributes.r) ?? column + 1;
      const value = valueOf(cell, book);
      if (isHidden || hiddenColumns[column]) labels += labelsOnly(value);
      else if (value.trim() !== '') {
        if (value === NO_SAVED_VALUE) book.omitted.add(omissions.formulas);
        book.spend(value.length + 3);
        cells.set((lastFilled = column), labels + value);
        labels = '';
      }
    }
    if (labels) cells.set(lastFilled, (cells.get(lastFilled) ?? '') + labels);
    if (cells.size > 0 || !isHidden) rows.push(cells);
    numbered.set(number, cells);
  }
  return gridOf(rows, spans);
}

/** Only the columns that hold something, so that a hidden one leaves no gap. */
function gridOf(rows: readonly Map<number, string>[], spans: Spans): string[][] {
  const columns = [...new Set(rows.flatMap((row) => [...row.keys()]))].toSorted((a, b) => a - b);
  const spend = textBudget();
  return rows.map((row) => {
    if (row.size === 0) return [];
    spend(columns.length * 3);
    let reach = -1;
    return columns.map((column) => {
      const value = row.get(column) ?? (column <= reach ? SPANNED : '');
      reach = spans.get(row)?.get(column) ?? reach;
      return value;
    });
  });
}

function columnOf(reference = ''): number | undefined {
  const letters = /^[A-Z]{1,3}/.exec(reference)?.[0].split('');
  return letters && letters.reduce((column, letter) => column * 26 + parseInt(letter, 36) - 9, 0) - 1;
}

function valueOf(cell: XmlElement, { strings, formats }: Workbook): string {
  const { t: type = 'n', s: style = 0 } = cell.attributes;
  const shown = formats[Number(style)] ?? String;
  if (type === 'inlineStr') return shown(stringOf(child(cell, 'is')));
  const saved = child(cell, 'v')?.text ?? '';
  if (saved === '') return child(cell, 'f') && !(type === 'str' && child(cell, 'v')) ? NO_SAVED_VALUE : '';
  if (type === 'b') return isTrue(saved) ? 'TRUE' : 'FALSE';
  if (type === 'd') return saved.replace(/T00:00:00(?:\.0+)?Z?$/, '');
  if (type === 'n') return shown(Number.isFinite(Number(saved)) ? Number(saved) : saved);
  const text = type === 's' ? strings[Number(saved)] : unescaped(saved);
  if (text === undefined) throw new Error('A shared string is missing');
  return shown(text);
}

/** Without phonetic guides, which are in `rPh`. */
function stringOf(item: XmlElement | undefined): string {
  const pieces = item?.children.map((piece) => (piece.name === 'r' ? child(piece, 't') : piece)) ?? [];
  return unescaped(pieces.map((piece) => (piece?.name === 't' ? piece.text : '')).join(''));
}

function unescaped(text: string): string {
  return text.replace(/_x([\dA-F]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
}
