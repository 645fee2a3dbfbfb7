import type { Clock } from '../clock.js';
import type { ModelEntry } from '../config/model-entry.js';
import type { Log } from '../log.js';
import type { Store } from '../persistence/store.js';
import type { Provider } from './provider.js';

/** Counts what the model is paid for. */
export class Meter {
  constructor(readonly parts: { store: Store; clock: Clock; log: Log; model: () => ModelEntry }) {}

  around(provider: Provider): Provider {
    return provider;
  }

  /** Called once the runtime has stopped, before the store closes. */
  close(): Promise<void> {
    return Promise.resolve();
  }
}
