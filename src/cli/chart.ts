import { chartNamed } from '../charts/charts.js';
import { toMermaid } from '../charts/mermaid.js';
import { toSvg } from '../charts/svg.js';

export interface ChartOptions {
  format: 'mermaid' | 'svg' | 'json';
}

export async function chart(name: string, { format }: ChartOptions): Promise<void> {
  const outline = chartNamed(name);
  if (format === 'json') console.log(JSON.stringify(outline, null, 2));
  else console.log(format === 'svg' ? await toSvg(outline) : toMermaid(outline));
}
