import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { Gate, Labelled } from '../../src/access/gate.js';

const origin = { source: 'a.md', revision: '1' };

test('a reader needs every label, and a refusal leaves no trace', () => {
  const gate = new Gate(['public', 'team']);
  expect(gate.admit(new Labelled('secret', ['team', 'finance'], origin))).toBeUndefined();
  expect([gate.labels, gate.evidence]).toEqual([[], []]);
});

test('what is derived carries the labels of everything admitted, and each passage is recorded once', () => {
  const gate = new Gate(['finance', 'public', 'team']);
  const passage = new Labelled('a', ['finance'], origin);
  expect(gate.admitAll([passage, new Labelled('', ['team']), passage])).toEqual(['a', '', 'a']);
  expect(gate.derive('answer').labels).toEqual(['finance', 'team']);
  expect(gate.evidence).toEqual([{ ...origin, labels: ['finance'] }]);
});

test('labelled text does not show when it is logged or serialised', () => {
  const item = new Labelled('secret', ['finance']);
  expect(JSON.stringify(item) + inspect(item, { showHidden: true })).not.toContain('secret');
});

test('nothing can be made with no label', () => {
  expect(() => new Gate(['team']).derive('answer')).toThrow('no label');
});
