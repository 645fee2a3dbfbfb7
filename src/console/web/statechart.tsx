import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Setup } from '../api.js';

interface StatechartProps {
  chart: Setup['chart'];
  state?: string;
  /** The transitions that led there. */
  via?: readonly string[];
}

export function Statechart({ chart, state, via = [] }: StatechartProps) {
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    // The one piece of markup that the page does not make itself. It is drawn from the machine, and holds no data.
    const drawing = new DOMParser().parseFromString(chart.svg, 'image/svg+xml').documentElement;
    for (const title of drawing.querySelectorAll('title')) title.remove();
    frame.current?.replaceChildren(drawing);
  }, [chart.svg]);

  useLayoutEffect(() => {
    const taken = chart.transitions.filter(({ id }) => via.includes(id));
    const parts = taken.flatMap(({ source, target }) => [`arrow-${source}-${target}`, `state-${target}`]);
    for (const part of frame.current?.querySelectorAll('.node, .edge') ?? []) {
      part.classList.toggle('lit', part.id === `state-${state}`);
      part.classList.toggle('taken', parts.includes(part.id));
    }
  });

  const label = `The ${chart.id} statechart${state ? `, in ${state}` : ''}`;
  return <div ref={frame} class="chart" role="img" aria-label={label} data-state={state} />;
}
