import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';

export interface Loopback {
  server: Server;
  /** `127.0.0.1:port`. */
  host: string;
  close(): void;
}

export type Handler = (request: IncomingMessage, body: string, response: ServerResponse) => void | Promise<void>;

/** An HTTP server that only this machine can reach, on a free port. */
export async function serveOnLoopback(handle: Handler): Promise<Loopback> {
  const server = createServer((request, response) => {
    // A caller that is killed halfway through its request has made none.
    void text(request).then(
      (body) => handle(request, body, response),
      () => response.destroy(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = server.address();
  return {
    server,
    host: `127.0.0.1:${typeof address === 'object' ? address?.port : address}`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

export function sendJson(
  response: ServerResponse,
  body: unknown,
  status = 200,
  headers: Record<string, string> = {},
): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}
