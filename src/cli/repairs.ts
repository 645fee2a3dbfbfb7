import { shortId } from '../actors/routing/references.js';
import { listRepairs, type RepairPage, type RepairQuery, type RepairRow } from '../views/repair-list.js';
import { REPAIR_FACTS as FACTS, REPAIR_HISTORY } from '../wording/repairs.js';
import { columns, localTime, look, type LookOptions } from './looking.js';

export type RepairsOptions = LookOptions & RepairQuery;

export function repairs(options: RepairsOptions): Promise<void> {
  return look(
    options,
    (viewer) => listRepairs(viewer, options),
    (page) => describe(page, options),
  );
}

function describe({ repairs: items, next }: RepairPage, { all }: RepairQuery): string {
  if (items.length === 0) return all ? 'There are no repair items.' : 'No repair item is open.';
  return [...items.map(describeItem), ...(next ? [`For the next page, add: --after ${next}`] : [])].join('\n\n');
}

function describeItem(row: RepairRow): string {
  const { at, summary, work, conversation, thread, person, sources, code, status, dealtWith } = row;
  const facts = [
    ['Where', conversation ? `${conversation.name}, thread ${thread}` : work && 'By direct message'],
    ['Who', person?.name],
    ...sources.map((source) => [FACTS.sources, source]),
    [FACTS.code, code],
    [FACTS.filing, status],
    [FACTS.dealtWith, dealtWith && `${REPAIR_HISTORY.dealtWith(dealtWith.by.name)}, ${localTime(dealtWith.at)}`],
    ['More', work && `threadwork show ${shortId(work)}`],
  ].flatMap(([name = '', value]) => (value ? [[name, value]] : []));
  return [`${row.shortId}  ${localTime(at)}  ${summary}`, ...columns(facts).map((line) => `    ${line}`)].join('\n');
}
