// How people set, list and cancel follow-ups with no model.
import { whenIn } from '../when.js';
import type { Moment } from './task-changes.js';

const MAX_COMMAND_CHARS = 300;
const NAME = '(?:follow[- ]?up|reminder)';
const LIST = new RegExp(`^(?:(?:list )?(?:my )?)${NAME}s\\??$`, 'i');
const CANCEL = new RegExp(`^(?:cancel|stop) (all )?(?:the |my |that |this )?${NAME}(s)?(?: \`?([\\da-f]{6}))?$`, 'i');
const SET = /^(chase(?: up)?|follow[- ]?up|remind me)(?: (?:about|of|to|with))? ([^\n]*[^\n?])$/i;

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
