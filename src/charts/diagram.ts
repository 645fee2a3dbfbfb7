import type { Outline, OutlinedTransition } from '../machines/outline.js';

export interface Arrow {
  source: string;
  target: string;
  labels: string[];
}

/** A chart as it is drawn. An arrow for each transition would be unreadable, so those between two states share one. */
export interface Diagram {
  initial: string;
  /** `stays` are the events that it takes without going anywhere else. */
  states: (Outline['states'][number] & { stays: string[] })[];
  arrows: Arrow[];
  /** The events that every state takes. */
  everywhere: string[];
}

export function diagramOf({ id, initial, states, transitions }: Outline): Diagram {
  const between = (from: string, to: string) => [
    ...new Set(transitions.filter(({ source, target = source }) => source === from && target === to).map(labelOf)),
  ];
  const names = states.map(({ name }) => name);
  return {
    initial,
    states: states.map((state) => ({ ...state, stays: between(state.name, state.name) })),
    arrows: names
      .flatMap((source) => names.map((target) => ({ source, target, labels: between(source, target) })))
      .filter(({ source, target, labels }) => source !== target && labels.length > 0),
    everywhere: between(id, id),
  };
}

function labelOf({ event, guard = 'else' }: OutlinedTransition): string {
  return event === 'always' ? `[${guard}]` : event;
}
