// What people read about follow-ups. Titles and names are passed through `literal`, so they stay text.
import type { FollowUpState } from '../actors/follow-ups/standing.js';
import { dayOf } from '../dates.js';
import type { GiveUpReason } from '../machines/work-protocol.js';
import { literal } from '../markdown.js';
import type { FollowUp } from '../persistence/follow-up-records.js';
import { localOf } from '../schedule.js';
import type { WhenProblem } from '../when.js';
import { titleOf } from './tasks.js';

export interface Described extends Pick<FollowUp, 'trigger' | 'dueAt'> {
  /** Its task's, if that may be shown. */
  title?: string;
  hidesSource?: boolean;
  chased: readonly string[];
}

export function shortIdOf(id: string): string {
  return id.slice(1, 7);
}

/** "on Fri 8 Jan 2027 at 09:00 (Europe/London), about **Print the badges**" */
export function describe({ trigger, dueAt, title, hidesSource, chased }: Described): string {
  const task = title === undefined ? undefined : titleOf(title);
  const whom = chased.length > 0 ? [`with ${literal(chased.join(', '))}`] : [];
  if (trigger.type === 'completion') return [`when I next see that ${task ?? 'its task'} is done`, ...whom].join(', ');
  const about = [...(task ? [`about ${task}`] : []), ...whom];
  if (trigger.type === 'source')
    return [`when ${hidesSource ? 'its source' : literal(trigger.source)} changes`, ...about].join(', ');
  const { date, time } = dueAt === undefined ? trigger : localOf(dueAt, trigger.timeZone);
  const moment = `${dayOf(date)} at ${time} (${literal(trigger.timeZone)})`;
  return [trigger.every ? `every ${trigger.every}, next on ${moment}` : `on ${moment}`, ...about].join(', ');
}

const code = (id: string) => `\`${shortIdOf(id)}\``;
const cancelling = (id: string) => `\`cancel follow-up ${shortIdOf(id)}\``;
const people = (names: readonly string[]) => literal(names.join(', '));

export const FOLLOW_UPS = {
  set: (about: string, id: string) => `I'll follow up here ${about}. To call it off, say ${cancelling(id)}.`,
  setUnseen: "I've set a follow-up here. `follow-ups` lists yours.",
  notInJob: 'No follow-up was set, since a background job cannot set one. Say something like `follow up Friday`.',
  notSet:
    "I haven't set a follow-up or cancelled one, since I couldn't be sure that it is what you asked for. Say something like `follow up Friday at 10`, or `cancel follow-up`.",
  when: {
    unknown: "I can't tell when to follow up. Try `follow up Friday at 3pm`, or `follow up every Monday`.",
    ambiguous: 'That date could mean more than one day. Please write it like 5 March.',
    which_half: 'Is that morning or afternoon? Please say it again with am or pm.',
    past: 'That time has passed. Please give a later one, such as `follow up today at 5pm`.',
    too_far: 'I can follow up at most a year ahead.',
  } satisfies Record<WhenProblem, string>,
  noTask: "I can't find a task of that name. `tasks all` lists them.",
  whichTask: "That fits several tasks, so I haven't set a follow-up. Please say it again with more of the name.",
  doneAlready: 'That task is done already, so there is nothing to follow up.',
  noSource: "I can't find a source of that name. Please give it as my answers do, such as `docs/venue.md`.",
  tooMany: (limit: number) => `This thread has ${limit} open follow-ups, which is my limit. Please cancel one first.`,

  line(id: string, about: string, state: FollowUpState, url?: string): string {
    const standing = state === 'failed' ? ['**not delivered**'] : state === 'due' ? ['due now'] : [];
    return [code(id), about, ...standing, ...(url ? [`[its thread](${url})`] : [])].join(' · ');
  },
  list: (lines: readonly string[], total: number) =>
    total === 0
      ? 'You have no follow-ups in this conversation. My Home tab shows those elsewhere.'
      : [
          'Your follow-ups in this conversation:',
          [...lines, ...(total > lines.length ? [`and ${total - lines.length} older ones`] : [])]
            .map((line) => `- ${line}`)
            .join('\n'),
          'To call one off, say `cancel follow-up` and its ID.',
        ].join('\n\n'),
  open: (count: number) =>
    `You have ${count === 1 ? 'a follow-up' : `${count} follow-ups`} set here. \`follow-ups\` says when.`,

  cancelled: (ids: readonly string[]) => `Cancelled follow-up${ids.length > 1 ? 's' : ''} ${ids.map(code).join(', ')}.`,
  noneToCancel: 'There is no such follow-up of yours in this conversation. My Home tab shows those elsewhere.',
  notYours: 'Only the person who asked for that follow-up, or my owner, can cancel it.',
  which: 'You have several follow-ups here. Say `follow-ups` to see their IDs, or `cancel all follow-ups`.',

  lead(requester: string, what: { task?: string; isDone: boolean; source?: string }): string {
    const facts = [
      ...(what.source ? [`${literal(what.source)} has changed.`] : []),
      ...(what.task ? [`${what.isDone ? 'Now done' : 'Still open'}: ${what.task}`] : []),
    ];
    return [`Following up, as ${literal(requester)} asked.`, ...facts].join(' ');
  },
  notHere: (names: readonly string[]) =>
    `I haven't notified ${people(names)}, who ${names.length > 1 ? 'are' : 'is'} not in this conversation.`,
  repeats: (id: string) => `_This repeats until ${cancelling(id)}._`,
  taskGone:
    "You asked me to follow up on a task here, and I can no longer find it among those that I can read here. I've ended that follow-up.",
  sourceGone:
    "You asked me to watch a source here, and I can no longer find it among those that I can read here. I've ended that follow-up.",
  roomChanged: {
    source:
      "A source that you asked me to watch has changed. Who can read the conversation has changed too, so I haven't posted there, and I've ended that follow-up. You asked in",
    gone: "A follow-up of yours is due in a conversation that I can no longer open, so I've ended it.",
    left: "A follow-up of yours is due in a conversation that you have left, so I haven't posted it, and I've ended it.",
  },
  gaveUp: (reason?: GiveUpReason) =>
    reason === 'outcome_unknown'
      ? "A follow-up was due here, and I can't tell whether it was posted. If you don't see it above, please ask again."
      : "A follow-up was due here, and I couldn't make it. Please ask me where things stand.",

  home: {
    title: 'Your follow-ups',
    due: (when: string) => `Due ${when}`,
    cancel: 'Cancel',
    unreadable: "I couldn't check your follow-ups just now.",
  },
};
