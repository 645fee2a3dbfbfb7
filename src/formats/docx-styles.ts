import { child, isTrue, type OfficeFile, type XmlElement } from './office.js';

/** Styles are based on one another, and a damaged file may make a circle of them. */
const MAX_ANCESTORS = 20;

export type Role =
  { kind: 'paragraph' } | { kind: 'heading'; level: number } | { kind: 'item'; depth: number; number?: number };

export function valueAt(element: XmlElement | undefined, ...path: string[]): string | undefined {
  return child(element, ...path)?.attributes.val;
}

/** A switch is on if it is there with no value. */
export function switchAt(element: XmlElement | undefined, ...path: string[]): boolean | undefined {
  const found = child(element, ...path);
  return found && isTrue(found.attributes.val ?? 'true');
}

/** What a Word document's styles and lists make of its paragraphs and runs. */
export class WordStyles {
  readonly #styles = new Map<string | undefined, XmlElement>();
  readonly #lists = new Map<string | undefined, XmlElement>();
  readonly #listKinds = new Map<string | undefined, XmlElement>();
  /** The last number that each list gave at each depth. */
  readonly #counts = new Map<string, (number | undefined)[]>();

  constructor(file: OfficeFile) {
    for (const style of file.elements(file.related(file.main, 'styles'), 'style')) {
      this.#styles.set(style.attributes.styleId, style);
    }
    for (const list of file.elements(file.related(file.main, 'numbering'), 'num', 'abstractNum')) {
      if (list.name === 'num') this.#lists.set(list.attributes.numId, list);
      else this.#listKinds.set(list.attributes.abstractNumId, list);
    }
  }

  /** `around` are the styles of its paragraph and its table. */
  hides(run: XmlElement, around: readonly (string | undefined)[]): boolean {
    const isHiddenBy = (id: string | undefined) =>
      this.#ancestry(id)
        .map((style) => switchAt(style, 'rPr', 'vanish'))
        .find((isOn) => isOn !== undefined);
    return switchAt(run, 'rPr', 'vanish') ?? [valueAt(run, 'rPr', 'rStyle'), ...around].some(isHiddenBy);
  }

  /** Counts the paragraph if it is a list item, so ask once, in order, and only of visible ones. */
  roleOf(paragraph: XmlElement): Role {
    const holders = [paragraph, ...this.#ancestry(valueAt(paragraph, 'pPr', 'pStyle'))];
    const inherited = (...path: string[]) => holders.map((holder) => valueAt(holder, ...path)).find(Boolean);
    const name = inherited('name') ?? valueAt(paragraph, 'pPr', 'pStyle') ?? '';
    if (/^title$/i.test(name)) return { kind: 'heading', level: 1 };
    const level = Number(/^heading ?(\d)$/i.exec(name)?.[1] ?? Number(inherited('pPr', 'outlineLvl')) + 1);
    if (level >= 1 && level <= 9) return { kind: 'heading', level };
    const list = inherited('pPr', 'numPr', 'numId') ?? '0';
    const depth = Number(/^[0-8]$/.exec(inherited('pPr', 'numPr', 'ilvl') ?? '')?.[0] ?? 0);
    return list === '0' ? { kind: 'paragraph' } : { kind: 'item', depth, number: this.#next(list, depth) };
  }

  #next(id: string, depth: number): number | undefined {
    const atDepth = (parent: XmlElement | undefined) =>
      parent?.children.find(({ attributes }) => attributes.ilvl === String(depth));
    const list = this.#lists.get(id);
    const level = atDepth(this.#listKinds.get(valueAt(list, 'abstractNumId')));
    const counts = this.#counts.get(id) ?? [];
    const start = Number(valueAt(atDepth(list), 'startOverride') ?? valueAt(level, 'start')) || 1;
    counts[depth] = (counts[depth] ?? start - 1) + 1;
    this.#counts.set(id, counts.slice(0, depth + 1));
    return /^(?:bullet|none)$/.test(valueAt(level, 'numFmt') ?? 'bullet') ? undefined : counts[depth];
  }

  #ancestry(id: string | undefined): XmlElement[] {
    const styles: XmlElement[] = [];
    let style = id === undefined ? undefined : this.#styles.get(id);
    while (style && styles.push(style) < MAX_ANCESTORS) style = this.#styles.get(valueAt(style, 'basedOn') ?? '');
    return styles;
  }
}
