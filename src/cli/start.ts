import { runApp } from '../app.js';
import { environmentFor } from '../config/env-file.js';
import { ThreadworkError } from '../errors.js';
import { createLog, type LogFormat } from '../log.js';

export interface StartOptions {
  config: string;
  log?: LogFormat;
  console?: boolean;
  port?: number;
  showText?: boolean;
}

export async function start(options: StartOptions): Promise<void> {
  const { config: configFile, port, showText } = options;
  if (!options.console && (port ?? showText))
    throw new ThreadworkError('bad_usage', '--port and --show-text go with --console.');
  // Not in the log, which is often kept and shared: the link holds the token.
  const onLink = (link: string) => console.log(`Console: ${link}`);
  const log = createLog('info', options.log);
  const stop = new AbortController();
  // Only the first signal is caught. A second one ends the process at once, which is safe at any instant.
  for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => stop.abort());
  // Node would print the error's message, which may quote what someone wrote.
  process.on('uncaughtException', (error) => {
    log.error({ error }, 'Stopped by an unexpected error');
    process.exit(1);
  });
  try {
    await runApp(
      {
        configFile,
        env: environmentFor(configFile),
        log,
        alwaysServeHealth: true,
        console: options.console ? { port, showText, onLink } : undefined,
      },
      stop.signal,
    );
  } catch (error) {
    if (error !== stop.signal.reason) throw error;
  }
  log.info('Stopped');
}
