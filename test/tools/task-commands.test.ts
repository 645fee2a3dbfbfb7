import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { meaningOf, taskCommandIn } from '../../src/tools/task-commands.js';

const task = (title, assignee = 'pat', isDone = false) => ({
  id: `Rec${title.length}`,
  title,
  isDone,
  cells: { assignees: [assignee] },
});
const TASKS = [
  task('Print the badges', 'me'),
  task('Collect badges'),
  task('Book the café', 'me', true),
  task('Book the hall'),
  task('Rehearsal'),
  task('Rehearsal 2'),
  task('Fix it'),
  task('Send the save-the-date cards'),
  task('Print the day sheets'),
  task('Plan the next meeting'),
  task('Friday drinks'),
  task('For sale signs'),
];
/** A Wednesday. */
const MOMENT = { author: 'me', at: Date.parse('2027-01-06T12:00Z'), timeZone: 'Europe/London' };

function meant(words, tasks = TASKS) {
  const { wish, candidates } = meaningOf(Object(taskCommandIn(words)), Object(tasks), MOMENT);
  return [candidates.map(({ title }) => title).join(' | '), wish.due];
}

test.each([
  ['tasks', { name: 'tasks', everyone: false }],
  [' `My Tasks?` ', { name: 'tasks', everyone: false }],
  [': TASKS ALL.', { name: 'tasks', everyone: true }],
  ['*Done:* the badges!', { name: 'done', rest: 'the badges' }],
  ['done', undefined],
  ['done badges?', undefined],
  ['done badges\nand the hall', undefined],
  ['`done badges`', { name: 'done', rest: 'badges' }],
  ['```done badges```', undefined],
  ['```\ndone badges\n```', undefined],
  ['> done badges', undefined],
  ['not done badges', undefined],
  ['tasks for Friday', undefined],
  [`done ${'x'.repeat(300)}`, undefined],
])('%j is the command %j', (words, command) => {
  expect(taskCommandIn(words)).toEqual(command);
});

test.each([
  ['done badges', 'Print the badges', undefined],
  ['done "collect BADGES"', 'Collect badges', undefined],
  ['done the cafe', 'Book the café', undefined],
  ['done with the cafe', '', undefined],
  ['done with book the cafe', 'Book the café', undefined],
  ['done for the day!', '', undefined],
  ['done by Friday', '', undefined],
  ['done Friday', '', undefined],
  ['done for sale signs', 'For sale signs', undefined],
  ['due date Friday', '', undefined],
  ['due date next Friday', '', undefined],
  ['due date none', '', undefined],
  ['due next Friday', '', undefined],
  ['due to the hall Friday', '', undefined],
  ['done book', 'Book the hall', undefined],
  ['done rehearsal', 'Rehearsal', undefined],
  ['done Rec6', 'Fix it', undefined],
  ['done it', '', undefined],
  ['done badge', '', undefined],
  ['done badges but not the hall', '', undefined],
  ['due badges Friday', 'Print the badges', 'Friday'],
  ['due hall to next Friday', 'Book the hall', 'to next Friday'],
  ['due Rehearsal 2 March 5', 'Rehearsal 2', 'March 5'],
  ['due Rehearsal 2 March', 'Rehearsal', '2 March'],
  ['due badges none', 'Print the badges', 'none'],
  ['due badges soon', '', undefined],
  ['due Friday', '', undefined],
])('%j means %j, due %j', (words, title, due) => {
  expect(meant(words)).toEqual([title, due]);
});

test('a whole title always means that task, whatever else is in the List', () => {
  const title = fc
    .array(fc.constantFrom('print', 'the', 'badges', 'café', 'hall', 'it'), { minLength: 1, maxLength: 4 })
    .map((words) => words.join(' '));
  fc.assert(
    fc.property(fc.uniqueArray(title, { minLength: 1 }), (titles) => {
      const tasks = titles.map((one, index) => task(one, index === 0 ? 'pat' : 'me'));
      expect(meant(`done ${titles[0]!.toUpperCase()}`, tasks)).toEqual([titles[0], undefined]);
      expect(meant(`due ${titles[0]} tomorrow`, tasks)).toEqual([titles[0], 'tomorrow']);
    }),
  );
});
