import { createInspector } from '@statelyai/inspect';
import { expect, test } from 'vitest';
import { Bridge, withChart } from '../../src/console/web/bridge.js';
import { definitionOf } from '../../src/machines/outline.js';
import { workMachine } from '../../src/machines/work.js';

test('an inspector is told each step once, as states and IDs, whatever else a row holds', async () => {
  const received: Record<string, unknown>[] = [];
  const inspector = createInspector(
    { send: (event) => received.push(Object(event)) },
    { serialize: withChart(() => definitionOf(workMachine)) },
  );
  const planted = {
    text: 'marzipan',
    checks: [{ clearance: ['marzipan'] }],
    receipts: ['marzipan'],
    subject: 'marzipan',
  };
  const steps = [
    { ...planted, number: 1, event: 'input', input: 'i1', from: 'idle', to: 'queued', pending: 1 },
    { ...planted, number: 2, event: 'claim', attempt: 1, input: 'i1', from: 'queued', to: 'in_turn', pending: 1 },
  ];
  let stored = 1;
  const bridge = new Bridge(inspector, (_, after) => Promise.resolve(Object(steps.slice(after, stored))));
  for (stored of [1, 1, 2]) await bridge.tell({ ...planted, id: 'w1', state: 'queued', steps: stored });

  expect(received).toMatchObject([
    { type: '@xstate.actor', sessionId: 'w1', rootId: 'w1', snapshot: { value: 'idle' } },
    { type: '@xstate.event', sessionId: 'w1', event: { type: 'input', input: 'i1' } },
    { type: '@xstate.snapshot', snapshot: { value: 'queued', context: { input: 'i1', pending: 1 } } },
    { type: '@xstate.event', event: { type: 'claim', attempt: 1 } },
    { type: '@xstate.snapshot', snapshot: { value: 'in_turn' } },
  ]);
  expect(JSON.parse(String(received[0]!.definition)).states.queued.on.claim[0].guard).toBe(
    'isLatestAttempt and isOutOfClaims',
  );
  expect(JSON.stringify(received)).not.toContain('marzipan');
});

test('each actor is given its own chart', async () => {
  const received: Record<string, unknown>[] = [];
  const inspector = createInspector(
    { send: (event) => received.push(Object(event)) },
    { serialize: withChart((actor) => `the chart of ${actor}`) },
  );
  const bridge = new Bridge(inspector, () => Promise.resolve([]));
  await bridge.tell({ id: 'w1', state: 'idle', steps: 0 });
  await bridge.tell({ id: 'g1', state: 'running', steps: 0 });
  expect(received.map(({ definition }) => definition)).toEqual(['the chart of w1', 'the chart of g1']);
});
