import type { App, Receiver } from '@slack/bolt';
import { z } from 'zod';
import type { HomePress, Incoming, Press } from '../actors/channel.js';
import type { Log } from '../log.js';
import { pressOf } from './cards.js';
import { incomingOf } from './events.js';
import { homePressOf } from './home.js';
import type { Identity } from './identity.js';
import type { Connect, Envelope } from './socket.js';

interface ReceiverParts {
  connect: Connect;
  self: Identity;
  log: Log;
  /** Resolves once it is on disk. */
  save: (incoming: Incoming) => Promise<void>;
  /** Resolves once it is on disk. */
  press: (press: Press) => Promise<void>;
  pressHome: (press: HomePress) => Promise<void>;
  /** Events may have been missed, up to now. */
  onGap: () => void;
  /** Slack is dropping events. Resolves once that is on disk. */
  onRateLimited: () => Promise<void>;
}

/** Bolt's own receivers acknowledge an event before any of our code has seen it. This one saves it first. */
export class SavingReceiver implements Receiver {
  readonly #stopped = new AbortController();
  #app?: App;
  #link?: Promise<void>;

  constructor(private readonly parts: ReceiverParts) {}

  init(app: App): void {
    this.#app = app;
  }

  /** Settles only when the receiver has ended: it resolves after `stop`, and rejects if the token is refused. */
  start(): Promise<void> {
    const { connect, log, onGap } = this.parts;
    const onConnected = () => {
      log.info('Connected to Slack');
      onGap();
    };
    this.#link = connect({ onConnected, onEnvelope: (envelope) => void this.#receive(envelope) }, this.#stopped.signal);
    return this.#link;
  }

  async stop(): Promise<void> {
    this.#stopped.abort();
    await Promise.allSettled([this.#link]);
  }

  async #receive({ body = {}, ack }: Envelope): Promise<void> {
    const { log, save, onGap, onRateLimited } = this.parts;
    if (this.#stopped.signal.aborted) return;
    const press = this.#parse(() => pressOf(body));
    if (press) return this.#receivePress(this.parts.press(press), ack);
    const onHome = homePressOf(body);
    if (onHome) return this.#receivePress(this.parts.pressHome(onHome), ack);
    const incoming = this.#parse(() => incomingOf(body, this.parts.self));
    try {
      if (incoming) await save(incoming);
      if (body.type === 'app_rate_limited') await onRateLimited();
    } catch (error) {
      log.error({ error }, 'An event could not be saved, so it was not acknowledged');
      // Slack's retries may run out before the store is back.
      onGap();
      return;
    }
    await ack().catch(() => log.warn('The link closed before an acknowledgement. Slack will send that event again'));
    // What people say has no listener.
    if (incoming || body.type !== 'event_callback') return;
    await this.#app?.processEvent({ body, ack: () => Promise.resolve() }).catch((error: unknown) => {
      log.warn({ error }, 'An event could not be handled');
    });
  }

  /** Slack never sends a press again. Without an acknowledgement it shows the presser a warning, and they can repeat it. */
  async #receivePress(saving: Promise<void>, ack: Envelope['ack']): Promise<void> {
    const { log } = this.parts;
    try {
      await saving;
    } catch (error) {
      log.error({ error }, 'A press of a button could not be saved, so it was not acknowledged');
      return;
    }
    await ack().catch(() => log.warn('The link closed before a press was acknowledged. It is saved, and counts'));
  }

  /** Another delivery would not parse either, so one that fails here is acknowledged. */
  #parse<T>(read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      const fields = error instanceof z.ZodError ? error.issues.map((issue) => issue.path.join('.')) : [];
      this.parts.log.warn({ fields }, 'An event could not be parsed, and was ignored');
      return undefined;
    }
  }
}
