import type { Summary } from './history-records.js';
import type { Input } from './records.js';
import type { Tables } from './store.js';

export const NO_SUMMARY: Summary = { askedAt: 0, people: {}, steps: 0, steppedAt: 0 };

export const TROUBLE_SHELF = 'trouble';

/** Each filter has a shelf of its own, in time order, so a page costs the same however many Works there are. */
export function shelfOf({ conversation = '', person = '' }: { conversation?: string; person?: string }): string {
  return `${conversation} ${person}`;
}

/** The summary of a Work that has been given this input. */
export function withInput(summary: Summary, input: Input | undefined): Summary {
  if (
    !input ||
    input.kind === 'deleted' ||
    input.kind === 'correction' ||
    input.kind === 'review' ||
    input.kind === 'goal'
  )
    return summary;
  const { author, at, destination } = input;
  return {
    ...summary,
    ...('thread' in destination && destination),
    askedAt: Math.max(summary.askedAt, at),
    people: { ...summary.people, [author]: Math.max(summary.people[author] ?? 0, at) },
  };
}

/** Stores a Work's summary, and moves it on the shelves where its place has changed. */
export function catalogue(tables: Tables, work: string, before: Summary | undefined, after: Summary): void {
  tables.summaries.put([work], after);
  const [was, is] = [before && placesOf(before), placesOf(after)];
  for (const [shelf, at] of was ?? []) if (is.get(shelf) !== at) tables.shelves.remove([shelf, at, work]);
  for (const [shelf, at] of is) if (was?.get(shelf) !== at) tables.shelves.put([shelf, at, work], { work, at });
}

function placesOf({ conversation, askedAt, people, trouble }: Summary): Map<string, number> {
  const places = new Map<string, number>();
  for (const [person, at] of [[undefined, askedAt] as const, ...Object.entries(people)]) {
    places.set(shelfOf({ person }), at).set(shelfOf({ conversation, person }), at);
  }
  return trouble ? places.set(TROUBLE_SHELF, trouble.at) : places;
}
