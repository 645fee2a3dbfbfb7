import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { markRestored } from '../../src/actors/restore/mark.js';
import { hasExpired } from '../../src/actors/retention/expiry.js';
import { removeWork } from '../../src/actors/retention/removal.js';
import { BY_OWNER } from '../../src/actors/retention/tables.js';
import { worksIn } from '../../src/persistence/all-works.js';
import { openStore } from '../../src/persistence/lmdb.js';
import { NOTICES } from '../../src/wording/notices.js';
import { tempDir } from '../support/basics.js';
import { venueRuntime } from '../support/venue-runtime.js';

test.each([1, 2, 3, 4])(
  'in a store of format %i, retention takes nothing that is unfinished or recent',
  async (format) => {
    const store = await openStore(
      tempDir({ 'store.mdb': gunzipSync(readFileSync(`test/fixtures/store-${format}.mdb.gz`)) }),
    );
    onTestFinished(() => store.close());
    const { threads } = JSON.parse(readFileSync(`test/fixtures/store-${format}.json`, 'utf8'));
    const workAt = ({ conversation, thread }) => store.links.require([conversation, thread]).work;
    const idle = workAt(threads.idle);
    const live = [
      ...store.unfinished.list([]),
      ...store.openGoals.list([]).flatMap((id) => [id, workAt(store.goals.require([id]).thread)]),
      ...store.agenda.list([]).map((id) => workAt(store.followUps.require([id]).thread)),
    ];
    const rowsOf = (owners) => owners.map((owner) => BY_OWNER.flatMap((name) => store[name].keys([owner])));
    const before = rowsOf(live);
    expect(
      hasExpired(store, idle, store.links.require([threads.idle.conversation, threads.idle.thread]).activeAt),
    ).toBe(false);

    for (const work of worksIn(store))
      if (hasExpired(store, work, Infinity)) await store.commit((tables) => removeWork(tables, work));
    expect(live.length).toBeGreaterThan(4);
    expect(rowsOf(live)).toEqual(before);
    expect(rowsOf([idle])).toEqual([[]]);
  },
);

test('after ten minutes in which the service cannot tell, nothing is answered and the requester is told', async () => {
  const h = await venueRuntime();
  const at = h.clock.now();
  await h.store.commit((tables) => void markRestored(tables, { at: at + 1, backupAt: 0 }));
  Object.assign(h.venue.channel, {
    find: () => Promise.resolve({ type: 'cannot_tell', cause: { ok: false, why: 'failing', code: 'fatal_error' } }),
  });
  await h.accept({ type: 'posted', message: { ...h.venue.say('When are doors?'), at, revision: at * 1000 } });
  await expect
    .poll(() => {
      if (h.store.deadlines.keys([]).length > 0 && h.venue.posts().length === 0) h.clock.advance(30_000);
      return h.venue.posts();
    })
    .toEqual([NOTICES.gaveUp.outcome_unknown]);
  expect(h.clock.now() - at).toBeGreaterThanOrEqual(10 * 60_000);
  expect(h.store.turns.keys([])).toEqual([]);
});
