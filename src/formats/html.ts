import { parse, type DefaultTreeAdapterTypes } from 'parse5';
import { FileProblem } from '../sources/file-problem.js';
import { footnote, omissions, unreadable } from '../wording/formats.js';
import { flattened, linked, SPANNED_CELL, tableOf, type Block } from './blocks.js';
import { dateIn, sentences, type Reading } from './converted.js';
import { attribute, hiddenBy, type Element } from './html-hidden.js';
import { childrenOf, footnotesIn, isBacklink, isContents, sourceOf, type Footnotes } from './html-references.js';
import { checkDepth, textBudget } from './limits.js';
import { fencesOpened, labelsOnly, withoutLabels } from './typed-labels.js';

type Node = DefaultTreeAdapterTypes.Node;
/** Text that runs on, or a block that ends it. */
type Flow = string | Block;

const BLOCKS = new Set(
  'address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure footer form header hr legend li main nav p pre section summary'.split(
    ' ',
  ),
);
const PICTURES = new Set(['img', 'embed']);
const DATE_NAMES = /^(?:date|created|dc(?:terms)?\.(?:date|created|issued)|article:published_time)$/i;
const MAX_SPAN = 100;
/** Ends the text before an element, even if the element is empty. */
const BREAK: Block = { kind: 'paragraph', text: '' };

interface Page {
  isHidden: (element: Element) => boolean;
  omitted: Set<string>;
  keepsLines: boolean;
  notes: Footnotes;
  spend: (chars: number) => void;
}

export function readHtml(html: string): Reading {
  const root = parse(html);
  const elements = elementsIn(root, 0, []);
  const named = (name: string) => elements.filter(({ tagName }) => tagName === name);
  const isHidden = hiddenBy(named('style').map(sourceOf).join('\n'));
  const notes = footnotesIn(root, elements, isHidden);
  const page: Page = {
    isHidden: (element) => isHidden(element) || notes.fences.has(element) || isContents(element),
    notes,
    spend: textBudget(),
    omitted: new Set(),
    keepsLines: false,
  };
  const blocks = blocksOf(root.childNodes.flatMap((node) => flowOf(node, page)));
  const asksForPassword = named('input').some((input) => attribute(input, 'type')?.toLowerCase() === 'password');
  if (asksForPassword && flattened(blocks).length < 1000) throw new FileProblem(unreadable.signIn);

  const title = named('title').find(({ parentNode }) => parentNode?.nodeName === 'head');
  const dated = named('meta').find((meta) =>
    DATE_NAMES.test(attribute(meta, 'name') ?? attribute(meta, 'property') ?? ''),
  );
  return {
    blocks,
    title: title && sourceOf(title),
    date: dateIn(dated && attribute(dated, 'content')),
    omitted: sentences(page.omitted),
  };
}

function elementsIn(node: Node, depth: number, found: Element[]): Element[] {
  checkDepth(depth);
  if ('tagName' in node) found.push(node);
  for (const each of childrenOf(node)) elementsIn(each, depth + 1, found);
  return found;
}

/** The labels in a comment, or in an element that is not shown. */
function labelsIn(node: Node): string {
  if ('data' in node) return labelsOnly(`<!--${node.data}-->`);
  if ('value' in node) return labelsOnly(node.value);
  return ['script', 'style', 'title'].includes(node.nodeName) ? '' : childrenOf(node).map(labelsIn).join('');
}

function flowOf(node: Node, page: Page): Flow[] {
  if ('value' in node) return [page.keepsLines ? node.value : node.value.replace(/\s+/g, ' ')];
  if (!('tagName' in node) || page.isHidden(node)) return [labelsIn(node)];
  const { tagName } = node;
  const note = page.notes.called.get(node);
  if (note) return [noteOf(note, page)];
  if (PICTURES.has(tagName)) page.omitted.add(omissions.pictures);
  if (tagName === 'br') return ['\n'];
  if (tagName === 'input' && attribute(node, 'type') === 'checkbox')
    return [attribute(node, 'checked') === undefined ? '[ ] ' : '[x] '];
  if (tagName === 'table') return tableIn(node, page);
  if (tagName === 'ul' || tagName === 'ol') return listIn(node, page);

  const inside = tagName === 'pre' ? { ...page, keepsLines: true } : page;
  const flow = node.childNodes.flatMap((each) => flowOf(each, inside));
  if (/^h[1-6]$/.test(tagName))
    return [{ kind: 'heading', level: Number(tagName[1]), text: flattened(blocksOf(flow)) }];
  if (BLOCKS.has(tagName)) return [BREAK, ...blocksOf(flow)];
  if (!flow.every((each) => typeof each === 'string')) return flow;
  const text = flow.join('');
  // Struck text would read as if it still held.
  if (tagName === 's' || tagName === 'strike') return [withoutLabels(text).trim() ? `~~${text}~~` : text];
  return [tagName === 'a' ? linked(text, attribute(node, 'href')) : text];
}

