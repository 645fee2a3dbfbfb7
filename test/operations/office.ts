import { expect, onTestFinished } from 'vitest';
import { Labelled } from '../../src/access/gate.js';
import { Alerts } from '../../src/actors/alerts/alerts.js';
import { unsettled } from '../../src/actors/alerts/doubts.js';
import { Verdicts } from '../../src/actors/alerts/verdicts.js';
import { joinActors } from '../../src/actors/runtime.js';
import { openConfig } from '../../src/config/config.js';
import { openStore } from '../../src/persistence/lmdb.js';
import { offlineProvider } from '../../src/providers/offline.js';
import { ManualClock, memoryLog, tempDir } from '../support/basics.js';
import { ownVenue } from '../support/own-channel.js';

const FAILING = { ok: false, why: 'failing', code: 'internal_error' };
const LOOK_MS = 15_000;

/** The actors in this process, with a room whose posts can be made to go astray. DMs always work. */
export async function office() {
  const [store, clock, log] = [await openStore(tempDir()), new ManualClock(), memoryLog()];
  const config = openConfig('sample/threadwork.yaml', log)();
  const owner = config.policy.owner.account!;
  const posts: { key: string; text: string; inRoom: boolean }[] = [];
  const venue = ownVenue({
    async send({ key, destination }, text) {
      const inRoom = Boolean(destination.conversation?.startsWith('room'));
      const fate = inRoom ? h.send : 'sent';
      if (fate === 'offline') return { type: 'retry_later', cause: { ...FAILING, why: 'offline' } };
      if (fate !== 'lost') posts.push({ key, text, inRoom });
      return fate === 'sent' ? { type: 'sent', message: key } : { type: 'unknown' };
    },
    async find({ key }) {
      if (await h.beforeFind()) return { type: 'cannot_tell', cause: FAILING };
      return posts.some((post) => post.key === key) ? { type: 'found', message: key } : { type: 'absent' };
    },
  });
  const passage = new Labelled({ source: 'a', heading: '', text: 'Doors open at seven.' }, ['team'], {
    source: 'a',
    revision: '1',
  });
  const passages = async (clearance) => (clearance.includes('team') ? [passage] : []);
  let alerts, isSetAside;
  let looks = 0;
  const begun = new Map<string, number>();
  const join = () =>
    joinActors({
      ...config,
      store,
      clock,
      log,
      assistantName: 'JR',
      channel: venue.channel,
      provider: offlineProvider,
      sources: { conversations: () => [], search: passages, read: passages, countIntact: async (_, all) => all.length },
      policy: () => config.policy,
      lists: () => [],
      features(parts) {
        isSetAside = (work) => parts.supervisor.isSetAside(work) && h.toOwner().length > 0;
        // It is not started, so that the test makes each look.
        alerts = new Alerts({
          ...parts,
          patience: () => config.patience,
          broken: () => h.broken,
          withheld: () => h.readSources(),
          isOnline: () => h.isOnline,
          isHeld: () => h.isHeld,
        });
        return [new Verdicts(parts), { committed: (work, { context }) => void begun.set(work, context.attempt) }];
      },
    });
  let runtime = join();
  onTestFinished(() => runtime.stop().then(() => store.close()));

  /** Every Work is at rest, or in a wait that has begun and is not over. */
  const isQuiet = () =>
    store.unfinished.list([]).every((work) => {
      if (isSetAside(work)) return true;
      const dueAt = store.deadlines.get([work])?.dueAt ?? 0;
      return dueAt > clock.now() && begun.get(work) === store.works.require([work]).context.attempt;
    });
  const quiet = () => expect.poll(() => (clock.advance(0), isQuiet()), { interval: 2 }).toBe(true);
  const say = async (text, more) => {
    const message = { ...venue.say(text), at: clock.now(), revision: clock.now() * 1000, ...more };
    await runtime.accept({ type: 'posted', message });
    return message;
  };
  const h = {
    store,
    clock,
    owner,
    venue,
    quiet,
    send: 'sent' as 'sent' | 'lost' | 'unconfirmed' | 'offline',
    /** With true, the read fails. */
    beforeFind: (): boolean | Promise<boolean> => true,
    broken: undefined as { line?: number } | undefined,
    withheld: [] as string[],
    readSources: async () => h.withheld.map((name) => ({ name })),
    startAlerts: () => (alerts.start(), () => alerts.stop()),
    isOnline: true,
    isHeld: false,
    inRoom: () => posts.filter(({ inRoom }) => inRoom).map(({ text }) => text),
    toOwner: () => posts.filter(({ key }) => /^alert|owner/.test(key.replace(/^m\d+#/, ''))).map(({ text }) => text),
    doubts: () => unsettled(store, clock.now()),
    ask: (conversation = 'room') =>
      say('When do the doors open?', { thread: { conversation, thread: 't' } }).then(quiet),
    /** Gives a command, and returns its reply. */
    async command(text, more = {}) {
      const thread = { conversation: 'dm', thread: `t${posts.length}` };
      const { id } = await say(text, { author: owner, direct: true, thread, ...more });
      const reply = () => posts.find(({ key }) => key.startsWith(`${id}#`))?.text;
      await expect.poll(reply, { interval: 2 }).toBeDefined();
      return reply();
    },
    async pass(seconds) {
      for (let left = seconds * 1000; left > 0; left -= LOOK_MS) {
        await quiet();
        clock.advance(LOOK_MS);
        await quiet();
        await alerts.checkRuntime();
        if ((looks += 1) % 4 === 0) await alerts.checkSources();
      }
      await quiet();
    },
    async restart() {
      await quiet();
      await runtime.stop();
      runtime = join();
      await runtime.start();
      await quiet();
    },
  };
  await runtime.start();
  return h;
}
