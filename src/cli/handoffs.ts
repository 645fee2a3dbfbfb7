import { ThreadworkError } from '../errors.js';
import { print } from '../fitting.js';
import { timeOf, type Change, type Entry, type Person, type TaskCells } from '../handoffs/handoff.js';
import type { Numbered } from '../handoffs/ledger.js';
import { openHandoffs } from '../handoffs/open.js';
import type { Paging, Reading } from '../handoffs/reading.js';
import { AGENT, OPERATOR } from '../wording/handoffs.js';
import { columns, localTime } from './looking.js';

const REQUEST_CHARS = 60;

export interface HandoffsOptions extends Paging {
  config: string;
  json?: boolean;
}

type Shown = ReturnType<typeof withFetches>;

/** Printing is not a fetch, and is not recorded as one. */
export async function handoffs(reference: string | undefined, options: HandoffsOptions): Promise<void> {
  const reader = openHandoffs(options.config);
  const report = (seen: object, lines: () => string[]) =>
    options.json ? console.log(JSON.stringify({ note: AGENT.material, ...seen }, null, 2)) : print(lines().join('\n'));
  try {
    await reader.read(async (reading) => {
      if (reference === undefined) {
        const { handoffs: found, next } = await reading.list(options);
        const shown = found.map((handoff) => withFetches(reading, handoff));
        return report({ handoffs: shown, next }, () => listing(shown, next));
      }
      const found = await reading.find(reference);
      if (!found) throw new ThreadworkError('not_found', OPERATOR.noSuchHandoff);
      const shown = withFetches(reading, found);
      report(shown, () => describe(shown));
    });
  } finally {
    await reader.close();
  }
}

function withFetches({ ledger }: Reading, handoff: Numbered) {
  const fetches = ledger
    .fetchesOf(handoff.id)
    .map((fetch) => ({ ...fetch, firstAt: timeOf(fetch.firstAt), lastAt: timeOf(fetch.lastAt) }));
  return { ...handoff, fetches };
}

function listing(shown: readonly Shown[], next?: string): string[] {
  const more = next === undefined ? [] : ['', OPERATOR.nextPage(next)];
  if (shown.length === 0) return next === undefined ? [OPERATOR.none] : more.slice(1);
  const rows = shown.map(({ id, revision, status, request, fetches }) => {
    const latest = new Map(fetches.map((fetch) => [fetch.consumer, `${fetch.consumer} (${fetch.revision})`]));
    const fetchedBy = [...latest.values()].join(', ') || OPERATOR.notFetched;
    const { where, by, text } = request;
    return [id, String(revision), status, where, nameOf(by), fetchedBy, text.slice(0, REQUEST_CHARS)];
  });
  return [...columns([['HANDOFF', 'REV', 'STATUS', 'WHERE', 'WHO', 'FETCHED BY (REV)', 'REQUEST'], ...rows]), ...more];
}

function describe({ id, revision, revisedAt, status, request, fetches, entries }: Shown): string[] {
  const head = columns([
    ['Handoff', id],
    ['Revision', `${revision}, since ${local(revisedAt)}`],
    ['Status', status],
    ['Where', `${request.where} ${request.link ?? ''}`],
    ...fetches.map((fetch) => ['Fetched', `revision ${fetch.revision} by ${fetch.consumer}, ${local(fetch.lastAt)}`]),
  ]);
  const lines = columns(entries.map((entry) => ['at' in entry ? local(entry.at) : '', entry.type, lineOf(entry)]));
  // Words are set off line by line, so that none can pass for an entry.
  const body = entries.flatMap((entry, index) => [
    lines[index] ?? '',
    ...('text' in entry && entry.text ? [entry.text.replace(/^/gm, '    | ')] : []),
  ]);
  return [...head, '', ...body];
}

function lineOf(entry: Entry): string {
  switch (entry.type) {
    case 'message':
      return joined(`${nameOf(entry.by)} in ${entry.where}`, entry.editedAt && 'edited', entry.state);
    case 'post':
      return joined(
        `${entry.kind} for ${nameOf(entry.for)}`,
        entry.delivery,
        entry.outdated && OPERATOR.outdated[entry.outdated],
        entry.corrections && `corrected by ${entry.corrections.map(({ by }) => nameOf(by)).join(' and ')}`,
      );
    case 'passage':
      return joined(entry.source, entry.heading, `revision ${entry.revision}`);
    case 'write':
      return joined(changeOf(entry.change), entry.result, entry.readBack && `read back: ${cellsOf(entry.readBack)}`);
    case 'proposal':
      return joined(
        ...entry.changes.map(changeOf),
        entry.decidedBy ? `${entry.state} by ${nameOf(entry.decidedBy)}` : entry.state,
        entry.state === 'open' && `for ${entry.deciders.map(nameOf).join(' or ')} to decide`,
      );
    case 'goal':
      return joined(`for ${nameOf(entry.requestedBy)}`, entry.state, entry.asked && `asked ${nameOf(entry.asked)}`);
    case 'follow_up':
      return joined(`for ${nameOf(entry.requestedBy)}`, entry.state, entry.dueAt && `due ${local(entry.dueAt)}`);
  }
}

function changeOf(change: Change): string {
  if (change.action === 'call') return `call ${change.tool} on ${change.server}`;
  return `${change.action} "${change.title ?? ''}" (${cellsOf(change.cells)})`;
}

function cellsOf({ assignees, ...others }: TaskCells): string {
  const cells = Object.entries({ ...others, assignees: assignees?.map(nameOf).join(' and ') });
  return cells.flatMap(([name, value]) => (value === undefined ? [] : [`${name} ${value ?? 'none'}`])).join(', ');
}

const joined = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join('; ');
const nameOf = ({ id, name }: Person) => name ?? id;
const local = (time: string) => localTime(Date.parse(time));
