import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { DateTime } from 'luxon';
import { auditLines, type Period } from '../backup/audit.js';
import { openConfig } from '../config/config.js';
import { ThreadworkError } from '../errors.js';
import { createLog } from '../log.js';
import { viewStore } from '../persistence/lmdb.js';
import { viewerFor } from '../views/open.js';
import { BACKUP_ERRORS } from '../wording/backups.js';

export interface ExportOptions {
  config: string;
  since?: string;
  until?: string;
  showText?: boolean;
}

const LINES_AT_ONCE = 1000;
/** A passage is named by its source and revision, and never read. */
const NO_PASSAGES = { read: () => Promise.resolve([]) };

export async function exportTrail(options: ExportOptions): Promise<void> {
  const period = periodOf(options);
  const config = openConfig(options.config, createLog());
  const store = await viewStore(config().dataDir);
  const damaged = new Set<string>();
  try {
    const viewer = viewerFor(config, { store, text: options.showText ? NO_PASSAGES : undefined });
    let count = 0;
    for (const { line, damaged: work } of auditLines(viewer, period)) {
      if (work) damaged.add(work);
      if (!process.stdout.write(`${line}\n`)) await once(process.stdout, 'drain');
      // LMDB lets go of a read between two ticks, and a long one would make the running store grow.
      if ((count += 1) % LINES_AT_ONCE === 0) await setImmediate();
    }
  } finally {
    await store.close();
  }
  if (damaged.size > 0) throw new ThreadworkError('store_unreadable', BACKUP_ERRORS.damagedWorks(damaged.size));
}

export function periodOf({ since, until }: Pick<ExportOptions, 'since' | 'until'>): Period {
  const period = {
    since: since === undefined ? -Infinity : timeOf('--since', since, 0),
    until: until === undefined ? Infinity : timeOf('--until', until, 1),
  };
  if (period.since >= period.until) throw new ThreadworkError('bad_usage', BACKUP_ERRORS.emptyPeriod);
  return period;
}

/** A day with no time stands for its start, `days` later. */
function timeOf(flag: string, written: string, days: number): number {
  const [, day, time] = /^(\d{4}-\d\d-\d\d)(?:[T ](.+))?$/i.exec(written.trim()) ?? [];
  const read = DateTime.fromISO(time ? `${day}T${time}` : (day ?? ''));
  if (!read.isValid) throw new ThreadworkError('bad_usage', BACKUP_ERRORS.time(flag, written));
  return (time ? read : read.plus({ days })).toMillis();
}
