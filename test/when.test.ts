import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { instantOf, localOf, nextAfter } from '../src/schedule.js';
import { followUpCommandIn } from '../src/tools/follow-up-commands.js';
import { whenIn } from '../src/when.js';

const NEW_YORK = 'America/New_York';
/** Wednesday 10 March 2027, 15:00 in New York. Its clocks go forward on the 14th, and back on 7 November. */
const AT = Date.parse('2027-03-10T20:00:00Z');
const iso = (at) => new Date(at).toISOString().slice(0, 16);

test.each([
  ['Friday', '2027-03-12T14:00'],
  ['on Monday', '2027-03-15T13:00'],
  ['WEDNESDAY.', '2027-03-17T13:00'],
  ['Wednesday at 5pm', '2027-03-10T22:00'],
  ['tomorrow, 3:30 p.m.', '2027-03-11T20:30'],
  ['at 10 on Friday', '2027-03-12T15:00'],
  ['Friday afternoon', '2027-03-12T19:00'],
  ['this evening', '2027-03-10T23:00'],
  ['tonight', '2027-03-11T01:00'],
  ['tonight at 8', '2027-03-11T01:00'],
  ['Friday evening at 7', '2027-03-13T00:00'],
  ['at 6:30 tomorrow morning', '2027-03-11T11:30'],
  ['next week on Friday', '2027-03-19T13:00'],
  ['at noon', '2027-03-11T17:00'],
  ['March 12', '2027-03-12T14:00'],
  ['12 March 16:45', '2027-03-12T21:45'],
  ['2027-03-14 at 02:30', '2027-03-14T07:30'],
  ['2027-11-07 at 01:30', '2027-11-07T05:30'],
  ['next week', '2027-03-15T13:00'],
  ['in an hour', '2027-03-10T21:00'],
  ['in 96 hours', '2027-03-14T20:00'],
  ['in 4 days', '2027-03-14T13:00'],
  ['every Monday at 8', '2027-03-15T12:00', 'week'],
  ['every morning', '2027-03-11T14:00', 'day'],
  ['each weekday', '2027-03-11T14:00', 'weekday'],
  ['weekly at 6pm', '2027-03-17T22:00', 'week'],
  ['monthly', '2027-04-10T13:00', 'month'],
])('"%s" is %s UTC', (words, first, every?: string) => {
  const when = Object(whenIn(words, AT, NEW_YORK));
  expect([iso(when.firstAt), when.schedule.every]).toEqual([first, every]);
});

test.each([
  ['', 'unknown'],
  ['soon', 'unknown'],
  ['Friday at 3', 'which_half'],
  ['Friday at 25:00', 'unknown'],
  ['every tomorrow', 'unknown'],
  ['in 0 minutes', 'unknown'],
  ['4/5', 'ambiguous'],
  ['today', 'past'],
  ['2026-01-01', 'past'],
  ['2028-06-01', 'too_far'],
])('"%s" is %s', (words, problem) => expect(whenIn(words, AT, NEW_YORK)).toEqual({ problem }));

test('a monthly one on the 31st keeps to the end of each month', () => {
  const schedule = { date: '2027-01-31', time: '09:00', timeZone: 'UTC', every: 'month' } as const;
  const february = nextAfter(schedule, instantOf(schedule))!;
  expect([february, nextAfter(schedule, february)].map(iso)).toEqual(['2027-02-28T09:00', '2027-03-31T09:00']);
});

const zones = fc.constantFrom(NEW_YORK, 'Europe/London', 'Australia/Lord_Howe', 'America/Santiago', 'Asia/Kolkata');

test('a daily one falls once on each day, through every change of the clocks', () => {
  const times = fc.constantFrom('00:00', '01:30', '02:15', '09:00');
  fc.assert(
    fc.property(
      zones,
      times,
      fc.constantFrom('03-10', '03-25', '04-01', '09-01', '10-01', '10-28', '11-03'),
      (timeZone, time, day) => {
        const schedule = { date: `2027-${day}`, time, timeZone, every: 'day' } as const;
        for (let days = 0, at = instantOf(schedule); days < 7; days += 1, at = nextAfter(schedule, at)!)
          expect(localOf(at, timeZone).date).toBe(iso(Date.parse(schedule.date) + days * 86_400_000).slice(0, 10));
      },
    ),
    { numRuns: 30 },
  );
});

test('any words give a problem or a time to come, and none repeats unless they say so', () => {
  const word = fc.constantFrom(
    ...'every daily at on in 2 9 13:30 5pm hours days friday march today morning next week this'.split(' '),
  );
  fc.assert(
    fc.property(fc.array(word, { maxLength: 4 }), zones, fc.integer({ min: 0, max: 8760 }), (words, zone, hours) => {
      const at = AT + hours * 3_600_000;
      const { firstAt = Infinity, schedule } = Object(whenIn(words.join(' '), at, zone));
      expect(firstAt).toBeGreaterThan(at);
      expect(!schedule?.every || /every|daily/.test(words.join())).toBe(true);
    }),
  );
});

test.each([
  ['Follow-ups?', { name: 'list' }],
  ['my reminders', { name: 'list' }],
  ['`cancel follow-up 0A1B2C`', { name: 'cancel', id: '0a1b2c', all: false }],
  ['please cancel all my follow ups.', { name: 'cancel', all: true }],
  ['follow up on Friday', { verb: 'follow', readings: [{ subject: '', waitsFor: { when: 'on Friday' } }, {}] }],
  ['Chase this on Friday', { verb: 'chase', readings: [{ subject: 'this' }, {}] }],
  ['follow up when docs/venue.md changes', { readings: [{ waitsFor: { source: 'docs/venue.md' } }] }],
  ['remind me when badges is done', { verb: 'remind', readings: [{ subject: 'badges', waitsFor: 'completion' }] }],
])('"%s" is a command', (words, command) => {
  expect(followUpCommandIn(words, { at: AT, timeZone: NEW_YORK })).toMatchObject(command);
});

test.each(['follow up on Friday?', 'did you follow up', 'cancel the booking', 'follow up\nFriday'])(
  '"%s" is none',
  (words) => {
    expect(followUpCommandIn(words, { at: AT, timeZone: NEW_YORK })).toBeUndefined();
  },
);
