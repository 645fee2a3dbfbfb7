import type { Feature, FeatureParts } from '../actors/feature.js';
import { Ledger } from '../actors/memory/ledger.js';
import { Memories } from '../actors/memory/memories.js';
import type { Sources } from '../actors/sources.js';
import type { Clock } from '../clock.js';
import type { Config } from '../config/config.js';
import { honchoKey, type Environment } from '../config/environment.js';
import type { HonchoEntry, MemoryEntry } from '../config/memory-entry.js';
import type { Log } from '../log.js';
import type { Store } from '../persistence/store.js';
import { HonchoMirror } from './honcho-mirror.js';
import { serverOf, type HonchoParts } from './honcho-places.js';
import { HonchoRecall } from './honcho-recall.js';
import { MemorySources } from './memory-sources.js';
import { switchesOf } from './proof.js';

interface OpenParts {
  config: () => Pick<Config, 'memory' | 'policy'>;
  dataDir: string;
  store: Store;
  env: Environment;
  clock: Clock;
  log: Log;
}

/** Throws if Honcho is in use and has no key. */
export function checkMemoryAccess(memory: MemoryEntry, env: Environment): void {
  if (honchoInUse(memory)) honchoKey(env);
}

/** Memory's two halves: passages for the gate, and what writes and erases them. Both follow the configuration as it changes. */
export function openMemory(parts: OpenParts): { sources: Sources; features: (parts: FeatureParts) => Feature[] } {
  const { config, dataDir, store, env, log } = parts;
  const ledger = new Ledger(store, () => config().policy.bankDetails);
  const switches = () => switchesOf(config().memory, dataDir);
  const honcho: HonchoParts = {
    ...parts,
    ledger,
    entry: () => honchoInUse(config().memory),
    open: async (entry, workspace) => new (await import('./honcho.js')).HonchoSpace(entry, honchoKey(env), workspace),
  };
  if (switches().write === 'unchecked')
    log.warn('Nothing will be remembered until `threadwork memory check` has passed with these Honcho settings');
  const configured = config().memory.honcho;
  if (store.memoryCopies.keys([]).some(([server]) => !configured || server !== serverOf(configured)))
    log.warn('A Honcho server that is no longer configured holds copies of memory. `forget` cannot reach them');

  const recall = new HonchoRecall(honcho);
  return {
    sources: new MemorySources({
      ledger,
      switches: () => config().memory,
      recall: (readable, query) => recall.recall(readable, query),
    }),
    features(given) {
      const mirror = new HonchoMirror({ ...given, ...honcho, mayWrite: () => switches().write === 'on' });
      return [new Memories({ ...given, ledger, switches, onChange: () => mirror.wakeIfChanged() }), mirror];
    },
  };
}

function honchoInUse({ read, write, honcho }: MemoryEntry): HonchoEntry | undefined {
  return read || write ? honcho : undefined;
}
