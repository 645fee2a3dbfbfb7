import { ThreadworkError } from '../errors.js';
import { WORK_STATES } from '../machines/work-protocol.js';
import { FAILED_GOALS_SHELF, roomsOf, shelfOf, TROUBLE_SHELF } from '../persistence/catalogue.js';
import { glanceAtGoal, workOfGoal } from './goal-row.js';
import type { Viewer } from './viewer.js';
import { glanceAt, rowOf, TROUBLE_MS, type Glance, type WorkRow } from './work-row.js';

const PAGE_SIZE = 25;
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
 * Those that need attention, then the busy ones, then those that wait for a person, then the rest by their latest request.
 * A merged Work is listed only when that state is asked for. The first three groups are sorted here. The rest, which is nearly all, is read a page at a time from the catalogue.
 */
export function listWorks(viewer: Viewer, query: WorkQuery): WorkPage {
  const { state, limit, skip, from, ...place } = parse(viewer, query);
  const pinned = pinnedWorks(viewer);
  const matches = ({ state: own, summary }: Glance) => {
    const people = place.conversation === undefined ? summary.people : roomsOf(summary)[place.conversation];
    return (state ?? own) === own && people && (place.person === undefined || Object.hasOwn(people, place.person));
  };
  const first = [...pinned.values()].filter(matches).toSorted(byUrgency);

  const shelf = shelfOf({ ...place, merged: state === 'merged' });
  const range = { newestFirst: true, limit: limit + pinned.size + 1, from: from && [shelf, ...from] };
  const resting = ['idle', 'merged'].includes(state ?? 'idle') ? viewer.store.shelves.listIntact([shelf], range) : [];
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
  const { store } = viewer;
  const lately = (shelf: string) =>
    store.shelves.listIntact([shelf], { from: [shelf, viewer.parts.now() - TROUBLE_MS] }).map(({ work }) => work);
  const failed = lately(FAILED_GOALS_SHELF).filter((goal) => glanceAtGoal(store, goal).state === 'failed');
  const goals = [...store.openGoals.keys([]).map(([id]) => String(id)), ...failed];
  const ids = [
    ...store.unfinished.keys([]).map(([id]) => String(id)),
    ...lately(TROUBLE_SHELF),
    ...goals.flatMap((goal) => workOfGoal(store, goal) ?? []),
  ];
  return new Map(ids.map((id) => [id, glanceAt(viewer, id)]));
}

function byUrgency(a: Glance, b: Glance): number {
  return (
    Number(Boolean(b.attention)) - Number(Boolean(a.attention)) ||
    Number(waitsForPerson(a)) - Number(waitsForPerson(b)) ||
    b.summary.askedAt - a.summary.askedAt ||
    (a.id < b.id ? 1 : -1)
  );
}

function waitsForPerson({ state, goals }: Glance): boolean {
  const open = goals.filter(({ isOpen }) => isOpen);
  const isWaiting = state === 'awaiting_review' || (state === 'idle' && open.length > 0);
  return isWaiting && open.every((goal) => goal.state === 'blocked');
}

function parse(viewer: Viewer, { state, channel, person, limit, after = '0' }: WorkQuery) {
  const known = WORK_STATES.find((one) => one === state?.trim().toLowerCase().replace(/[ -]/g, '_'));
  if (state && !known) usage(`The state must be one of: ${WORK_STATES.join(', ')}.`);
  const [, position, work] = /^(\d{1,16})(?:-(\w{1,64}))?$/.exec(after) ?? usage('That is not the start of a page.');
  return {
    state: known,
    conversation: channel ? viewer.idOf('conversation', channel) : undefined,
    person: person ? viewer.idOf('person', person) : undefined,
    limit: pageSize(limit),
    skip: Number(position),
    from: work === undefined ? undefined : [Number(position), work],
  };
}

export function pageSize(limit = String(PAGE_SIZE)): number {
  if (!/^[1-9]\d*$/.test(limit) || Number(limit) > MAX_PAGE_SIZE) usage(`The limit must be 1 to ${MAX_PAGE_SIZE}.`);
  return Number(limit);
}

function usage(message: string): never {
  throw new ThreadworkError('bad_usage', message);
}
