import { print } from '../fitting.js';
import { statusOf, type Status } from '../health/status.js';
import { STATUS_LINES as SAY } from '../wording/operations.js';
import { SPEND } from '../wording/spend.js';
import { columns, localTime } from './looking.js';

export interface StatusOptions {
  config: string;
  json?: boolean;
  sources: boolean;
}

const EXIT = { attention: 2, stopped: 3 };
const LISTED = 20;
/** A wait longer than this is explained. */
const PATIENCE_MS = 2000;

export async function status({ config, json, sources }: StatusOptions): Promise<void> {
  const progress = setTimeout(() => process.stderr.isTTY && console.error(SAY.slow), PATIENCE_MS);
  const found = await statusOf(config, { readSources: sources }).finally(() => clearTimeout(progress));
  if (json) console.log(JSON.stringify(found, null, 2));
  else print(describe(found).join('\n'));
  if (!found.ok) process.exitCode = found.running ? EXIT.attention : EXIT.stopped;
}

function describe(found: Status): string[] {
  const { stuck, uncertain, withheld = [] } = found;
  const since = (at?: number) => (at === undefined ? '' : `since ${localTime(at)}`);
  return [
    SAY.headline(found),
    '',
    ...columns(facts(found).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]]))),
    ...section(SAY.stuck, stuck, (one) => [`${one.id} ${since(one.since)}`, one.advice]),
    ...section(SAY.uncertain, uncertain, (one) => [
      `${one.id} a ${one.what} of ${one.work}, ${since(one.since)}`,
      SAY.lookAt(one.where),
      one.advice,
    ]),
    ...section(SAY.withheld, withheld, (file) => [file]),
  ];
}

/** One line each. One with no value is left out. */
function facts(found: Status): [name: string, value: string | undefined][] {
  const { health, healthUrl, running, configurationError, storeError, trial, today, pending } = found;
  return [
    ['Slack', health && SAY.slack(health)],
    ['Store', storeError ?? (health && SAY.store(health))],
    ['Configuration', configurationError ? SAY.broken(configurationError) : SAY.loaded],
    ['Trial', trial === undefined ? undefined : SAY.trial(trial)],
    ['Paused', today?.pausedSince === undefined ? undefined : SPEND.paused(localTime(today.pausedSince))],
    ['Spent today', today && SPEND.today(today)],
    ['Pending', pending === undefined ? undefined : SAY.pending(pending, running)],
    ['Outbox', found.outbox && SAY.outbox(found.outbox)],
    ['Health', running ? SAY.endpoint(healthUrl, health !== undefined) : undefined],
  ];
}

function section<T>(title: (count: number) => string, items: readonly T[], linesOf: (item: T) => string[]): string[] {
  if (items.length === 0) return [];
  const lines = items
    .slice(0, LISTED)
    .flatMap((item) => columns(linesOf(item).map((line) => [line])).map((line, at) => `${at ? '    ' : '  '}${line}`));
  return ['', title(items.length), ...lines, ...(items.length > LISTED ? [SAY.more(items.length - LISTED)] : [])];
}
