import { IANAZone } from 'luxon';
import { z } from 'zod';
import { timeIn, type Schedule } from '../schedule.js';
import { optional } from './fields.js';

const DAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'] as const;
const DEFAULT_TIME = '08:00';

const EVERY = 'must be day, weekday, or a day of the week such as monday';
const Every = z
  .string(EVERY)
  .trim()
  .toLowerCase()
  .pipe(z.enum(['day', 'weekday', ...DAYS], EVERY));

const AT = "must be a time of day in quotes, such as '08:30' or '5pm'";
const At = z
  .union([z.string(), z.number()], AT)
  .transform((words) => timeIn(String(words)))
  .refine((time) => time !== undefined, AT);

const ZONE = 'must be a time zone such as Europe/London';
const TimeZone = z
  .string(ZONE)
  .trim()
  // Node takes BST for Bangladesh, and EST for a place with no summer time.
  .refine((zone) => IANAZone.isValidZone(zone) && /\/|^UTC$/i.test(zone), ZONE);

export interface DigestEntry {
  /** With none, a digest is sent only when it is asked for. */
  schedule?: Omit<Schedule, 'timeZone'>;
  /** In place of the owner's own. */
  timeZone?: string;
}

/** The configuration's `digest` key, which may be left out. */
export const DigestEntry = optional(
  z
    .strictObject(
      { every: Every.nullish(), at: At.nullish(), time_zone: TimeZone.nullish() },
      { error: ({ code }) => (code === 'invalid_type' ? "must be like { every: weekday, at: '08:30' }" : undefined) },
    )
    .refine(({ every, at }) => every || !at, { path: ['at'], message: 'needs every beside it, such as every: weekday' })
    .transform(({ every, at, time_zone }): DigestEntry => ({
      schedule: every ? scheduleOf(every, at ?? DEFAULT_TIME) : undefined,
      timeZone: time_zone ?? undefined,
    })),
  {},
);

/** A schedule repeats from a first day. 2001 began on a Monday. */
function scheduleOf(every: z.infer<typeof Every>, time: string): DigestEntry['schedule'] {
  if (every === 'day' || every === 'weekday') return { date: '2001-01-01', time, every };
  return { date: `2001-01-0${DAYS.indexOf(every) + 1}`, time, every: 'week' };
}
