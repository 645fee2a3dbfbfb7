// Words to a time on someone's own clock, once or again and again.
import { dateIn } from './dates.js';
import { instantOf, localOf, nextAfter, timeIn, type Repeat, type Schedule } from './schedule.js';

export type WhenProblem = 'unknown' | 'ambiguous' | 'which_half' | 'past' | 'too_far';
export type When = { schedule: Schedule; firstAt: number } | { problem: WhenProblem };

/** For a day with no time: when the working day begins. */
const DEFAULT_TIME = '09:00';
const PARTS_OF_DAY = new Map([
  ['morning', DEFAULT_TIME],
  ['afternoon', '14:00'],
  ['evening', '18:00'],
]);
const REPEATS = new Map<string, Repeat>([
  ['every day', 'day'],
  ['daily', 'day'],
  ['every weekday', 'weekday'],
  ['every week', 'week'],
  ['weekly', 'week'],
  ['every month', 'month'],
  ['monthly', 'month'],
]);
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*$/;
/** Without "at", a bare number is a day of the month. */
const CLOCK = String.raw`(at \d\d?(?:[:.]\d\d)?(?: ?[ap]\.?m\.?)?|\d\d?(?::\d\d(?: ?[ap]\.?m\.?)?|(?:\.\d\d)? ?[ap]\.?m\.?)|(?:at )?(?:noon|midday))`;
const MINUTE_MS = 60_000;
const FURTHEST_MS = 366 * 86_400_000;
const MAX_CHARS = 80;

/** What the whole of `words` means to someone in that zone, who said it at that instant. */
export function whenIn(words: string, at: number, timeZone: string): When {
  if (words.length > MAX_CHARS) return { problem: 'unknown' };
  const text = words
    .toLowerCase()
    .replace(/[\s,]+/g, ' ')
    .trim()
    .replace(/^on |(?<!\.m)\.$/g, '')
    .replace(/^each /, 'every ');
  const when = afterAWhile(text, at, timeZone) ?? onADay(text, at, timeZone);
  return 'problem' in when || when.firstAt - at <= FURTHEST_MS ? when : { problem: 'too_far' };
}

/** Hours are hours, whatever the clocks do meanwhile. */
function afterAWhile(text: string, at: number, timeZone: string): When | undefined {
  const [, count, unit] = /^in (an?|[1-9]\d{0,3}) (hour|min(?:ute)?)s?$/.exec(text) ?? [];
  if (!count) return undefined;
  const firstAt = at + (Number(count) || 1) * (unit === 'hour' ? 60 : 1) * MINUTE_MS;
  return { schedule: { ...localOf(firstAt, timeZone), timeZone }, firstAt };
}

function onADay(text: string, at: number, timeZone: string): When {
  const { day, time, isOpen } = splitOffTime(text);
  if (isOpen) return { problem: 'which_half' };
  const today = localOf(at, timeZone).date;
  const first = (date: string, every?: Repeat, after = at): When => {
    const schedule = {
      date,
      timeZone,
      time: time ?? (day === 'tonight' ? '20:00' : DEFAULT_TIME),
      ...(every && { every }),
    };
    const firstAt = nextAfter(schedule, after);
    return firstAt === undefined ? { problem: 'past' } : { schedule, firstAt };
  };
  /** The next such time, which may not be the first. */
  const once = (when: When): When =>
    'problem' in when ? when : { ...when, schedule: { ...localOf(when.firstAt, timeZone), timeZone } };
  if (day === '') return time ? once(first(today, 'day')) : { problem: 'unknown' };

  const every = REPEATS.get(day);
  const tonight = instantOf({ date: today, time: '23:59', timeZone });
  if (every) return first(today, every, every === 'week' || every === 'month' ? Math.max(at, tonight) : at);
  const named = day.replace(/^every /, '');
  if (named !== day && !WEEKDAY.test(named)) return { problem: 'unknown' };
  const read = dateIn(
    named === 'next week' ? 'monday next week' : named.replace(/^next week (?:on )?(\w+)$/, '$1 next week'),
    at,
    timeZone,
  );
  if ('problem' in read) return read;
  if (named !== day) return first(read.date, 'week');
  // "Friday", said on Friday afternoon, is the next one.
  return WEEKDAY.test(day) ? once(first(read.date, 'week')) : first(read.date);
}

/** `isOpen`: its hour could be in either half of the day. */
function splitOffTime(text: string): { day: string; time?: string; isOpen?: boolean } {
  const [, dayFirst, timeLast] = new RegExp(`^(?:(.*?) )??${CLOCK}$`).exec(text) ?? [];
  const [, timeFirst, dayLast] = new RegExp(`^${CLOCK} (?:on )?(.+)$`).exec(text) ?? [];
  const clock = timeLast ?? timeFirst;
  const rest = clock ? ((timeLast ? dayFirst : dayLast) ?? '') : text;
  const [, before = rest, part] = /^(.*?) ?(?:in the )?(morning|afternoon|evening)$/.exec(rest) ?? [];
  const day = part ? before.replace(/^this$/, 'today').replace(/^every$/, 'daily') : before;
  if (!clock) return { day, time: PARTS_OF_DAY.get(part ?? '') };
  // "Tonight at 8" is 20:00.
  const half = part === 'morning' ? 'am' : part || day === 'tonight' ? 'pm' : undefined;
  const time = (half && timeIn(`${clock} ${half}`)) ?? timeIn(clock);
  return time ? { day, time } : { day: text, isOpen: timeIn(`${clock} pm`) !== undefined };
}
