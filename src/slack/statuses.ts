import { z } from 'zod';
import type { SendOutcome } from '../actors/channel.js';
import type { Destination, Thread } from '../persistence/records.js';
import type { SlackApi } from './api.js';

const Ignored = z.unknown();

/** The words under a thread while the assistant works. A post clears them, which saves an ordinary turn one call. */
export class Statuses {
  /** Replaced by each call, so that a post can vouch only for the status that was there when it began. */
  readonly #threads = new Map<string, { stage: 'unsure' | 'shown' | 'cleared' }>();

  constructor(private readonly api: SlackApi) {}

  /** Calls for one thread come one at a time. Empty `words` clear it. */
  async set(thread: Thread, words: string): Promise<void> {
    const key = keyOf(thread);
    const before = this.#threads.get(key);
    // A call that got no answer may still land, after any post.
    const isInDoubt = before?.stage === 'unsure';
    const own: typeof before = { stage: 'unsure' };
    if (words) this.#threads.set(key, own);
    else this.#threads.delete(key);
    if (!words && before?.stage === 'cleared') return;
    const status = { channel_id: thread.conversation, thread_ts: thread.thread, status: words };
    const { ok } = await this.api.call('assistant.threads.setStatus', status, Ignored);
    if (ok && !isInDoubt) own.stage = 'shown';
  }

  async posting(destination: Destination, send: () => Promise<SendOutcome>): Promise<SendOutcome> {
    const status = 'thread' in destination ? this.#threads.get(keyOf(destination)) : undefined;
    const wasShown = status?.stage === 'shown';
    const outcome = await send();
    if (wasShown && outcome.type === 'sent') status.stage = 'cleared';
    return outcome;
  }
}

function keyOf({ conversation, thread }: Thread): string {
  return `${conversation} ${thread}`;
}
