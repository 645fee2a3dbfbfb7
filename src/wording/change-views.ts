// What the console and `show` say about writes and proposals. None of it holds a title, a cell's value or an argument.
import type { Action, Closing, Proposal, WriteReceipt } from '../persistence/action-records.js';
import type { Receipt } from '../persistence/effect-records.js';

const RESULTS: Record<WriteReceipt['result'], string> = {
  done: 'was made',
  already: 'was not needed: it was so already',
  differs: 'was made, and reads back differently',
  changed: 'was not made: the item had just changed',
  conflict: 'may have been made, and the item has changed since',
  gone: 'found its item gone',
  withdrawn: 'was not made: its request was edited, deleted or stopped',
  forbidden: 'was not made: permissions have changed',
  refused: 'was refused',
  unreachable: 'was given up, and not made',
  tool_error: 'was sent, and the tool reported an error',
  unknown: 'may have been made, and is not tried again',
};

const CLOSINGS: Record<Closing, string> = {
  approved: 'approved',
  rejected: 'rejected',
  expired: 'expired with no decision',
  undelivered: 'its card was not delivered',
  restored: 'expired by a restore',
  abandoned: 'approved, but it could not be checked in time',
  replaced: 'stale, since a newer change replaced it',
  item_changed: 'stale, since the item changed',
  audience_changed: 'stale, since who may read it changed',
  request_changed: 'stale, since its request was edited, deleted or stopped',
};

export const FACTS = {
  item: 'Item',
  tool: 'Tool',
  title: 'Task',
  cells: 'Cells',
  before: 'Before',
  after: 'After',
  note: 'Note',
  arguments: 'Arguments',
  requester: 'Asked by',
  approver: 'Approved by',
  readBack: 'Read back',
  result: 'Result',
  problem: 'Problem',
  proposal: 'Proposal',
  deciders: 'May decide',
  card: 'Card',
  expires: 'Expires',
  refused: 'Press refused',
  decision: 'Decision',
  closed: 'Closed',
};

export const CHANGES = {
  erased: '(empty, or since erased)',
  noApproval: 'Nobody: it is their own task',
  approval: (name: string, proposal: string) => `${name}, on ${proposal}`,
  /** Its number counts the Work's proposals. */
  proposal: (revision?: number) => (revision === undefined ? 'a proposal' : `proposal ${revision}`),
  kind: ({ revision, kind }: Proposal) => `Revision ${revision}, for ${kind}`,
  deciders: (names: readonly string[]) => [...names, 'the owner'].join(' or '),
  place: (direct?: string) => (direct === undefined ? 'in the thread' : `by DM to ${direct}`),
  closing: (as: Closing) => CLOSINGS[as],
  decision: (approved: boolean, name: string) => `${approved ? 'Approved' : 'Rejected'} by ${name}`,

  subject(action: Action): string {
    if (action.type === 'call') return `${action.tool} on ${action.server}`;
    return `${action.type === 'update' ? action.item : 'a new task'} in ${action.evidence.source}`;
  },

  result: ({ result }: WriteReceipt, { reconciled, reason }: Receipt) =>
    `${RESULTS[result]}${reconciled ? ', as a later read showed' : ''}${reason ? ` (${reason})` : ''}`,

  planned: (subject: string, requester: string, approver?: string) =>
    `A write is on record for ${requester}: ${subject}${approver === undefined ? '' : `. ${approver} approved it`}`,
  ended: (result: string, subject?: string) => `The write${subject ? `, ${subject},` : ''} ${result}`,
  opened: ({ revision, kind }: Proposal, deciders: string) =>
    `Proposal ${revision} is open, for ${kind} by ${deciders}`,
  card: ({ revision }: Proposal, place: string) => `The card for proposal ${revision}, ${place},`,
  cardSent: ({ revision }: Proposal) => `Word that proposal ${revision} went by DM`,
  pressRefused: ({ revision }: Proposal, name: string) =>
    `${name} pressed on proposal ${revision}, and may not decide it`,
  closed: ({ revision }: Proposal, as: Closing) => `Proposal ${revision} is closed: ${CLOSINGS[as]}`,
};
