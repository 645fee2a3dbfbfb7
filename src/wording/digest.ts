// What the owner reads in a digest. It is Markdown, so anyone's own words are passed through `literal`.
import { DateTime } from 'luxon';
import type { Note, Section } from '../actors/digest/scene.js';
import type { NameOf } from '../actors/names.js';
import { literal, parseMarkdown, textOf } from '../markdown.js';
import type { Spend } from '../persistence/digest-records.js';
import { printable } from '../text.js';

const QUOTE_CHARS = 160;
const GAPS_SHOWN = 3;

const SECTIONS: Record<Section, string> = {
  failed: '**Failed**',
  reviews: '**Open reviews**',
  held: '**Held**',
  waiting: '**Waiting**',
  gaps: '**Gaps in the sources**',
  finished: '**Finished**',
};

const NOTES = {
  unanswered: 'Not answered yet.',
  which: 'I asked which piece of work this is about.',
  held_up: "Slack or the model didn't respond, so I'm trying again.",
  redrafted: 'I withheld a draft before I replied.',
  no_answer: "I couldn't answer.",
  not_posted: "My reply wasn't posted.",
  not_changed: "The change wasn't made as asked.",
  unknown: "I can't tell whether it went through. Please check.",
  closing: "Its review has just ended, and I'm finishing up.",
  expired: 'Nobody approved the change in time.',
  job_running: 'Under way in the background.',
  job_done: 'Done in the background.',
  job_failed: 'The background job failed.',
  job_cancelled: 'The background job was cancelled.',
  followed_up: 'I followed up.',
  orphaned: 'The follow-up has ended, since whoever asked for it has left or I could no longer post there.',
  task_gone: "The follow-up has ended, since I can't find its task.",
  source_gone: 'The follow-up has ended, since that conversation may no longer read all that it could.',
  too_long: 'It was too long, so I turned it away.',
  queue_full: 'Too many requests were waiting there, so I turned it away.',
};

interface EntryWords {
  room: string;
  url?: string;
  said: { name: string; isRequest: boolean; words?: string }[];
  unshown: number;
  notes: string[];
}

export const DIGEST = {
  ownerOnly: 'Only the owner can ask for the digest. Say `status` to see where this thread stands.',
  byDirect: 'Your digest goes to your direct messages with me.',
  here: 'Your digest is in the main conversation, outside this thread.',
  noDirect: "I can't send you a direct message, so I can't give you the digest.",
  nothing: 'There is nothing new or open to report.',
  changed: 'Part of your digest changed before I could send it. Say `digest` for a new one.',
  partial: "I couldn't read some of your conversations. They will be in the next digest.",
  cut: 'There was more than I can go through here. `threadwork works` lists everything.',
  sections: SECTIONS,
  title: (since: number, timeZone: string) => `**Your digest** since ${moment(since, timeZone)}`,
  more: (count: number) => `- And ${count} more.`,

  entry({ room, url, said, unshown, notes }: EntryWords): string {
    const [first, ...rest] = said.map(
      ({ name, isRequest, words }) => `${literal(name)} ${isRequest ? 'asked' : 'added'}: ${quoted(words)}`,
    );
    const more = unshown > 0 ? [`And ${unshown} more ${unshown === 1 ? 'message' : 'messages'}.`] : [];
    const place = url ? `[${literal(room)}](<${url}>)` : literal(room);
    return [`- In ${place}, ${first}`, ...[...rest, ...more, ...notes].map((line) => `  - ${line}`)].join('\n');
  },

  /** A gap is Markdown, and only its words are kept. */
  gaps: (gaps: readonly string[]) => [
    ...gaps.slice(0, GAPS_SHOWN).map((gap) => `Gap: ${shortened(parseMarkdown(gap).map(textOf).join(' '))}`),
    ...(gaps.length > GAPS_SHOWN ? [`And ${gaps.length - GAPS_SHOWN} more.`] : []),
  ],

  note(note: Exclude<Note, { is: 'gaps' }>, nameOf: NameOf, timeZone: string): string[] {
    if ('people' in note) {
      // With nobody else to decide, a review is the owner's.
      const people = note.people.map((account) => literal(nameOf(account))).join(' or ') || 'you';
      const notes = {
        job_asks: `The background job waits for an answer from ${people}.`,
        in_review: `Waiting for ${people} to approve the change.`,
        approved: `Approved by ${people}.`,
        rejected: `Rejected by ${people}.`,
      };
      return [notes[note.is]];
    }
    if (note.is === 'follow_up_failed')
      return [`The follow-up was due${note.times > 1 ? ` ${note.times} times` : ''}, and wasn't delivered.`];
    if (note.is !== 'follow_up') return note.is === 'answered' ? [] : [NOTES[note.is]];
    const time = note.dueAt === undefined ? 'now' : `on ${moment(note.dueAt, timeZone)}`;
    return [
      `I'll follow up ${{ time, source: 'when its source changes', completion: 'once its task is done' }[note.on]}.`,
    ];
  },

  spend({ tokens, dollars, unpriced }: Spend): string {
    const count = (number: number) => number.toLocaleString('en');
    const lead = '**Model spend**, for everyone:';
    if (tokens === 0) return `${lead} none recorded.`;
    if (unpriced >= tokens)
      return `${lead} ${count(tokens)} tokens. No price is set: add \`model.price\` to the configuration.`;
    const cost =
      dollars > 0 && dollars < 0.005
        ? 'under $0.01'
        : dollars.toLocaleString('en', { style: 'currency', currency: 'USD' });
    const rest = unpriced > 0 ? `, and ${count(unpriced)} more for which no price is set (\`model.price\`)` : '';
    return `${lead} ${cost} for ${count(tokens - unpriced)} tokens${rest}.`;
  },
};

function moment(at: number, zone: string): string {
  return DateTime.fromMillis(at, { zone, locale: 'en' }).toFormat("ccc d LLL 'at' HH:mm");
}

function quoted(words?: string): string {
  if (words === undefined) return "_a message that I didn't keep_";
  const text = shortened(words);
  return text ? `“${text}”` : '_a message with no text_';
}

function shortened(words: string): string {
  const letters = Array.from(printable(words).trim().replace(/\s+/g, ' '));
  const start = letters.slice(0, QUOTE_CHARS).join('') + (letters.length > QUOTE_CHARS ? '…' : '');
  // An address stays text too. Taken for a link, it would show the backslashes in it.
  return literal(start).replaceAll('://', '\\://');
}
