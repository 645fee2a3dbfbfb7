// No handoff is stored. Each is made from its Work's own rows when it is read, so what leaves those leaves it too.
import { z } from 'zod';
import { Reader } from '../access/audience.js';
import type { TableMaker } from './table.js';

/** What a process with no token needs to know of the owner's account, and of the service. */
export const OwnerAccount = Reader.extend({
  deactivated: z.boolean(),
  service: z.object({ account: z.string(), url: z.string().optional() }).optional(),
});
export type OwnerAccount = z.infer<typeof OwnerAccount>;

/** A conversation as it was last read. One whose last read failed has no row. */
export const OwnerRoom = z.object({
  conversation: z.string(),
  name: z.string(),
  open: z.boolean(),
  isMember: z.boolean(),
});
export type OwnerRoom = z.infer<typeof OwnerRoom>;

export function mayRead(owner: OwnerAccount, { isMember, open }: OwnerRoom): boolean {
  return !owner.deactivated && (isMember || (open && owner.standing === 'member'));
}

/** Every key begins with the owner's account, so a new owner inherits nothing. */
export function handoffTables(table: TableMaker) {
  return {
    owners: table<[owner: string], OwnerAccount>('owners', OwnerAccount),
    ownerRooms: table<[owner: string, conversation: string], OwnerRoom>('owner_rooms', OwnerRoom),
    /** Of the people in rooms that the owner may read. `names` would show who has spoken in the others. */
    ownerNames: table<[owner: string, account: string], string>('owner_names', z.string()),
  };
}

/** A handoff as it was last seen, in digests. */
export const Revision = z.object({
  revision: z.int(),
  at: z.number(),
  digest: z.string(),
  /** For each entry's digest, the revision that first had it. */
  entries: z.record(z.string(), z.int()),
});
export type Revision = z.infer<typeof Revision>;

export const Fetch = z.object({
  consumer: z.string(),
  revision: z.int(),
  firstAt: z.number(),
  lastAt: z.number(),
});
export type Fetch = z.infer<typeof Fetch>;

/** The revision that a consumer has last read to its end. `gone`: it has since been told to discard that. */
export const Copy = z.object({ handoff: z.string(), revision: z.int(), gone: z.boolean().optional() });
export type Copy = z.infer<typeof Copy>;

/** These are in a file of their own, which the runtime never opens. */
export function ledgerTables(table: TableMaker) {
  return {
    revisions: table<[owner: string, handoff: string], Revision>('revisions', Revision),
    fetches: table<[owner: string, handoff: string, revision: number, consumer: string], Fetch>('fetches', Fetch),
    copies: table<[owner: string, consumer: string, handoff: string], Copy>('copies', Copy),
  };
}

type LedgerTables = ReturnType<typeof ledgerTables>;

export interface LedgerStore extends LedgerTables {
  /** All or nothing, one process at a time, and on disk when it returns. */
  transact<T>(action: (tables: LedgerTables) => T): T;
  close(): Promise<void>;
}
