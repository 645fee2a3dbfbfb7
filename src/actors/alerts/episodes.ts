// When the owner is told: once for each thing, and ever more seldom while one kind of trouble lasts.
import type { AlertKind, Episode } from '../../persistence/operations-records.js';
import type { ReadTables } from '../../persistence/store.js';
import type { Job } from '../job.js';
import { openDoubtOf } from './doubts.js';
import { markOf } from './survey.js';

/** After an alert, further things of its kind are gathered for this long. It doubles with each alert of the episode. */
export const FIRST_QUIET_MS = 15 * 60_000;
const LONGEST_QUIET_MS = 24 * 3_600_000;

export interface Sighting {
  /** The marks of all that has not cleared. */
  present: ReadonlySet<string>;
  /** Those that have lasted long enough to be told of. */
  ripe: readonly string[];
  /** There is trouble that the owner has not been told of, ripe or not. */
  isBrewing: boolean;
}

/** The episode as it is after a look, and the marks to tell of now. It is the same object if nothing has changed. */
export function advance(
  before: Episode | undefined,
  { present, ripe, isBrewing }: Sighting,
  now: number,
): { episode?: Episode; fresh: string[] } {
  const told = before?.told.filter((mark) => present.has(mark)) ?? [];
  const known = new Set(told);
  const fresh = ripe.filter((mark) => !known.has(mark));
  // One thing may clear as the next gets stuck, all through an outage.
  const lasting = told.length > 0 || isBrewing ? before : undefined;
  const quietMs = lasting ? Math.min(LONGEST_QUIET_MS, FIRST_QUIET_MS * 2 ** (lasting.alerts - 1)) : 0;
  // A clock that was set back must not lengthen the quiet.
  if (fresh.length > 0 && Math.abs(now - (lasting?.lastAt ?? now)) >= quietMs)
    return { fresh, episode: { told: [...told, ...fresh], alerts: (lasting?.alerts ?? 0) + 1, lastAt: now } };
  return { fresh: [], episode: lasting && (told.length === lasting.told.length ? lasting : { ...lasting, told }) };
}

export function episodeOf({ episodes }: ReadTables, kind: AlertKind): Episode | undefined {
  return episodes.getIntact([kind]);
}

/** Whether the owner has been alerted to this trouble, or has ended it by hand, and so needs no word of its end. */
export function isKnownToOwner(store: ReadTables, { work, input }: Job): boolean {
  const told = episodeOf(store, 'stuck')?.told ?? [];
  return openDoubtOf(store, work)?.verdict !== undefined || told.includes(markOf(store, work, input));
}
