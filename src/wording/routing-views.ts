// What the console and `show` say about where a thread went. None of it holds words from a message or a model.
import { shortId } from '../actors/routing/references.js';
import type { ChoiceReceipt } from '../persistence/routing-records.js';

const MEANS: Record<ChoiceReceipt['by'], string> = {
  reference: 'a link or an ID in the message',
  direct: 'the direct message before it',
  goal: 'the active goal of this direct message',
  number: 'the answer to which one was meant',
  choice: 'a model',
  alone: 'default, with no candidate or no model to ask',
  default: 'default, since the model gave no usable choice',
  separate: 'the command "separate"',
};

const CHOICES = new Map([
  ['new', 'The thread is a Work of its own'],
  ['none', 'The thread is not a piece of work'],
  ['unclear', 'It is unclear which Work the thread continues'],
]);

export const ROUTING_HISTORY = {
  choice({ by, choice }: ChoiceReceipt, shownIn: string): string {
    const what =
      CHOICES.get(choice) ?? `The thread joins ${choice === shownIn ? 'this Work' : `Work ${shortId(choice)}`}`;
    return `${what}. Decided by ${MEANS[by]}`;
  },
  isWork: (choice: string) => !CHOICES.has(choice),
  place: (work: string, room: string) => `${shortId(work)} in ${room}`,
  read: ({ records, conversations }: ChoiceReceipt['read']) =>
    `${records} stored message${records === 1 ? '' : 's'}, ${conversations} other conversation${conversations === 1 ? '' : 's'}`,
  moved: 'A message, since moved with its thread to a Work of its own',
  separated: 'Its thread is separated from this Work',
  /** Receipts that only keep track of a move, by their reason. */
  receipts: new Map([
    ['separated', 'A message has left with its thread'],
    ['answered_in_other_work', 'It was dealt with before its thread came to this Work'],
  ]),
};
