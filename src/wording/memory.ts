import { literal } from '../markdown.js';
import type { Memory } from '../persistence/memory-records.js';

type Credit = Pick<Memory, 'author' | 'date'>;

export interface ShownItem extends Credit {
  id: string;
  text: string;
}

/** How an item is cited. It has no comma, since an answer lists its sources with commas between them. */
export function memorySource(id: string, { author, date }: Credit): string {
  return `memory ${id} (${author.name} on ${date})`.replaceAll(',', '');
}

export function memoryNote({ author, date, source }: Memory): string {
  const from = source.type === 'seed' ? `, imported from ${source.name}` : '';
  return `${author.name}'s own note of ${date}${from}. It may be out of date, and settles no task or permission.`;
}

/** An escape inside an address would become part of it. */
const asWritten = (text: string) =>
  text
    .split(/(https?:\/\/[^\s<>]*[^\s<>).,])/)
    .map((part, index) => (index % 2 === 0 ? literal(part) : `<${part}>`))
    .join('');

const lines = (items: readonly ShownItem[], count: number) =>
  [
    items
      .map(
        ({ id, text, author, date }) => `- ${asWritten(text)} (${literal(author.name)}, ${literal(date)}) · \`${id}\``,
      )
      .join('\n'),
    ...(count > items.length
      ? [`Those are the latest ${items.length} of ${count}. Ask \`what do you remember about …\` for others.`]
      : []),
  ].join('\n\n');

export const MEMORY = {
  off: 'Memory is off. The owner can turn it on in my configuration.',
  notKept: {
    off: 'Memory is off for new things, so I have not kept that. The owner can turn on `memory.write`.',
    unchecked:
      'I have not kept that: my memory service has not been checked. The owner needs to run `threadwork memory check`.',
  },
  notRead: 'Memory is off for answers, so I recall nothing. The owner can turn on `memory.read`.',
  noFact: 'Say it in your own words: `remember that …`. I do not keep quoted, forwarded or attached text.',
  tooLong: (most: number) =>
    `That is too long to remember. Say it in at most ${most} characters, or put it in a document.`,
  full: (most: number) => `I hold ${most} things from this conversation, which is the most. \`forget\` some first.`,
  kept: (id: string, how: { isOpen: boolean; hasBankDetails: boolean; leftOutQuote: boolean; isRead: boolean }) =>
    [
      'Remembered.',
      how.isOpen
        ? 'I can tell it here, and wherever everyone is a full member of the workspace.'
        : 'I can tell it only to people who can read this conversation.',
      how.hasBankDetails && 'It holds bank details, so everyone there must be allowed those too.',
      how.leftOutQuote && 'I left out what was quoted or attached.',
      !how.isRead && 'I will not use it until the owner turns on `memory.read`.',
      `\`forget ${id}\` takes it back.`,
    ]
      .filter(Boolean)
      .join(' '),

  nothing: 'I remember nothing that I can tell here. Say `remember that …` to add something.',
  list: (items: readonly ShownItem[], count: number) => `What I remember and can tell here:\n\n${lines(items, count)}`,
  noLongerShown: 'What I can tell here has changed. Ask `what do you remember` again.',

  which: (items: readonly ShownItem[], count: number) =>
    `I have forgotten nothing yet. To forget ${count > 1 ? 'one of these' : 'this'}, say \`forget\` and its ID.\n\n${lines(items, count)}`,
  forgotten: (ids: readonly string[]) =>
    `Forgotten: ${ids.map((id) => `\`${id}\``).join(', ')}. Messages that are already in Slack stay there.`,
  notYours: (ids: readonly string[]) =>
    `Only its author or the owner can have me forget ${ids.map((id) => `\`${id}\``).join(', ')}.`,
  unknown: (ids: readonly string[]) => `I remember no ${ids.map((id) => `\`${id}\``).join(' or ')} here.`,
};

/** For whoever reviews a seed. */
export const REVIEW = {
  header: `Read every item. Correct it, move it or delete it, then set reviewed to true and run threadwork memory apply.
  team_safe:  anyone with the team label may be told it. audience: public opens it to guests too.
  restricted: needs an audience: a label, a list of labels that are all needed, or { channel: C012AB3CD }.
  undecided:  is not imported. Move an item to one of the other two.
This file holds restricted text. Keep it out of your source folders, and delete it once it is applied.`,
  bankDetails: 'it holds bank details',
  noLabel: 'it has no label',
  secrecy: (words: string) => `"${words}" may mark it as not for everyone`,
  noText: 'it has no text',
  unknownLabel: (label: string) => `"${label}" is not a label in the configuration`,
  tooLong: (most: number) => `it is longer than ${most} characters`,
  notAReview: 'this is not a review file. Make one from a seed with threadwork memory review',
  notReviewed: 'read the items, then set reviewed to true',
  bankNotTeamSafe: 'this item holds bank details, so it is not team-safe. Move it to restricted',
  notTeamSafe: 'this item has a restricted audience. Move it to restricted, or give it the audience team',
  notRestricted: 'a restricted item needs an audience other than team or public',
};
