import type { Incoming, Read } from '../actors/channel.js';
import { isSameThread } from '../persistence/links.js';
import type { Link } from '../persistence/records.js';
import type { Store } from '../persistence/store.js';
import { restoreOf, SKEW_MS } from '../persistence/upkeep-records.js';
import type { SlackApi } from './api.js';
import { MessagePage, readThread } from './history.js';
import type { Identity } from './identity.js';
import { messageOf, micros, type SlackMessage } from './messages.js';

const HOUR_MS = 3_600_000;
/** Slack lists a thread under its first message, so a new reply is found only by reading back that far. */
const LOOK_BACK_MS = 7 * 24 * HOUR_MS;
/** A Work is open for this long after its last message. */
const OPEN_MS = 72 * HOUR_MS;

export interface BackfillParts {
  api: SlackApi;
  self: Identity;
  store: Store;
  accept: (incoming: Incoming) => Promise<unknown>;
}

/** One reading of one conversation for what its events may have missed. */
export class Backfill {
  /** Everything up to this message time, in microseconds, has been accepted already. */
  readonly #cursor: number;
  /** Where the gap can have begun at the earliest, by our own clock. */
  readonly #gapStart: number;
  /** The newest message time that the first page showed. Whatever was older was there for every later read to see. */
  #newest = 0;
  #complete = true;

  /** `gapEnd` is when events began to arrive again. */
  constructor(
    private readonly parts: BackfillParts,
    private readonly conversation: string,
    private readonly gapEnd: number,
    private readonly signal: AbortSignal,
  ) {
    const { times, cursors } = parts.store;
    this.#gapStart = Math.max(times.require(['first_start']), (times.get(['caught_up']) ?? 0) - SKEW_MS);
    this.#cursor = cursors.get([conversation]) ?? this.#gapStart * 1000 - 1;
  }

  /** New messages, new replies in recent threads, and edits and deletions in open Works. */
  async readRecent(): Promise<void> {
    const pages = this.#valueOf(await this.#history({ oldest: seconds(this.#floor) }));
    if (!pages) return;
    this.#newest = Math.max(0, ...(pages[0] ?? []).map(({ ts, latest_reply }) => micros(latest_reply ?? ts)));
    const messages = pages.flat().toReversed();
    const threads = new Set([
      ...messages.filter((message) => this.#hasNewReply(message)).map(({ ts }) => ts),
      ...this.#openThreads(),
    ]);
    for (const message of messages) {
      // A reply that was also sent to the channel is taken with its thread, in its place among the others.
      const thread = message.thread_ts ?? message.ts;
      if (thread !== message.ts && micros(message.ts) > this.#cursor) threads.add(thread);
      if (thread === message.ts && !threads.has(thread)) await this.#offer(message);
    }
    for (const thread of threads) await this.#readThread(thread);
  }

  /** New replies in linked threads from before the look-back. It may take many pages, so it is done last. */
  async readOld(): Promise<void> {
    const { conversation } = this;
    const { links } = this.parts.store;
    const from = [conversation, (this.#floor / 1000).toFixed(6)];
    const [[, latest] = []] = links.keys([conversation], { newestFirst: true, from, limit: 1 });
    const [[, oldest] = []] = links.keys([conversation], { limit: 1 });
    if (latest === undefined) return;
    const pages = this.#valueOf(await this.#history({ oldest, latest, inclusive: true }));
    for (const root of pages?.flat() ?? []) {
      if (this.#hasNewReply(root) && links.has([conversation, root.ts])) await this.#readThread(root.ts);
    }
  }

  /** Moves the cursor, but only if every read was whole. Returns whether it was. */
  async finish(): Promise<boolean> {
    const { store } = this.parts;
    const cursor = Math.max(this.#cursor, this.#newest);
    if (this.#complete && store.cursors.get([this.conversation]) !== cursor) {
      await store.commit(({ cursors }) => cursors.put([this.conversation], cursor));
    }
    return this.#complete;
  }

  /** The oldest time that the recent read covers. The look-back counts from the start of the gap. */
  get #floor(): number {
    return Math.min(this.#cursor / 1000, Math.min(this.#gapStart, this.gapEnd) - LOOK_BACK_MS);
  }

  #openThreads(): string[] {
    const { links, unfinished } = this.parts.store;
    const busy = new Set(unfinished.keys([]).flat());
    const isOpen = ({ work, activeAt }: Link) => activeAt > this.#gapStart - OPEN_MS || busy.has(work);
    return links
      .listIntact([this.conversation])
      .filter(isOpen)
      .map(({ thread }) => thread);
  }

  /** As it is now, since routing may have moved the thread while earlier ones were being read. */
  #workOf(thread: string): string | undefined {
    return this.parts.store.links.getIntact([this.conversation, thread])?.work;
  }

  #hasNewReply({ latest_reply }: SlackMessage): boolean {
    return micros(latest_reply ?? '0') > this.#cursor;
  }

  async #readThread(ts: string): Promise<void> {
    const { api, store, self, accept } = this.parts;
    const thread = { conversation: this.conversation, thread: ts };
    const work = this.#workOf(ts);
    // Taken before the read, so that a message that arrives during it is not mistaken for a deleted one.
    const stored = new Set(
      work
        ? store.inputs
            .listIntact([work])
            .flatMap((input) => ('text' in input && isSameThread(input.destination, thread) ? input.id : []))
        : [],
    );
    const read = await readThread(api, thread, { signal: this.signal });
    const messages = !read.ok && read.code === 'thread_not_found' ? [] : this.#valueOf(read);
    if (!messages) return;
    const present = new Set(messages.map((message) => messageOf(this.conversation, message, self)?.id));
    // Deletions first, so that no new turn is built on a message that has gone.
    for (const id of stored) if (!present.has(id)) await accept({ type: 'deleted', id, thread });
    // All of a linked thread is offered: it may have been passed over once, before a late event gave it a Work.
    for (const message of messages) await this.#offer(message, work !== undefined);
  }

  async #offer(slack: SlackMessage, evenIfOld = false): Promise<void> {
    const message = messageOf(this.conversation, slack, this.parts.self);
    // An edit's time is rounded down to the second.
    const isNew = message && message.revision + (slack.edited ? 1e6 : 0) > this.#cursor;
    if (!message || !(isNew || evenIfOld)) return;
    // If our clock is behind, a message from before a restore seems to come after it. As a missed one it is looked up.
    const missedUntil = Math.max(this.gapEnd, (restoreOf(this.parts.store)?.at ?? -Infinity) + SKEW_MS);
    await this.parts.accept({ type: 'seen', message, missed: message.at < missedUntil });
  }

  #history(range: Record<string, unknown>): Promise<Read<SlackMessage[][]>> {
    return this.parts.api.pages('conversations.history', { channel: this.conversation, ...range }, MessagePage, {
      signal: this.signal,
    });
  }

  /** A conversation that the assistant has been removed from has nothing more to give. Any other failure is retried. */
  #valueOf<T>(read: Read<T>): T | undefined {
    this.signal.throwIfAborted();
    if (read.ok) return read.value;
    if (read.why === 'gone') this.#newest = 0;
    else this.#complete = false;
    return undefined;
  }
}

function seconds(ms: number): string {
  return String(Math.floor(ms / 1000) - 1);
}
