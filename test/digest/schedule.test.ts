import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseConfig } from '../../src/config/parse.js';
import { localOf, nextAfter } from '../../src/schedule.js';
import { DAY, HOUR, openOffice } from './office.js';

const read = (lines) => parseConfig('t.yaml', `owner: fran\npeople: { fran: {} }\n${lines}`).values;
const fired = ({ store }) =>
  store.inputs
    .list([])
    .flatMap((input) => (input.kind === 'chore' ? [input.about] : []))
    .toSorted();

test('with no schedule nothing is started, and one that is switched on or off counts from then', async () => {
  const o = await openOffice();
  await o.say('ours', 'tess', 'Is the hall free?');
  await o.pass(3 * DAY);
  expect([o.clock.timers.size, o.store.digestSchedule.list([])]).toEqual([1, []]);
  o.settings = { every: 'day' };
  await o.pass(0);
  await o.pass(19 * HOUR);
  expect(fired(o)).toEqual([]);
  await o.pass(HOUR);
  expect(o.sent()).toEqual([expect.stringContaining('hall')]);

  await o.say('ours', 'tess', 'Where is the van?');
  o.settings = undefined;
  await o.pass(2 * DAY + HOUR);
  o.settings = { every: 'day' };
  await o.pass(0);
  expect(fired(o)).toEqual(['2027-03-26T08:00']);
});

test('an empty one posts nothing, whatever was done in rooms that are not the owner’s', async () => {
  const o = await openOffice();
  o.settings = { every: 'day' };
  await o.pass(0);
  await o.say('theirs', 'tess', 'decline this');
  await o.pass(DAY);
  expect([fired(o), o.sent()]).toEqual([['2027-03-23T08:00'], []]);
});

test('a morning fires once, when the clock is set back and when the owner flies west', async () => {
  const o = await openOffice();
  o.settings = { every: 'day' };
  await o.say('ours', 'tess', 'overload');
  await o.pass(0);
  await o.pass(20 * HOUR);
  await o.restart(-3 * HOUR);
  await o.pass(4 * HOUR);
  o.timeZone = 'America/New_York';
  await o.pass(5 * HOUR);
  expect([fired(o), o.sent().length]).toEqual([['2027-03-23T08:00'], 1]);
  await o.pass(21 * HOUR);
  expect(o.sent()).toHaveLength(1);
  await o.pass(HOUR);
  expect(o.sent()).toHaveLength(2);
});

test('through any running and downtime around a change of the clocks, each stretch fires its latest time, once', async () => {
  const step = fc.record({ isDown: fc.boolean(), minutes: fc.integer({ min: 0, max: 3000 }) });
  const start = fc.constantFrom('2027-03-26T12:00Z', '2027-10-29T12:00Z');
  const time = fc.constantFrom('01:30', '08:00', '23:59');
  await fc.assert(
    fc.asyncProperty(start, time, fc.array(step, { minLength: 4, maxLength: 8 }), async (at, when, steps) => {
      const o = await openOffice({ at });
      o.settings = { every: 'day', at: when };
      await o.pass(0);
      // The last day on which a London clock has shown that time, or skipped it.
      let [latest, minute] = ['', o.clock.now()];
      const dayOf = (instant) => {
        const local = localOf(instant, 'Europe/London');
        const reached = local.date === '2027-03-28' && when === '01:30' ? '02:30' : when;
        return local.time >= reached ? `${local.date}T${when}` : '';
      };
      const expected = new Set([dayOf(minute)]);
      for (const { isDown, minutes } of steps) {
        await (isDown ? o.restart(minutes * 60_000) : o.pass(minutes * 60_000));
        for (; minute <= o.clock.now(); minute += 60_000) latest = dayOf(minute) || latest;
        expected.add(latest);
      }
      expect(fired(o)).toEqual([...expected].slice(1).filter(Boolean));
    }),
    { numRuns: 6, endOnFailure: true },
  );
});

test.each([
  ['digest: { every: Day }', '2027-03-27T08:00'],
  ['digest: { every: weekday, at: 8:30 }', '2027-03-29T08:30'],
  ['digest: { every: sunday, at: 5 PM }', '2027-03-28T17:00'],
  ['digest: { every: friday, at: 9 }', '2027-04-02T09:00'],
])('from a Friday noon, %s is next due at %s', (lines, due) => {
  const at = nextAfter({ ...read(lines).digest.schedule!, timeZone: 'UTC' }, Date.parse('2027-03-26T12:00Z'));
  expect(at).toBe(Date.parse(`${due}Z`));
});

test.each([
  ['digest: true', 't.yaml:3: digest must be like { every: weekday'],
  ['digest: { every: week }', 'digest.every must be day, weekday, or a day of the week'],
  ['digest: { at: 8am }', 'digest.at needs every'],
  ['digest: { every: day, at: 5 }', 'digest.at must be a time of day'],
  ['digest: { every: day, at: 8.30 }', 'digest.at must be a time of day in quotes'],
  ['digest: { every: day, time_zone: BST }', 'digest.time_zone must be a time zone such as'],
  ['model: { price: 2 }', 'model.price must be like { input: 2'],
  ['model: { price: { input: $2 } }', 'model.price.input must be a number of US dollars'],
])('%s is refused, with what to write', (lines, message) => {
  expect(() => read(lines)).toThrow(message);
});
