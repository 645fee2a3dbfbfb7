import { openConfig } from '../config/config.js';
import { createLog } from '../log.js';
import type { Cost } from '../persistence/spend-records.js';
import { viewSpend, type SpendView } from '../views/spend.js';
import { dollars, SPEND } from '../wording/spend.js';
import { columns, localTime, look, type LookOptions } from './looking.js';

export interface SpendOptions extends LookOptions {
  days: number;
}

export function spend(options: SpendOptions): Promise<void> {
  const { caps } = openConfig(options.config, createLog())();
  return look(options, (viewer) => viewSpend(viewer, caps, options.days), describe);
}

function describe({ today, days, people, works }: SpendView): string {
  const cells = ({ calls, tokens, unpriced, dollars: priced, reckoned }: Cost) => [
    ...[calls, tokens].map((count) => count.toLocaleString('en')),
    unpriced >= tokens ? '-' : dollars(priced),
    dollars(reckoned),
  ];
  const head = (first: string) => [first, 'Calls', 'Tokens', 'Cost', 'Towards caps'];
  const rows = [
    head('Day (UTC)'),
    ...days.map(({ day, cost }) => [day, ...cells(cost)]),
    [],
    head('Person'),
    ...people.map(({ name, cost, isAtCap }) => [
      `${name || 'nobody'}${isAtCap ? ' (at their cap)' : ''}`,
      ...cells(cost),
    ]),
    [],
    head('Work'),
    ...works.map(({ id, cost }) => [id, ...cells(cost)]),
  ];
  return [
    `Today: ${SPEND.today(today)}`,
    ...(today.pausedSince === undefined ? [] : [`Paused ${SPEND.paused(localTime(today.pausedSince))}`]),
    '',
    ...(days.length > 0 ? columns(rows) : [SPEND.none]),
    ...(days.some(({ cost }) => cost.unpriced > 0) ? ['', SPEND.unpriced] : []),
  ].join('\n');
}
