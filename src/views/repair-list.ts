import { shortId } from '../actors/routing/references.js';
import { ThreadworkError } from '../errors.js';
import type { Name } from '../persistence/history-records.js';
import { REPAIR_SHELVES, type Repair } from '../persistence/repair-records.js';
import { FAILURES, REPAIR_HISTORY } from '../wording/repairs.js';
import { ifReadable, type Viewer } from './viewer.js';
import { pageSize } from './work-list.js';

/** A damaged item has only an ID, a time and a summary. */
export interface RepairRow extends Partial<Pick<Repair, 'failure' | 'code' | 'filing'>> {
  id: string;
  shortId: string;
  at: number;
  summary: string;
  /** Where it is filed, in words. */
  status: string;
  work?: string;
  conversation?: Name;
  thread?: string;
  person?: Name;
  sources: string[];
  dealtWith?: { by: Name; at: number };
}

export interface RepairQuery {
  /** Those that are dealt with too. */
  all?: boolean;
  limit?: string;
  /** The `next` of the page before. */
  after?: string;
}

export interface RepairPage {
  repairs: RepairRow[];
  next?: string;
}

/** Newest first. */
export function listRepairs(viewer: Viewer, { all, limit: written, after }: RepairQuery): RepairPage {
  const shelf = all ? REPAIR_SHELVES.all : REPAIR_SHELVES.open;
  const limit = pageSize(written);
  const [, at, id] = /^(\d{1,16})-(\w{1,64})$/.exec(after ?? '') ?? [];
  if (after && !id) throw new ThreadworkError('bad_usage', 'That is not the start of a page.');
  const from = id ? [shelf, Number(at), id] : undefined;
  const shelved = viewer.store.shelves.listIntact([shelf], { newestFirst: true, from, limit: limit + 1 });
  const next = shelved[limit];
  return {
    repairs: shelved.slice(0, limit).map((one) => repairRow(viewer, one.work, one.at)),
    next: next && `${next.at}-${next.work}`,
  };
}

export function repairRow(viewer: Viewer, id: string, at: number): RepairRow {
  const repair = ifReadable(() => viewer.store.repairs.get([id]));
  const known = { id, shortId: shortId(id), at };
  if (!repair) return { ...known, summary: REPAIR_HISTORY.damaged, status: '', sources: [] };
  const { failure, works, where, person, sources, code, filing, dealtWith } = repair;
  return {
    ...known,
    failure,
    summary: FAILURES[failure],
    status: REPAIR_HISTORY.filing(filing),
    work: works[0],
    ...('thread' in where && { conversation: viewer.name('conversation', where.conversation), thread: where.thread }),
    person: viewer.name('person', person),
    sources,
    code,
    filing,
    dealtWith: dealtWith && { by: viewer.name('person', dealtWith.by), at: dealtWith.at },
  };
}
