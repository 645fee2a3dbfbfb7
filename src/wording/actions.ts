// What people read about changes: on a card, in a report of a write, and when a proposal closes.
import { CELL_NAMES, differences, NO_CELLS, wordsIn } from '../actors/actions/action.js';
import type { Column } from '../actors/lists.js';
import type { NameOf } from '../actors/names.js';
import { literal } from '../markdown.js';
import type { Action, Closing, Proposal, WriteReceipt } from '../persistence/action-records.js';
import { COLUMNS, titleOf, valueOf } from './tasks.js';

/** The whole change, before and after. */
export function changeOf(action: Action, nameOf: NameOf): string {
  if (action.type === 'call') return `Run ${subjectOf(action)} with:\n\n\`\`\`\n${wordsIn(action.arguments)}\n\`\`\``;
  const cells = CELL_NAMES.filter((name) => action.cells[name] !== undefined).map((name) => {
    const before = action.type === 'update' ? `${valueOf(name, action.before, nameOf)} → ` : '';
    return `- ${COLUMNS[name]}: ${before}${valueOf(name, action.cells, nameOf)}`;
  });
  const note = action.note ? [`- Add to notes: ${literal(wordsIn(action.note))}`] : [];
  const heading = `${action.type === 'create' ? 'New task ' : ''}${subjectOf(action)} in ${literal(action.evidence.source)}`;
  return [heading, ...cells, ...note].join('\n');
}

function subjectOf(action: Action): string {
  return action.type === 'call'
    ? `**${literal(action.tool)}** on ${literal(action.server)}`
    : titleOf(wordsIn(action.title));
}

/** Every value in it is from the read-back, and none from the request. */
export function resultOf(action: Action, { result, readBack, problem, lacks }: WriteReceipt, nameOf: NameOf): string {
  const subject = subjectOf(action);
  const now = action.type === 'call' || !readBack ? '' : ` ${cellsRead(action, readBack, nameOf)}`.trimEnd();
  const [verb, past] = { update: ['change', 'Updated'], create: ['add', 'Added'], call: ['run', 'Ran'] }[action.type];
  const notMade = `I didn't ${verb} ${subject}`;
  switch (result) {
    case 'done':
      return `${past} ${subject}.${now}${action.type !== 'call' && action.note ? ' The note is added.' : ''}`;
    case 'already':
      return `${subject} ${action.type === 'create' ? 'is in the List' : 'was like that'} already, so I wrote nothing.${now}${lacks ? ` ${notAdded(lacks)}` : ''}`;
    case 'differs':
      return `I wrote to ${subject}, but it doesn't read back as I expected. Someone may have changed it at the same moment, so I have left it.${now}`;
    case 'changed':
      return `${notMade}, because it changed just before I could.${now} Please ask again if you still want it.`;
    case 'conflict':
      return `I can't tell whether my change to ${subject} went through, and it has been changed since, so I have left it.${now}`;
    case 'gone':
      return `${subject} is no longer in the List.`;
    case 'withdrawn':
      return `${notMade}, because the request was edited, deleted or stopped first. Please ask again if you still want it.`;
    case 'forbidden':
      return `${notMade}, because permissions have changed since it was asked for.`;
    case 'refused':
      return `${notMade}. ${problem ?? ''}`;
    case 'unreachable':
      return `${notMade}, because I couldn't get through. Please ask again in a while.`;
    case 'tool_error':
      return `I tried to run ${subject}, and got an error. Please check there before you ask again.`;
    case 'unknown':
      return `I tried to ${verb} ${subject}, and can't tell whether it went through. I won't try again. Could you check, and ask again if it didn't?`;
  }
}

function notAdded(columns: readonly Column[]): string {
  return `It doesn't have what you gave for: ${columns.map((name) => COLUMNS[name]).join(', ')}. Ask me to change that task if you want it.`;
}

