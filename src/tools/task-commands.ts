// `tasks`, `done <task>` and `due <task> <date>`, which need no model.
import { dateIn } from '../dates.js';
import type { SeenTask } from './task-board.js';
import { isNone, type Moment, type Wish } from './task-changes.js';

const MAX_COMMAND_CHARS = 300;
/** They name no task, so "done with that" cannot tick one off. */
const FILLER = new Set('a all an and for it my now on that the them this to with'.split(' '));
/** "Done for the day" is a figure of speech, whatever tasks have "day" in their titles. */
const TURN_OF_PHRASE = /^(?:for|to|by|with)\s/i;

export type TaskCommand = { name: 'tasks'; everyone: boolean } | { name: 'done' | 'due'; rest: string };

/** A message that may be one. A question never is, nor is a pasted code block. */
export function taskCommandIn(words: string): TaskCommand | undefined {
  if (words.length > MAX_COMMAND_CHARS || words.includes('```')) return undefined;
  const said = words.replace(/^[\s,:*_`]+|[\s,.!*_`]+$/g, '');
  if (/^(?:(?:my |all )?tasks|tasks all)\??$/i.test(said)) return { name: 'tasks', everyone: /all/i.test(said) };
  const [, name, rest] = /^(done|due)[*_`:]*[^\S\n]+([^\n]*[^\n?])$/i.exec(said) ?? [];
  return rest ? { name: name?.toLowerCase() === 'done' ? 'done' : 'due', rest } : undefined;
}

/** The tasks that some words could mean. `isExact`: they are a whole title, or an ID. */
interface Match {
  candidates: SeenTask[];
  isExact: boolean;
}

/** What it asks for, and of which tasks. */
export function meaningOf(
  { name, rest }: Extract<TaskCommand, { rest: string }>,
  tasks: readonly SeenTask[],
  { author, ...moment }: Moment & { author: string },
): Match & { wish: Wish } {
  const nothing = { wish: {}, candidates: [], isExact: false };
  // "Due next Friday" names no task.
  if (isDate(rest.replace(/^date:?\s+/i, ''), moment)) return nothing;
  if (name === 'done') return { wish: { completed: true }, ...tasksCalled(rest, tasks, author) };
  const words = rest.split(/\s+/);
  const readings = words.slice(1).flatMap((_, index) => {
    const [phrase, due] = [words.slice(0, index + 1).join(' '), words.slice(index + 1).join(' ')];
    if (!isDate(due, moment)) return [];
    const match = tasksCalled(phrase, tasks, author);
    return match.candidates.length > 0 ? [{ wish: { due }, ...match }] : [];
  });
  // A title may end in what could begin a date: "due Rehearsal 2 March 5".
  return readings.find(({ isExact }) => isExact) ?? readings[0] ?? nothing;
}

function isDate(words: string, { at, timeZone }: Moment): boolean {
  const day = dateIn(words, at, timeZone);
  return isNone(words) || !('problem' in day) || day.problem === 'ambiguous';
}

/** A whole title beats part of one. Among equals, open tasks come first, and then the asker's own. */
export function tasksCalled(phrase: string, tasks: readonly SeenTask[], author: string): Match {
  const wanted = TURN_OF_PHRASE.test(phrase) ? [] : wordsOf(phrase).filter((word) => !FILLER.has(word));
  const named = (name: string) => tasks.filter(({ id, title }) => id === name || isSame(title, name));
  const whole = named(phrase);
  const exact = whole.length > 0 ? whole : named(phrase.replace(/^with\s+/i, ''));
  const holdsAll = ({ title }: SeenTask) => wanted.length > 0 && wanted.every((word) => wordsOf(title).includes(word));
  const found = exact.length > 0 ? exact : tasks.filter(holdsAll);
  const open = preferring(found, ({ isDone }) => !isDone);
  return { candidates: preferring(open, ({ cells }) => cells.assignees.includes(author)), isExact: exact.length > 0 };
}

function preferring(tasks: SeenTask[], isPreferred: (task: SeenTask) => boolean): SeenTask[] {
  return tasks.some(isPreferred) ? tasks.filter(isPreferred) : tasks;
}

function isSame(title: string, phrase: string): boolean {
  return wordsOf(title).length > 0 && wordsOf(title).join(' ') === wordsOf(phrase).join(' ');
}

function wordsOf(text: string): string[] {
  const plain = text.normalize('NFKD').replace(/[\u0300-\u036f]/g, '');
  return plain.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}
