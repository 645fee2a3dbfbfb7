import { once } from 'node:events';
import { dirname, resolve } from 'node:path';
import type { Channel } from './actors/channel.js';
import { withAllMembers } from './actors/memory/all-members.js';
import type { Provider } from './actors/provider.js';
import { joinActors, type Runtime, type RuntimeParts } from './actors/runtime.js';
import { screenedSources, screenedTool } from './actors/scope/screening.js';
import type { Sources } from './actors/sources.js';
import { Meter } from './actors/spend/meter.js';
import type { Channels } from './channels/open.js';
import { pause, systemClock } from './clock.js';
import { oncePerTick, openConfig } from './config/config.js';
import { inspectorUrl, slackAccess, type Environment, type SlackAccess } from './config/environment.js';
import type { ConsoleServer } from './console/server.js';
import { featuresOf } from './features.js';
import { watchedLink } from './health/link.js';
import { serveHealth, type HealthServer } from './health/server.js';
import { Vitals } from './health/vitals.js';
import type { Log } from './log.js';
import { McpTools } from './mcp/tools.js';
import { mcpWarnings } from './mcp/warnings.js';
import { checkMemoryAccess, openMemory } from './memory/open.js';
import { openStore } from './persistence/lmdb.js';
import { providerFor } from './providers/provider-for.js';
import { following } from './signals.js';
import { SlackApi, webTransport, type Transport } from './slack/api.js';
import { createBoltApp } from './slack/bolt.js';
import { CatchUp } from './slack/catch-up.js';
import { slackChannel } from './slack/channel.js';
import { Directory } from './slack/directory.js';
import { identify, type Identity } from './slack/identity.js';
import type { Connect } from './slack/socket.js';
import { combined } from './sources/combined.js';
import { Library } from './sources/library.js';
import type { Tool } from './tools/tool.js';
import { viewerFor } from './views/open.js';

const FIRST_READ_MS = 5000;
/** Long enough to connect, and for the first turns, which are slow, to end. */
export const STEADY_MS = 3000;

/** What a program that embeds the runtime may bring. */
export interface Additions {
  /** Offered beside the built-in tools. */
  tools?: readonly Tool[];
  /** Searched beside the configured folders. */
  sources?: readonly Sources[];
  /** In place of the configured model. */
  provider?: Provider;
  /** In place of Slack. Its messages are passed to the runtime's `accept`. */
  channel?: Channel;
  /** In place of the configured `data_dir`. */
  dataDir?: string;
  /** Serves the console too. */
  console?: { port?: number; showText?: boolean; onLink: (link: string) => void };
}

export interface AppOptions extends Additions {
  configFile: string;
  env: Environment;
  log: Log;
  /** Serves the health endpoint on a free port, if `health.port` names none. */
  alwaysServeHealth?: boolean;
  onStarted?: (runtime: Runtime) => void;
}

type Core = Omit<RuntimeParts, 'channel'> & Pick<AppOptions, 'onStarted'>;

/** All that touches the world: the disk, the network and time. The simulator brings its own. */
export interface Surroundings extends Core {
  access: SlackAccess;
  transport: Transport;
  connect: Connect;
  /** Called before the first link is opened. */
  onJoined?: (self: Identity, catchUp: CatchUp) => void;
}

