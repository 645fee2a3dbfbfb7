import { ThreadworkError } from '../errors.js';
import { WORK_STATES } from '../machines/work-protocol.js';
import { shelfOf, TROUBLE_SHELF } from '../persistence/catalogue.js';
import type { Viewer } from './viewer.js';
import { glanceAt, rowOf, TROUBLE_MS, type Glance, type WorkRow } from './work-row.js';

export const PAGE_SIZE = 25;
const MAX_PAGE_SIZE = 1000;

/** As a person writes it: a channel or a person is a name or an ID. */
export interface WorkQuery {
  state?: string;
  channel?: string;
  person?: string;
  limit?: string;
  /** The `next` of the page before. */
  after?: string;
}

export interface WorkPage {
  works: WorkRow[];
  /** How many that match, on any page, need attention. */
  attention: number;
  next?: string;
}

/**
 * Those that need attention, then the busy ones, then those that await a review, then the rest by their latest request.
 * The first three groups are sorted here. The rest, which is nearly all, is read a page at a time from the catalogue.
 */
export function listWorks(viewer: Viewer, query: WorkQuery): WorkPage {
  const { state, limit, skip, from, ...place } = parse(viewer, query);
  const pinned = pinnedWorks(viewer);
  const matches = ({ state: own, summary }: Glance) =>
    (state ?? own) === own &&
    (place.conversation ?? summary.conversation) === summary.conversation &&
    (place.person === undefined || Object.hasOwn(summary.people, place.person));
  const first = [...pinned.values()].filter(matches).toSorted(byUrgency);

  const shelf = shelfOf(place);
  const range = { newestFirst: true, limit: limit + pinned.size + 1, from: from && [shelf, ...from] };
  const resting = (state ?? 'idle') === 'idle' ? viewer.store.shelves.listIntact([shelf], range) : [];
  const candidates = [
    ...first.map(({ id }, index) => ({ id, cursor: String(index) })).slice(from ? Infinity : skip),
    ...resting.filter(({ work }) => !pinned.has(work)).map(({ work, at }) => ({ id: work, cursor: `${at}-${work}` })),
  ];
  return {
    works: candidates.slice(0, limit).map(({ id }) => rowOf(viewer, pinned.get(id) ?? glanceAt(viewer, id))),
    attention: first.filter(({ attention }) => attention).length,
    next: candidates[limit]?.cursor,
  };
}

function pinnedWorks(viewer: Viewer): Map<string, Glance> {
  const { unfinished, shelves } = viewer.store;
  const troubled = shelves.listIntact([TROUBLE_SHELF], { from: [TROUBLE_SHELF, viewer.parts.now() - TROUBLE_MS] });
  const ids = [...unfinished.keys([]).map(([id]) => String(id)), ...troubled.map(({ work }) => work)];
  return new Map(ids.map((id) => [id, glanceAt(viewer, id)]));
}

function byUrgency(a: Glance, b: Glance): number {
  return (
    Number(Boolean(b.attention)) - Number(Boolean(a.attention)) ||
    Number(a.state === 'awaiting_review') - Number(b.state === 'awaiting_review') ||
    b.summary.askedAt - a.summary.askedAt ||
    (a.id < b.id ? 1 : -1)
  );
}

function parse(viewer: Viewer, { state, channel, person, limit = String(PAGE_SIZE), after = '0' }: WorkQuery) {
  const known = WORK_STATES.find((one) => one === state?.trim().toLowerCase().replace(/[ -]/g, '_'));
  if (state && !known) usage(`The state must be one of: ${WORK_STATES.join(', ')}.`);
  if (!/^[1-9]\d*$/.test(limit) || Number(limit) > MAX_PAGE_SIZE) usage(`The limit must be 1 to ${MAX_PAGE_SIZE}.`);
  const [, position, work] = /^(\d{1,16})(?:-(\w{1,64}))?$/.exec(after) ?? usage('That is not the start of a page.');
  return {
    state: known,
    conversation: channel ? viewer.idOf('conversation', channel) : undefined,
    person: person ? viewer.idOf('person', person) : undefined,
    limit: Number(limit),
    skip: Number(position),
    from: work === undefined ? undefined : [Number(position), work],
  };
}

function usage(message: string): never {
  throw new ThreadworkError('bad_usage', message);
}
