import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { withAllMembers } from '../../src/actors/memory/all-members.js';
import { joinActors } from '../../src/actors/runtime.js';
import { openMemory } from '../../src/memory/open.js';
import { openStore } from '../../src/persistence/lmdb.js';
import { compose } from '../../src/slack/compose.js';
import { ManualClock, memoryLog, tempDir } from '../support/basics.js';

const ok = (value) => ({ ok: true, value });
const fran = { name: 'fran', account: 'fran', team: false };
const POLICY = {
  people: [fran],
  owner: fran,
  keepers: new Map([['owner', [fran]]]),
  bankDetails: 'owner',
  trustedApps: [],
  directMessages: { allow: 'team' },
};
const MEMBERS = { general: ['tess', 'casey'], ours: ['fran', 'tess', 'casey'], theirs: ['fran', 'tess'] };
export const FROM_THE_MODEL = 'An answer.';

/** The runtime with memory, in this process. Fran is the owner, and only #general is public. */
export async function openOffice() {
  const dataDir = join(tempDir(), 'data');
  const [clock, log, store] = [new ManualClock(), memoryLog(), await openStore(dataDir)];
  const posts: string[] = [];
  const channel = {
    async audience(conversation) {
      const isGeneral = conversation === 'general';
      if (isGeneral && o.general.why) return { ok: false, why: o.general.why, code: 'sample' };
      const readers = MEMBERS[conversation].map((account) => ({ account, standing: 'member' }));
      const audience = { conversation, open: isGeneral && o.general.open, shared: isGeneral && o.general.shared };
      return ok({ name: `#${conversation}`, audience: { ...audience, readers } });
    },
    profile: async (account) => ok({ account, standing: 'member', name: account, timeZone: 'UTC' }),
    history: async () => ok([]),
    plain: async (text) => text,
    compose,
    send: async (_, text) => ({ type: 'sent', message: String(posts.push(text)) }),
    showWorking: async () => {},
    isDirect: () => false,
    linkTo: () => 'https://chat.example/',
    threadsLinkedIn: () => [],
  };
  const answer = { type: 'answer', entry: { role: 'assistant', text: FROM_THE_MODEL, calls: [] } };
  const provider = { id: 'sample', converse: async (request) => (o.requests.push(request), answer) };

  /** Without its features, the runtime leaves the store as a kill after intake's commit does. */
  async function start({ withFeatures = true } = {}) {
    const config = () => ({ memory: o.memory, policy: POLICY });
    const { sources, features } = openMemory(Object({ config, dataDir, store, env: {}, clock, log }));
    const limits = { assistantName: 'JR', concurrentTurns: 4, settleMs: 1000, watchEveryMs: 1e12 };
    const parts = {
      store,
      sources,
      provider,
      clock,
      log,
      policy: () => POLICY,
      features: withFeatures ? features : undefined,
    };
    o.runtime = joinActors(Object({ ...limits, ...parts, channel: withAllMembers(Object(channel)) }));
    await o.runtime.start();
  }

  const o = {
    store,
    clock,
    runtime: Object(),
    requests: Object([]),
    memory: { read: true, write: true },
    general: { open: true, shared: false, why: '' },
    items: () => store.memories.list([]),

    /** Starts a thread, and waits for its reply. */
    async say(conversation, author, text) {
      clock.advance(1000);
      const [at, before] = [clock.now(), posts.length];
      const message = {
        id: `${at}@${conversation}`,
        author,
        text,
        words: text,
        at,
        revision: at * 1000,
        thread: { conversation, thread: String(at) },
        startsThread: true,
        mentionsAssistant: true,
      };
      await o.runtime.accept({ type: 'posted', message });
      const isDone = () => (clock.advance(0), posts.length > before && store.unfinished.list([]).length === 0);
      await expect.poll(isDone, { interval: 1 }).toBe(true);
      const reply = posts.slice(before).join('\n');
      return { message, reply, id: /m[\da-f]{8}/.exec(reply)?.[0] };
    },
    reply: async (conversation, author, text) => (await o.say(conversation, author, text)).reply,
    edit: ({ message }, text) =>
      o.runtime.accept({
        type: 'seen',
        missed: false,
        message: { ...message, text, words: text, revision: clock.now() * 1000 + 1 },
      }),
    remove: ({ message: { id, thread } }) => o.runtime.accept({ type: 'deleted', id, thread }),
    async restart(options?) {
      await o.runtime.stop();
      await start(options);
    },
  };
  await start();
  onTestFinished(async () => {
    await o.runtime.stop();
    await store.close();
  });
  return o;
}
