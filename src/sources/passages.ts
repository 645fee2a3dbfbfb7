import { Gate, Labelled } from '../access/gate.js';
import { sameLabels, union, type Clearance, type Label } from '../access/labels.js';
import type { Passage } from '../actors/sources.js';
import { parseMarkdown, textOf, type Span } from '../markdown.js';
import { breakPoint, digest, startOf } from '../text.js';
import { GAPS } from '../wording/sources.js';
import type { SourceDocument } from './document.js';
import { gap } from './gaps.js';
import { meetingNote } from './meetings.js';
import { visibleText } from './visible-text.js';

/** A few paragraphs: enough to stand alone, and few enough words to rank well. */
export const PASSAGE_CHARS = 1200;
const HEADING_CHARS = 200;

interface Heading {
  depth: number;
  text: string;
  labels: readonly Label[];
}

interface Section {
  headings: Heading[];
  blocks: { text: string; labels: readonly Label[] }[];
}

/** Cuts a document into passages. What the clearance may not read is removed first, so it cannot move a cut. */
export function passagesOf(document: SourceDocument, clearance: Clearance): Labelled<Passage>[] {
  const title = new Gate(clearance).admit(document.title);
  if (title === undefined) return [];
  const sections = sectionsOf(document, clearance, { depth: 0, text: title, labels: document.title.labels });
  const passages = sections.flatMap(({ headings, blocks }) => {
    const names = headings.map(({ text }) => startOf(text.replace(/\s+/g, ' ').trim(), HEADING_CHARS));
    const heading = [...new Set(names.filter(Boolean))].join(' > ');
    const note = [meetingNote(document.meeting, names.slice(1)), document.snapshot].filter(Boolean).join(' ');
    return packed(blocks).map(({ text, labels }) => {
      const origin = { source: document.name, revision: digest(`${heading}\n${text}${note && `\0${note}`}`) };
      const all = union(labels, ...headings.map((above) => above.labels));
      return new Labelled({ source: document.name, heading, text, ...(note && { note }) }, all, origin);
    });
  });
  const { name, omitted } = document;
  return omitted === undefined ? passages : [gap(name, GAPS.part(omitted), document.title.labels), ...passages];
}

function sectionsOf(document: SourceDocument, clearance: Clearance, title: Heading): Section[] {
  const visible = visibleText(document, clearance);
  let section: Section = { headings: [title], blocks: [] };
  const sections = [section];
  const nodes = visible.blocks.filter(({ type }) => type !== 'hr');
  for (const [index, node] of nodes.entries()) {
    if (node.type === 'heading') {
      const text = parseMarkdown(visible.text.slice(node.start, node.end)).map(textOf).join(' ');
      const heading = { depth: Number(node.token.tag.slice(1)), text, labels: visible.labelsOf(node) };
      section = { headings: [...section.headings.filter(({ depth }) => depth < heading.depth), heading], blocks: [] };
      sections.push(section);
      // A heading with nothing under it may be the whole fact: "Doors open at seven".
      const next = nodes[index + 1];
      const isBare = !next || (next.type === 'heading' && next.token.tag <= node.token.tag);
      if (!isBare && heading.text.length <= HEADING_CHARS) continue;
    }
    const spans = pieces(visible.text, node);
    // Each piece of a long table gets its header, or its cells would mean nothing.
    const header = node.type === 'table' && node.children[1] && { start: node.start, end: node.children[1].start };
    for (const [piece, span] of spans.entries()) {
      const repeats = header && piece > 0 && header.end - header.start < PASSAGE_CHARS / 2;
      const parts = repeats ? [header, span] : [span];
      const text = parts
        .map(({ start, end }) => visible.text.slice(start, end))
        .join('')
        .trimEnd();
      if (text) section.blocks.push({ text, labels: union(...parts.map((part) => visible.labelsOf(part))) });
    }
  }
  return sections;
}

function pieces(text: string, { start, end }: Span): Span[] {
  const spans: Span[] = [];
  for (let at = start; at < end;) {
    const length = breakPoint(text.slice(at, Math.min(end, at + PASSAGE_CHARS + 1)), PASSAGE_CHARS);
    spans.push({ start: at, end: (at += length) });
  }
  return spans;
}

/** Joins neighbours that fit together and have the same readers, so that open text is not restricted by its company. */
function packed(blocks: Section['blocks']): Section['blocks'] {
  const passages: Section['blocks'] = [];
  for (const block of blocks) {
    const last = passages.at(-1);
    const fits = last && last.text.length + block.text.length + 2 <= PASSAGE_CHARS;
    if (fits && sameLabels(last.labels, block.labels)) last.text += `\n\n${block.text}`;
    else passages.push({ ...block });
  }
  return passages;
}
