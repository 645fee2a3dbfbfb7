import { SocketModeClient } from '@slack/socket-mode';
import { z } from 'zod';
import { backoffMs, pause, type Clock } from '../clock.js';
import type { SlackAccess } from '../config/environment.js';
import { ThreadworkError } from '../errors.js';
import type { Log } from '../log.js';
import { clientOptions, failureOf, isBadToken, silentLogger } from './api.js';

/** Without a deadline, the SDK waits for Slack's `hello` for ever. */
const HELLO_DEADLINE_MS = 20_000;
/** The SDK pings, and closes a link that leaves it unanswered for this long. */
const PONG_DEADLINE_MS = 5000;
/** A link that lasted this long was healthy, so the next is opened at once. */
const HEALTHY_MS = 5000;

export interface Envelope {
  body?: Record<string, unknown>;
  /** Rejects if the link has gone. Slack then sends the envelope again. */
  ack: () => Promise<void>;
}

export interface LinkEvents {
  onConnected: () => void;
  onEnvelope: (envelope: Envelope) => void;
}

/** Delivers Slack's envelopes until the signal aborts. */
export type Connect = (events: LinkEvents, signal: AbortSignal) => Promise<void>;

interface SocketParts extends LinkEvents {
  /** A link has closed, or could not be opened. */
  onClosed?: () => void;
  access: SlackAccess;
  clock: Clock;
  log: Log;
}

const Hello = z.object({ type: z.literal('hello'), num_connections: z.number() });

/**
 * Keeps a Socket Mode link open until the signal aborts, and rejects only if Slack refuses the token.
 * The SDK's own reconnection dies of an unhandled rejection after one bad response, so each link gets a new client.
 */
export async function keepConnected(parts: SocketParts, signal: AbortSignal): Promise<void> {
  const { clock, log } = parts;
  let failures = 0;
  while (!signal.aborted) {
    const began = clock.now();
    const failure = await holdLink(parts, signal).then(() => undefined, failureOf);
    parts.onClosed?.();
    if (signal.aborted) return;
    if (failure && isBadToken(failure)) {
      throw new ThreadworkError(
        'bad_token',
        `Slack refused SLACK_APP_TOKEN (${failure.code}). Make a new app-level token with connections:write.`,
      );
    }
    log.warn({ code: failure?.code }, failure ? 'Slack cannot be reached' : 'The link to Slack has closed');
    failures = !failure && clock.now() - began > HEALTHY_MS ? 0 : failures + 1;
    if (failures > 0) await pause(clock, backoffMs(failures - 1, failure?.retryAfterMs), signal);
  }
}

/** Opens one link, and resolves when it has closed. */
async function holdLink(
  { access, clock, log, onConnected, onEnvelope }: SocketParts,
  signal: AbortSignal,
): Promise<void> {
  const client = new SocketModeClient({
    appToken: access.appToken,
    autoReconnectEnabled: false,
    logger: silentLogger,
    clientOptions: clientOptions(access.apiUrl),
    clientPingTimeout: PONG_DEADLINE_MS,
  });
  const close = () => void client.disconnect();
  const closed = new Promise((resolve) => client.once('disconnected', resolve));
  client.on('slack_event', onEnvelope);
  client.once('ws_message', (data: unknown) => {
    const others = connectionsIn(String(data)) - 1;
    if (others < 1) return;
    log.warn(
      { others },
      "Another connection is open for this Slack app, and takes some of its events. Unless it is this process's last one, stop it",
    );
  });
  signal.addEventListener('abort', close);
  const cancelDeadline = clock.after(HELLO_DEADLINE_MS, close);
  try {
    await client.start();
    cancelDeadline();
    onConnected();
    await closed;
  } finally {
    cancelDeadline();
    signal.removeEventListener('abort', close);
  }
}

function connectionsIn(greeting: string): number {
  try {
    return Hello.parse(JSON.parse(greeting)).num_connections;
  } catch {
    return 1;
  }
}
