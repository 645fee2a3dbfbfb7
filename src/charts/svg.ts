import { instance, type Graph } from '@viz-js/viz';
import type { Outline } from '../machines/outline.js';
import { diagramOf, type Diagram } from './diagram.js';

/** Graphviz knows the widths of this font's letters. */
const FONT = 'Helvetica';
const MUTED = '#5b6472';
/** The longest line of events inside a state. */
const LINE_CHARS = 20;

/** Laid out by Graphviz, with no network. A page can light `#state-NAME` and `#arrow-SOURCE-TARGET`. */
export async function toSvg(outline: Outline): Promise<string> {
  const { initial, states, arrows, everywhere } = diagramOf(outline);
  const graph: Graph = {
    name: outline.id,
    graphAttributes: {
      rankdir: 'LR',
      bgcolor: 'white',
      nodesep: 0.3,
      ranksep: 0.15,
      pad: 0.1,
      fontname: FONT,
      fontsize: 14,
      fontcolor: MUTED,
      label: everywhere.length > 0 ? `Every state takes: ${everywhere.join(', ')}` : '',
    },
    nodeAttributes: { shape: 'box', style: 'rounded,filled', fillcolor: '#f4f6f9', color: MUTED, fontname: FONT },
    edgeAttributes: { fontname: FONT, fontsize: 14, color: MUTED, fontcolor: MUTED, arrowsize: 0.7 },
    nodes: [
      { name: 'start', attributes: { id: 'start', shape: 'point', width: 0.1, fillcolor: MUTED } },
      ...states.map((state) => ({
        name: state.name,
        attributes: {
          id: `state-${state.name}`,
          label: { html: labelOf(state) },
          margin: '0.14,0.1',
          ...(state.transient && { style: 'rounded,filled,dashed' }),
        },
      })),
    ],
    edges: [
      { tail: 'start', head: initial },
      ...arrows.map(({ source, target, labels }) => ({
        tail: source,
        head: target,
        attributes: { id: `arrow-${source}-${target}`, label: labels.join('\n') },
      })),
    ],
  };
  const svg = (await instance()).renderString(graph, { format: 'svg' });
  return svg.slice(svg.indexOf('<svg')).trim();
}

function labelOf({ name, stays }: Diagram['states'][number]): string {
  const lines = stays.join(', ').match(new RegExp(`\\S.{0,${LINE_CHARS}}(?= |$)|\\S+`, 'g')) ?? [];
  const small = lines.map((line) => `<tr><td><font point-size="13" color="${MUTED}">${line}</font></td></tr>`);
  const title = `<tr><td cellpadding="2"><font point-size="18"><b>${name}</b></font></td></tr>`;
  return `<table border="0" cellspacing="0" cellpadding="0">${title}${small.join('')}</table>`;
}
