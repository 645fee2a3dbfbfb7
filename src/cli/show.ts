import type { TimelineEntry } from '../views/timeline.js';
import { viewWork, type WorkView } from '../views/work-view.js';
import { FACTS } from '../wording/change-views.js';
import { columns, localTime, look, type LookOptions } from './looking.js';

const NEW_AT_RECEIPT = [FACTS.readBack, FACTS.problem];

export function show(reference: string, options: LookOptions): Promise<void> {
  return look(options, (viewer) => viewWork(viewer, reference), describe);
}

function describe({ id, state, pending, conversation, thread, people, attention, timeline }: WorkView): string {
  const facts = [
    ['Work', id],
    ['State', pending > 0 ? `${state}, with ${pending} pending` : state],
    ['Where', conversation ? `${conversation.name}, thread ${thread}` : ''],
    ['Who', people.map(({ name }) => name).join(', ')],
    ['Attention', attention?.summary ?? ''],
  ];
  const lines = columns(timeline.map((entry) => [localTime(entry.at), entry.kind, lineOf(entry)]));
  // Words are set off line by line, so that none can pass for an entry.
  const history = lines.flatMap((line, index) => [
    line,
    timeline[index]?.text?.replace(/^/gm, '    | ') ?? [],
    columns(particularsOf(timeline[index])).map((fact) => `    ${fact}`),
  ]);
  return [...columns(facts.filter(([, value]) => value)), '', ...history.flat()].join('\n');
}

/** Each is printed once, where it is new. */
function particularsOf(entry: TimelineEntry | undefined): string[][] {
  if (entry?.kind === 'proposal' && entry.moment !== 'opened') return [];
  const facts = entry?.facts?.filter(({ name }) => entry.kind !== 'receipt' || NEW_AT_RECEIPT.includes(name)) ?? [];
  return facts.map(({ name, value, at }) => [name, value ?? (at === undefined ? '' : localTime(at))]);
}

function lineOf(entry: TimelineEntry): string {
  if (entry.kind !== 'transition') return entry.summary;
  return `${entry.from === entry.to ? entry.to : `${entry.from} -> ${entry.to}`} (${entry.event}): ${entry.summary}`;
}
