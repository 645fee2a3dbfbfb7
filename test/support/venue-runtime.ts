import { expect, onTestFinished } from 'vitest';
import { Labelled } from '../../src/access/gate.js';
import { joinActors } from '../../src/actors/runtime.js';
import { openConfig } from '../../src/config/config.js';
import { openStore } from '../../src/persistence/lmdb.js';
import { offlineProvider } from '../../src/providers/offline.js';
import { ManualClock, memoryLog, tempDir } from './basics.js';
import { ownVenue } from './own-channel.js';

export const LOOK_MS = 30_000;

/** The actors in this process, with one room, one source of one passage, and a clock that moves when told. */
export async function venueRuntime({ timeZone = 'UTC', now = 1_800_000_000_000 } = {}) {
  const profile = (account) =>
    Promise.resolve({ ok: true, value: { account, standing: 'member', name: 'Sample Asker', timeZone } });
  const working = new Set();
  const showWorking = ({ thread }, isOn) => Promise.resolve(working[isOn ? 'add' : 'delete'](thread));
  const [store, venue, clock, log] = [
    await openStore(tempDir()),
    ownVenue({ profile, showWorking }),
    new ManualClock(),
    memoryLog(),
  ];
  clock.time = now;
  const config = openConfig('sample/threadwork.yaml', log)();
  const passages = () =>
    Promise.resolve([
      new Labelled({ source: 'a', heading: '', text: h.text }, ['team'], { source: 'a', revision: h.text }),
    ]);
  const countIntact = (_, evidence) => Promise.resolve(evidence.filter(({ revision }) => revision === h.text).length);
  const join = () =>
    joinActors({
      ...config,
      store: {
        ...store,
        commit: (writes) => (h.isDiskFull ? Promise.reject(new Error('full')) : store.commit(writes)),
      },
      clock,
      log,
      assistantName: 'JR',
      channel: venue.channel,
      provider: offlineProvider,
      sources: { conversations: () => [], search: passages, read: passages, countIntact },
      policy: () => config.policy,
      lists: () => [],
      watchEveryMs: LOOK_MS,
    });
  let runtime = join();
  onTestFinished(() => runtime.stop().then(() => store.close()));
  /** Nothing is under way, and nothing is overdue. */
  const rest = () =>
    expect
      .poll(() => [
        ...store.unfinished.list([]),
        ...store.agenda.keys(['time']).filter(([, at]) => Number(at) <= clock.now()),
        // A commit can be read before its Work has heard of it and cleared its status, whose timer would pass for a look's.
        ...(working.size > 0 || ![...clock.timers].some(({ ms }) => ms === LOOK_MS) ? ['a look'] : []),
        ...([...clock.timers].length < (store.agenda.keys(['time']).length > 0 ? 2 : 1) ? ['a timer'] : []),
      ])
      .toEqual([]);
  const h = {
    store,
    venue,
    clock,
    log,
    rest,
    text: 'Doors open at seven.',
    isDiskFull: false,
    async say(text, thread?) {
      const message = {
        ...venue.say(text, thread),
        mentionsAssistant: true,
        at: clock.now(),
        revision: clock.now() * 1000,
      };
      await runtime.accept({ type: 'posted', message });
      await rest();
      return message;
    },
    accept: (incoming) => runtime.accept(incoming),
    /** Timers go by the time that has passed, so a clock that is set does not move them. */
    setClock(to) {
      for (const timer of clock.timers) timer.at += to - clock.time;
      clock.time = to;
    },
    pass: (ms) => (clock.advance(ms), rest()),
    async restart(at = clock.now()) {
      await runtime.stop();
      clock.time = at;
      runtime = join();
      await runtime.start();
      await rest();
    },
  };
  await runtime.start();
  return h;
}
