import { listWorks, type WorkPage, type WorkQuery } from '../views/work-list.js';
import type { WorkRow } from '../views/work-row.js';
import { columns, localTime, look, type LookOptions } from './looking.js';

const PEOPLE_NAMED = 2;
const SUBJECT_CHARS = 60;

export type WorksOptions = LookOptions & WorkQuery;

export function works(options: WorksOptions): Promise<void> {
  return look(options, (viewer) => listWorks(viewer, options), describe);
}

function describe(page: WorkPage): string {
  if (page.works.length === 0) return 'No Work matches.';
  const table = columns([['WORK', 'STATE', 'LAST ASKED', 'WHERE', 'WHO', 'NOTE'], ...page.works.map(cellsOf)]);
  return [...table, ...(page.next ? ['', `For the next page, add: --after ${page.next}`] : [])].join('\n');
}

function cellsOf({ id, kind, state, askedAt, conversation, people, attention, subject }: WorkRow): string[] {
  const others = people.length > PEOPLE_NAMED ? [`${people.length - PEOPLE_NAMED} more`] : [];
  const who = [...people.slice(0, PEOPLE_NAMED).map(({ name }) => name), ...others].join(', ');
  const notes = [
    attention && `! ${attention.summary}`,
    kind === 'notice' && 'A notice',
    subject?.slice(0, SUBJECT_CHARS),
  ];
  return [
    id,
    state,
    askedAt > 0 ? localTime(askedAt) : '',
    conversation?.name ?? '',
    who,
    notes.filter(Boolean).join('. '),
  ];
}
