import type { SandboxList, Shown } from '../../src/sandbox/list.js';
import { PEOPLE, TASK_COLUMNS, TASK_LIST } from '../../src/sandbox/sample-team.js';
import type { Workspace } from '../../src/sandbox/workspace.js';
import { SECRET } from './marks.js';

/** An item's set cells, by column key. */
export type Values = Record<string, Shown>;

export const FINANCE_LIST = 'F0MONEY001';
export const LISTS = [
  { id: TASK_LIST, label: 'team', columns: {} },
  { id: FINANCE_LIST, label: 'finance', columns: {} },
];
export const LIST_NAMES = { [TASK_LIST]: 'Chores', [FINANCE_LIST]: 'Payments' };
export const STATUSES = ['Not started', 'In progress', 'Blocked'];

const { founder, treasurer, producer, crew } = PEOPLE;
export const TEAM = [founder, treasurer, producer, crew];

/** Few, so that Works meet on them. */
export const ITEMS = [
  { list: TASK_LIST, id: 'Rec0BADGES1', title: 'Badges', assignees: [crew] },
  { list: TASK_LIST, id: 'Rec0SEATNG1', title: 'Seating', assignees: [treasurer, producer] },
  { list: TASK_LIST, id: 'Rec0SPEECH1', title: 'Speech', assignees: [founder] },
  { list: FINANCE_LIST, id: 'Rec0DEPOSIT', title: `Deposit ${SECRET}3`, assignees: [treasurer] },
];
export type Item = (typeof ITEMS)[number];

export function addLists(workspace: Workspace) {
  for (const [id, name] of Object.entries(LIST_NAMES)) workspace.addList(id, name, TASK_COLUMNS);
  for (const { list, id, title, assignees } of ITEMS)
    workspace.list(list).add({ title, todo_assignee: assignees, notes: 'Begun.' }, id);
}

export function assigneesIn(values: Values): string[] {
  return [values.todo_assignee ?? []].flat().map(String);
}

export function isActive(list: SandboxList, item: string) {
  return list.items.get(item)?.state === 'active';
}
