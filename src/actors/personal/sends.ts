import type { Clock } from '../../clock.js';
import type { Log } from '../../log.js';
import { SEND_STATUSES, type Send } from '../../persistence/personal-records.js';
import type { Store, Tables, Writes } from '../../persistence/store.js';
import type { FindOutcome, Post, SendOutcome } from '../channel.js';

export type Progress = Partial<Pick<Send, 'message' | 'code'>> & Pick<Send, 'status'>;

interface SendParts {
  store: Store;
  clock: Clock;
  log: Log;
  /** In the commit that shows a post, which its service had taken, not to have arrived. */
  onFailed: (tables: Tables, send: Send) => void;
  /** After each commit. */
  onChange: () => void;
}

const UNSAVED = { ok: false, why: 'offline', code: 'store_unwritable' } as const;

/** None of these services can be asked for a post by our key, so each send is on record before and after its request. */
export class Sends {
  constructor(private readonly parts: SendParts) {}

  get(key: string): Send | undefined {
    return this.parts.store.sends.getIntact([key]);
  }

  /** Makes the request between its claim and its result. `taken` is how far a post has come once it is `sent`. */
  async once(
    { key, destination }: Post,
    { taken, digest }: { taken: 'sent' | 'delivered'; digest?: string },
    request: () => Promise<SendOutcome>,
  ): Promise<SendOutcome> {
    if (!('thread' in destination)) return { type: 'refused', code: 'no_such_thread' };
    const claim: Send = { key, thread: destination, at: this.parts.clock.now(), status: 'claimed', digest };
    if (!(await this.#saved(({ sends }) => sends.put([key], claim)))) return { type: 'retry_later', cause: UNSAVED };
    const outcome = await request();
    if (outcome.type === 'sent') await this.#saved(this.noting(key, { status: taken, message: outcome.message }));
    else if (outcome.type !== 'unknown') await this.#saved(({ sends }) => sends.remove([key]));
    return outcome;
  }

  /** What our own record shows. Nothing, if it was claimed and only the service could say more. */
  find({ key }: Post): FindOutcome | undefined {
    if (!this.parts.store.sends.has([key])) return { type: 'absent' };
    const message = this.get(key)?.message;
    return message === undefined ? undefined : { type: 'found', message };
  }

  /** Records a report of a post, unless it has come further already. If it rejects, nothing was stored. */
  async note(key: string, progress: Progress): Promise<void> {
    await this.parts.store.commit(this.noting(key, progress));
    this.parts.onChange();
  }

  /** The same, in someone else's commit, which must be followed by the host's `changed`. */
  noting(key: string, progress: Progress): Writes {
    return (tables) => {
      const known = tables.sends.getIntact([key]);
      if (!known) return;
      const isNews = SEND_STATUSES.indexOf(progress.status) > SEND_STATUSES.indexOf(known.status);
      const send = { ...known, ...(isNews && progress), message: known.message ?? progress.message };
      tables.sends.put([key], send);
      if (isNews && send.status === 'failed') this.parts.onFailed(tables, send);
    };
  }

  async #saved(writes: Writes): Promise<boolean> {
    try {
      await this.parts.store.commit(writes);
      this.parts.onChange();
      return true;
    } catch (error) {
      this.parts.log.error({ error }, 'A send could not be recorded');
      return false;
    }
  }
}
