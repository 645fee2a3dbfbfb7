// What the write runner needs of a write, whether it goes to a List or to a tool's server.
import type { Claim, WriteReceipt } from '../../persistence/action-records.js';
import type { Unreadable } from '../channel.js';

export interface Write {
  /** Makes at most one request. `claim` is awaited just before it, and calls it off by resolving with false. */
  attempt(isRetry: boolean, claim: () => Promise<boolean>): Promise<Progress | 'called_off'>;
  /** Looks for what came of a request that was claimed. */
  look(claim: Claim): Promise<Sighting>;
}

/** How far one try has got. */
export type Progress =
  | { type: 'settled'; receipt: WriteReceipt }
  /** Certainly not written, and worth another try. */
  | { type: 'retry_later'; cause: Unreadable }
  | { type: 'unknown'; accepted?: string };

/** What a read shows of a write of unknown outcome. */
export type Sighting =
  | { type: 'settled'; receipt: WriteReceipt }
  /** It may still land. With `ifStillSo`, it is not to be tried again once it has had its time. */
  | { type: 'unseen'; ifStillSo?: WriteReceipt }
  | { type: 'cannot_tell'; cause: Unreadable };

export function settled(receipt: WriteReceipt) {
  return { type: 'settled', receipt } as const;
}
