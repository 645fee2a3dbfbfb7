import type { Outline } from '../machines/outline.js';
import { diagramOf } from './diagram.js';

export function toMermaid(outline: Outline): string {
  const { initial, states, arrows, everywhere } = diagramOf(outline);
  const lines = [
    ...states.filter(({ transient }) => transient).map(({ name }) => `state ${name} <<choice>>`),
    `[*] --> ${initial}`,
    ...arrows.map(({ source, target, labels }) => `${source} --> ${target}: ${labels.join(', ')}`),
    ...states
      .filter(({ stays }) => stays.length > 0)
      .map(({ name, stays }) => `${name} --> ${name}: ${stays.join(', ')}`),
    ...(everywhere.length > 0 ? [`note left of ${initial}: Every state takes ${everywhere.join(', ')}`] : []),
  ];
  return ['stateDiagram-v2', ...lines].join('\n  ');
}
