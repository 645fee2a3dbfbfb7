import { WebAPIHTTPError, WebAPIPlatformError, WebAPIRateLimitedError, WebAPIRequestError } from '@slack/web-api';
import { callbackOf } from '../../src/sandbox/socket-mode.js';
import { callWebApi } from '../../src/sandbox/web-api.js';
import type { Workspace } from '../../src/sandbox/workspace.js';
import type { Transport } from '../../src/slack/api.js';
import type { Connect, LinkEvents } from '../../src/slack/socket.js';
import type { Life, Timeline } from './timeline.js';

const RETRIES_MS = [3000, 60_000, 300_000];
const FAULTS = [
  'request_lost',
  'response_lost',
  'lands_late',
  'http_500',
  'applied_with_error',
  'rate_limited',
] as const;

/** Everything between the runtime and the sandbox's workspace, with each way that it goes wrong. */
export class Network {
  /** The chance that a call or an event goes wrong. */
  faultRate = 0;
  /** Events that Slack has still to deliver or to give up on. */
  readonly undelivered = new Set<object>();
  onAck = (_payload) => {};
  onPost = (_args) => {};
  #link?: { life: Life; events: LinkEvents };
  #offlineUntil = 0;
  #droppingUntil = 0;
  #serial = 0;

  constructor(
    private readonly timeline: Timeline,
    private readonly workspace: Workspace,
  ) {
    workspace.on('event', (event) => this.#publish(event));
  }

  get isSteady() {
    return this.#isListening && this.timeline.now >= this.#droppingUntil;
  }

  get #isListening() {
    return Boolean(this.#link?.life.awake) && this.timeline.now >= this.#offlineUntil;
  }

  connect(life: Life): Connect {
    return async (events, signal) => {
      await life.wait(Math.max(100, this.#offlineUntil - life.now()));
      if (signal.aborted) return;
      this.#link = { life, events };
      events.onConnected();
      await new Promise((resolve) => signal.addEventListener('abort', resolve));
      this.#link = undefined;
    };
  }

  goOffline(ms: number) {
    this.#offlineUntil = Math.max(this.#offlineUntil, this.timeline.now + ms);
    const link = this.#link;
    link?.life.after(this.#offlineUntil - this.timeline.now, () => link.events.onConnected());
  }

  /** Slack says that it is dropping events, and does so for up to a minute. */
  rateLimitEvents() {
    if (!this.isSteady) return;
    const ms = this.timeline.between(1000, 55_000);
    const until = this.timeline.now + ms;
    // It takes the notice at least to have been heard. A loss with no sign at all waits for the next gap.
    this.#link!.events.onEnvelope({
      body: { type: 'app_rate_limited' },
      ack: async () => void (this.#droppingUntil = until),
    });
  }

  transport(life: Life): Transport {
    const { timeline } = this;
    return async (method, given) => {
      const entries = Object.entries(given).filter(([, value]) => value !== undefined);
      const args = Object.fromEntries(
        entries.map(([key, value]) => [key, typeof value === 'string' ? value : JSON.stringify(value)]),
      );
      const isPost = method === 'chat.postMessage';
      if (isPost) this.onPost(args);
      if (isPost && /ask\d/.test(args.text ?? '') && timeline.chance(this.faultRate / 10)) {
        timeline.note(`refused: ${args.text.slice(0, 70)}`);
        throw new WebAPIPlatformError({ ok: false, error: 'restricted_action' });
      }
      const isOffline = timeline.now < this.#offlineUntil;
      const fault = timeline.chance(this.faultRate * (isPost ? 2 : 0.4)) ? timeline.pick(FAULTS) : undefined;
      if (isPost || fault)
        timeline.note(
          `${method} ${args.channel ?? ''} ${isOffline ? 'offline' : (fault ?? '')} ${args.text?.slice(0, 70) ?? ''}`,
        );

      // A request that has left is applied whether or not its sender lives to hear of it.
      let body;
      if (!isOffline && fault !== 'request_lost' && fault !== 'rate_limited') {
        const delay = fault === 'lands_late' && isPost ? timeline.between(1000, 18_000) : timeline.between(1, 30);
        timeline.after(delay, () => (body = structuredClone(callWebApi(this.workspace, method, args))));
      }
      await life.wait(timeline.between(31, 60));
      if (isOffline)
        throw new WebAPIRequestError(
          new Error('offline', { cause: Object.assign(new Error(), { code: 'ENOTFOUND' }) }),
        );
      if (fault === 'rate_limited') throw new WebAPIRateLimitedError(timeline.between(1, 20));
      if (fault === 'http_500') throw new WebAPIHTTPError(500, 'Server Error', {});
      if (fault === 'applied_with_error') throw new WebAPIPlatformError({ ok: false, error: 'internal_error' });
      if (fault) throw new WebAPIRequestError(new Error('no response'));
      if (!body.ok) throw new WebAPIPlatformError(body);
      return body;
    };
  }

  #publish(event) {
    const { timeline, faultRate } = this;
    if (timeline.now < this.#droppingUntil) return;
    const copies = timeline.chance(faultRate) ? 2 : 1;
    for (let copy = 0; copy < copies; copy += 1) {
      const payload = structuredClone(callbackOf(event, (this.#serial += 1)));
      this.undelivered.add(payload);
      timeline.after(timeline.chance(faultRate * 2) ? timeline.between(100, 8000) : 10, () =>
        this.#deliver(payload, 0),
      );
    }
  }

  #deliver(payload, attempt: number) {
    const { timeline } = this;
    // An outage may outlast every retry.
    if (attempt > RETRIES_MS.length || (!this.#isListening && timeline.chance(0.5))) this.undelivered.delete(payload);
    if (!this.undelivered.has(payload)) return;
    timeline.after(RETRIES_MS[attempt] ?? 0, () => this.#deliver(payload, attempt + 1));
    if (!this.#isListening) return;
    const ack = async () => {
      this.onAck(payload);
      if (!timeline.chance(this.faultRate / 4)) this.undelivered.delete(payload);
    };
    this.#link!.events.onEnvelope({ body: payload, ack });
  }
}
