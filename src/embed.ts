import type { Runtime } from './actors/runtime.js';
import { runApp, type Additions } from './app.js';
import type { Environment } from './config/environment.js';
import { createLog, type Log } from './log.js';
import { following } from './signals.js';

export interface RuntimeOptions extends Additions {
  /** The path of a `threadwork.yaml`. */
  config: string;
  /** Where tokens and addresses are read. By default `process.env`. No `.env` is read. */
  env?: Environment;
  /** By default standard error: text on a terminal, and otherwise JSON lines. */
  log?: Log;
  /** Stops it, even while it is still waiting for Slack at the start. */
  signal?: AbortSignal;
}

export interface RunningRuntime extends Pick<Runtime, 'accept' | 'press' | 'audienceChanged'> {
  /** Lets running turns finish, and closes the store. */
  stop(): Promise<void>;
  /** Resolves after `stop`. Rejects if it had to stop by itself, as when Slack revokes its token. */
  stopped: Promise<void>;
}

/** What `threadwork start` runs, in this process. It resolves once unfinished Works are under way again. */
export async function createRuntime(options: RuntimeOptions): Promise<RunningRuntime> {
  const { config: configFile, env = process.env, log = createLog(), signal: outer, ...additions } = options;
  const stopping = following(outer);
  const { signal } = stopping;
  let stopped = Promise.resolve();
  const runtime = await new Promise<Runtime>((onStarted, reject) => {
    stopped = runApp({ ...additions, configFile, env, log, onStarted }, signal);
    stopped.catch(reject);
  });
  // Nothing else handles this one, so a failure that the caller ignores is not lost.
  stopped = stopped.catch((error: unknown) => (error === signal.reason ? undefined : Promise.reject(error)));
  return {
    async accept(incoming) {
      signal.throwIfAborted();
      return runtime.accept(incoming);
    },
    async press(press) {
      signal.throwIfAborted();
      return runtime.press(press);
    },
    audienceChanged: (conversation) => runtime.audienceChanged(conversation),
    stopped,
    stop() {
      stopping.abort();
      return stopped;
    },
  };
}
