import { z } from 'zod';
import type { Incoming } from '../actors/channel.js';
import { backoffMs, pause, type Clock } from '../clock.js';
import type { Log } from '../log.js';
import { Backfill, type BackfillParts } from './backfill.js';
import { SlackId } from './messages.js';

const HEARTBEAT_MS = 5000;
/** A heartbeat that is this late was not merely busy: the machine slept. */
const SLEPT_MS = 30_000;

/** Slack drops events for the rest of the minute in which it says so, and says so again in the next. */
const LOSSY_MS = 65_000;

const Conversations = z.object({ channels: z.array(z.object({ id: SlackId })) });

interface CatchUpParts extends BackfillParts {
  clock: Clock;
  log: Log;
  /** Whatever was remembered from events is in doubt. */
  onGap: () => void;
}

/**
 * Reads Slack for what was missed, after each gap in its events. Cursors move only here, and only past what was
 * read whole, so a live event can never close a gap. Live work never waits for it.
 */
export class CatchUp {
  readonly #stopped = new AbortController();
  /** When the latest gap ended, and the conversations that have been read whole since. */
  #latest = { end: 0, done: new Set<string>() };
  #isOpen = false;
  #running?: Promise<void>;

  constructor(private readonly parts: CatchUpParts) {
    void this.#watchForSleep();
    const stillLossyMs = (parts.store.times.get(['lossy_until']) ?? 0) - parts.clock.now();
    if (stillLossyMs > 0) this.#gapAfter(Math.min(stillLossyMs, LOSSY_MS));
  }

  /** Whether every gap so far has been read. Before the first link there has been none, and it is not. */
  get isCaughtUp(): boolean {
    return this.#latest.end > 0 && !this.#isOpen;
  }

  /** Says that events may have been missed, up to now. */
  gap(): void {
    if (this.#stopped.signal.aborted) return;
    this.parts.onGap();
    this.#latest = { end: this.parts.clock.now(), done: new Set() };
    this.#reopen();
  }

  /**
   * Slack's retry of an event can arrive after its conversation was caught up, while the event that took it back
   * never does. So a conversation is read once more after an event from before the gap changes it.
   */
  afterEvent(incoming: Incoming): void {
    if (incoming.type === 'deleted' || incoming.message.revision / 1000 >= this.#latest.end) return;
    const done = new Set(this.#latest.done);
    done.delete(incoming.message.thread.conversation);
    this.#latest = { end: this.#latest.end, done };
    this.#reopen();
  }

  /** Says that Slack has begun to drop events. It is stored, since the gap may outlast this process. */
  async rateLimited(): Promise<void> {
    const { store, clock, log } = this.parts;
    log.warn('Slack is dropping events, because there are too many. They will be caught up');
    this.#gapAfter(LOSSY_MS);
    await store.commit(({ times }) => times.put(['lossy_until'], clock.now() + LOSSY_MS));
  }

  async stop(): Promise<void> {
    this.#stopped.abort();
    await this.#running;
  }

  #reopen(): void {
    this.#isOpen = true;
    if (!this.#stopped.signal.aborted) this.#running ??= this.#run();
  }

  #gapAfter(ms: number): void {
    void pause(this.parts.clock, ms, this.#stopped.signal).then(() => this.gap());
  }

  async #run(): Promise<void> {
    const { clock, log } = this.parts;
    const { signal } = this.#stopped;
    for (let failures = 0; this.#isOpen && !signal.aborted;) {
      const gap = this.#latest;
      const isClosed = await this.#close(gap.end, gap.done).catch((error: unknown) => {
        if (!signal.aborted && failures === 0) log.error({ error }, 'Catching up was stopped by an error');
        return false;
      });
      if (isClosed) {
        this.#isOpen = this.#latest !== gap;
        log.info('Caught up with Slack');
        failures = 0;
      } else if (!signal.aborted) {
        if (failures === 0) log.warn('Some messages could not be caught up yet. Trying again');
        await pause(clock, backoffMs(failures), signal);
        failures += 1;
      }
    }
    this.#running = undefined;
  }

  async #close(gapEnd: number, done: Set<string>): Promise<boolean> {
    const { api, store } = this.parts;
    const { signal } = this.#stopped;
    const args = { types: 'public_channel,private_channel,mpim,im', exclude_archived: true };
    const listed = await api.pages('users.conversations', args, Conversations, { signal });
    if (!listed.ok) return false;
    const ids = listed.value.flatMap((page) => page.channels.map(({ id }) => id));
    const backfills = new Map(
      ids.filter((id) => !done.has(id)).map((id) => [id, new Backfill(this.parts, id, gapEnd, signal)]),
    );
    for (const backfill of backfills.values()) await backfill.readRecent();
    for (const [id, backfill] of backfills) {
      await backfill.readOld();
      if (await backfill.finish()) done.add(id);
    }
    if (!ids.every((id) => done.has(id))) return false;
    await store.commit(({ times }) => times.put(['caught_up'], gapEnd));
    return true;
  }

  /** After a sleep the link can look alive although Slack has long given up on its events. */
  async #watchForSleep(): Promise<void> {
    const { clock } = this.parts;
    const { signal } = this.#stopped;
    while (!signal.aborted) {
      const before = clock.now();
      await pause(clock, HEARTBEAT_MS, signal);
      if (clock.now() - before > SLEPT_MS) this.gap();
    }
  }
}
