import type { Clock } from '../clock.js';
import type { Destination, SpokenInput, Thread } from '../persistence/records.js';
import type { ReadTables } from '../persistence/store.js';
import type { Channel } from './channel.js';
import { Mailboxes } from './mailboxes.js';

/** Slack drops a status after two minutes. */
const RENEW_MS = 90_000;

/** Shows that the assistant is working in a thread for as long as a request there is pending. */
export class Presence {
  readonly #shown = new Map<string, { request: SpokenInput; cancelRenewal: () => void }>();
  /** Where each notice that is under way will be posted. */
  readonly #notices = new Map<string, Destination>();
  /** A "done" must not overtake the "working" before it. */
  readonly #calls = new Mailboxes();

  constructor(private readonly parts: { store: ReadTables; channel: Channel; clock: Clock }) {}

  observe(work: string, pending: readonly string[]): void {
    const shown = this.#shown.get(work);
    if (!shown && pending.length === 0) this.#restoreAfterNotice(work);
    if (shown && pending.includes(shown.request.id)) return;
    shown?.cancelRenewal();
    this.#shown.delete(work);
    const request = this.#firstRequest(work, pending);
    // Posting an answer clears the status, so each request shows it anew.
    if (request) this.#show(work, request);
    else if (shown) this.#call(work, shown.request.destination, false);
  }

  async stop(): Promise<void> {
    for (const work of this.#shown.keys()) this.observe(work, []);
    await this.#calls.drained();
  }

  /** A command's reply clears the thread's status, like any post, although the work goes on. */
  #restoreAfterNotice(work: string): void {
    const notice = this.#notices.get(work);
    this.#notices.delete(work);
    for (const [other, { request }] of this.#shown) {
      if (notice && 'thread' in notice && notice.thread === request.destination.thread)
        this.#call(other, request.destination, true);
    }
  }

  /** An untagged reply may end in silence, so it promises nothing. */
  #firstRequest(work: string, pending: readonly string[]): SpokenInput | undefined {
    for (const id of pending) {
      const input = this.parts.store.inputs.get([work, id]);
      if (input?.kind === 'request') return input;
      if (input?.kind === 'handled') this.#notices.set(work, input.destination);
    }
    return undefined;
  }

  #show(work: string, request: SpokenInput): void {
    this.#call(work, request.destination, true);
    this.#shown.set(work, {
      request,
      cancelRenewal: this.parts.clock.after(RENEW_MS, () => this.#show(work, request)),
    });
  }

  #call(work: string, thread: Thread, working: boolean): void {
    void this.#calls.run(work, () => this.parts.channel.showWorking(thread, working));
  }
}
