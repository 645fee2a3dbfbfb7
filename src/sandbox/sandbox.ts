import type { IncomingMessage, ServerResponse } from 'node:http';
import { setTimeout } from 'node:timers/promises';
import { sendJson, serveOnLoopback, type Loopback } from './loopback.js';
import { FAMILY, SUBSCRIPTIONS } from './manifest.js';
import { grantedScopes, type Args } from './request.js';
import { SocketMode } from './socket-mode.js';
import { callWebApi } from './web-api.js';
import { BOT_USER, Workspace, type Json } from './workspace.js';

const BOT_TOKEN = 'xoxb-sandbox';
const APP_TOKEN = 'xapp-sandbox';

/** One Web API request, in the hands of an interceptor. Until it calls `respond` or `drop`, the caller waits. */
export interface Call {
  args: Args;
  /** Has Slack do what was asked, and returns what it would answer. */
  apply: () => Json;
  respond: (body: unknown, status?: number, headers?: Record<string, string>) => void;
  drop: () => void;
}

interface Interceptor {
  method: string;
  handle: (call: Call) => void;
  when: (args: Args) => boolean;
  times: number;
}

/** A Slack workspace on loopback, Web API and Socket Mode, that the unmodified runtime connects to. */
export class Sandbox {
  readonly workspace = new Workspace();
  readonly calls: { method: string; args: Args; at: number }[] = [];
  readonly socket: SocketMode;
  /** How long a call of each method takes to arrive. */
  latencyMs: Readonly<Record<string, number>> = {};
  /** Goes up whenever the runtime has done anything. */
  changes = 0;
  readonly #interceptors = new Set<Interceptor>();
  readonly #waiting = new Set<() => void>();

  private constructor(private readonly loopback: Loopback) {
    this.socket = new SocketMode(loopback.server, () => this.#changed());
    this.workspace.on('event', (event) => {
      if (this.#isSubscribed(event)) this.socket.publish(event);
    });
    this.workspace.on('interaction', (payload) => this.socket.interact(payload));
  }

  static async start(): Promise<Sandbox> {
    const sandbox: Sandbox = new Sandbox(
      await serveOnLoopback((request, body, response) => sandbox.#serve(request, body, response)),
    );
    return sandbox;
  }

  /** What points a runtime at this workspace. */
  get env(): Record<string, string> {
    return {
      SLACK_BOT_TOKEN: BOT_TOKEN,
      SLACK_APP_TOKEN: APP_TOKEN,
      SLACK_API_URL: `http://${this.loopback.host}/api/`,
    };
  }

  /** Hands the next calls of a method to `handle`. Returns the function that stops doing so. */
  intercept(
    method: string,
    handle: Interceptor['handle'],
    options: Partial<Pick<Interceptor, 'when' | 'times'>> = {},
  ): () => void {
    const interceptor = { method, handle, when: () => true, times: 1, ...options };
    this.#interceptors.add(interceptor);
    return () => this.#interceptors.delete(interceptor);
  }

  /** Resolves with the first truthy result of `look`, which runs again whenever the runtime has done anything. */
  until<T>(look: () => T | undefined | false): Promise<T> {
    return new Promise((resolve) => {
      const check = () => {
        const found = look();
        if (!found) return;
        this.#waiting.delete(check);
        resolve(found);
      };
      this.#waiting.add(check);
      check();
    });
  }

  close(): void {
    this.socket.close();
    this.loopback.close();
  }

  async #serve(request: IncomingMessage, body: string, response: ServerResponse): Promise<void> {
    if (request.url?.startsWith('/files/')) return this.#serveFile(request, response);
    const method = request.url?.replace('/api/', '') ?? '';
    if (Object.hasOwn(this.latencyMs, method)) await setTimeout(this.latencyMs[method]);
    // A post that arrived after the close would start retries that keep the process alive.
    if (!this.loopback.server.listening) return;
    const args = Object.fromEntries(new URLSearchParams(body));
    this.calls.push({ method, args, at: Date.now() });
    const call: Call = {
      args,
      apply: () => {
        const result = this.#apply(method, args, request.headers.authorization);
        this.#changed();
        return result;
      },
      respond: (result, status, headers) => sendJson(response, result, status, headers),
      drop: () => request.socket.destroy(),
    };
    const interceptor = [...this.#interceptors].find((one) => one.method === method && one.times > 0 && one.when(args));
    if (interceptor) {
      interceptor.times -= 1;
      interceptor.handle(call);
    } else {
      const isBot = request.headers.authorization === `Bearer ${BOT_TOKEN}`;
      call.respond(call.apply(), 200, isBot ? { 'x-oauth-scopes': grantedScopes(this.workspace).join() } : {});
    }
    this.#changed();
  }

  /** Like Slack, it answers a request that it will not serve with a sign-in page, and calls that success. */
  #serveFile({ url = '', headers }: IncomingMessage, response: ServerResponse): void {
    const file =
      headers.authorization === `Bearer ${BOT_TOKEN}` && this.workspace.files.get(url.replace('/files/', ''));
    response.end(file ? file.bytes : '<!doctype html><title>Slack</title><p>Sign in to your workspace</p>');
  }

  #apply(method: string, args: Args, authorization: string | undefined): Json {
    const opensLink = method === 'apps.connections.open';
    if (authorization !== `Bearer ${opensLink ? APP_TOKEN : BOT_TOKEN}`) return { ok: false, error: 'invalid_auth' };
    return opensLink
      ? { ok: true, url: `ws://${this.loopback.host}/link` }
      : callWebApi(this.workspace, method, args, `http://${this.loopback.host}`);
  }

  #isSubscribed({ type, channel }: Json): boolean {
    const conversation = this.workspace.conversations.get(String(channel));
    if (conversation && !conversation.members.includes(BOT_USER)) return false;
    return SUBSCRIPTIONS.includes(
      conversation && type === 'message' ? `message.${FAMILY[conversation.kind]}` : String(type),
    );
  }

  #changed(): void {
    this.changes += 1;
    for (const check of this.#waiting) check();
  }
}
