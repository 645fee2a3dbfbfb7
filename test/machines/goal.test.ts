import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { GoalActor } from '../../src/actors/goals/goal-actor.js';
import { GOAL_STATES, isClosed } from '../../src/machines/goal-protocol.js';
import { MAX_RESTARTS, MAX_RUNS } from '../../src/machines/goal.js';

const wait = (type, counted = true) => ({ type, waitMs: 1000, counted });
const plain = (...types) => types.map((type) => ({ type }));
/** What can come of each order. Trouble is listed more than once, so that histories reach the limits. */
const RESULTS = {
  wait: plain('due'),
  request_turn: plain('claim'),
  stop_worker: plain('stopped'),
  give_up: plain('failed'),
  run_worker: [
    ...plain('stalled', 'stalled', 'scope_changed', 'scope_changed', 'finished', 'failed', 'withdrawn'),
    wait('retry_later'),
    wait('retry_later'),
    wait('retry_later', false),
    wait('asked'),
  ],
};
const histories = fc.array(
  fc.oneof(
    { weight: 12, arbitrary: fc.noBias(fc.nat()) },
    { weight: 2, arbitrary: fc.constantFrom('recover', 'recover', 'redo', 'go', 'amend', 'cancel') },
  ),
  { maxLength: 60, size: 'max' },
);

/** Each step of a history, with the chart restored from JSON before it. A number picks a result of the order under way. */
function* stepsOf(history) {
  let { snapshot, order } = new GoalActor().step({ type: 'open', waitMs: 1000 })!;
  for (const pick of history) {
    const results = order ? RESULTS[order.type] : plain('amend');
    const made = typeof pick === 'string' ? { type: pick } : results[pick % results.length];
    const event = Object({ ...made, attempt: snapshot.context.attempt });
    const step = new GoalActor(JSON.parse(JSON.stringify(snapshot))).step(event);
    if (!step) continue;
    const before = snapshot;
    snapshot = step.snapshot;
    order = isClosed(snapshot.value) ? undefined : (step.order ?? order);
    yield { event, before, snapshot, order, given: step.order };
  }
}

test('between amendments, runs and stalls are bounded, and only a question blocks', () => {
  const seen = new Set<string>();
  fc.assert(
    fc.property(histories, (history) => {
      let [runs, stalls] = [0, 0];
      for (const { event, before, snapshot, given } of stepsOf(history)) {
        if (event.type === 'amend') [runs, stalls] = [0, 0];
        if (event.type === 'stalled') stalls += 1;
        if (event.counted === false) runs -= 1;
        const starts = given?.type === 'run_worker';
        if (starts) runs += 1;
        expect({
          runsPastLimit: starts && (runs > MAX_RUNS || stalls > MAX_RESTARTS),
          runsUnclaimed: starts && event.type !== 'claim',
          blocksUnasked: snapshot.value === 'blocked' && before.value !== 'blocked' && event.type !== 'asked',
          reopensItself: ['cancelled', 'failed'].includes(before.value) && event.type !== 'amend',
        }).toEqual({ runsPastLimit: false, runsUnclaimed: false, blocksUnasked: false, reopensItself: false });
        seen.add(given?.type === 'give_up' ? given.reason : snapshot.value);
      }
    }),
  );
  expect([...seen]).toEqual(expect.arrayContaining([...GOAL_STATES, 'stalled', 'never_ends']));
});

test('an open goal always has an order that a restart keeps or renews, and a late result changes nothing', () => {
  fc.assert(
    fc.property(histories, fc.constantFrom(...Object.values(RESULTS).flat()), (history, late) => {
      for (const { snapshot, order } of [...stepsOf(history)].slice(-5)) {
        const { attempt, waiting } = snapshot.context;
        expect(new GoalActor(snapshot).step(Object({ ...late, attempt: attempt - 1 }))).toBeUndefined();
        expect(waiting !== null).toBe(order?.type === 'wait');
        const recovery = new GoalActor(snapshot).step({ type: 'recover' });
        const goesOn = recovery && (recovery.order !== undefined || recovery.snapshot.value === 'cancelled');
        expect(goesOn).toBe(waiting || isClosed(snapshot.value) ? undefined : true);
      }
    }),
  );
});
