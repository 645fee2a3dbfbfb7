// An objection is a person's correction of an answer. A repair item is a failure of the mechanism, for someone to mend.
// Neither holds anyone's words: they name the rows that do, so a deletion has nothing to erase here.
import { z } from 'zod';
import { WriteReceipt } from './action-records.js';
import { Destination } from './records.js';
import type { Tables } from './store.js';
import type { TableMaker } from './table.js';

const Message = z.object({ id: z.string(), author: z.string() });

/** Why an answer was wrong. `unsourced`: the sources do not say, or nobody can tell. */
export const Fault = z.enum(['stale_source', 'missed_source', 'misread', 'unsourced']);
export type Fault = z.infer<typeof Fault>;

export const Objection = z.object({
  at: z.number(),
  /** The correcting message, as it then read. */
  message: Message.extend({ revision: z.number() }),
  /** What the wrong answer was to. Empty if no message asked for it. */
  asks: z.array(Message),
  answer: z.object({ input: z.string(), turn: z.int() }),
  fault: Fault,
  sources: z.array(z.string()),
  repair: z.string().optional(),
});
export type Objection = z.infer<typeof Objection>;

export const Failure = z.enum(['wrong_route', 'stale_source', 'missed_source', 'failed_delivery', 'failed_write']);
export type Failure = z.infer<typeof Failure>;

/** Where an item has ended up, or is going. */
export const Filing = z.discriminatedUnion('in', [
  z.object({
    in: z.literal('store'),
    why: z.enum(['no_list', 'too_many', 'private']),
    readBackAt: z.number(),
  }),
  /** With no `ended`, its write is still under way. */
  z.object({
    in: z.literal('list'),
    list: z.string(),
    ended: WriteReceipt.pick({ result: true, item: true, problem: true }).extend({ at: z.number() }).optional(),
  }),
]);
export type Filing = z.infer<typeof Filing>;

export const Repair = z.object({
  /** Made from the failure, so that it is filed once. It is also the ID of the Work that takes it to a List. */
  id: z.string(),
  at: z.number(),
  failure: Failure,
  /** The conversation's Work, and then the one that a wrong route had taken it to. */
  works: z.tuple([z.string()], z.string()),
  where: Destination,
  /** Who corrected the answer, undid the route, or was waiting. */
  person: z.string(),
  sources: z.array(z.string()),
  /** The service's code, or why it was given up. */
  code: z.string().optional(),
  /** That it exists shows that something restricted does, so it stays in the store. */
  isPrivate: z.boolean().optional(),
  filing: Filing.optional(),
  dealtWith: z.object({ by: z.string(), at: z.number() }).optional(),
});
export type Repair = z.infer<typeof Repair>;

/** Items are found by time, on the catalogue's shelves. A Work's shelf has a space in its name, and these have none. */
export const REPAIR_SHELVES = {
  all: 'repairs',
  open: 'repairs_open',
  unfiled: 'repairs_unfiled',
  of: (work: string) => `repairs_of:${work}`,
  /** By the time that they were sent to a List. */
  listed: (failure: Failure) => `repairs_listed:${failure}`,
};

export function repairTables(table: TableMaker) {
  return {
    objections: table<[work: string, input: string], Objection>('objections', Objection),
    repairs: table<[id: string], Repair>('repairs', Repair),
  };
}

export function shelve({ shelves }: Tables, shelf: string, at: number, id: string): void {
  shelves.put([shelf, at, id], { work: id, at });
}
