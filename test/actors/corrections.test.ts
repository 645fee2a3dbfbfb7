import { expect, onTestFinished, test } from 'vitest';
import { Labelled } from '../../src/access/gate.js';
import { joinActors } from '../../src/actors/runtime.js';
import { openConfig } from '../../src/config/config.js';
import { openStore } from '../../src/persistence/lmdb.js';
import { offlineProvider } from '../../src/providers/offline.js';
import { ManualClock, memoryLog, tempDir } from '../support/basics.js';
import { ownVenue } from '../support/own-channel.js';

const [LOOK_MS, HOUR_MS] = [30_000, 3_600_000];

/** One answer from a source of one passage, on a clock that moves when told. */
async function answered() {
  const [store, venue, clock, log] = [await openStore(tempDir()), ownVenue(), new ManualClock(), memoryLog()];
  const h = { store, venue, clock, text: 'Doors open at seven.', isModelDown: false };
  const passages = () =>
    Promise.resolve([
      new Labelled({ source: 'a', heading: '', text: h.text }, ['team'], { source: 'a', revision: h.text }),
    ]);
  const countIntact = (_, evidence) => Promise.resolve(evidence.filter(({ revision }) => revision === h.text).length);
  const config = openConfig('sample/threadwork.yaml', log)();
  const runtime = joinActors({
    ...config,
    store,
    clock,
    log,
    assistantName: 'JR',
    channel: venue.channel,
    provider: {
      id: 'flaky',
      converse: (...step) =>
        h.isModelDown ? Promise.resolve({ type: 'passing_error', code: '529' }) : offlineProvider.converse(...step),
    },
    sources: { conversations: () => [], search: passages, read: passages, countIntact },
    policy: () => config.policy,
    lists: () => [],
    watchEveryMs: LOOK_MS,
  });
  onTestFinished(() => runtime.stop().then(() => store.close()));
  const rest = () => expect.poll(() => [store.unfinished.list([]).length, clock.timers.size]).toEqual([0, 1]);
  const ask = async () => {
    await runtime.accept({
      type: 'posted',
      message: { ...venue.say('When do doors open?'), at: clock.now(), revision: clock.now() * 1000 },
    });
    await rest();
  };
  await runtime.start();
  await ask();
  return Object.assign(h, { ask, look: (ms = LOOK_MS) => (clock.advance(ms), rest()) });
}

test.each([
  [47, 2],
  [49, 1],
])('a change %i hours after the answer leaves %i posts', async (hours, posts) => {
  const h = await answered();
  await h.look(hours * HOUR_MS);
  h.text = 'Doors open at eight.';
  for (let looks = 0; looks < 4; looks += 1) await h.look();
  expect(h.venue.posts()).toHaveLength(posts);
});

test('a source that is still being edited gets one correction, once it is still', async () => {
  const h = await answered();
  for (h.text of ['Doors open at e', 'Doors open at eig', 'Doors open at eight.', 'Doors open at eight.'])
    await h.look();
  expect(h.venue.posts().slice(1)).toEqual([expect.stringMatching(/Correction.*eight\./s)]);
});

test('a correction does not start the 48 hours again', async () => {
  const h = await answered();
  for (const day of [1, 2, 3]) {
    await h.look(20 * HOUR_MS);
    h.text = `Doors open at ${day}.`;
    for (let looks = 0; looks < 2; looks += 1) await h.look();
  }
  expect(h.venue.posts()).toHaveLength(3);
});

test('a correction outlasts an outage of the model, and meanwhile holds up nothing and troubles nobody', async () => {
  const h = await answered();
  Object.assign(h, { text: 'Doors open at eight.', isModelDown: true });
  for (let looks = 0; looks < 20; looks += 1) await h.look();
  expect([h.venue.posts().length, h.store.turns.list([]).filter(({ outcome }) => outcome === 'failed').length]).toEqual(
    [1, 4],
  );
  h.isModelDown = false;
  await h.look(HOUR_MS);
  expect(h.venue.posts().slice(1)).toEqual([expect.stringMatching(/Correction.*eight/s)]);
});

test('looking writes nothing, and a new answer clears the expired ones', async () => {
  const h = await answered();
  const version = h.store.version();
  await h.look();
  await h.look(49 * HOUR_MS);
  expect(h.store.version()).toBe(version);
  await h.ask();
  expect(h.store.watched.list([])).toMatchObject([{ at: h.clock.now() }]);
});
