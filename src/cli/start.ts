import { runApp } from '../app.js';
import { createLog } from '../log.js';

export async function start({ config }: { config: string }): Promise<void> {
  const log = createLog();
  const stop = new AbortController();
  // Only the first signal is caught. A second one ends the process at once, which is safe at any instant.
  for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => stop.abort());
  // Node would print the error's message, which may quote what someone wrote.
  process.on('uncaughtException', (error) => {
    log.error({ error }, 'Stopped by an unexpected error');
    process.exit(1);
  });
  try {
    await runApp({ configFile: config, env: process.env, log }, stop.signal);
  } catch (error) {
    if (error !== stop.signal.reason) throw error;
  }
  log.info('Stopped');
}