/** Runs the assistant until the signal aborts. Rejects if it cannot start, or if Slack refuses its token. */
export async function runApp(options: AppOptions, signal: AbortSignal): Promise<void> {
  const { configFile, env, log, channel, onStarted } = options;
  const clock = systemClock;
  const config = oncePerTick(openConfig(configFile, log));
  const { name: assistantName, model, concurrentTurns, concurrentGoals, pace, settleMs, watchEveryMs } = config();
  const vitals = new Vitals(config, clock);
  const run = channel
    ? (core: Core) => serveChannel({ ...core, channel }, vitals, signal)
    : onSlack(slackAccess(env), vitals, signal);
  const provider = options.provider ?? (await providerFor(model, env));
  const library = new Library({ config, clock, log });
  const bankLabel = () => config().policy.bankDetails;
  const addedSources = (options.sources ?? []).map((added) => screenedSources(added, bankLabel));
  const tools = options.tools?.map((added) => screenedTool(added, bankLabel));
  const folder = dirname(resolve(configFile));
  const toolset = new McpTools({ servers: () => config().mcp, documents: library, folder, env, clock, log });
  for (const warning of mcpWarnings(config().mcp, config().policy, env)) log.warn(warning);
  checkMemoryAccess(config().memory, env);

  const dataDir = resolve(options.dataDir ?? config().dataDir);
  const store = vitals.watching(await openStore(dataDir));
  const memory = openMemory({ config, dataDir, store, env, clock, log });
  const sources = combined([library, ...addedSources, memory.sources]);
  const meter = new Meter({ store, clock, log, model: () => config().model });
  let served: ConsoleServer | undefined;
  let health: HealthServer | undefined;
  let channels: Channels | undefined;
  try {
    const agent = config().personal;
    if (agent) {
      const { openChannels } = await import('./channels/open.js');
      channels = await openChannels({ env, log, settings: () => config().personal });
    }
    const healthPort = config().health.port ?? (options.alwaysServeHealth ? 0 : undefined);
    health = await serveHealth({ port: healthPort, dataDir, log, read: () => vitals.read(store) });
    vitals.url = health?.url;
    if (options.console) {
      const { serveConsole } = await import('./console/server.js');
      const { port, showText, onLink } = options.console;
      const viewer = viewerFor(config, { store, text: showText ? sources : undefined });
      const version = () => store.version();
      const chat = agent?.web && channels ? { name: agent.name, channels } : undefined;
      served = await serveConsole({ viewer, port, log, version, chat, inspectorUrl: inspectorUrl(env) });
      onLink(served.link);
    }
    await firstRead(library, signal);
    const settings = {
      assistantName,
      concurrentTurns,
      concurrentGoals,
      pace,
      settleMs,
      watchEveryMs,
      steadyMs: STEADY_MS,
      policy: () => config().policy,
    };
    const services = {
      sources,
      documents: library,
      provider: meter.around(provider),
      tools,
      toolset,
      toolWrites: toolset,
      lists: () => config().lists,
      personal: agent && channels && { name: agent.name, lines: channels.lines },
      spending: { meter, caps: () => config().caps },
    };
    const features = featuresOf(config, meter, memory, {
      patience: () => config().patience,
      broken: () => config().broken,
      withheld: () => library.withheld(),
      isOnline: () => vitals.link === 'up',
    });
    await run({ ...settings, ...services, features, store, clock, log, onStarted });
  } finally {
    await Promise.all([served?.close(), health?.close(), channels?.close(), toolset.close(), meter.close()]);
    library.close();
    await store.close();
  }
}

/**
 * A turn that only waits for the library still spends one of its input's claims if the process is killed, so turns start
 * after it. A large library is not waited for in full. A failure is logged, and the first search tries again.
 */
async function firstRead(library: Library, signal: AbortSignal): Promise<void> {
  const read = following(signal);
  const end = () => read.abort();
  library.refresh().then(end, end);
  await pause(systemClock, FIRST_READ_MS, read.signal);
}

function onSlack(access: SlackAccess, vitals: Vitals, signal: AbortSignal): (core: Core) => Promise<void> {
  return (core) => {
    const transport = webTransport(access.botToken, access.apiUrl);
    return serve({ ...core, ...watchedLink({ ...core, access, vitals }), access, transport }, signal);
  };
}

async function serveChannel(parts: Core & { channel: Channel }, vitals: Vitals, signal: AbortSignal): Promise<void> {
  const runtime = joinActors({ ...parts, channel: withAllMembers(parts.channel) });
  await runtime.start();
  // Its link, and whatever that missed, are its own program's concern.
  vitals.link = 'up';
  vitals.catchUp = { isCaughtUp: true };
  parts.onStarted?.(runtime);
  if (!signal.aborted) await once(signal, 'abort');
  await runtime.stop();
}

export async function serve(parts: Surroundings, signal: AbortSignal): Promise<void> {
  const api = new SlackApi(parts.transport, parts.clock, parts.log);
  const self = await identify(api, parts, signal);
  const directory = new Directory(api, self, parts.clock);
  const runtime = joinActors({ ...parts, channel: withAllMembers(slackChannel({ ...parts, api, directory, self })) });
  await runtime.start();
  parts.onStarted?.(runtime);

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
  parts.onJoined?.(self, catchUp);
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