/** The cells that were asked for, and any other that is not as it was. */
function cellsRead(action: Exclude<Action, { type: 'call' }>, readBack: typeof NO_CELLS, nameOf: NameOf): string {
  const moved = differences(readBack, action.type === 'update' ? action.before : NO_CELLS);
  const names = CELL_NAMES.filter((name) => action.cells[name] !== undefined || moved.includes(name));
  return names.map((name) => `${COLUMNS[name]}: ${valueOf(name, readBack, nameOf)}.`).join(' ');
}

export const WRITES = {
  approvedBy: (name: string) => `Your request was approved by ${literal(name)}.`,
  refused: (code: string) =>
    `Slack refused the write (\`${code}\`). Whoever runs me should check that I have lists:write and may edit that List.`,
  /** For a room that may no longer read the List. */
  withoutDetails: (made: number, asked: number) =>
    `${made} of the ${asked} change(s) asked for ${made === 1 ? 'is' : 'are'} confirmed. I can't say more here, since the request, or who may read it, has changed.`,
  restLeftOut: 'If your message asked for anything more, please ask that again.',
  notAsAsked: "I couldn't make all of the changes.",
};

const CLOSINGS: Record<Closing, (by: string) => string> = {
  approved: (by) => `Approved by ${by}.`,
  rejected: (by) => `Rejected by ${by}. Nothing was changed.`,
  expired: () => 'Expired, with no decision in 3 days. Nothing was changed.',
  undelivered: () => "I couldn't get the card to whoever has to decide. Nothing was changed.",
  restored: () =>
    'Expired, because I was restored from a backup. If it had been approved, the change may have been made: check before you ask again.',
  abandoned: () =>
    "It was approved, but I couldn't check it with Slack in time. Nothing was changed. Please ask again.",
  replaced: () =>
    'Stale: a newer change to the same thing has replaced this. Nothing was changed. Please ask again if you still want it.',
  item_changed: () => 'Stale: the task has changed since this was proposed. Nothing was changed. Please ask again.',
  audience_changed: () =>
    'Stale: who may read this has changed since it was proposed. Nothing was changed. Please ask again.',
  request_changed: () =>
    'Stale: the request was edited, deleted or stopped. Nothing was changed. If you still want it, please send it again as a new message.',
};

export const CARDS = {
  review: (requester: string) =>
    `Please review: ${literal(requester)} asks for this. Nothing changes unless you approve.`,
  unsure: "I'm not sure that you asked for this, so nothing changes unless you approve.",
  late: 'I only got to your request over an hour after you sent it, so nothing changes unless you approve.',
  restored: 'I was restored from a backup, and may have done this already, so nothing changes unless you approve.',
  expiry: '_This expires in 3 days._',
  sentTo: (name: string) =>
    `Nothing has changed yet. I have asked ${literal(name)}, by direct message, to approve this:`,
  sentForReview: 'Nothing has changed yet. I have sent it for review by direct message.',
  pressToApprove: 'Nothing changes until whoever the card names presses Approve on it.',
  stillOpen: (actions: readonly Action[]): string =>
    `There is a card for that change to ${actions.map(subjectOf).join(', ')} already. ${CARDS.pressToApprove}`,
  noDecider: (action: Action) =>
    `I haven't proposed the change to ${subjectOf(action)}: nobody who could approve it may read it, or can be reached.`,
  closing: (as: Closing, by = 'someone') => CLOSINGS[as](literal(by)),
  outcome: ({ actions }: Proposal, closing: string) => `About ${actions.map(subjectOf).join(', ')}. ${closing}`,
};

/** Shown to the presser alone. */
export const PRESSES = {
  bystander: "That isn't yours to decide. Only the person it affects, or my owner, can.",
  own_proposal:
    "You can't approve your own proposal. The person it affects, or my owner, has to. Reject takes it back.",
  reject_only: 'This needs the approval of whoever the card names, or my owner. It is your task, so you can reject it.',
  decided: 'That has been decided already.',
  closed: (as: Closing): string => (as === 'approved' || as === 'rejected' ? PRESSES.decided : CLOSINGS[as]('')),
  unknown: "That card isn't one that I'm waiting on, so I have changed nothing. Please ask again.",
};
