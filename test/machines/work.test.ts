import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { WorkActor } from '../../src/actors/hosting/work-actor.js';
import { isAtRest, pendingInputs, WORK_STATES } from '../../src/machines/work-protocol.js';
import { MAX_CLAIMS, PATIENCE_MS, workMachine } from '../../src/machines/work.js';

/** Drives the chart as the supervisor does, restoring it from JSON before every event. */
class Chart {
  snapshot;
  order;

  constructor(...events) {
    this.send(...events);
  }

  send(...events) {
    for (const given of events) {
      const event = {
        attempt: this.snapshot?.context.attempt,
        ...(typeof given === 'string' ? { type: given } : given),
      };
      const step = new WorkActor(this.snapshot).step(event);
      this.order = step?.order;
      if (step) this.snapshot = JSON.parse(JSON.stringify(step.snapshot));
    }
    return [this.snapshot?.value, this.order?.reason ?? this.order?.type];
  }
}

const input = (id) => ({ type: 'input', input: id });
const drafted = (...effects) => ({ type: 'drafted', effects });
const proposed = (proposals, ...effects) => ({ ...drafted(...effects), proposals });
const written = (...effects) => ({ type: 'write_settled', effects });
const wait = (type, waitMs = 1000, counted = true) => ({ type, waitMs, counted });

const TO = {
  idle: [input('a'), 'claim', 'silent'],
  queued: [input('a')],
  in_turn: [input('a'), 'claim'],
  held_for_audience: [input('a'), 'claim', 'scope_changed'],
  delivering: [input('a'), 'claim', drafted('e1')],
  uncertain_delivery: [input('a'), 'claim', drafted('e1'), 'unknown'],
  awaiting_review: [input('a'), 'claim', proposed(['p1'], 'card'), 'sent'],
  merged: [input('a'), 'claim', { type: 'merged', into: 'w2' }],
};

test('an input is claimed, drafted and sent, and is pending until its last receipt', () => {
  const chart = new Chart();
  expect(chart.send(input('a'))).toEqual(['queued', 'request_turn']);
  expect(chart.send('claim')).toEqual(['in_turn', 'run_turn']);
  expect(chart.send(drafted('e1', 'e2'))).toEqual(['delivering', 'send']);
  expect(chart.send('sent')).toEqual(['delivering', 'send']);
  expect(chart.snapshot.context).toMatchObject({ input: 'a', effects: ['e2'] });
  expect(chart.send('sent')).toEqual(['idle', undefined]);
  expect(pendingInputs(chart.snapshot.context)).toEqual([]);
});

test.each(WORK_STATES.filter((state) => !isAtRest(state)))(
  'an input in %s is queued and interrupts nothing',
  (state) => {
    const chart = new Chart(...TO[state]);
    expect(chart.send(input('b'))).toEqual([state, undefined]);
    expect(pendingInputs(chart.snapshot.context)).toEqual(['a', 'b']);
  },
);

test('inputs are claimed by message time, but one that has begun keeps its place', () => {
  const chart = new Chart(input('c'), input('b'), 'claim', input('a'), 'scope_changed', 'scope_rebuilt', 'claim');
  expect(pendingInputs(chart.snapshot.context)).toEqual(['b', 'a', 'c']);
});

test('a held draft is never sent, and its input gets a new turn', () => {
  const chart = new Chart(...TO.delivering);
  expect(chart.send('scope_changed')).toEqual(['held_for_audience', 'rebuild_scope']);
  expect(chart.send('scope_rebuilt')).toEqual(['queued', 'request_turn']);
  expect(chart.snapshot.context).toMatchObject({ input: 'a', effects: [] });
});

test('a notice is delivered with no turn', () => {
  const chart = new Chart();
  expect(chart.send({ type: 'notice', input: 'a', effects: ['e'] })).toEqual(['delivering', 'send']);
  expect(chart.send('sent')).toEqual(['idle', undefined]);
});

test('an edit restarts a running turn, however often, and does nothing in any other state', () => {
  const chart = new Chart(...TO.in_turn);
  for (let n = 0; n < MAX_CLAIMS * 2; n += 1) {
    expect(chart.send('revised')).toEqual(['held_for_audience', 'rebuild_scope']);
    expect(chart.send('scope_rebuilt', 'claim')).toEqual(['in_turn', 'run_turn']);
  }
  for (const state of WORK_STATES.filter((other) => other !== 'in_turn')) {
    expect(new Chart(...TO[state]).send('revised')).toEqual([state, undefined]);
  }
});

