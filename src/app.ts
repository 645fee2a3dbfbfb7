import { once } from 'node:events';
import type { Provider } from './actors/provider.js';
import { createRuntime } from './actors/runtime.js';
import { systemClock as clock } from './clock.js';
import { openConfig, type Config } from './config/config.js';
import { anthropicAccess, slackAccess, type Environment } from './config/environment.js';
import type { Log } from './log.js';
import { openStore } from './persistence/lmdb.js';
import { anthropicProvider } from './providers/anthropic.js';
import { offlineProvider } from './providers/offline.js';
import { SlackApi } from './slack/api.js';
import { createBoltApp } from './slack/bolt.js';
import { slackChannel } from './slack/channel.js';
import { Directory } from './slack/directory.js';
import { identify } from './slack/identity.js';
import { Library } from './sources/library.js';
import { noteGap, staySilent } from './tools/reply-tools.js';
import { readSource, searchSources } from './tools/source-tools.js';

export interface AppOptions {
  configFile: string;
  env: Environment;
  log: Log;
  signal: AbortSignal;
}

/** Runs the assistant until the signal aborts. Rejects if it cannot start, or if Slack refuses its token. */
export async function runApp({ configFile, env, log, signal }: AppOptions): Promise<void> {
  const config = openConfig(configFile, log);
  const { name: assistantName, dataDir, model, concurrentTurns, settleMs } = config();
  const access = slackAccess(env);
  const provider = providerFor(model, env);
  const aborted = once(signal, 'abort');
  const store = await openStore(dataDir);
  try {
    const sources = new Library({ config, clock, log });
    await sources.refresh();

    const api = new SlackApi(access.botToken, access.apiUrl, clock);
    const self = await identify(api, { clock, log }, signal);
    const directory = new Directory(api, self, clock);
    const runtime = createRuntime({
      store,
      sources,
      provider,
      channel: slackChannel({ api, directory, self, assistantName }),
      tools: [searchSources, readSource, noteGap, staySilent],
      policy: () => config().policy,
      clock,
      log,
      assistantName,
      concurrentTurns,
      settleMs,
    });
    const bolt = createBoltApp({ access, self, directory, runtime, clock, log });
    try {
      await runtime.start();
      await Promise.race([bolt.start(), aborted]);
    } finally {
      await bolt.stop();
      await runtime.stop();
    }
  } finally {
    await store.close();
  }
}

function providerFor({ provider, id }: Config['model'], env: Environment): Provider {
  return provider === 'offline' ? offlineProvider : anthropicProvider({ model: id, ...anthropicAccess(env) });
}
