import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { codeOf, ThreadworkError } from '../errors.js';
import type { Log } from '../log.js';
import { HEALTH } from '../wording/operations.js';
import { HEALTH_PATH, healthUrl, LOOPBACK, type Health } from './health.js';
import { removeNote, writeNote } from './note.js';

export interface HealthServer {
  url: string;
  close(): Promise<void>;
}

interface HealthParts {
  /** 0 takes a free one. With none, nothing is served. */
  port: number | undefined;
  /** This process must own it. */
  dataDir: string;
  read: () => Health;
  log: Log;
}

/** Serves the health endpoint to this machine alone, and notes its port in the data folder. */
export async function serveHealth({ port, dataDir, read, log }: HealthParts): Promise<HealthServer | undefined> {
  removeNote(dataDir);
  if (port === undefined) return undefined;

  function answer({ headers, method, url = '', socket }: IncomingMessage): [status: number, body: object] {
    // Any web page can point a name of its own at this machine, or send a request here.
    const hosts = [LOOPBACK, 'localhost'].map((name) => new URL(`http://${name}:${socket.localPort}`).host);
    if (!hosts.includes(headers.host?.toLowerCase() ?? '') || headers.origin) return [403, { error: HEALTH.refused }];
    if (url.split('?')[0] !== HEALTH_PATH || (method !== 'GET' && method !== 'HEAD'))
      return [404, { error: HEALTH.notFound }];
    try {
      const health = read();
      return [health.ok ? 200 : 503, health];
    } catch (error) {
      log.error({ error }, 'The health endpoint could not answer');
      return [503, { ok: false, error: HEALTH.failed }];
    }
  }

  const server = createServer((request, response) => {
    const [status, body] = answer(request);
    response.writeHead(status, { 'content-type': 'application/json', 'cache-control': 'no-store' });
    response.end(`${JSON.stringify(body)}\n`);
  });
  await once(server.listen(port, LOOPBACK), 'listening').catch((error: unknown) => {
    throw new ThreadworkError('bad_config', HEALTH.portUnusable(port, codeOf(error)));
  });
  const address = server.address();
  const taken = typeof address === 'object' && address ? address.port : port;
  try {
    writeNote(dataDir, taken);
  } catch (error) {
    log.warn({ error }, "The health endpoint's port could not be noted, so `status` will not find it");
  }
  return {
    url: healthUrl(taken),
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
      removeNote(dataDir);
    },
  };
}