test.each([
  ['the only queued input', TO.queued, ['a'], 'idle', []],
  ['an input in a backoff', [...TO.in_turn, wait('retry_later')], ['a'], 'idle', []],
  ['the running input', [...TO.in_turn, input('b')], ['a'], 'queued', ['b']],
  ['an input behind the running one', [...TO.in_turn, input('b')], ['b'], 'in_turn', ['a']],
  ['an input whose post is in flight', [...TO.delivering, input('b')], ['a', 'b'], 'delivering', ['a']],
  ['an input whose post may have landed', TO.uncertain_delivery, ['a'], 'uncertain_delivery', ['a']],
])('withdrawing %s', (_, before, inputs, state, pending) => {
  const chart = new Chart(...before, { type: 'withdrawn', inputs });
  expect([chart.snapshot.value, pendingInputs(chart.snapshot.context), chart.snapshot.context.waiting]).toEqual([
    state,
    pending,
    null,
  ]);
});

describe('after a restart', () => {
  test.each([
    ['idle', 'idle', undefined],
    ['queued', 'queued', 'request_turn'],
    ['in_turn', 'queued', 'request_turn'],
    ['held_for_audience', 'held_for_audience', 'rebuild_scope'],
    ['delivering', 'uncertain_delivery', 'find'],
    ['uncertain_delivery', 'uncertain_delivery', 'find'],
  ])('%s goes on as %s', (from, to, order) => {
    expect(new Chart(...TO[from]).send('recover')).toEqual([to, order]);
  });

  test('a post that was only waiting is known not to be sent, and keeps its deadline', () => {
    expect(new Chart(...TO.delivering, wait('retry_later')).send('recover')).toEqual(['delivering', undefined]);
  });

  test('the settling time starts again, and the wait that was cut short is not counted', () => {
    const chart = new Chart(...TO.uncertain_delivery, wait('absent'), 'due', 'recover');
    expect(chart.send(wait('absent'))).toEqual(['uncertain_delivery', 'wait']);
    chart.send('recover', wait('absent'), 'recover');
    expect(chart.snapshot.context).toMatchObject({ waits: 1, stalledMs: 1000 });
  });

  test('the result of the abandoned attempt is ignored', () => {
    const chart = new Chart(...TO.in_turn);
    const { attempt } = chart.snapshot.context;
    expect(chart.send('recover', 'claim', { ...drafted('stale'), attempt })).toEqual(['in_turn', undefined]);
  });
});

test('an unknown send is repeated only after a read that began once it had settled', () => {
  const chart = new Chart(...TO.uncertain_delivery);
  expect(chart.send(wait('absent'))).toEqual(['uncertain_delivery', 'wait']);
  expect(chart.send('due', wait('cannot_tell'))).toEqual(['uncertain_delivery', 'wait']);
  expect(chart.send('due', wait('absent'))).toEqual(['delivering', 'send']);
  expect(chart.send('unknown', 'found')).toEqual(['idle', undefined]);
});

describe('every wait ends', () => {
  test.each([
    ['uncertain_delivery', 'cannot_tell', ['due'], 'outcome_unknown'],
    ['uncertain_delivery', 'absent', ['due'], 'undeliverable'],
    ['delivering', 'retry_later', ['due'], 'undeliverable'],
    ['delivering', 'audience_unreadable', ['due'], 'audience_unreadable'],
    ['in_turn', 'audience_unreadable', ['due', 'claim'], 'audience_unreadable'],
  ])('in %s, after ten minutes of %s', (state, type, resume, reason) => {
    const chart = new Chart(...TO[state], input('b'), wait(type, PATIENCE_MS), ...resume);
    expect(chart.send(wait(type))).toEqual([state, reason]);
    expect(chart.send({ type: 'gave_up', effects: ['notice'] }, 'sent')).toEqual(['queued', 'request_turn']);
    expect(pendingInputs(chart.snapshot.context)).toEqual(['b']);
  });

  test('but time offline does not count, and uses no claims', () => {
    const chart = new Chart(...TO.in_turn);
    for (let n = 0; n < 20; n += 1) chart.send(wait('audience_unreadable', PATIENCE_MS, false), 'due', 'claim');
    expect(chart.send(wait('audience_unreadable'), 'due', 'claim')).toEqual(['in_turn', 'run_turn']);
  });

  test.each([[['recover']], [['scope_changed', 'scope_rebuilt']]])('after five claims that end in %j', (ending) => {
    const chart = new Chart(input('a'));
    for (let n = 0; n < MAX_CLAIMS; n += 1) {
      expect(chart.send('claim')).toEqual(['in_turn', 'run_turn']);
      chart.send(...ending);
    }
    expect(chart.send('claim')).toEqual(['in_turn', 'turn_never_ends']);
  });
});

