import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { Handoffs } from '../../src/actors/handoffs/handoffs.js';
import { Scopes } from '../../src/actors/scope/scope.js';
import { openStore } from '../../src/persistence/lmdb.js';
import { ManualClock, memoryLog, tempDir } from '../support/basics.js';
import { ownVenue } from '../support/own-channel.js';

/** The feature alone, over rooms that each have a thread already, as in an older store. */
async function start(members: Record<string, string[]>) {
  const store = await openStore(tempDir());
  await store.commit(({ links }) => {
    for (const room of Object.keys(members))
      for (const thread of ['1', '2'])
        links.put([room, thread], { work: 'w', thread, origin: 'addressed', unread: false, activeAt: 0 });
  });
  const w = { owner: 'OWNER', reads: [] as string[], failing: new Set(), delay: Promise.resolve() };
  const names: Record<string, string> = {};
  const { channel } = ownVenue({
    isDirect: (conversation) => conversation.startsWith('D'),
    profile: async (account) => ({ ok: true, value: { account, standing: 'member', name: names[account] ?? account } }),
    async audience(conversation) {
      w.reads.push(conversation);
      if (w.failing.has(conversation)) return { ok: false, why: 'failing', code: 'internal_error' };
      const readers = members[conversation]!.map((account) => ({ account, standing: 'member' }));
      await w.delay;
      return {
        ok: true,
        value: { name: conversation, audience: { conversation, open: false, shared: false, readers } },
      };
    },
  });
  const clock = new ManualClock();
  const policy = () => ({ owner: { account: w.owner }, people: [], keepers: new Map(), trustedApps: [] });
  const parts = Object({ store, channel, clock, policy, log: memoryLog(), sources: { conversations: () => [] } });
  const scopes = new Scopes(parts);
  const feature = new Handoffs({ ...parts, scopes });
  feature.start();
  onTestFinished(() => feature.stop().then(() => store.close()));
  const rooms = (owner = w.owner) =>
    store.ownerRooms.list([owner]).flatMap(({ conversation, isMember }) => (isMember ? [conversation] : []));
  const turnIn = (conversation) => scopes.read({ author: 'OWNER', destination: { conversation } });
  return Object.assign(w, { store, clock, scopes, feature, rooms, turnIn, names });
}

test('a turn’s read is recorded with no call of its own, and is written only when it differs', async () => {
  const members = {};
  const w = await start(members);
  Object.assign(members, { A: ['OWNER'] });
  await w.turnIn('A');
  await expect.poll(() => [w.rooms(), w.store.owners.has(['OWNER'])]).toEqual([['A'], true]);
  const version = w.store.version();
  await w.turnIn('A');
  await w.feature.stop();
  expect([w.reads, w.store.version()]).toEqual([['A', 'A'], version]);
});

test('a turn’s read that began before the owner left does not put them back', async () => {
  const members = { A: ['OWNER', 'OTHER'] };
  const w = await start(members);
  await expect.poll(w.rooms).toEqual(['A']);
  let release;
  w.delay = new Promise((resolve) => (release = resolve));
  const slow = w.turnIn('A');
  w.delay = Promise.resolve();
  members.A = ['OTHER'];
  w.scopes.changed('A');
  await expect.poll(w.rooms).toEqual([]);
  release();
  await slow;
  await w.feature.stop();
  expect(w.rooms()).toEqual([]);
});

test('a room that cannot be read is denied until it can, and a new owner inherits nothing', async () => {
  const w = await start({ A: ['OWNER'], B: ['OWNER', 'NEXT'] });
  await expect.poll(w.rooms).toEqual(['A', 'B']);
  w.failing.add('A');
  w.scopes.changed();
  await expect.poll(() => [w.rooms(), w.clock.timers.size]).toEqual([['B'], 1]);
  w.failing.clear();
  w.clock.advance(30_000);
  await expect.poll(w.rooms).toEqual(['A', 'B']);
  w.owner = 'NEXT';
  await w.feature.look();
  await expect.poll(() => [w.rooms(), w.rooms('OWNER')]).toEqual([['B'], []]);
});

test('many rooms are read ten a minute, however many gaps there are, and an event goes first', async () => {
  const members = Object.fromEntries(Array.from({ length: 40 }, (_, index) => [`R${index + 10}`, ['OWNER']]));
  const w = await start(members);
  const resting = () => expect.poll(() => w.clock.timers.size).toBe(1);
  await expect.poll(() => w.rooms().length).toBe(10);
  for (let gaps = 0; gaps < 5; gaps += 1) w.scopes.changed();
  w.scopes.changed('R49');
  await expect.poll(w.rooms).toContain('R49');
  await setImmediate().then(resting);
  w.clock.advance(60_000);
  await expect.poll(() => w.rooms().length).toBe(21);
  await resting();
  expect(w.reads).toHaveLength(21);
});

test('other people’s DMs are read once, and a change to someone else’s account reads no room', async () => {
  const w = await start({ D1: ['OTHER'], D2: ['OWNER'], R: ['OWNER', 'OTHER'] });
  await expect.poll(w.rooms).toEqual(['D2', 'R']);
  w.names.OTHER = 'Renamed';
  w.scopes.changed(undefined, 'OTHER');
  await expect.poll(() => w.store.ownerNames.get(['OWNER', 'OTHER'])).toBe('Renamed');
  expect(w.reads).toEqual(['D1', 'D2', 'R']);
  w.failing.add('R');
  w.scopes.changed(undefined, 'OWNER');
  await expect.poll(w.rooms).toEqual(['D2']);
  await w.feature.stop();
  expect(w.reads.slice(3)).toEqual(['D2', 'R']);
});
