import type { DefaultTreeAdapterTypes } from 'parse5';
import { attribute, type Element } from './html-hidden.js';
import { fencesOpened, splitAtLabels } from './typed-labels.js';

type Node = DefaultTreeAdapterTypes.Node;

export interface Footnotes {
  /** Each note, by the links that call it. */
  called: Map<Element, Element>;
  /** For each note, the labels of the fences that it stands in. */
  fences: Map<Node, string[]>;
}

const MARK = /^[[(]?(?:\d{1,3}|[*†‡§]+|[ivx]+|[a-z])[\])]?$/;
const NOTE_BLOCKS = /^(?:li|p|div|aside|dd)$/;

export function childrenOf(node: Node): Node[] {
  return 'childNodes' in node ? node.childNodes : [];
}

export function sourceOf(node: Node): string {
  return 'value' in node ? node.value : childrenOf(node).map(sourceOf).join('');
}

/** `elements` are all of the page's, in order. */
export function footnotesIn(root: Node, elements: readonly Element[], isHidden: (each: Element) => boolean): Footnotes {
  const places = new Map<string | undefined, number>();
  for (const [at, each] of elements.entries()) places.set(attribute(each, 'id'), at).set(attribute(each, 'name'), at);
  const called = new Map<Element, Element>();
  const fences = new Map<Node, string[]>();
  for (const [at, link] of elements.entries()) {
    const place = isReference(link) ? (places.get(fragmentOf(link)) ?? -1) : -1;
    const note = place > at ? noteAround(elements[place]) : undefined;
    if (!note || lineage(note).some(isHidden) || lineage(link).some((each) => each === note || fences.has(each)))
      continue;
    called.set(link, note);
    fences.set(note, []);
  }

  const open: string[] = [];
  let passed = '';
  const walk = (node: Node): void => {
    if (fences.has(node)) {
      for (const { text, isLabel } of splitAtLabels(passed)) {
        if (isLabel && fencesOpened(text) > 0) open.push(text);
        if (isLabel && fencesOpened(text) < 0) open.pop();
      }
      fences.set(node, [...open]);
      passed = '';
    }
    passed += 'value' in node ? node.value : 'data' in node ? `<!--${node.data}-->` : '';
    if (!['script', 'style', 'title'].includes(node.nodeName)) childrenOf(node).forEach(walk);
  };
  if (called.size > 0) walk(root);
  return { called, fences };
}

/** A contents list repeats headings, which may be inside a fence. Word processors write each entry as a paragraph. */
export function isContents(element: Element): boolean {
  if (!/^(?:nav|ul|ol|p)$/.test(element.tagName)) return false;
  const isEntry = (node: Node) => 'tagName' in node && fragmentOf(node) !== undefined && !isReference(node);
  const hasEntry = (node: Node): boolean => isEntry(node) || childrenOf(node).some(hasEntry);
  const hasMore = (node: Node): boolean =>
    'value' in node ? /[\p{L}\p{N}]/u.test(node.value) : !isEntry(node) && childrenOf(node).some(hasMore);
  return hasEntry(element) && (element.tagName === 'nav' || !hasMore(element));
}

/** The link from a note to where it is called. */
export function isBacklink(element: Element): boolean {
  if (fragmentOf(element) === undefined) return false;
  const text = sourceOf(element).trim();
  return MARK.test(text) || /^[↩↑^]/.test(text);
}

function isReference(link: Element): boolean {
  if (fragmentOf(link) === undefined) return false;
  if (/noteref|footnote-?ref/.test(`${attribute(link, 'role')} ${attribute(link, 'class')}`)) return true;
  return MARK.test(sourceOf(link).trim());
}

function fragmentOf(element: Element): string | undefined {
  return element.tagName === 'a' ? /^#([^/!].*)/.exec(attribute(element, 'href') ?? '')?.[1] : undefined;
}

/** The block that a link leads to. Word processors wrap the paragraphs of each note in a `div`. */
function noteAround(target: Element | undefined): Element | undefined {
  if (!target || /^(?:h\d|section|table|figure)$/.test(target.tagName)) return undefined;
  const [block, parent] = lineage(target).filter(({ tagName }) => NOTE_BLOCKS.test(tagName) || /^h\d$/.test(tagName));
  if (!block || !NOTE_BLOCKS.test(block.tagName)) return undefined;
  if (block === target) return block;
  if (block.tagName === 'div' && !isBacklink(target)) return undefined;
  const isWrapper =
    parent?.tagName === 'li' || (parent && /^(?:ftn|edn|sd\w+note)\d+$/.test(attribute(parent, 'id') ?? ''));
  return block.tagName === 'p' && isWrapper ? parent : block;
}

/** An element and those around it, from the inside out. */
function lineage(element: Element): Element[] {
  const found = [element];
  for (let node = element.parentNode; node && 'tagName' in node; node = node.parentNode) found.push(node);
  return found;
}
