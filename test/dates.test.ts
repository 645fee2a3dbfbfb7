import * as fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { dateIn, dayOf } from '../src/dates.js';

const DAY_MS = 86_400_000;
const WEDNESDAY = Date.parse('2027-03-03T12:00:00Z');
const read = (words: string, at = WEDNESDAY, zone = 'Europe/London') => Object.values(dateIn(words, at, zone))[0];

afterEach(() => void vi.unstubAllEnvs());

test.each([
  ['2027-03-05', ['2027-03-05', '2027/3/5', '5 March 2027', 'March 5', 'Mar 5th, 2027', 'the 5th of March', '5th']],
  ['2027-03-05', ['Friday', 'fri', ' By  FRIDAY. ', 'this Friday', 'on Friday, 5 March', 'Friday the 5th', 'Fri 5/3']],
  ['2027-03-03', ['today', 'Wednesday', '3rd', '3 March', '3/3/2027', 'in 0 days']],
  ['2027-03-04', ['tomorrow', 'to tomorrow', 'in a day', 'Thurs']],
  ['2027-03-06', ['in 3 days', 'in three days']],
  ['2027-03-08', ['Monday', 'this Monday', 'next Monday']],
  ['2027-03-12', ['next Friday', 'Friday next week']],
  ['2027-03-17', ['in 2 weeks']],
  ['2027-04-02', ['2nd']],
  ['2027-04-13', ['13/4/2027', '4/13/2027', '13.4.27', '13-04-2027', '13/4']],
  ['2028-03-02', ['2 March']],
  ['2028-02-29', ['29 February']],
  ['2020-01-01', ['1 January 2020']],
  ['ambiguous', ['3/4/2027', '3.4.2027', '3/4', 'Friday 6 March 2027']],
  ['unknown', ['', 'soon', 'March', 'March 2027', '2027', '5', 'next week', 'next month', 'in a month', 'the weekend']],
  ['unknown', ['5-7 March', '5 to 7 March', 'March 5 - March 7', 'Monday to Friday', 'Friday or Monday', '5-13']],
  ['unknown', ['31 February', '29 February 2027', '2027-02-30', '13/13/2027', '32nd', '0000-01-01', '5 March 27']],
  ['unknown', ['yesterday', 'last Friday', 'not Friday', 'after 5 March', 'Friday at 5pm', 'in a few days', 'now']],
])('on Wednesday 3 March 2027, %s: %j', (expected, phrases) => {
  expect(phrases.map((words) => [words, read(words)])).toEqual(phrases.map((words) => [words, expected]));
});

test('a day of the month skips a month that lacks it', () => {
  expect(read('30th', Date.parse('2027-01-31T12:00:00Z'))).toBe('2027-03-30');
});

test('a day is shown with its weekday', () => {
  expect(dayOf('2027-03-05')).toBe('Fri 5 Mar 2027');
});

const zone = fc.constantFrom(
  'UTC',
  'Europe/London',
  'America/Los_Angeles',
  'America/Santiago',
  'Asia/Kathmandu',
  'Australia/Lord_Howe',
  'Pacific/Kiritimati',
  'Pacific/Pago_Pago',
);
/** Within two days of a change of the clocks, a new year or a leap day. */
const instant = fc
  .tuple(
    fc.constantFrom('2027-03-14', '2027-03-28', '2027-04-04', '2027-09-05', '2027-10-31', '2028-01-01', '2028-02-29'),
    fc.integer({ min: -2 * DAY_MS, max: 2 * DAY_MS }),
  )
  .map(([day, offset]) => Date.parse(day) + offset);
const localDay = (at: number, timeZone: string) => new Date(at).toLocaleDateString('sv', { timeZone });
const plus = (date: string, days: number) => new Date(Date.parse(date) + days * DAY_MS).toISOString().slice(0, 10);

test('days are counted on the requester’s calendar, whatever the machine’s zone', () => {
  fc.assert(
    fc.property(instant, zone, zone, fc.nat(360), (at, theirs, machine, ahead) => {
      vi.stubEnv('TZ', machine);
      const today = localDay(at, theirs);
      const [soon, later] = [plus(today, ahead % 7), plus(today, ahead)];
      const [weekday] = dayOf(soon).split(' ');
      const phrases = ['today', 'tomorrow', weekday!, `in ${ahead} days`, dayOf(later), dayOf(later).slice(4, -5)];
      expect(phrases.map((words) => read(words, at, theirs))).toEqual([
        today,
        plus(today, 1),
        soon,
        later,
        later,
        later,
      ]);
    }),
  );
});

test('words with no year never give a day in the past', () => {
  const words = [
    'next',
    'this',
    'last',
    'Friday',
    'Sun',
    'week',
    'the',
    '1st',
    '29',
    '31st',
    'Feb',
    'May',
    'ago',
    'in',
  ];
  const phrase = fc.array(fc.constantFrom(...words), { minLength: 1, maxLength: 3 }).map((all) => all.join(' '));
  fc.assert(
    fc.property(phrase, instant, zone, (text, at, theirs) => {
      const today = localDay(at, theirs);
      const { date = today } = Object(dateIn(text, at, theirs));
      expect(date >= today).toBe(true);
    }),
  );
});
