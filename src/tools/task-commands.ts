// `tasks`, `done <task>` and `due <task> <date>`, which need no model.
import { dateIn } from '../dates.js';
import type { SeenTask } from './task-board.js';
import { isNone, type Moment, type Wish } from './task-changes.js';

const MAX_COMMAND_CHARS = 300;
/** They name no task, so "done with that" cannot tick one off. */
const FILLER = new Set('a all an and for it my now on that the them this to with'.split(' '));

export type TaskCommand = { name: 'tasks'; everyone: boolean } | { name: 'done' | 'due'; rest: string };

/** A message that may be one. A question never is. */
export function taskCommandIn(words: string): TaskCommand | undefined {
  if (words.length > MAX_COMMAND_CHARS) return undefined;
  const said = words.replace(/^[\s,:*_`]+|[\s,.!*_`]+$/g, '');
  if (/^(?:(?:my |all )?tasks|tasks all)\??$/i.test(said)) return { name: 'tasks', everyone: /all/i.test(said) };
  const [, name, rest] = /^(done|due)[*_`:]*[^\S\n]+([^\n]*[^\n?])$/i.exec(said) ?? [];
  return rest ? { name: name?.toLowerCase() === 'done' ? 'done' : 'due', rest } : undefined;
}

/** What it asks for, and the tasks that it could mean. */
export function meaningOf(
  { name, rest }: Extract<TaskCommand, { rest: string }>,
  tasks: readonly SeenTask[],
  { author, ...moment }: Moment & { author: string },
): { wish: Wish; candidates: SeenTask[] } {
  if (name === 'done') return { wish: { completed: true }, candidates: tasksCalled(rest, tasks, author) };
  const words = rest.split(/\s+/);
  const readings = words.slice(1).flatMap((_, index) => {
    const [phrase, due] = [words.slice(0, index + 1).join(' '), words.slice(index + 1).join(' ')];
    const day = isNone(due) ? undefined : dateIn(due, moment.at, moment.timeZone);
    if (day && 'problem' in day && day.problem === 'unknown') return [];
    const candidates = tasksCalled(phrase, tasks, author);
    return candidates.length > 0 ? [{ wish: { due }, candidates, phrase }] : [];
  });
  // A title may end in what could begin a date: "due Rehearsal 2 March 5".
  const exact = readings.find(({ phrase, candidates }) => candidates.some(({ title }) => isSame(title, phrase)));
  return exact ?? readings[0] ?? { wish: {}, candidates: [] };
}

/** A whole title beats part of one. Among equals, open tasks come first, and then the asker's own. */
function tasksCalled(phrase: string, tasks: readonly SeenTask[], author: string): SeenTask[] {
  const wanted = wordsOf(phrase).filter((word) => !FILLER.has(word));
  const exact = tasks.filter(({ id, title }) => id === phrase || isSame(title, phrase));
  const holdsAll = ({ title }: SeenTask) => wanted.length > 0 && wanted.every((word) => wordsOf(title).includes(word));
  const found = exact.length > 0 ? exact : tasks.filter(holdsAll);
  const open = preferring(found, ({ isDone }) => !isDone);
  return preferring(open, ({ cells }) => cells.assignees.includes(author));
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
