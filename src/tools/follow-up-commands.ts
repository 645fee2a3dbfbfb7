// How people set, list and cancel follow-ups with no model.
import { whenIn } from '../when.js';
import type { Moment } from './task-changes.js';

const MAX_COMMAND_CHARS = 300;
const NAME = '(?:follow[- ]?up|reminder)';
const LIST = new RegExp(`^(?:(?:list )?(?:my )?)${NAME}s\\??$`, 'i');
const CANCEL = new RegExp(`^(?:cancel|stop) (all )?(?:the |my |that |this )?${NAME}(s)?(?: \`?([\\da-f]{6}))?$`, 'i');
const SET = /^(chase(?: up)?|follow[- ]?up|remind me)(?: (?:about|of|to|with))? ([^\n]*[^\n?])$/i;
const TIME_WORD =
  /\b(?:every|each|other|next|after|before|until|from|(?:mon|tues|wednes|thurs|fri|satur|sun|to|week)?days?|weeks?|months?|tomorrow|\d{1,2})\b(?: (?:and|or|on))?$/i;

/** One way to read what a follow-up is about, and what it waits for. */
export interface Reading {
  subject: string;
  waitsFor: { when: string } | { source: string } | 'completion';
}

export type FollowUpCommand =
  | { name: 'list' }
  | { name: 'cancel'; id?: string; all: boolean }
  /** `follow` is the command's own name. The others are just ways of asking. */
  | { name: 'set'; verb: string; readings: Reading[] };

export function followUpCommandIn(words: string, moment: Moment): FollowUpCommand | undefined {
  if (words.length > MAX_COMMAND_CHARS) return undefined;
  const said = words
    .replace(/^[\s,:*_`]+|[\s,.!*_`]+$/g, '')
    .replace(/[^\S\n]+/g, ' ')
    .replace(/^please,? |,? please$/gi, '');
  if (LIST.test(said)) return { name: 'list' };
  const cancel = CANCEL.exec(said);
  if (cancel) return { name: 'cancel', id: cancel[3]?.toLowerCase(), all: Boolean(cancel[1] ?? cancel[2]) };
  const [, verb = '', rest] = SET.exec(said) ?? [];
  return rest
    ? { name: 'set', verb: verb.toLowerCase().replace(/[- ]?(?:up|me)$/, ''), readings: readingsOf(rest, moment) }
    : undefined;
}

/** It names an ID of ours, so it is for the assistant in any thread, with no mention. */
export function isNamedCancel(words: string): boolean {
  const command = /cancel|stop/i.test(words) ? followUpCommandIn(words, { at: 0, timeZone: 'UTC' }) : undefined;
  return command?.name === 'cancel' && command.id !== undefined;
}

/** Words that name no task, and may be the part of a time that was not understood: "every other", "the day after". */
export function mayBeTime(subject: string): boolean {
  return TIME_WORD.test(subject);
}

/** The longest time first, since a title may end in what could begin one. */
function readingsOf(rest: string, { at, timeZone }: Moment): Reading[] {
  const [, subject = '', event] = /^(?:when|once) (.+) (is (?:done|finished|completed?)|changes)$/i.exec(rest) ?? [];
  if (event?.toLowerCase() === 'changes') return [{ subject: '', waitsFor: { source: subject.replaceAll('`', '') } }];
  if (event) return [{ subject, waitsFor: 'completion' }];
  const words = rest.split(' ');
  return words.flatMap((_, index) => {
    const when = words.slice(index).join(' ');
    const read = whenIn(when, at, timeZone);
    const about = words
      .slice(0, index)
      .join(' ')
      .replace(/^on\b ?/i, '');
    return 'problem' in read && read.problem === 'unknown' ? [] : [{ subject: about, waitsFor: { when } }];
  });
}
