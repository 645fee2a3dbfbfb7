// What the assistant is asked to change. The List stays the only home of a task's state: these say what was asked and done.
import { z } from 'zod';
import { Evidence, storedLabelled } from '../access/gate.js';

const Text = storedLabelled(z.string());

/** The typed cells of a task. An unset one is empty, false or null. */
export const Cells = z.object({
  /** Accounts, sorted. */
  assignees: z.array(z.string()),
  completed: z.boolean(),
  /** YYYY-MM-DD. */
  due: z.string().nullable(),
  /** The label of an option. */
  status: z.string().nullable(),
});
export type Cells = z.infer<typeof Cells>;

const OnList = {
  list: z.string(),
  /** The List as it was labelled when it was read. */
  evidence: Evidence,
  title: Text,
  /** The cells to write, and no others. */
  cells: Cells.partial(),
  /** Added below the task's notes. */
  note: Text.optional(),
};

export const TaskUpdate = z.object({
  ...OnList,
  type: z.literal('update'),
  item: z.string(),
  before: Cells,
  /** A digest of the whole item as it was read. Slack's own timestamp is too coarse to be one. */
  version: z.string(),
  /** How often its note was among the task's notes already. One more shows that it has landed. */
  noted: z.int().optional(),
});
export type TaskUpdate = z.infer<typeof TaskUpdate>;

export const TaskCreation = z.object({
  ...OnList,
  type: z.literal('create'),
  /** Its title holds an ID of its own, and so names it whatever has become of its cells. */
  isUnique: z.boolean().optional(),
});
export type TaskCreation = z.infer<typeof TaskCreation>;

/** A call of an MCP tool that is configured as a write. */
export const ToolWrite = z.object({
  type: z.literal('call'),
  server: z.string(),
  tool: z.string(),
  /** JSON, under the labels of the session that wrote it. */
  arguments: Text,
  /** Where that session was. */
  conversation: z.string(),
});
export type ToolWrite = z.infer<typeof ToolWrite>;

/** One exact change, prepared by a tool or a command. Preparing it authorises nothing. */
export const Action = z.discriminatedUnion('type', [TaskUpdate, TaskCreation, ToolWrite]);
export type Action = z.infer<typeof Action>;

/** The message that asked for an action, as it then read. */
export const Request = z.object({
  id: z.string(),
  revision: z.number(),
  /** Set where there is free text: the turn that wrote it. */
  turn: z.int().optional(),
});
export type Request = z.infer<typeof Request>;

/** What makes an effect a write. */
export const Write = z.object({
  action: Action,
  /** Names what it changes. It is kept, since it may be made from text that is later erased. */
  target: z.string(),
  /** Absent for a direct write, which needs only its requester. */
  approval: z.object({ proposal: z.string(), by: z.string() }).optional(),
  /** The repair item that it files. The configuration asks for that, and no person, so nobody gets a report. */
  repair: z.string().optional(),
});
export type Write = z.infer<typeof Write>;

export const WriteReceipt = z.object({
  result: z.enum([
    'done',
    /** It was so already, and nothing was written. */
    'already',
    /** It was written, and the read-back shows something else. That is kept. */
    'differs',
    /** The item changed before the write, which was not made. */
    'changed',
    /** After a write of unknown outcome, the item is neither as it was nor as was asked. */
    'conflict',
    'gone',
    /** Its message was edited, deleted or stopped first. */
    'withdrawn',
    'forbidden',
    'refused',
    /** Certainly not made: the service could not be reached in time. */
    'unreachable',
    /** The tool ran, and reported an error. */
    'tool_error',
    'unknown',
  ]),
  item: z.string().optional(),
  readBack: Cells.optional(),
  /** For a new task that was there already: what was asked for that it does not have. */
  lacks: z.array(z.enum([...Cells.keyof().options, 'notes'])).optional(),
  /** For a refusal: fixed wording on what to mend. */
  problem: z.string().optional(),
});
export type WriteReceipt = z.infer<typeof WriteReceipt>;

/** A request for this write may have left. Until its receipt, no other Work writes to the same target. */
export const Claim = z.object({
  work: z.string(),
  key: z.string(),
  at: z.number(),
  /** The service said that it had written this item, so it is never sent again. */
  accepted: z.string().optional(),
});
export type Claim = z.infer<typeof Claim>;

const STALE_REASONS = ['replaced', 'item_changed', 'audience_changed', 'request_changed'] as const;

export const Closing = z.enum([
  'approved',
  'rejected',
  'expired',
  'undelivered',
  'abandoned',
  'restored',
  ...STALE_REASONS,
]);
export type Closing = z.infer<typeof Closing>;

/** Actions that wait on one card for one decision. */
export const Proposal = z.object({
  id: z.string(),
  /** Counts the Work's proposals, from 1. */
  revision: z.int(),
  /** A digest of its actions, its deciders and its place. A press names it. */
  hash: z.string(),
  /** `confirmation`: the requester's own change, which was not seen to be asked for, or was asked for long ago. */
  kind: z.enum(['review', 'confirmation']),
  request: Request,
  requester: z.string(),
  /** Where it was asked for, and so where its outcome is told. */
  thread: z.object({ conversation: z.string(), thread: z.string() }),
  /** That room's clearance then. */
  clearance: z.array(z.string()).readonly(),
  actions: z.array(Action),
  /** The people it affects. Any one of them decides, or else the owner. */
  deciders: z.array(z.string()),
  /** Which of a confirmation's actions stand beside someone's review of the same thing, and did not replace it. */
  beside: z.array(z.int()).optional(),
  /** The key of its card's effect, and where that goes. */
  card: z.object({ key: z.string(), conversation: z.string() }),
  at: z.number(),
  expiresAt: z.number(),
  /** The press that counts. It is saved before it is acknowledged, and acted on in the Work's queue. */
  decision: z.object({ approved: z.boolean(), by: z.string(), at: z.number(), message: z.string() }).optional(),
  /** When each person who may not decide last pressed. */
  refused: z.record(z.string(), z.number()),
  closed: z.object({ as: Closing, at: z.number() }).optional(),
});
export type Proposal = z.infer<typeof Proposal>;

export const ProposalRef = z.object({ work: z.string(), proposal: z.string() });
export type ProposalRef = z.infer<typeof ProposalRef>;

/** The open proposal that a newer change to the same thing replaces. */
export const Draft = ProposalRef.extend({ kind: Proposal.shape.kind.optional() });
export type Draft = z.infer<typeof Draft>;

/** When an open proposal is to be closed, if nobody has decided it by then. */
export const Lapse = ProposalRef.extend({ at: z.number(), as: Closing });
export type Lapse = z.infer<typeof Lapse>;
