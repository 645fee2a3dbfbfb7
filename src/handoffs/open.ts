import pLimit from 'p-limit';
import { Ledger as MemoryLedger } from '../actors/memory/ledger.js';
import { systemClock } from '../clock.js';
import { openConfig } from '../config/config.js';
import type { Log } from '../log.js';
import { MemorySources } from '../memory/memory-sources.js';
import type { LedgerStore } from '../persistence/handoff-records.js';
import { identityOfFiles, openLedger, viewStore, type StoreView } from '../persistence/lmdb.js';
import { combined } from '../sources/combined.js';
import { Library } from '../sources/library.js';
import { Ledger } from './ledger.js';
import { Reading } from './reading.js';
import { OwnerSight } from './sight.js';

/** The library warns of files by name, whoever may read them, and an agent's host keeps its servers' logs. */
const UNLOGGED: Log = { info() {}, warn() {}, error() {} };

export interface HandoffReader {
  /** Runs with the configuration, the store and the sources as they are now. Calls take turns. */
  read<T>(action: (reading: Reading) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

/** Throws if the configuration cannot be read. The store is only ever viewed, and need not be there yet. */
export function openHandoffs(configFile: string): HandoffReader {
  const config = openConfig(configFile, UNLOGGED);
  const library = new Library({ config, clock: systemClock, log: UNLOGGED });
  const inTurn = pLimit(1);
  let files: { identity: string; store: StoreView; ledger: LedgerStore } | undefined;

  async function closeFiles(): Promise<void> {
    const open = files;
    files = undefined;
    await Promise.all([open?.store.close(), open?.ledger.close()]);
  }

  async function filesIn(directory: string) {
    if (files?.identity === identityOfFiles(directory)) return files;
    await closeFiles();
    const store = await viewStore(directory);
    try {
      const ledger = await openLedger(directory);
      return (files = { store, ledger, identity: identityOfFiles(directory) });
    } catch (error) {
      await store.close();
      throw error;
    }
  }

  return {
    read: (action) =>
      inTurn(async () => {
        const settings = config();
        const { store, ledger } = await filesIn(settings.dataDir);
        const items = new MemoryLedger(store, () => settings.policy.bankDetails);
        const memory = new MemorySources({ ledger: items, switches: () => settings.memory });
        const sight = new OwnerSight(store, settings, combined([library, memory]));
        return action(new Reading(sight, new Ledger(ledger, sight.owner, systemClock)));
      }),
    close: () =>
      inTurn(async () => {
        library.close();
        await closeFiles();
      }),
  };
}
