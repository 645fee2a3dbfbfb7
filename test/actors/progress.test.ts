import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { DEFAULT_PACE, STALLED, untilStalled } from '../../src/actors/turn/progress.js';
import { ManualClock } from '../support/basics.js';

const { leastMs, stallMs, mostMs } = DEFAULT_PACE;
const MINUTE = 60_000;

/** An action that ends only when it is told to, and does not listen to its signal. */
function start(pace = DEFAULT_PACE) {
  const [clock, parent] = [new ManualClock(), new AbortController()];
  let action!: { signal: AbortSignal; progress: () => void; resolve: (value) => void; reject: (error) => void };
  let ending: unknown = 'running';
  untilStalled(
    clock,
    pace,
    parent.signal,
    (signal, progress) => new Promise((resolve, reject) => (action = { signal, progress, resolve, reject })),
  ).then(
    (value) => (ending = value),
    (error) => (ending = error),
  );
  async function after(ms) {
    clock.advance(ms);
    await setImmediate();
    return ending;
  }
  return { ...action, clock, parent, after };
}

test('a run with no progress at all is stopped at the least time, and no sooner', async () => {
  const run = start();
  expect([await run.after(leastMs - 1), run.signal.aborted]).toEqual(['running', false]);
  expect([await run.after(1), run.signal.aborted, run.clock.timers.size]).toEqual([STALLED, true, 0]);
});

test('progress forgives an earlier silence, and the stall time counts from it', async () => {
  const run = start();
  await run.after(leastMs - 1);
  run.progress();
  expect(await run.after(stallMs - 1)).toBe('running');
  expect([await run.after(1), run.clock.timers.size]).toEqual([STALLED, 0]);
});

test.each([
  ['is stopped at the most time', mostMs, STALLED],
  ['goes on if there is no most time', Infinity, 'running'],
])('a run that keeps making progress %s', async (_, most, ending) => {
  const run = start({ ...DEFAULT_PACE, mostMs: most });
  for (let passed = MINUTE; passed < mostMs; passed += MINUTE) {
    await run.after(MINUTE);
    run.progress();
  }
  expect([await run.after(MINUTE - 1), await run.after(1)]).toEqual(['running', ending]);
});

test.each([
  ['resolve', 'done'],
  ['reject', new Error('broken')],
])('an action that ends by %s leaves no timer, even with late progress', async (how, ending) => {
  const run = start();
  run[how](ending);
  expect(await run.after(0)).toBe(ending);
  run.progress();
  expect([run.clock.timers.size, run.signal.aborted]).toEqual([0, true]);
});

test('an abort reaches the action, and one that ignores it is still let go', async () => {
  const run = start();
  run.parent.abort();
  expect(run.signal.aborted).toBe(true);
  run.progress();
  expect([await run.after(leastMs), run.clock.timers.size]).toEqual([STALLED, 0]);
});
