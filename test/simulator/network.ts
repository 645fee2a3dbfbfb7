import { WebAPIHTTPError, WebAPIPlatformError, WebAPIRateLimitedError, WebAPIRequestError } from '@slack/web-api';
import type { CallOutcome } from '../../src/actors/tool-writes.js';
import { callbackOf } from '../../src/sandbox/socket-mode.js';
import { callWebApi } from '../../src/sandbox/web-api.js';
import type { Workspace } from '../../src/sandbox/workspace.js';
import type { Transport } from '../../src/slack/api.js';
import type { Connect, LinkEvents } from '../../src/slack/socket.js';
import type { Life, Timeline } from './timeline.js';

/** Just inside the settling time. */
export const LATEST_LANDING_MS = 18_000;
const RETRIES_MS = [3000, 60_000, 300_000];
const FAULTS = [
  'request_lost',
  'response_lost',
  'lands_late',
  'http_500',
  'applied_with_error',
  'rate_limited',
] as const;

/** A request as it leaves the runtime, with what will become of it. */
export interface Call {
  method: string;
  args: Partial<Record<string, string>>;
  at: number;
  /** Only one that is turned away is known by its sender not to have arrived. */
  fate: 'arrives' | 'lost' | 'turned_away';
  landsAt: number;
  /** Its sender has heard that it succeeded. */
  isAnswered?: boolean;
}

/** Everything between the runtime and the sandbox's workspace, with each way that it goes wrong. */
export class Network {
  /** The chance that a call or an event goes wrong. */
  faultRate = 0;
  /** The same for a write to a List or a tool. They are few, so they need worse luck. */
  changeFaultRate = 0;
  /** Events that Slack has still to deliver or to give up on. */
  readonly undelivered = new Set<object>();
  onAck = (_payload) => {};
  onPress = (_payload) => {};
  onCall = (_call: Call) => {};
  onLanding = (_call: Call, _body) => {};
  #link?: { life: Life; events: LinkEvents };
  #offlineUntil = 0;
  #droppingUntil = 0;
  #serial = 0;

  constructor(
    private readonly timeline: Timeline,
    private readonly workspace: Workspace,
  ) {
    workspace.on('event', (event) => this.#publish(event));
    workspace.on('interaction', (payload) => this.#interact(payload));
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
      const mayBeRefused = isPost && (/ask\d/.test(args.text ?? '') || args.blocks?.includes('"button"'));
      if (mayBeRefused && timeline.chance(this.faultRate / 10)) {
        this.onCall({ method, args, at: timeline.now, fate: 'turned_away', landsAt: timeline.now });
        timeline.note(`refused: ${summaryOf(args)}`);
        throw new WebAPIPlatformError({ ok: false, error: 'restricted_action' });
      }
      const isWrite = isPost || /^slackLists\.items\.(?:update|create)$/.test(method);
      const sent = this.#send(method, args, isWrite, () => callWebApi(this.workspace, method, args));
      await life.wait(timeline.between(31, 60));
      const { fault, call, body } = sent;
      if (fault === 'offline')
        throw new WebAPIRequestError(
          new Error('offline', { cause: Object.assign(new Error(), { code: 'ENOTFOUND' }) }),
        );
      if (fault === 'rate_limited') throw new WebAPIRateLimitedError(timeline.between(1, 20));
      if (fault === 'http_500') throw new WebAPIHTTPError(500, 'Server Error', {});
      if (fault === 'applied_with_error') throw new WebAPIPlatformError({ ok: false, error: 'internal_error' });
      if (fault) throw new WebAPIRequestError(new Error('no response'));
      if (!body.ok) throw new WebAPIPlatformError(body);
      call.isAnswered = true;
      return body;
    };
  }

  /** A call of a tool on another service. */
  async callTool(life: Life, tool: string, text: string): Promise<CallOutcome> {
    const { fault, call } = this.#send(tool, { text }, true, () => ({ ok: true }));
    await life.wait(this.timeline.between(31, 3000));
    if (call.fate === 'turned_away') return 'unreachable';
    return fault === 'applied_with_error' ? 'tool_error' : fault ? 'unknown' : 'done';
  }

  /** A request that has left is applied whether or not its sender lives to hear of it. */
  #send(method: string, args: Call['args'], isWrite: boolean, apply: () => object) {
    const { timeline } = this;
    const drawn = this.#faultFor(method, isWrite);
    const fault = timeline.now < this.#offlineUntil ? 'offline' : drawn;
    const place = args.channel ?? args.list_id ?? '';
    if (isWrite || drawn) timeline.note(`${method} ${place} ${fault ?? ''} ${summaryOf(args)}`);

    const delay =
      fault === 'lands_late' && isWrite ? timeline.between(1000, LATEST_LANDING_MS) : timeline.between(1, 30);
    const isTurnedAway = fault === 'offline' || fault === 'rate_limited';
    const fate = isTurnedAway ? 'turned_away' : fault === 'request_lost' ? 'lost' : 'arrives';
    const call: Call = { method, args, at: timeline.now, fate, landsAt: timeline.now + delay };
    const sent = { fault, call, body: Object(undefined) };
    this.onCall(call);
    if (fate === 'arrives') timeline.after(delay, () => this.onLanding(call, (sent.body = structuredClone(apply()))));
    return sent;
  }

  #faultFor(method: string, isWrite: boolean) {
    const { timeline } = this;
    if (isWrite && method !== 'chat.postMessage')
      return timeline.chance(this.changeFaultRate)
        ? timeline.pick([...FAULTS, 'request_lost', 'lands_late'])
        : undefined;
    return timeline.chance(this.faultRate * (isWrite ? 2 : 0.4)) ? timeline.pick(FAULTS) : undefined;
  }

  /** Slack delivers a press once, or not at all. */
  #interact(body) {
    this.undelivered.add(body);
    this.timeline.after(this.timeline.between(1, 20), () => {
      this.undelivered.delete(body);
      if (!this.#isListening) return;
      this.onPress(body);
      this.#link!.events.onEnvelope({ body, ack: async () => this.onAck(body) });
    });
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

function summaryOf({ text, cells, initial_fields }: Call['args']) {
  return (text ?? cells ?? initial_fields ?? '').replaceAll('\n', ' ').slice(0, 160);
}
