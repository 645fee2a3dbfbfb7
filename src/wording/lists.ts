import type { Column } from '../actors/lists.js';

export const BUTTONS = { approve: 'Approve', reject: 'Reject' };

/** What stands in a List's text for something that Slack gives only an ID for. */
export const UNNAMED = { list: 'Tasks', person: 'someone', channel: '#a-channel', group: '@a-group' };

export const TICKED = 'yes';

const KINDS: Record<Column, string> = {
  title: 'a text column',
  notes: 'a text column',
  assignees: 'a people column',
  completed: 'a checkbox column',
  due: 'a date column',
  status: 'a single select column',
};

const setting = (list: string, column: Column) =>
  `The setting columns.${column === 'assignees' ? 'assignee' : column} for the List ${list}`;
const MEND = 'my owner can correct it in my configuration';

/** Why a List cannot be used, and who can mend that. None holds any text of the List. */
export const LIST_PROBLEMS = {
  noLists: () =>
    'Lists are not available in this workspace: they need a paid Slack plan, and an admin can turn them off.',
  noScope: () =>
    'I have no permission to use Lists: my owner can add the lists:read and lists:write scopes to the Slack app, and reinstall it.',
  notFound: (list: string) =>
    `I cannot open the List ${list}: my owner can check its ID, and share it with me or with a channel that I am in.`,
  tooLong: (list: string, limit: number) =>
    `The List ${list} has more than ${limit.toLocaleString('en')} items, which is more than I read: archive those that are finished.`,
  noColumns: (list: string) =>
    `Slack does not tell me the columns of the List ${list} while it is empty: add an item to it.`,
  noSuchColumn: (list: string, column: Column) => `${setting(list, column)} matches none of its columns: ${MEND}.`,
  wrongType: (list: string, column: Column) => `${setting(list, column)} must name ${KINDS[column]}: ${MEND}.`,
  severalColumns: (list: string, column: Column) =>
    `${setting(list, column)} matches several columns: my owner can rename one, or give its ID.`,
  columnTaken: (list: string, column: Column) =>
    `${setting(list, column)} names a column that another setting names too: ${MEND}.`,
};
