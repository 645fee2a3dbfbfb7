import type { App, Receiver } from '@slack/bolt';
import { z } from 'zod';
import type { Message } from '../actors/channel.js';
import { messageIn } from './events.js';
import type { Identity } from './identity.js';
import { keepConnected, type Envelope, type SocketParts } from './socket.js';

interface ReceiverParts extends Omit<SocketParts, 'onEnvelope'> {
  self: Identity;
  /** Resolves once the message is on disk. */
  save: (message: Message) => Promise<void>;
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
    const onEnvelope = (envelope: Envelope) => void this.#receive(envelope);
    this.#link = keepConnected({ ...this.parts, onEnvelope }, this.#stopped.signal);
    return this.#link;
  }

  async stop(): Promise<void> {
    this.#stopped.abort();
    await Promise.allSettled([this.#link]);
  }

  async #receive({ body, ack }: Envelope): Promise<void> {
    const { log, self, save } = this.parts;
    let message: Message | undefined;
    try {
      message = messageIn(body, self);
    } catch (error) {
      // Another delivery would not parse either, so this one is acknowledged.
      const fields = error instanceof z.ZodError ? error.issues.map((issue) => issue.path.join('.')) : [];
      log.warn({ fields }, 'An event could not be parsed, and was ignored');
    }
    try {
      if (message) await save(message);
    } catch (error) {
      log.error({ error }, 'A message could not be saved, so it was not acknowledged');
      return;
    }
    await ack().catch(() => log.warn('The link closed before an acknowledgement. Slack will send that event again'));
    await this.#app?.processEvent({ body, ack: () => Promise.resolve() }).catch((error: unknown) => {
      log.warn({ error }, 'An event could not be handled');
    });
  }
}
