import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { affectedBy, barToDeciding, isOwnChange } from '../../src/access/authority.js';

test.each([
  ['their own task', { assignees: ['me'] }, true, []],
  ['a task that they share', { assignees: ['me', 'pat'] }, true, ['pat']],
  ['a new task for themselves', { assignees: [], becomes: ['me'], isNew: true }, true, []],
  ['a new task to share', { assignees: [], becomes: ['me', 'pat'], isNew: true }, false, ['pat']],
  ['a new task for nobody', { assignees: [], isNew: true }, false, []],
  ['another’s task', { assignees: ['pat', 'tess'] }, false, ['pat', 'tess']],
  ['nobody’s task', { assignees: [] }, false, []],
  ['handing theirs over', { assignees: ['me'], becomes: ['pat'] }, false, ['pat']],
  ['taking another’s', { assignees: ['pat'], becomes: ['me'] }, false, ['pat']],
  ['taking nobody’s', { assignees: [], becomes: ['me'] }, false, []],
  ['moving another’s', { assignees: ['pat'], becomes: ['tess'] }, false, ['tess', 'pat']],
  ['adding a third', { assignees: ['me', 'pat'], becomes: ['me', 'pat', 'tess'] }, false, ['tess']],
  ['leaving a shared task', { assignees: ['me', 'pat'], becomes: ['pat'] }, false, ['pat']],
])('%s: whether it is direct, and whom it affects', (_, stake, isOwn, affected) => {
  expect([isOwnChange('me', stake), affectedBy('me', stake)]).toEqual([isOwn, affected]);
});

const person = fc.constantFrom('owner', 'pat', 'tess', 'casey');
const people = fc.uniqueArray(person);
const stake = fc.record({ assignees: people, becomes: fc.option(people, { nil: undefined }) });

test('nobody but the owner approves their own proposal, or one for a task that is not theirs and would not be', () => {
  fc.assert(
    fc.property(person, stake, person, (requester, change, by) => {
      const review = { kind: 'review', requester, deciders: affectedBy(requester, change) } as const;
      const mayApprove = !barToDeciding(review, { by, approves: true }, 'owner');
      const hasStake = by !== requester && [...change.assignees, ...(change.becomes ?? [])].includes(by);
      expect(by === 'owner' ? mayApprove : !mayApprove || hasStake).toBe(true);
    }),
  );
});

test('with no bound owner, nobody stands in for one', () => {
  expect(
    barToDeciding({ kind: 'review', requester: 'pat', deciders: [] }, { by: 'tess', approves: true }, undefined),
  ).toBe('bystander');
});
