// What the console, `works` and `show` say about a Work. None of it holds words from a message or a source.
import type { Evidence } from '../access/gate.js';
import type { Label } from '../access/labels.js';
import { isListEvidence } from '../actors/actions/list-evidence.js';
import type { Hold } from '../actors/spend/caps.js';
import type { WorkEvent } from '../machines/work-protocol.js';
import type { Closing } from '../persistence/action-records.js';
import type { Effect, Receipt } from '../persistence/effect-records.js';
import type { Check, StepRecord } from '../persistence/history-records.js';
import type { HandledInput, Input, ReviewInput } from '../persistence/input-records.js';
import type { Route } from '../persistence/personal-records.js';
import { CHANGES } from './change-views.js';
import { GOAL_HISTORY } from './goal-views.js';
import { ROUTING_HISTORY } from './routing-views.js';

export const ATTENTION = {
  damaged: 'Its record cannot be read',
  stalled: 'It has not moved for over ten minutes',
  uncertain: 'A post or a write may or may not have landed',
  retrying: 'It is waiting to try again',
  goal_damaged: 'The record of one of its goals cannot be read',
  goal_failed: 'A goal has failed',
  gave_up: 'A request was given up',
  refused: 'A post or a write was refused',
  failed: 'The model gave no answer',
};
export type AttentionReason = keyof typeof ATTENTION;

export const HELD: Record<Hold['why'], string> = {
  paused: 'Paused until the owner says "resume"',
  daily: 'Waiting at the daily spending cap',
  person: "Waiting at its requester's spending cap",
};

/** Where a Work is, when no channel of the team's says so. */
export const PLACES: Record<Route | 'background' | 'direct', string> = {
  sms: 'SMS',
  phone: 'Phone',
  telegram: 'Telegram',
  web: 'Web chat',
  background: 'In the background',
  direct: 'By direct message',
};

export const PURPOSES = {
  notice: 'A notice',
  digest: 'A digest',
  repair: 'The filing of a repair item',
  offer: 'A result for the owner',
};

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
    merged: 'Its thread was routed to another Work',
    sent: 'Sent',
    write_settled: 'The write has its receipt',
    refused: 'Refused',
    unknown: 'No word on whether it went through',
    found: 'Found, so it is not sent again',
    absent: 'No sign that it went through',
    cannot_tell: 'The read that would tell has failed',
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
  trial: 'asked, and was turned away by the trial',
  held: 'is told of a pause or a spending cap',
  alert: 'is alerted to something that needs attention',
  set_aside: 'is told of a Work that was set aside',
  no_text: 'sent something with no words in it',
  restored: 'sent a message that may have been answered before a restore',
  outbox: 'is told of a result that waits, or of a missed call',
};

const RECEIPTS: Record<Receipt['outcome'], string> = {
  sent: 'was posted',
  refused: 'was refused',
  dropped: 'was given up, and not posted',
  unknown: 'may have been posted, and is not sent again',
  withdrawn: 'is no longer wanted',
};

/** The application's own posts, by the name in their key. */
const POSTS = new Map(
  Object.entries({
    report: 'The report of what was written',
    closed: 'Word of how the proposal closed',
    tasks: 'The answer to the command',
    unmade: 'Word of what was not done',
    job: 'Word of the goal',
    which: 'The question of which thread was meant',
    objection: 'Word that the correction is kept',
    routed: 'Word of where the thread belongs',
  }),
);

const count = (n: number, noun: string) => `${n.toLocaleString('en')} ${noun}${n === 1 ? '' : 's'}`;

export const HISTORY = {
  input(input: Exclude<Input, ReviewInput>, wasQueued: boolean, author = 'Someone'): string {
    if (input.kind === 'deleted') return input.moved ? ROUTING_HISTORY.moved : 'A message, since deleted';
    if (input.kind === 'correction') return 'A source behind an earlier answer has changed';
    if (input.kind === 'goal') return GOAL_HISTORY.report(input);
    if (input.kind === 'follow_up') return `A follow-up that ${author} asked for fell due`;
    if (input.kind === 'chore')
      return {
        digest: 'The digest fell due',
        repair: 'A repair item is to be filed',
        offer: 'A result is to be offered',
      }[input.chore];
    if (input.kind === 'handled') return `${author} ${HANDLED[input.reason]}`;
    const did = wasQueued && input.kind === 'context' ? 'asked, and it was later stopped' : SPOKEN[input.kind];
    const isEdited = input.revision >= (input.at + 1) * 1000;
    return `${author} ${did}${isEdited ? '. It has been edited, and only its latest text is kept' : ''}`;
  },

  review: (as: Closing, proposal: string, author = 'Someone') =>
    as === 'approved' || as === 'rejected'
      ? `${author} ${as} ${proposal}`
      : `It is time to close ${proposal}: ${CHANGES.closing(as)}`,

  step({ event, order }: StepRecord, hasDraft: boolean, input?: Input): string {
    if (event === 'silent' && input?.kind === 'deleted' && input.moved) return ROUTING_HISTORY.separated;
    const ofReport = input?.kind === 'goal' ? GOAL_HISTORY.workStep.get(event) : undefined;
    if (ofReport) return ofReport;
    const said = event === 'drafted' && !hasDraft ? 'What is to be done is on record' : (EVENTS.get(event) ?? event);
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
    const sourcesOf = (items: readonly Evidence[]) => [...new Set(items.map(({ source }) => source))].join(', ');
    const [lists, passages] = [evidence.filter(isListEvidence), evidence.filter((item) => !isListEvidence(item))];
    const admitted =
      passages.length > 0
        ? `${count(passages.length, 'passage')} admitted, from ${sourcesOf(passages)}`
        : 'No passage was admitted';
    return lists.length > 0 ? `${admitted}. Read as it then was: ${sourcesOf(lists)}` : admitted;
  },

  draft: (labels?: readonly string[]) =>
    labels ? `Drafted, and labelled ${labels.join(', ')}` : 'Drafted, and since erased',

  held: (hasDraft: boolean) =>
    `${hasDraft ? 'The draft is held: no more of it is sent' : 'The turn is thrown away'}, and its session is retired`,

  withheld: 'The draft is withheld, since it could be taken to claim a change that has not been made',

  answer: (part: number) => (part > 0 ? `Part ${part} of the answer` : 'The answer'),

  post: ({ key, destination }: Effect) =>
    POSTS.get(/#([a-z]+)[^#]*$/.exec(key)?.[1] ?? '') ?? ('person' in destination ? 'A notice by DM' : 'A notice'),

  receipt({ outcome, reconciled, reason }: Receipt, what: string, isFallback: boolean): string {
    if (reason === 'write_failed') return `${what} was left out, since it was drafted before a write that failed`;
    const how = `${isFallback ? ' without its details' : ''}${reconciled ? ', as a read of the conversation showed' : ''}`;
    return `${what} ${RECEIPTS[outcome]}${how}${reason ? ` (${reason})` : ''}`;
  },
};
