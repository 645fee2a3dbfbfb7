import type { Summary } from './history-records.js';
import { wantsTurn, type Input } from './input-records.js';
import type { Tables } from './store.js';

export const NO_SUMMARY: Summary = { askedAt: 0, people: {}, steps: 0, steppedAt: 0 };

const NOBODY = { askedAt: 0, people: {}, conversation: undefined, rooms: undefined };

export const TROUBLE_SHELF = 'trouble';
/** Its rows name goals, by the time that they failed. */
export const FAILED_GOALS_SHELF = 'failed_goals';

/** What decides a Work's places on the shelves. Most steps change none of it. */
const PLACING = ['askedAt', 'people', 'conversation', 'rooms', 'trouble', 'merged'] as const;

interface Filter {
  conversation?: string;
  person?: string;
  merged?: boolean;
}

/** Each filter has a shelf of its own, in time order, so a page costs the same however many Works there are. */
export function shelfOf({ conversation = '', person = '', merged }: Filter): string {
  return `${conversation} ${person}${merged ? ' merged' : ''}`;
}

/** For each conversation of a Work, when each person last asked there. */
export function roomsOf({ rooms, conversation, people }: Summary): NonNullable<Summary['rooms']> {
  return rooms ?? (conversation === undefined ? {} : { [conversation]: people });
}

/** The summary of a Work that has been given this input. */
export function withInput(summary: Summary, input: Input | undefined): Summary {
  // Only what a person said counts as asking.
  if (!input || !('revision' in input)) return summary;
  const { author, at, destination } = input;
  const asking = (people: Summary['people'] = {}) => ({ ...people, [author]: Math.max(people[author] ?? 0, at) });
  const known = roomsOf(summary);
  const rooms =
    'thread' in destination ? { ...known, [destination.conversation]: asking(known[destination.conversation]) } : known;
  return {
    ...summary,
    ...(Object.keys(rooms).length > 1 && { rooms }),
    ...('thread' in destination && destination),
    askedAt: Math.max(summary.askedAt, at),
    people: asking(summary.people),
  };
}

/** Who asked, where and when, worked out afresh for a Work that has gained or lost a thread's messages. */
export function recounted({ inputs }: Tables, work: string, summary: Summary): Summary {
  const asked = inputs.listIntact([work]).filter(wantsTurn);
  return asked.length > 0 ? asked.reduce(withInput, { ...summary, ...NOBODY }) : summary;
}

/** Stores a Work's summary, and moves it on the shelves where its place has changed. */
export function catalogue(tables: Tables, work: string, before: Summary | undefined, after: Summary): void {
  tables.summaries.put([work], after);
  if (before && PLACING.every((field) => before[field] === after[field])) return;
  const [was, is] = [before && placesOf(before), placesOf(after)];
  for (const [shelf, at] of was ?? []) if (is.get(shelf) !== at) tables.shelves.remove([shelf, at, work]);
  for (const [shelf, at] of is) if (was?.get(shelf) !== at) tables.shelves.put([shelf, at, work], { work, at });
}

function placesOf(summary: Summary): Map<string, number> {
  const { askedAt, people, trouble, merged } = summary;
  const places = new Map([[shelfOf({ merged }), askedAt]]);
  for (const [person, at] of Object.entries(people)) places.set(shelfOf({ person, merged }), at);
  for (const [conversation, there] of Object.entries(roomsOf(summary))) {
    places.set(shelfOf({ conversation, merged }), Math.max(0, ...Object.values(there)));
    for (const [person, at] of Object.entries(there)) places.set(shelfOf({ conversation, person, merged }), at);
  }
  return trouble ? places.set(TROUBLE_SHELF, trouble.at) : places;
}
