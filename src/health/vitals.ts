import { survey } from '../actors/alerts/survey.js';
import type { Clock } from '../clock.js';
import type { Config } from '../config/config.js';
import { hasCode } from '../errors.js';
import type { ReadTables, Store } from '../persistence/store.js';
import type { Health } from './health.js';

/** What only the running process knows of itself. Reading it calls no service and writes nothing. */
export class Vitals {
  link: Health['slack'] = 'starting';
  catchUp = { isCaughtUp: false };
  /** Where it is served, if it is. */
  url?: string;
  #isWritable = true;

  constructor(
    private readonly config: () => Pick<Config, 'broken' | 'patience'>,
    private readonly clock: Clock,
  ) {}

  /** The same store, which is taken to be writable unless its latest commit could not be written. */
  watching<S extends Store>(store: S): S {
    const commit: Store['commit'] = async (writes) => {
      try {
        await store.commit(writes);
        this.#isWritable = true;
      } catch (error) {
        if (hasCode(error, 'store_unwritable')) this.#isWritable = false;
        throw error;
      }
    };
    return { ...store, commit };
  }

  read(store: ReadTables): Health {
    const { broken, patience } = this.config();
    const { pending, stuck, uncertain } = survey({ store, now: this.clock.now(), ...patience });
    const caughtUp = this.link === 'up' && this.catchUp.isCaughtUp;
    return {
      ok: caughtUp && this.#isWritable && !broken,
      slack: this.link,
      caughtUp,
      storeWritable: this.#isWritable,
      configurationBroken: Boolean(broken),
      pending,
      stuck: stuck.length,
      uncertain: uncertain.length,
    };
  }
}
