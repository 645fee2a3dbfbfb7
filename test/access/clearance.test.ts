import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { clearanceOf } from '../../src/access/clearance.js';
import { labelsHeldBy, withoutGrants } from '../../src/access/policy.js';

const person = (name, team = false) => ({ name, account: name, team });
const [boss, cfo, helper, auditor] = [person('boss'), person('cfo'), person('helper', true), person('auditor')];
const policy = {
  people: [boss, cfo, helper, auditor, { name: 'unbound', team: true }],
  owner: boss,
  keepers: new Map([
    ['owner', [boss]],
    ['finance', [boss, cfo, auditor, { name: 'unbound', team: true }]],
  ]),
  bankDetails: 'finance',
  trustedApps: ['drive', 'crew'],
  directMessages: { allow: [boss] },
};
const STANDINGS = {
  boss: 'member',
  cfo: 'member',
  crew: 'member',
  unbound: 'member',
  helper: 'guest',
  auditor: 'guest',
  guest: 'guest',
  drive: 'app',
  poll: 'app',
  outsider: 'external',
};
const reader = (account) => ({ account, standing: STANDINGS[account] });
const room = (accounts, flags = {}) => ({
  conversation: 'here',
  open: false,
  shared: false,
  readers: accounts.map(reader),
  ...flags,
});
const clearance = (audience, ...elsewhere) =>
  clearanceOf(policy, audience.readers[0], audience, elsewhere).filter((label) => label !== 'conversation:here');

test.each([
  ['the owner alone', room(['boss']), 'finance owner public team'],
  ['finance people', room(['boss', 'cfo']), 'finance public team'],
  ['with a trusted app', room(['cfo', 'drive']), 'finance public team'],
  ['with another app', room(['cfo', 'poll']), 'public team'],
  ['with a person wrongly listed as a trusted app', room(['cfo', 'crew']), 'public team'],
  ['with someone whose name, but no account, is listed', room(['cfo', 'unbound']), 'public team'],
  ['with an admitted guest', room(['cfo', 'helper']), 'public team'],
  ['with a guest who holds finance and not team', room(['cfo', 'auditor']), 'finance public'],
  ['with any other guest', room(['cfo', 'guest']), 'public'],
  ['with someone from outside', room(['cfo', 'outsider']), 'public'],
  ['in a public channel', room(['boss'], { open: true }), 'public team'],
  ['in a shared channel', room(['boss'], { shared: true }), 'public'],
])('%s', (_, audience, labels) => {
  expect(clearance(audience).join(' ')).toBe(labels);
});

test('the requester counts even when not among the members', () => {
  expect(clearanceOf(policy, reader('guest'), room(['boss']))).toEqual(['conversation:here', 'public']);
});

test.each([
  ['all are in it', room(['boss', 'guest']), room(['boss', 'guest', 'cfo']), true],
  ['one is not in it', room(['boss', 'cfo']), room(['boss']), false],
  ['it is public and all are members', room(['boss'], { open: true }), room(['cfo'], { open: true }), true],
  ['it is public and a guest is not in it', room(['boss', 'guest']), room(['boss'], { open: true }), false],
  ['it is private and this room is public', room(['boss'], { open: true }), room(['boss']), false],
  ['this room is shared', room(['boss'], { shared: true }), room(['boss']), false],
])('another conversation, when %s', (_, here, there, readable) => {
  expect(clearance(here, { ...there, conversation: 'there' }).includes('conversation:there')).toBe(readable);
});

test('with no grants, the owner is only a member and an admitted guest only a guest', () => {
  expect(['boss', 'helper'].map((account) => labelsHeldBy(withoutGrants(policy), reader(account)))).toEqual([
    ['public', 'team'],
    ['public'],
  ]);
});

test('adding a reader, opening a room or sharing it never widens the clearance', () => {
  const account = fc.constantFrom(...Object.keys(STANDINGS));
  const rooms = fc
    .tuple(fc.array(account, { minLength: 1, maxLength: 3 }), fc.record({ open: fc.boolean() }))
    .map((args) => room(...args));
  fc.assert(
    fc.property(rooms, rooms, account, (here, other, joiner) => {
      const there = { ...other, conversation: 'there' };
      for (const wider of [{ readers: [...here.readers, reader(joiner)] }, { open: true }, { shared: true }]) {
        expect(clearance(here, there)).toEqual(expect.arrayContaining(clearance({ ...here, ...wider }, there)));
      }
    }),
  );
});
