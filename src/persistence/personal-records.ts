// The owner's own agent: its outbox, and what its channels have taken in and sent. No row here holds text.
import { z } from 'zod';
import { GOAL_FAILURES } from '../machines/goal-protocol.js';
import { Thread } from './records.js';
import type { TableMaker } from './table.js';

export const ROUTES = ['sms', 'phone', 'telegram', 'web'] as const;
export type Route = (typeof ROUTES)[number];

/** Those that can reach the owner unasked. The web chat only answers. */
export const PushRoute = z.enum(['sms', 'phone', 'telegram']);
export type PushRoute = z.infer<typeof PushRoute>;

/** How far a send has come. It only ever moves down this list, since reports of it arrive in any order. */
export const SEND_STATUSES = ['claimed', 'sent', 'failed', 'delivered'] as const;

/** Written just before a request that could post, so after a kill its absence shows that nothing was sent. */
export const Send = z.object({
  key: z.string(),
  thread: Thread,
  at: z.number(),
  status: z.enum(SEND_STATUSES),
  /** The service's own ID for it. */
  message: z.string().optional(),
  /** Of its text, to know it again among the service's messages. */
  digest: z.string().optional(),
  /** Why it failed. */
  code: z.string().optional(),
});
export type Send = z.infer<typeof Send>;

/** One try at getting an item heard. Its effects are in a small Work of their own. */
export const Offer = z.object({
  work: z.string(),
  thread: Thread,
  keys: z.array(z.string()),
  at: z.number(),
  /** When the call in which it was made was unlocked, which tells that call from any other. */
  call: z.number().optional(),
  /** It is no longer waited for. A late report of its delivery still counts. */
  isOver: z.boolean().optional(),
});
export type Offer = z.infer<typeof Offer>;

/** Something that the owner has yet to hear, or has heard. Its words stay with the turn that drafted them. */
export const Item = z.object({
  /** Counts the items of its subject. */
  number: z.int(),
  at: z.number(),
  state: z.enum(['ready', 'offered', 'heard', 'superseded']),
  /** A goal's ID, or an input's. Newer content on the same subject replaces unheard content. */
  subject: z.string(),
  /**
   * `answer`: an ordinary one that did not arrive. `unanswered`: a message whose answer failed, or no longer holds.
   * `unchanged`: a goal has said again just what the owner has heard.
   */
  kind: z.enum(['result', 'question', 'answer', 'unanswered', 'unchanged', ...GOAL_FAILURES]),
  /** The turn of a Work or a goal that holds its words, and a digest of them. */
  draft: z.object({ owner: z.string(), turn: z.int(), digest: z.string() }).optional(),
  /** Set for a goal's report, which an amendment makes void. */
  report: z.object({ goal: z.string(), attempt: z.int() }).optional(),
  origin: Thread,
  askedAt: z.number(),
  /** The route that its request named, and when. */
  named: z.object({ route: PushRoute, at: z.number() }).optional(),
  /** The owner has asked for it in this thread, and it is still to be offered there. */
  wantedIn: Thread.optional(),
  offers: z.array(Offer),
  /** When an offer was last found never to have gone out. The next is not made at once. */
  unmadeAt: z.number().optional(),
  /** Calls about it that nobody unlocked. */
  misses: z.int(),
  /** The owner has been told that it is waiting, since no route could take it. */
  isPointedTo: z.boolean().optional(),
  closedAt: z.number().optional(),
});
export type Item = z.infer<typeof Item>;

/** Where the owner was last, and whether they may be called. */
export const Reach = z.object({
  used: z.partialRecord(PushRoute, z.number()),
  /** Of the latest message on any channel, so that the next has a later ID whatever the clock does. */
  stamp: z.number().optional(),
  /** A route named by itself, for all that was then under way or unheard. */
  named: Item.shape.named,
  /** Calls missed in a row, and the end of their backoff. */
  misses: z.int(),
  notBefore: z.number(),
  /** The message that asked for a call, until that is made. */
  callWanted: z.object({ thread: Thread, at: z.number() }).optional(),
  /** The one outbound call, from before it is dialled until it has ended. */
  call: z.object({ id: z.string(), items: z.array(z.string()), wantedAt: z.number().optional() }).optional(),
});
export type Reach = z.infer<typeof Reach>;

export const Arrival = z.object({ input: z.string(), at: z.number() });

export function personalTables(table: TableMaker) {
  return {
    outbox: table<[conversation: string, subject: string, item: number], Item>('outbox', Item),
    /** The subjects that have an item that is ready or offered. Each has at most one. */
    unheard: table<[conversation: string, subject: string], string>('unheard', z.string()),
    reach: table<[conversation: string], Reach>('reach', Reach),
    /** The messages taken in, by their service's own IDs. */
    arrivals: table<[route: Route, id: string], z.infer<typeof Arrival>>('arrivals', Arrival),
    sends: table<[key: string], Send>('sends', Send),
    /** A channel's own numbers, such as how far it has read. */
    marks: table<[route: Route, name: string], number>('marks', z.number()),
  };
}
