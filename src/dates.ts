// Words to a calendar day. Chrono guesses freely and knows no IANA zones, so it is given only narrow questions.
import * as chrono from 'chrono-node/en';
import { DateTime } from 'luxon';

export type DateReading = { date: string } | { problem: 'unknown' | 'ambiguous' };

const WEEKDAY = '(?:sun|mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?)(?:day)?';
const COUNT = '(?:\\d{1,4}|a|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)';
const RELATIVE = new RegExp(
  `^(?:today|tonight|tomorrow|in ${COUNT} (?:day|week)s?|(?:this |next )?${WEEKDAY}|${WEEKDAY} next week)$`,
);
const WITH_WEEKDAY = new RegExp(`^(${WEEKDAY})\\.? (.+)$`);

/** No date takes more words than this. */
const MAX_CHARS = 60;
const LEAP_YEAR = 2028;
/** The longest wait for a 29 February. */
const YEARS_AHEAD = 8;

/** The one day that the whole of `words` names, for someone in that time zone at that instant, as YYYY-MM-DD. */
export function dateIn(words: string, at: number, timeZone: string): DateReading {
  const text = words
    .toLowerCase()
    .replace(/[\s,]+/g, ' ')
    .trim()
    .replace(/^(?:by|on|to) |\.$/g, '');
  if (text.length > MAX_CHARS) return { problem: 'unknown' };
  const today = DateTime.fromMillis(at, { zone: timeZone });
  if (RELATIVE.test(text)) return only(relative(text, today));

  const [, weekday, rest = text] = WITH_WEEKDAY.exec(text) ?? [];
  const days = written(rest.replace(/\bthe /, ''), today);
  if (!weekday || days.length === 0) return only(days);
  const agreeing = days.filter((day) => weekday.startsWith(dayOf(day).slice(0, 3).toLowerCase()));
  // The weekday says one day, and the date another.
  return agreeing.length === 0 ? { problem: 'ambiguous' } : only(agreeing);
}

/** 2027-03-05 as "Fri 5 Mar 2027". */
export function dayOf(date: string): string {
  return DateTime.fromISO(date, { zone: 'utc', locale: 'en' }).toFormat('ccc d LLL y');
}

function only(days: readonly string[]): DateReading {
  const [date, rival] = new Set(days);
  if (date === undefined) return { problem: 'unknown' };
  return rival === undefined ? { date } : { problem: 'ambiguous' };
}

interface Day {
  year: number;
  month: number;
  day: number;
}

/** That day, or none if the calendar has no such day. */
function real({ year, month, day }: Day): string[] {
  const date = year >= 1000 && year <= 9999 && DateTime.utc(year, month, day).toISODate();
  return date ? [date] : [];
}

function firstFrom(today: Day, candidates: readonly Day[]): string[] {
  const [from = ''] = real(today);
  return candidates
    .flatMap(real)
    .filter((date) => date >= from)
    .slice(0, 1);
}

function dated(today: Day, month: number, day: number, year: string | undefined): string[] {
  if (year) return real({ year: Number(year.padStart(4, '20')), month, day });
  const years = Array.from({ length: YEARS_AHEAD + 1 }, (_, ahead) => ({ year: today.year + ahead, month, day }));
  return firstFrom(today, years);
}

function relative(text: string, today: Day): string[] {
  // Chrono counts in the machine's zone. From noon there, no change of the clocks reaches another day.
  const noon = new Date(today.year, today.month - 1, today.day, 12);
  const [result] = chrono.casual.parse(text, noon);
  if (result?.text !== text) return [];
  const day = fieldsOf(result.start);
  // For a bare weekday it gives the nearest, which may have passed.
  return firstFrom(today, [day, DateTime.utc(day.year, day.month, day.day).plus({ weeks: 1 })]);
}

/** Every day that a date in figures, or with a month's name, could be. */
function written(text: string, today: Day): string[] {
  const iso = /^(\d{4})([-/.])(\d\d?)\2(\d\d?)$/.exec(text);
  if (iso) return dated(today, Number(iso[3]), Number(iso[4]), iso[1]);

  // With dashes and no full year, it could as well be a range, or begin with the year.
  const figures = /^(\d\d?)([/.])(\d\d?)(?:\2(\d{4}|\d\d))?$/.exec(text) ?? /^(\d\d?)(-)(\d\d?)-(\d{4})$/.exec(text);
  if (figures) {
    const [first, second, year] = [Number(figures[1]), Number(figures[3]), figures[4]];
    return [...dated(today, first, second, year), ...dated(today, second, first, year)];
  }

  const ordinal = /^(\d\d?)(?:st|nd|rd|th)$/.exec(text);
  if (ordinal) {
    const months = [0, 1, 2].map((ahead) => DateTime.utc(today.year, today.month).plus({ months: ahead }));
    const days = months.map(({ year, month }) => ({ year, month, day: Number(ordinal[1]) }));
    return firstFrom(today, days);
  }

  const [, dayAndMonth = text, year] = /^(.+)[ -](\d{4})$/.exec(text) ?? [];
  // Chrono would take the nearest year, and a leap year has every day.
  const asked = `${dayAndMonth} ${LEAP_YEAR}`;
  const [result] = chrono.strict.parse(asked, new Date(LEAP_YEAR, 0, 1, 12));
  if (result?.text !== asked || result.end || !result.start.isCertain('day') || result.start.isCertain('hour'))
    return [];
  const { year: read, month, day } = fieldsOf(result.start);
  const isPlain = read === LEAP_YEAR && !result.start.isCertain('weekday') && /[a-z]{3}/.test(dayAndMonth);
  return isPlain ? dated(today, month, day, year) : [];
}

function fieldsOf(parsed: chrono.ParsedResult['start']): Day {
  return { year: parsed.get('year') ?? 0, month: parsed.get('month') ?? 0, day: parsed.get('day') ?? 0 };
}
