import type { Provider } from './actors/provider.js';
import { joinActors, type RuntimeParts } from './actors/runtime.js';
import { systemClock } from './clock.js';
import { openConfig, type Config } from './config/config.js';
import {
  anthropicAccess,
  inspectorUrl,
  slackAccess,
  type Environment,
  type SlackAccess,
} from './config/environment.js';
import type { ConsoleServer } from './console/server.js';
import type { Log } from './log.js';
import { openStore } from './persistence/lmdb.js';
import { anthropicProvider } from './providers/anthropic.js';
import { offlineProvider } from './providers/offline.js';
import { SlackApi, webTransport, type Transport } from './slack/api.js';
import { createBoltApp } from './slack/bolt.js';
import { CatchUp } from './slack/catch-up.js';
import { slackChannel } from './slack/channel.js';
import { Directory } from './slack/directory.js';
import { identify } from './slack/identity.js';
import { keepConnected, type Connect } from './slack/socket.js';
import { Library } from './sources/library.js';
import { noteGap, staySilent } from './tools/reply-tools.js';
import { readSource, searchSources } from './tools/source-tools.js';
import { viewerFor } from './views/open.js';

export interface AppOptions {
  configFile: string;
  env: Environment;
  log: Log;
  console?: { port?: number; showText?: boolean; onLink: (link: string) => void };
}

/** All that touches the world: the disk, the network and time. The simulator brings its own. */
export interface Surroundings extends Omit<RuntimeParts, 'channel' | 'tools'> {
  access: SlackAccess;
  transport: Transport;
  connect: Connect;
}

/** Runs the assistant until the signal aborts. Rejects if it cannot start, or if Slack refuses its token. */
export async function runApp(options: AppOptions, signal: AbortSignal): Promise<void> {
  const { configFile, env, log } = options;
  const clock = systemClock;
  const config = openConfig(configFile, log);
  const { name: assistantName, dataDir, model, concurrentTurns, settleMs } = config();
  const access = slackAccess(env);
  const provider = providerFor(model, env);
  const store = await openStore(dataDir);
  let served: ConsoleServer | undefined;
  try {
    const sources = new Library({ config, clock, log });
    if (options.console) {
      const { serveConsole } = await import('./console/server.js');
      const { port, showText, onLink } = options.console;
      const viewer = viewerFor(config, { store, text: showText ? sources : undefined });
      served = await serveConsole({
        viewer,
        port,
        log,
        version: () => store.version(),
        inspectorUrl: inspectorUrl(env),
      });
      onLink(served.link);
    }
    await sources.refresh();
    const transport = webTransport(access.botToken, access.apiUrl);
    const connect: Connect = (events, until) => keepConnected({ ...events, access, clock, log }, until);
    const settings = { assistantName, concurrentTurns, settleMs, policy: () => config().policy };
    await serve({ ...settings, store, sources, provider, access, transport, connect, clock, log }, signal);
  } finally {
    await served?.close();
    await store.close();
  }
}

export async function serve(parts: Surroundings, signal: AbortSignal): Promise<void> {
  const api = new SlackApi(parts.transport, parts.clock, parts.log);
  const self = await identify(api, parts, signal);
  const directory = new Directory(api, self, parts.clock);
  const channel = slackChannel({ ...parts, api, directory, self });
  const runtime = joinActors({ ...parts, channel, tools: [searchSources, readSource, noteGap, staySilent] });
  await runtime.start();

  const catchUp = new CatchUp({
    ...parts,
    api,
    self,
    accept: (incoming) => runtime.accept(incoming),
    onGap() {
      directory.forget();
      runtime.noteGap();
    },
  });
  const bolt = createBoltApp({ ...parts, self, directory, runtime, catchUp });
  try {
    signal.throwIfAborted();
    signal.addEventListener('abort', () => void bolt.stop());
    await bolt.start();
  } finally {
    if (signal.aborted) parts.log.info('Stopping, once the running turns have finished');
    await Promise.all([catchUp.stop(), runtime.stop()]);
  }
}

function providerFor({ provider, id }: Config['model'], env: Environment): Provider {
  return provider === 'offline' ? offlineProvider : anthropicProvider({ model: id, ...anthropicAccess(env) });
}
