// What the console, `works` and `show` say about a Work. None of it holds words from a message or a source.
import type { Evidence } from '../access/gate.js';
import type { Label } from '../access/labels.js';
import type { WorkEvent } from '../machines/work-protocol.js';
import type { Check, StepRecord } from '../persistence/history-records.js';
import type { Effect, HandledInput, Input, Receipt } from '../persistence/records.js';

export const ATTENTION = {
  damaged: 'Its record cannot be read',
  stalled: 'It has not moved for over ten minutes',
  uncertain: 'A post may or may not have landed',
  retrying: 'It is waiting to try again',
  gave_up: 'A request was given up',
  refused: 'A post was refused',
  failed: 'The model gave no answer',
};
export type AttentionReason = keyof typeof ATTENTION;

const EVENTS = new Map(
  Object.entries({
    input: 'The input is saved',
    notice: 'A notice skips the queue',
    withdrawn: 'An input was deleted or stopped',
    revised: 'A message that the turn had seen was changed',
    recover: 'Restored from the store',
    claim: 'A turn is claimed',
    due: 'The wait is over',
    drafted: 'The draft is on record',
    failed: 'The model gave no answer',
    silent: 'Nothing to say',
    scope_changed: 'What the turn rested on has changed',
    scope_rebuilt: 'The input is queued again',
    retry_later: 'A passing failure',
    audience_unreadable: 'Nothing goes on without the audience',
    sent: 'Sent',
    write_settled: 'The write has its receipt',
    refused: 'Refused',
    unknown: 'No word on whether it was posted',
    found: 'Found, so it is not sent again',
    absent: 'Not found in the conversation',
    cannot_tell: 'The conversation could not be read',
    gave_up: 'Given up',
  } satisfies Record<WorkEvent['type'], string>),
);

const SPOKEN = {
  request: 'asked',
  reply: 'replied',
  context: 'wrote something that gets no answer',
  private: 'asked in a room that may not read all of the answer',
  history: 'wrote before the assistant was tagged in',
};

const HANDLED: Record<HandledInput['reason'], string> = {
  command: 'gave a command',
  why: 'asked what this room may read',
  redirected: 'sent a direct message, which was turned away',
  unverified: 'sent a direct message, and could not be verified',
  too_long: 'sent a message that was too long',
  queue_full: 'wrote while the queue was full',
  set_aside: 'is told of a Work that was set aside',
};

const RECEIPTS: Record<Receipt['outcome'], string> = {
  sent: 'was posted',
  refused: 'was refused',
  dropped: 'was given up, and not posted',
  unknown: 'may have been posted, and is not sent again',
  withdrawn: 'is no longer wanted',
};

const count = (n: number, noun: string) => `${n.toLocaleString('en')} ${noun}${n === 1 ? '' : 's'}`;

export const HISTORY = {
  input(input: Input, wasQueued: boolean, author = 'Someone'): string {
    if (input.kind === 'deleted') return 'A message, since deleted';
    if (input.kind === 'correction') return 'A source behind an earlier answer has changed';
    if (input.kind === 'review')
      return input.as === 'approved' || input.as === 'rejected'
        ? `${author} ${input.as} a proposal`
        : `A proposal has lapsed (${input.as})`;
    if (input.kind === 'handled') return `${author} ${HANDLED[input.reason]}`;
    const did = wasQueued && input.kind === 'context' ? 'asked, and it was later stopped' : SPOKEN[input.kind];
    const isEdited = input.revision >= (input.at + 1) * 1000;
    return `${author} ${did}${isEdited ? '. It has been edited, and only its latest text is kept' : ''}`;
  },

  step(event: string, order: StepRecord['order']): string {
    const said = EVENTS.get(event) ?? event;
    if (order?.ms !== undefined) return `${said}. Waiting ${order.ms / 1000} s`;
    return order?.reason ? `${said}. Giving up (${order.reason})` : said;
  },

  check(check: Check, named: (labels: readonly Label[]) => string[]): string {
    if (check.type === 'evidence_changed') return 'A passage has changed, or may no longer be read';
    if (check.type === 'audience_unreadable') return `The audience could not be read (${check.code})`;
    const { readers, open, shared, clearance, lost, changed } = check;
    const who = `${count(readers, 'reader')}${open ? ', open to the workspace' : ''}${shared ? ', shared outside' : ''}`;
    if (!lost) return `Audience read: ${who}. Cleared for ${named(clearance).join(', ')}`;
    if (!changed) return `Audience read again: ${who}. Same clearance`;
    return `Audience read again: ${who}. ${lost.length > 0 ? `No longer cleared for ${named(lost).join(', ')}` : 'Wider clearance'}`;
  },

  evidence(evidence: readonly Evidence[]): string {
    const sources = [...new Set(evidence.map(({ source }) => source))];
    if (sources.length === 0) return 'No passage was admitted';
    return `${count(evidence.length, 'passage')} admitted, from ${sources.join(', ')}`;
  },

  draft: (labels?: readonly string[]) =>
    labels ? `Drafted, and labelled ${labels.join(', ')}` : 'Drafted, and since erased',

  held: (hasDraft: boolean) =>
    `${hasDraft ? 'The draft is held: no more of it is sent' : 'The turn is thrown away'}, and its session is retired`,

  receipt({ outcome, reconciled, reason }: Receipt, notice: Effect | undefined, part: number): string {
    const answer = part > 0 ? `Part ${part} of the answer` : 'The answer';
    const what = !notice ? answer : 'person' in notice.destination ? 'A notice by DM' : 'A notice';
    return `${what} ${RECEIPTS[outcome]}${reconciled ? ', as a read of the conversation showed' : ''}${reason ? ` (${reason})` : ''}`;
  },
};
