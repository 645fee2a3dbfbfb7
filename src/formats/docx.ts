import { FileProblem } from '../sources/file-problem.js';
import { footnote, omissions, unreadable } from '../wording/formats.js';
import { flattened, linked, tableOf, type Block } from './blocks.js';
import { sentences, type Reading } from './converted.js';
import { switchAt, valueAt, WordStyles } from './docx-styles.js';
import { textBudget } from './limits.js';
import { child, descendants, OfficeFile, type XmlElement } from './office.js';
import { isLabelLike, labelsOnly, withoutLabels } from './typed-labels.js';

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
  refuseLabelsInMargins(file);
  const blocks: Block[] = [];
  for (const element of file.elements(file.main, 'p', 'tbl', 'altChunk', ...UNSEEN)) {
    for (const block of blocksOf(element, context)) blocks.push(block);
  }
  return { blocks, date: file.created(), omitted: sentences(context.omitted) };
}

/** Page headers, footers and comments are left out, and a label there would go with them. */
function refuseLabelsInMargins(file: OfficeFile): void {
  for (const { type, target } of file.relations(file.main).values()) {
    if (!['header', 'footer', 'comments'].includes(type)) continue;
    for (const paragraph of file.elements(target, 'p')) {
      const typed = descendants(paragraph, 't').map(({ text }) => text);
      if (isLabelLike(typed.join(''))) throw new FileProblem(unreadable.misplacedLabel);
    }
  }
}

function blocksOf(element: XmlElement, context: Context): Block[] {
  if (UNSEEN.includes(element.name)) return [];
  if (PICTURES.has(element.name)) context.omitted.add(omissions.pictures);
  if (element.name === 'p') return [paragraphOf(element, context)];
  if (element.name !== 'tbl') return element.children.flatMap((each) => blocksOf(each, context));

  const inside = { ...context, around: [...context.around, valueAt(element, 'tblPr', 'tblStyle')] };
  const blanks = (count: number) => Array.from({ length: Math.min(count, MAX_COLUMNS) }, (): Block[] => []);
  const rows = descendants(element, 'tr').flatMap((row) => {
    if (child(row, 'trPr', 'del')) return [];
    const cells = descendants(row, 'tc').flatMap((cell) => {
      const isCovered = child(cell, 'tcPr', 'vMerge') && valueAt(cell, 'tcPr', 'vMerge') !== 'restart';
      const isGone = isCovered || child(cell, 'tcPr', 'cellDel');
      return [isGone ? [] : blocksOf(cell, inside), ...blanks(Number(valueAt(cell, 'tcPr', 'gridSpan')) - 1)];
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
  return withoutLabels(text).trim() === ''
    ? { kind: 'paragraph', text }
    : { ...context.styles.roleOf(paragraph), text };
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
