// Who may change what, and until when: the rules as the documentation gives them, with none of the runtime's code.
import { PEOPLE } from '../../src/sandbox/sample-team.js';
import { assigneesIn, type Values } from './lists.js';
import type { Change } from './wishes.js';

export const CARD_LIFE_MS = 3 * 24 * 3_600_000;
export const LATE_MS = 3_600_000;

export function isOwn(change: Change, item: Values) {
  const { author } = change.said;
  if (change.type === 'create') return assigneesIn(change.cells).join() === author;
  return change.type === 'update' && assigneesIn(item).includes(author) && movedBy(change, item).length === 0;
}

export function mayDecide(change: Change, item: Values, { by, approves }: { by: string; approves: boolean }) {
  const { author } = change.said;
  if (by === PEOPLE.founder) return true;
  if (by === author) return !approves || isOwn(change, item);
  const assignees = assigneesIn(item);
  if (!approves && assignees.includes(by)) return true;
  if (isOwn(change, item)) return false;
  const isAnothers = assignees.length > 0 && !assignees.includes(author);
  if (isAnothers && alters(change, item) && !assignees.includes(by)) return false;
  const moved = movedBy(change, item).filter((account) => account !== author);
  return (moved.length > 0 ? moved : assignees).includes(by);
}

/** Whether it changes more than who has the task. */
function alters({ cells, hasNote }: Change, item: Values) {
  return hasNote || Object.entries(cells).some(([name, value]) => name !== 'todo_assignee' && value !== item[name]);
}

/** Those who would gain or lose the task. */
function movedBy({ cells }: Change, item: Values) {
  const [before, after] = [assigneesIn(item), assigneesIn({ ...item, ...cells })];
  return [...before, ...after].filter((account) => before.includes(account) !== after.includes(account));
}
