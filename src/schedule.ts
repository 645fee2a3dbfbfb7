// Times on a person's own clock. They are kept as a day, an hour and a zone, so a change of the clocks does not move them.
import { DateTime } from 'luxon';
import { z } from 'zod';

export const Repeat = z.enum(['day', 'weekday', 'week', 'month']);
export type Repeat = z.infer<typeof Repeat>;

export const Schedule = z.object({
  /** The first day, as YYYY-MM-DD, and the time, as HH:MM. */
  date: z.string(),
  time: z.string(),
  timeZone: z.string(),
  every: Repeat.optional(),
});
export type Schedule = z.infer<typeof Schedule>;

/** A time that the clocks skip is an hour later. One that they repeat is the first of the two. */
export function instantOf({ date, time, timeZone }: Omit<Schedule, 'every'>): number {
  const read = DateTime.fromISO(`${date}T${time}`, { zone: timeZone });
  return Math.min(...read.getPossibleOffsets().map((one) => one.toMillis()));
}

/** Its first time that is later than `after`. Those that were missed are passed over. */
export function nextAfter(schedule: Schedule, after: number): number | undefined {
  const { date, timeZone, every } = schedule;
  if (!every) return instantOf(schedule) > after ? instantOf(schedule) : undefined;
  const unit = every === 'weekday' ? 'day' : every;
  const first = DateTime.fromISO(date, { zone: 'utc' });
  const gone = DateTime.fromISO(localOf(after, timeZone).date, { zone: 'utc' }).diff(first, unit).as(unit);
  // Always counted from the first, so that the 31st comes back after February.
  for (let count = Math.max(0, Math.floor(gone) - 1); ; count += 1) {
    const day = first.plus({ [unit]: count });
    const at = instantOf({ ...schedule, date: day.toFormat('yyyy-MM-dd') });
    if (at > after && (every !== 'weekday' || day.weekday <= 5)) return at;
  }
}

export function localOf(at: number, timeZone: string): Pick<Schedule, 'date' | 'time'> {
  const local = DateTime.fromMillis(at, { zone: timeZone, locale: 'en' });
  return { date: local.toFormat('yyyy-MM-dd'), time: local.toFormat('HH:mm') };
}

/** "9", "9:30 pm", "21.30" or "noon" as HH:MM. A bare hour from 1 to 6 could be either half of the day, and is none. */
export function timeIn(words: string): string | undefined {
  const text = words
    .trim()
    .toLowerCase()
    .replace(/^at /, '')
    .replace(/^(?:noon|midday)$/, '12:00');
  const [, hours, minutes = '00', half] = /^(\d\d?)(?:[:.]([0-5]\d))? ?(?:([ap])\.?m\.?)?$/.exec(text) ?? [];
  const hour = Number(hours);
  const isValid = half ? hour >= 1 && hour <= 12 : hour <= 23 && !/^[0-6]$/.test(hours ?? '');
  if (!isValid) return undefined;
  return `${String(half ? (hour % 12) + (half === 'p' ? 12 : 0) : hour).padStart(2, '0')}:${minutes}`;
}
