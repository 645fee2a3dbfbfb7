import type { Server } from 'node:http';
import { WebSocketServer, type WebSocket } from 'ws';
import { z } from 'zod';
import { APP_ID, BOT_USER, TEAM_ID, type Json } from './workspace.js';

/** Slack retries three times, over five minutes. Here the wait is short, and the count is the same. */
const RETRY_MS = 3000;
const RETRIES = 3;

const Ack = z.object({ envelope_id: z.string() });

interface Delivery {
  payload: Json;
  attempt: number;
  isInteraction?: boolean;
  timer?: NodeJS.Timeout;
}

export function callbackOf(event: Json, serial: number): Json {
  const authorizations = [{ enterprise_id: null, team_id: TEAM_ID, user_id: BOT_USER, is_bot: true }];
  return {
    type: 'event_callback',
    team_id: TEAM_ID,
    api_app_id: APP_ID,
    event,
    event_id: `Ev${serial}`,
    authorizations,
  };
}

/** Slack's side of Socket Mode: it greets a link, sends envelopes, and repeats those that are not acknowledged. */
export class SocketMode {
  readonly unacknowledged = new Map<string, Delivery>();
  /** How many links have been opened so far. */
  connections = 0;
  /** Whether a new link gets its `hello`. */
  greets = true;
  onAck: (payload: Json) => void = () => {};
  readonly #server: WebSocketServer;
  #serial = 0;

  constructor(
    server: Server,
    private readonly onChange: () => void,
  ) {
    this.#server = new WebSocketServer({ server, path: '/link' }).on('connection', (link) => this.#greet(link));
  }

  /** Sends an event in an envelope of its own. `attempt` above 0 marks it as a retry. */
  publish(event: Json, attempt = 0): void {
    this.send(callbackOf(event, this.#serial), attempt);
  }

  send(payload: Json, attempt = 0): void {
    const id = `envelope-${(this.#serial += 1)}`;
    const delivery = { payload, attempt };
    this.unacknowledged.set(id, delivery);
    this.#deliver(id, delivery);
  }

  /** Sends a press or the like. Slack does so once: with no link it is lost, and unacknowledged it is soon forgotten. */
  interact(payload: Json): void {
    const id = `envelope-${(this.#serial += 1)}`;
    const timer = setTimeout(() => this.unacknowledged.delete(id), RETRY_MS);
    this.unacknowledged.set(id, { payload, attempt: 0, isInteraction: true, timer });
    this.#write({ type: 'interactive', envelope_id: id, accepts_response_payload: false, payload });
  }

  /** Leaves every link open and answering nothing, like one behind a dead router. */
  deafen(): void {
    for (const link of this.#server.clients) link.pause();
  }

  /** Drops every link, as a failing network would. */
  cut(): void {
    for (const link of this.#server.clients) link.terminate();
  }

  close(): void {
    for (const { timer } of this.unacknowledged.values()) clearTimeout(timer);
    this.cut();
    this.#server.close();
  }

  #greet(link: WebSocket): void {
    // A killed runtime resets its link, which is no error of the sandbox's.
    link.on('error', () => {});
    link.on('message', (data: Buffer) => this.#acknowledge(Ack.parse(JSON.parse(data.toString())).envelope_id));
    const hello = { type: 'hello', num_connections: this.#server.clients.size, connection_info: { app_id: APP_ID } };
    if (this.greets) link.send(JSON.stringify(hello));
    this.connections += 1;
    for (const [id, delivery] of this.unacknowledged) if (!delivery.isInteraction) this.#deliver(id, delivery);
    this.onChange();
  }

  #acknowledge(id: string): void {
    const delivery = this.unacknowledged.get(id);
    if (!delivery) return;
    clearTimeout(delivery.timer);
    this.unacknowledged.delete(id);
    this.onAck(delivery.payload);
    this.onChange();
  }

  #write(envelope: Json): void {
    [...this.#server.clients].at(-1)?.send(JSON.stringify(envelope));
  }

  #deliver(id: string, delivery: Delivery): void {
    clearTimeout(delivery.timer);
    if (delivery.attempt > RETRIES) {
      this.unacknowledged.delete(id);
      return;
    }
    const { payload, attempt } = delivery;
    const retry = { retry_attempt: attempt, retry_reason: attempt > 0 ? 'timeout' : '' };
    this.#write({ type: 'events_api', envelope_id: id, accepts_response_payload: false, payload, ...retry });
    delivery.attempt += 1;
    delivery.timer = setTimeout(() => this.#deliver(id, delivery), RETRY_MS * delivery.attempt);
  }
}
