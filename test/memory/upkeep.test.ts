import { expect, onTestFinished, test } from 'vitest';
import { textOf } from '../../src/actors/memory/items.js';
import { Ledger } from '../../src/actors/memory/ledger.js';
import { HonchoMirror } from '../../src/memory/honcho-mirror.js';
import { serverOf, workspaceOf } from '../../src/memory/honcho-places.js';
import { memoryLog } from '../support/basics.js';
import { openOffice } from './office.js';

const LIST = 'what do you remember';

test('a start finishes the deletions and edits that a kill cut short', async () => {
  const o = await openOffice();
  const safe = await o.say('general', 'casey', 'remember the safe is 9090');
  const gate = await o.say('general', 'casey', 'remember the gate is red');
  await o.say('general', 'casey', 'remember the van is blue');
  await o.restart({ withFeatures: false });
  await o.remove(safe);
  await o.edit(gate, 'remember the gate is green');
  expect(o.items()).toHaveLength(3);
  await o.restart();
  await expect.poll(() => o.items().map(textOf).toSorted()).toEqual(['the gate is green', 'the van is blue']);
});

test('an edit waits for a channel that will not load, and one past the limit forgets the item', async () => {
  const o = await openOffice();
  const gate = await o.say('general', 'casey', 'remember the gate is red');
  o.general.why = 'failing';
  await expect(o.edit(gate, 'remember the gate is green')).rejects.toThrow('could not be read');
  o.general.why = '';
  await expect.poll(() => (o.clock.advance(1000), o.items().map(textOf))).toEqual(['the gate is green']);
  expect(await o.reply('theirs', 'fran', LIST)).toContain('green');
  await o.edit(gate, `remember the gate is ${'very '.repeat(100)}green`);
  expect(o.items()).toEqual([]);
});

test.each([
  ['private', 'its event', { open: false }, (o) => o.runtime.audienceChanged('general')],
  ['shared', 'a gap', { shared: true }, (o) => o.runtime.noteGap()],
  ['private', 'a start', { open: false }, (o) => o.restart()],
  ['private', 'a turn there', { open: false }, (o) => o.say('general', 'tess', 'Where is the hall?')],
  ['unreachable', 'its event', { why: 'gone' }, (o) => o.runtime.audienceChanged('general')],
])('the items of a channel that is made %s are narrowed for good after %s', async (_, __, change, notice) => {
  const o = await openOffice();
  await o.say('general', 'casey', 'remember the van is blue');
  expect(await o.reply('theirs', 'fran', LIST)).toContain('blue');
  Object.assign(o.general, change);
  await notice(o);
  await expect.poll(o.items).toMatchObject([{ isOpen: false }]);
  o.general = { open: true, shared: false, why: '' };
  await o.restart();
  expect(await o.reply('theirs', 'fran', LIST)).not.toContain('blue');
  expect(await o.reply('general', 'tess', LIST)).toContain('blue');
});

test('a channel that will not load is not narrowed, and is read again', async () => {
  const o = await openOffice();
  await o.say('general', 'casey', 'remember the van is blue');
  o.general.why = 'failing';
  o.runtime.audienceChanged('general');
  expect(await o.reply('theirs', 'fran', LIST)).toContain('blue');
  Object.assign(o.general, { why: '', open: false });
  await expect.poll(() => (o.clock.advance(1000), o.items())).toMatchObject([{ isOpen: false }]);
});

test('a create that a kill cut short has its whole settling time after the start', async () => {
  const o = await openOffice();
  await o.say('general', 'casey', 'remember the van is blue');
  const { store, clock } = o;
  const ledger = new Ledger(store, () => 'owner');
  const entry = Object({ url: 'https://honcho.example.com', workspace: 'lantern' });
  const [revision, item] = [...ledger.items][0]!;
  const copy = { workspace: workspaceOf(entry, item), revision, settings: '', at: clock.now() };
  await store.commit(({ memoryCopies }) => memoryCopies.put([serverOf(entry), copy.workspace, revision], copy));
  clock.advance(60_000);

  const landsAt = clock.now() + 4000;
  const created: string[] = [];
  const space = {
    configure: async () => {},
    list: async () => (clock.now() < landsAt ? [] : [{ id: 'first', content: 'the van is blue' }]),
    create: async (texts) => (created.push(...texts), [{ id: 'second', content: texts[0] }]),
  };
  const parts = { store, ledger, clock, log: memoryLog(), entry: () => entry, open: async () => space };
  const mirror = new HonchoMirror(Object({ ...parts, mayWrite: () => true, settleMs: 5000 }));
  onTestFinished(() => mirror.stop());
  mirror.start();
  await new Promise(setImmediate);
  clock.advance(5000);
  await expect.poll(() => store.memoryCopies.list([])[0]?.conclusion).toBeDefined();
  expect([store.memoryCopies.list([])[0]?.conclusion, created]).toEqual(['first', []]);
});
