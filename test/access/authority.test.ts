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
  ['moving and altering another’s', { assignees: ['pat'], becomes: ['tess'], altersTask: true }, false, ['pat']],
  ['adding to and altering another’s', { assignees: ['pat'], becomes: ['pat', 'tess'], altersTask: true }, false, []],
  ['joining and altering another’s', { assignees: ['pat'], becomes: ['me', 'pat'], altersTask: true }, false, ['pat']],
  ['giving out and altering nobody’s', { assignees: [], becomes: ['tess'], altersTask: true }, false, ['tess']],
  ['handing over and altering theirs', { assignees: ['me'], becomes: ['pat'], altersTask: true }, false, ['pat']],
])('%s: whether it is direct, and whom it affects', (_, stake, isOwn, affected) => {
  expect([isOwnChange('me', stake), affectedBy('me', stake)]).toEqual([isOwn, affected]);
});

const person = fc.constantFrom('owner', 'pat', 'tess', 'casey');
const people = fc.uniqueArray(person);
const stake = fc.record({
  assignees: people,
  becomes: fc.option(people, { nil: undefined }),
  altersTask: fc.boolean(),
});

test('nobody but the owner approves their own proposal, or one for a task that is not theirs and would not be', () => {
  fc.assert(
    fc.property(person, stake, person, (requester, change, by) => {
      const review = { kind: 'review', requester, deciders: affectedBy(requester, change), ...change } as const;
      const mayApprove = !barToDeciding(review, { by, approves: true }, 'owner');
      const hasStake = by !== requester && [...change.assignees, ...(change.becomes ?? [])].includes(by);
      expect(by === 'owner' ? mayApprove : !mayApprove || hasStake).toBe(true);
    }),
  );
});

test('an assignee can always reject, and no newcomer can approve an alteration of another’s task', () => {
  fc.assert(
    fc.property(person, stake, person, (requester, change, by) => {
      const { assignees, altersTask } = change;
      const review = { kind: 'review', requester, deciders: affectedBy(requester, change), assignees } as const;
      const may = (approves) => !barToDeciding(review, { by, approves }, undefined);
      const isAnothers = assignees.length > 0 && !assignees.includes(requester);
      expect(assignees.includes(by) ? may(false) : !(altersTask && isAnothers && may(true))).toBe(true);
    }),
  );
});

test('with no bound owner, nobody stands in for one', () => {
  expect(
    barToDeciding(
      { kind: 'review', requester: 'pat', deciders: [], assignees: [] },
      { by: 'tess', approves: true },
      undefined,
    ),
  ).toBe('bystander');
});
