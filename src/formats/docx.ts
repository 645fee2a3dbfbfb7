import { footnote, omissions } from '../wording/formats.js';
import { flattened, linked, SPANNED_CELL, tableOf, type Block } from './blocks.js';
import { sentences, type Reading } from './converted.js';
import { switchAt, valueAt, WordStyles } from './docx-styles.js';
import { textBudget } from './limits.js';
import { child, descendants, OfficeFile, type XmlElement } from './office.js';
import { labelsInMargin, labelsOnly, withoutLabels } from './typed-labels.js';

/** Tracked deletions, and the second copy of a drawing that is kept for older programs. */
const UNSEEN = ['del', 'moveFrom', 'Fallback'];
const PICTURES = new Set(['blip', 'imagedata', 'chart', 'relIds', 'OLEObject', 'altChunk']);
const CHARACTERS = new Map([
  ['tab', ' '],
  ['ptab', ' '],
  ['br', '\n'],
  ['cr', '\n'],
  ['noBreakHyphen', '-'],
]);
const MAX_COLUMNS = 64;

interface Context {
  styles: WordStyles;
  /** The styles of the paragraphs and tables that the walk is in. */
  around: (string | undefined)[];
  notes: Map<string, XmlElement>;
  links: Map<string | undefined, { target: string }>;
  omitted: Set<string>;
  spend: (chars: number) => void;
}

/** Text, and whether it is hidden. */
type Run = [string, boolean];

export function readDocx(bytes: Uint8Array): Reading {
  const file = new OfficeFile(bytes, 'DOCX');
  const links = file.relations(file.main);
  const context: Context = {
    styles: new WordStyles(file),
    around: [],
    notes: new Map(),
    links,
    omitted: new Set(),
    spend: textBudget(),
  };
  for (const kind of ['footnote', 'endnote']) {
    for (const note of file.elements(file.related(file.main, `${kind}s`), kind)) {
      context.notes.set(`${kind}Reference ${note.attributes.id}`, note);
    }
  }
  const blocks: Block[] = [{ kind: 'paragraph', text: labelsInMargins(file) }];
  for (const element of file.elements(file.main, 'p', 'tbl', 'altChunk', ...UNSEEN)) {
    for (const block of blocksOf(element, context)) blocks.push(block);
  }
  return { blocks, date: file.created(), omitted: sentences(context.omitted) };
}

/** Page headers, footers and comments are left out, and a label there would go with them. */
function labelsInMargins(file: OfficeFile): string {
  const typed = ({ name, text, children }: XmlElement): string =>
    name === 't' ? text : (CHARACTERS.get(name) ?? children.map(typed).join('') + (name === 'p' ? '\n' : ''));
  return [...file.relations(file.main).values()]
    .filter(({ type }) => ['header', 'footer', 'comments'].includes(type))
    .map(({ target }) => labelsInMargin([...file.elements(target, 'p')].flatMap((each) => typed(each).split('\n'))))
    .join('');
}

function blocksOf(element: XmlElement, context: Context): Block[] {
  if (UNSEEN.includes(element.name)) return [];
  if (PICTURES.has(element.name)) context.omitted.add(omissions.pictures);
  if (element.name === 'p') return [paragraphOf(element, context)];
  if (element.name !== 'tbl') return element.children.flatMap((each) => blocksOf(each, context));

  const inside = { ...context, around: [...context.around, valueAt(element, 'tblPr', 'tblStyle')] };
  const blanks = (count: number, content: Block[] = []) =>
    Array.from({ length: Math.min(count, MAX_COLUMNS) }, () => content);
  const rows = descendants(element, 'tr').flatMap((row) => {
    if (child(row, 'trPr', 'del')) return [];
    const cells = descendants(row, 'tc').flatMap((cell) => {
      const isCovered = child(cell, 'tcPr', 'vMerge') && valueAt(cell, 'tcPr', 'vMerge') !== 'restart';
      const isGone = isCovered || child(cell, 'tcPr', 'cellDel');
      return [
        isGone ? [] : blocksOf(cell, inside),
        ...blanks(Number(valueAt(cell, 'tcPr', 'gridSpan')) - 1, SPANNED_CELL),
      ];
    });
    if (switchAt(row, 'trPr', 'hidden'))
      return [[[{ kind: 'paragraph', text: labelsOnly(flattened(cells.flat())) } as const]]];
    return [[...blanks(Number(valueAt(row, 'trPr', 'gridBefore'))), ...cells]];
  });
  return tableOf(rows);
}

function paragraphOf(paragraph: XmlElement, context: Context): Block {
  const inside = { ...context, around: [...context.around, valueAt(paragraph, 'pPr', 'pStyle')] };
  const text = textOf(paragraph.children.flatMap((each) => runsOf(each, inside)));
  if (isContentsEntry(paragraph)) return { kind: 'paragraph', text: labelsOnly(text) };
  return withoutLabels(text).trim() === ''
    ? { kind: 'paragraph', text }
    : { ...context.styles.roleOf(paragraph), text };
}

/** An entry in a contents list repeats a heading, which may be inside a fence. */
function isContentsEntry(paragraph: XmlElement): boolean {
  const isLinked = /^_Toc|^__RefHeading/.test(child(paragraph, 'hyperlink')?.attributes.anchor ?? '');
  const hasOwnText = paragraph.children.some((each) => each.name === 'r' && child(each, 't'));
  return /^(?:TOC|Contents)\d$/i.test(valueAt(paragraph, 'pPr', 'pStyle') ?? '') || (isLinked && !hasOwnText);
}

/** Word cuts runs anywhere, so hidden ones are joined before they are searched for labels. */
function textOf(runs: readonly Run[]): string {
  let text = '';
  let hidden = '';
  for (const [written, isHidden] of runs) {
    if (isHidden) hidden += written;
    else if (written !== '') [text, hidden] = [text + labelsOnly(hidden) + written, ''];
  }
  return text + labelsOnly(hidden);
}

function runsOf(element: XmlElement, context: Context): Run[] {
  const { name, attributes, children } = element;
  if (UNSEEN.includes(name) || name === 'pPr' || name === 'rPr') return [];
  if (name === 't') {
    context.spend(element.text.length);
    return [[element.text, false]];
  }
  if (name === 'r' && context.styles.hides(element, context.around)) {
    const unreported = { ...context, omitted: new Set<string>() };
    return children.flatMap((each) => runsOf(each, unreported)).map(([text]) => [text, true]);
  }
  if (PICTURES.has(name)) context.omitted.add(omissions.pictures);
  if (name === 'txbxContent') return [[`\n${flattened(blocksOf(element, context))}\n`, false]];
  // A note is put where it is called, so that it stays inside the fences around that place.
  const note = name.endsWith('noteReference') && context.notes.get(`${name} ${attributes.id}`);
  if (note) {
    const text = flattened(blocksOf(note, { ...context, notes: new Map() })).trim();
    return [[text && footnote(text), false]];
  }
  const character = CHARACTERS.get(name);
  if (character) return [[character, false]];
  const runs = children.flatMap((each) => runsOf(each, context));
  return name === 'hyperlink' ? [[linked(textOf(runs), context.links.get(attributes.id)?.target), false]] : runs;
}
