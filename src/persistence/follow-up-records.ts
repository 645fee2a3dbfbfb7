// A follow-up holds no text. What it is about is read from the message that asked, as that message is by then.
import { z } from 'zod';
import { Schedule } from '../schedule.js';
import { Thread } from './records.js';
import type { TableMaker } from './table.js';

export const Trigger = z.discriminatedUnion('type', [
  Schedule.extend({ type: z.literal('time') }),
  /** `revisions` is a digest of what that clearance could read of it. */
  z.object({ type: z.literal('source'), source: z.string(), revisions: z.string() }),
  /** Its task is seen to be done. */
  z.object({ type: z.literal('completion') }),
]);
export type Trigger = z.infer<typeof Trigger>;

export const FollowUp = z.object({
  id: z.string(),
  requester: z.string(),
  /** Its Work is whichever this thread has when it falls due. */
  thread: Thread,
  /** The message that asked, and when it was sent. */
  request: z.string(),
  at: z.number(),
  /** The room's clearance then. */
  clearance: z.array(z.string()).readonly(),
  trigger: Trigger,
  task: z.object({ list: z.string(), item: z.string() }).optional(),
  /** Who is chased, if the request named anyone. */
  chase: z.array(z.string()),
  /** While it waits for a time: which. */
  dueAt: z.number().optional(),
  /** The input of its latest firing. Whether that was delivered is in its receipts, and nowhere else. */
  fired: z.object({ input: z.string(), at: z.number(), work: z.string().optional() }).optional(),
  /** It was ended with nothing more to be posted. `orphaned`: its requester can no longer ask for anything there. */
  closed: z
    .object({
      as: z.enum(['cancelled', 'task_done', 'task_gone', 'source_gone', 'withdrawn', 'orphaned']),
      at: z.number(),
    })
    .optional(),
});
export type FollowUp = z.infer<typeof FollowUp>;

export function followUpTables(table: TableMaker) {
  return {
    followUps: table<[id: string], FollowUp>('follow_ups', FollowUp),
    /** The IDs of those that wait, by what they wait for: a time, a source or a task. */
    agenda: table<[trigger: Trigger['type'], key: number | string, id: string], string>('agenda', z.string()),
    /** The IDs of all of them, by thread. */
    threadFollowUps: table<[conversation: string, thread: string, id: string], string>('thread_follow_ups', z.string()),
  };
}
