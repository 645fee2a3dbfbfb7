import type { Clock } from '../../clock.js';
import type { SpokenInput } from '../../persistence/input-records.js';
import type { Destination, Thread } from '../../persistence/records.js';
import type { ReadTables } from '../../persistence/store.js';
import type { Channel } from '../channel.js';
import { Mailboxes } from '../hosting/mailboxes.js';
import type { Pace } from '../turn/progress.js';

/** Slack drops a status after two minutes. */
const RENEW_MS = 90_000;

interface Shown {
  /** A merge hands a thread, with its status, to another Work. */
  work: string;
  request: SpokenInput;
  isSlow: boolean;
  cancelRenewal: () => void;
}

/** Shows that the assistant is working in a thread for as long as a request there is pending. */
export class Presence {
  readonly #shown = new Map<string, Shown>();
  /** Each Work's pending inputs, as last seen. */
  readonly #pending = new Map<string, string>();
  /** Where each notice that is under way will be posted. */
  readonly #notices = new Map<string, Destination>();
  /** A "done" must not overtake the "working" before it. */
  readonly #calls = new Mailboxes();

  constructor(private readonly parts: { store: ReadTables; channel: Channel; clock: Clock; pace: Pace }) {}

  observe(work: string, pending: readonly string[]): void {
    if (this.#pending.get(work) === pending.join()) return;
    if (pending.length > 0) this.#pending.set(work, pending.join());
    else this.#pending.delete(work);
    if (pending.length === 0) this.#restoreAfterNotice(work);

    const requests = this.#firstRequests(work, pending);
    for (const [key, shown] of this.#shown) {
      if (shown.work !== work || requests.has(key)) continue;
      shown.cancelRenewal();
      this.#shown.delete(key);
      this.#call(shown.request.destination, false);
    }
    for (const [key, request] of requests) {
      const shown = this.#shown.get(key);
      if (shown && pending.includes(shown.request.id)) shown.work = work;
      // Posting an answer clears the status, so each request shows it anew.
      else this.#show({ work, request, isSlow: false });
    }
  }

  async stop(): Promise<void> {
    for (const work of this.#pending.keys()) this.observe(work, []);
    await this.#calls.drained();
  }

  /** A command's reply clears the thread's status, like any post, although the work goes on. */
  #restoreAfterNotice(work: string): void {
    const notice = this.#notices.get(work);
    this.#notices.delete(work);
    const shown = notice && 'thread' in notice && this.#shown.get(keyOf(notice));
    if (shown) this.#call(notice, true, shown.isSlow);
  }

  /** An untagged reply may end in silence, so it promises nothing. */
  #firstRequests(work: string, pending: readonly string[]): Map<string, SpokenInput> {
    const requests = new Map<string, SpokenInput>();
    for (const id of pending.toReversed()) {
      const input = this.parts.store.inputs.get([work, id]);
      if (input?.kind === 'request') requests.set(keyOf(input.destination), input);
      if (input?.kind === 'handled') this.#notices.set(work, input.destination);
    }
    return requests;
  }

  #show(next: Omit<Shown, 'cancelRenewal'>): void {
    const { clock, pace } = this.parts;
    const { destination } = next.request;
    this.#shown.get(keyOf(destination))?.cancelRenewal();
    this.#call(destination, true, next.isSlow);
    const waitMs = next.isSlow ? RENEW_MS : Math.min(RENEW_MS, pace.stillWorkingMs);
    const shown: Shown = { ...next, cancelRenewal: clock.after(waitMs, () => this.#show({ ...shown, isSlow: true })) };
    this.#shown.set(keyOf(destination), shown);
  }

  #call(thread: Thread, working: boolean, isSlow = false): void {
    void this.#calls.run(keyOf(thread), () => this.parts.channel.showWorking(thread, working, isSlow));
  }
}

function keyOf({ conversation, thread }: Thread): string {
  return `${conversation} ${thread}`;
}
