// Where an item's copy belongs. Honcho cannot filter a peer by label, so each audience has a workspace of its own.
import { widestLabels } from '../actors/memory/items.js';
import type { Ledger } from '../actors/memory/ledger.js';
import type { Clock } from '../clock.js';
import type { HonchoEntry } from '../config/memory-entry.js';
import type { Log } from '../log.js';
import type { Memory } from '../persistence/memory-records.js';
import type { Store } from '../persistence/store.js';
import { digest } from '../text.js';
import type { HonchoSpace } from './honcho.js';

export interface HonchoParts {
  store: Store;
  ledger: Ledger;
  clock: Clock;
  log: Log;
  /** Nothing, while Honcho is not to be contacted. */
  entry: () => HonchoEntry | undefined;
  open: (entry: HonchoEntry, workspace: string) => Promise<HonchoSpace>;
}

/** Bank details stand apart even from other text with their label, since that label may be changed. */
export function workspaceOf({ workspace }: HonchoEntry, item: Memory): string {
  return `${workspace}-${digest(JSON.stringify([widestLabels(item), item.hasBankDetails]))}`;
}

export function serverOf({ url }: HonchoEntry): string {
  return digest(url);
}

export function settingsOf({ url, workspace, derive, dream, summaries, peer_cards }: HonchoEntry): string {
  return digest(JSON.stringify([url, workspace, derive, dream, summaries, peer_cards]));
}
