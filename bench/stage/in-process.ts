import { dirname, join } from 'node:path';
import type { Channel } from '../../dist/actors/channel.js';
import type { Provider } from '../../dist/actors/provider.js';
import { joinActors } from '../../dist/actors/runtime.js';
import { systemClock, type Clock } from '../../dist/clock.js';
import { oncePerTick, openConfig } from '../../dist/config/config.js';
import { createLog } from '../../dist/log.js';
import { openStore } from '../../dist/persistence/lmdb.js';
import type { Store } from '../../dist/persistence/store.js';
import { Library } from '../../dist/sources/library.js';
import { PEOPLE } from '../../src/sandbox/sample-team.js';
import { question } from './folder.js';
import { ANSWER } from './model.js';
import type { Thread } from './team.js';

const ok = <T>(value: T) => Promise.resolve({ ok: true as const, value });

const provider: Provider = {
  id: 'instant',
  converse: () => Promise.resolve({ type: 'answer', entry: { role: 'assistant', text: ANSWER, calls: [] } }),
};

/** The built actors, store and library in this process, with a channel and a model that are only functions. */
export async function inProcess(configFile: string, clock: Clock = systemClock) {
  const log = createLog('error');
  const config = oncePerTick(openConfig(configFile, log));
  const disk = await openStore(join(dirname(configFile), 'data'));
  const spent = { commitMs: 0 };
  const store: Store = {
    ...disk,
    async commit(writes) {
      const began = performance.now();
      await disk.commit(writes);
      spent.commitMs += performance.now() - began;
    },
  };
  const readers = [
    { account: PEOPLE.crew, standing: 'member' as const },
    { account: PEOPLE.producer, standing: 'member' as const },
  ];
  const channel: Channel = {
    audience: (conversation) =>
      ok({ name: '#sample', audience: { conversation, open: false, shared: false, readers } }),
    profile: (account) => ok({ account, standing: 'member' as const, name: 'Sample crew', timeZone: 'UTC' }),
    history: () => ok([]),
    plain: (text) => Promise.resolve(text),
    compose: ({ markdown }) => [markdown],
    send: ({ key }) => Promise.resolve({ type: 'sent', message: key }),
    find: () => Promise.resolve({ type: 'absent' }),
    showWorking: () => Promise.resolve(),
  };
  const sources = new Library({ config, clock, log });
  const waiting = new Map<string, () => void>();
  const runtime = joinActors({
    ...config(),
    assistantName: 'JR',
    policy: () => config().policy,
    lists: undefined,
    personal: undefined,
    features: () => [{ committed: (work, { value }) => (value === 'idle' ? waiting.get(work)?.() : undefined) }],
    channel,
    provider,
    sources,
    store,
    clock,
    log,
  });
  await runtime.start();

  let micros = 0;
  /** Resolves with its Work, once the receipt is on disk. */
  async function ask(thread: Thread): Promise<string> {
    micros = Math.max(micros + 1, clock.now() * 1000);
    const ts = String(micros).replace(/\d{6}$/, '.$&');
    const [startsThread, text] = [!thread.ts, question(thread.asked++)];
    const place = { conversation: thread.channel, thread: (thread.ts ??= ts) };
    const said = {
      id: `${ts}@${thread.channel}`,
      author: PEOPLE.crew,
      at: clock.now(),
      revision: micros,
      text,
      words: text,
    };
    const flags = { mentionsAssistant: true, direct: false, fromApp: false, opensWithOtherMention: false };
    await runtime.accept({ type: 'posted', message: { ...said, ...flags, startsThread, thread: place } });
    const { work } = store.links.require([place.conversation, place.thread]);
    await new Promise<void>((resolve) => waiting.set(work, resolve));
    waiting.delete(work);
    if (store.receipts.last([work, said.id])?.outcome !== 'sent' || store.turns.last([work])?.outcome !== 'drafted')
      throw new Error('A question got no answer');
    return work;
  }

  async function stop(): Promise<void> {
    await runtime.stop();
    sources.close();
    await disk.close();
  }
  return { store, spent, ask, stop };
}
