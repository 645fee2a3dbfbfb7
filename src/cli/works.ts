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

function cellsOf(row: WorkRow): string[] {
  const { id, purpose, state, askedAt, place, people, attention, held, subject, goals, mergedInto } = row;
  const open = goals.filter(({ isOpen }) => isOpen);
  const others = people.length > PEOPLE_NAMED ? [`${people.length - PEOPLE_NAMED} more`] : [];
  const who = [...people.slice(0, PEOPLE_NAMED).map(({ name }) => name), ...others].join(', ');
  const notes = [
    attention && `! ${attention.summary}`,
    held,
    purpose,
    mergedInto && `Merged into ${mergedInto}`,
    ...open.map(({ status }) => status),
    subject?.slice(0, SUBJECT_CHARS),
  ];
  return [
    id,
    open.length > 0 ? `${state}+goal` : state,
    askedAt > 0 ? localTime(askedAt) : '',
    place,
    who,
    notes.filter(Boolean).join('. '),
  ];
}