describe('a write', () => {
  const WRITING = [input('a'), 'claim', drafted('write', 'answer')];

  test.each([
    ['at once', []],
    ['by a read', ['unknown']],
    ['by a read after a restart', ['recover']],
  ])('that is settled %s is followed by the effects that its result names', (_, before) => {
    const chart = new Chart(...WRITING, ...before);
    expect(chart.send(written('report'))).toEqual(['delivering', 'send']);
    expect(chart.snapshot.context).toMatchObject({ input: 'a', effects: ['report'] });
    expect(chart.send('sent')).toEqual(['idle', undefined]);
  });

  test('leaves its report the whole of the patience', () => {
    const chart = new Chart(...WRITING, wait('retry_later', PATIENCE_MS), 'due', written('report'));
    expect(chart.send(wait('retry_later'))).toEqual(['delivering', 'wait']);
  });

  test('is not settled by the result of an attempt that a restart abandoned', () => {
    const chart = new Chart(...WRITING);
    const { attempt } = chart.snapshot.context;
    expect(chart.send('recover', { ...written('report'), attempt })).toEqual(['uncertain_delivery', undefined]);
  });
});

describe('an open proposal', () => {
  test('leaves its Work at rest, with nothing pending and nothing to do at a restart', () => {
    const chart = new Chart(...TO.awaiting_review);
    expect(pendingInputs(chart.snapshot.context)).toEqual([]);
    expect(chart.send('recover')).toEqual(['awaiting_review', undefined]);
  });

  test('does not hold up an input that was already waiting', () => {
    const chart = new Chart(input('a'), input('b'), 'claim', proposed(['p1'], 'card'));
    expect(chart.send('sent')).toEqual(['queued', 'request_turn']);
  });

  test.each([
    ['an answer', [drafted('e1'), 'sent']],
    ['silence', ['silent']],
    ['a failure', [{ type: 'failed', effects: [] }]],
    ['a deletion', [{ type: 'withdrawn', inputs: ['b'] }]],
    ['a held draft', [drafted('e1'), 'scope_changed', 'scope_rebuilt', 'claim', 'silent']],
  ])('outlasts another input that ends in %s', (_, ending) => {
    const chart = new Chart(...TO.awaiting_review);
    expect(chart.send(input('b'))).toEqual(['queued', 'request_turn']);
    expect(chart.send('claim', ...ending)).toEqual(['awaiting_review', undefined]);
    expect(chart.snapshot.context.proposals).toEqual(['p1']);
  });

  test('is closed by a turn, and the Work is idle only once the last one is', () => {
    const chart = new Chart(input('a'), 'claim', proposed(['p1', 'p2']));
    expect(chart.send(input('b'), 'claim', proposed(['p2']))).toEqual(['awaiting_review', undefined]);
    expect(chart.send(input('c'), 'claim', proposed([], 'write'), written())).toEqual(['idle', undefined]);
  });
});

test('under any results and restarts, something is always under way, and nothing is sent twice without a settled read', () => {
  const RESULTS = {
    request_turn: ['claim'],
    wait: ['due'],
    run_turn: [
      drafted('e1', 'e2'),
      proposed(['p1'], 'card'),
      proposed([], 'write'),
      { type: 'failed', effects: ['n'] },
      'silent',
      'scope_changed',
      wait('retry_later'),
      wait('audience_unreadable', 4e5),
    ],
    rebuild_scope: ['scope_rebuilt'],
    send: [
      'sent',
      written('report'),
      { type: 'refused', effects: [] },
      'unknown',
      'scope_changed',
      wait('retry_later'),
      wait('audience_unreadable', 4e5),
    ],
    find: ['found', written('report'), wait('absent'), wait('cannot_tell', 4e5)],
    give_up: [{ type: 'gave_up', effects: [] }],
  };
  const moves = fc.array(fc.nat(59), { minLength: 40, maxLength: 80 });
  fc.assert(
    fc.property(moves, (picks) => {
      const chart = new Chart();
      let underWay;
      let maybeSent = false;
      for (const [index, pick] of picks.entries()) {
        const results = RESULTS[underWay] ?? [input(`i${index}`)];
        const event = pick >= 54 ? input(`i${index}`) : pick >= 48 ? 'recover' : results[pick % results.length];
        const type = event.type ?? event;
        const shownAbsent = type === 'absent' && chart.snapshot.context.settled;
        if (underWay === 'send' && (type === 'unknown' || type === 'recover')) maybeSent = true;
        if (type === 'found' || type === 'write_settled' || type === 'gave_up' || shownAbsent) maybeSent = false;
        const [state] = chart.send(event);
        const isResult = type !== 'input' && type !== 'recover';
        underWay = chart.order?.type ?? (isResult ? undefined : underWay);
        expect(underWay === undefined).toBe(state === undefined || isAtRest(state));
        expect(maybeSent && chart.order?.type === 'send').toBe(false);
      }
    }),
  );
});

test('every state is described, and none uses what a restore would repeat or forget', () => {
  const states = Object.values(workMachine.states);
  expect(states.map((state) => state.key)).toEqual([...WORK_STATES, 'moving_on']);
  expect(states.filter((state) => !state.description || state.invoke.length > 0 || state.after.length > 0)).toEqual([]);
});