/** A note is put where it is called, so that it is inside the fences around that place as well as its own. */
function noteOf(note: Element, page: Page): string {
  const inside = { ...page, isHidden: (element: Element) => isBacklink(element) || page.isHidden(element) };
  const text = flattened(blocksOf(note.childNodes.flatMap((each) => flowOf(each, inside)))).trim();
  const fences = page.notes.fences.get(note) ?? [];
  const opened = fences.join('') + footnote(text);
  page.spend(opened.length);
  return opened + '<!-- /audience -->'.repeat(Math.max(0, fencesOpened(opened)));
}

function blocksOf(flow: readonly Flow[]): Block[] {
  const blocks: Block[] = [];
  let text = '';
  for (const each of [...flow, undefined]) {
    if (typeof each === 'string') {
      text += each;
      continue;
    }
    if (text.trim() !== '') blocks.push({ kind: 'paragraph', text });
    if (each && (each.kind === 'table' || each.text.trim() !== '')) blocks.push(each);
    text = '';
  }
  return blocks;
}

function listIn(list: Element, page: Page): Block[] {
  let next = parseInt(attribute(list, 'start') ?? '1') || 1;
  return list.childNodes.flatMap((node) => {
    const blocks = blocksOf(flowOf(node, page)).map((block) =>
      block.kind === 'item' ? { ...block, depth: block.depth + 1 } : block,
    );
    const [first, ...rest] = blocks;
    if (node.nodeName !== 'li' || first?.kind !== 'paragraph') return blocks;
    const isCounted = list.tagName === 'ol' && withoutLabels(first.text).trim() !== '';
    return [{ kind: 'item', depth: 0, text: first.text, number: isCounted ? next++ : undefined }, ...rest];
  });
}

function tableIn(table: Element, page: Page): Block[] {
  const isShown = (node: Node, names: RegExp): node is Element =>
    'tagName' in node && names.test(node.tagName) && !page.isHidden(node);
  const spanOf = (cell: Element, name: string) => Math.min(parseInt(attribute(cell, name) ?? '') || 1, MAX_SPAN);
  const captions: Block[] = [];
  const rows: Block[][][] = [];
  /** For each column, how many more rows a cell above covers. */
  let covered: number[] = [];
  for (const row of table.childNodes.flatMap((node) =>
    isShown(node, /^t(?:head|body|foot)$/) ? node.childNodes : [node],
  )) {
    if (!isShown(row, /^tr$/)) {
      const blocks = blocksOf(flowOf(row, page));
      if (rows.length === 0) captions.push(...blocks);
      else if (blocks.length > 0) rows.push([blocks]);
      continue;
    }
    const cells: Block[][] = [];
    let labels = '';
    for (const cell of row.childNodes) {
      if (!isShown(cell, /^t[dh]$/)) {
        labels += labelsIn(cell);
        continue;
      }
      while (covered[cells.length]) cells.push([]);
      const content = blocksOf([labels, ...cell.childNodes.flatMap((each) => flowOf(each, page))]);
      for (let span = 0; span < spanOf(cell, 'colspan'); span++)
        covered[cells.push(span === 0 ? content : SPANNED_CELL) - 1] = spanOf(cell, 'rowspan');
      labels = '';
    }
    rows.push(cells);
    if (labels) rows.push([blocksOf([labels])]);
    covered = covered.map((left) => Math.max(left - 1, 0));
  }
  return [...captions, ...(attribute(table, 'role') === 'presentation' ? rows.flat(2) : tableOf(rows))];
}
