import { expect, test } from 'vitest';
import { layoutOf, ListFile } from '../../src/slack/list-columns.js';

/** Each column is `type:Name`, or `type:Name:key`. What is found is given by name. */
function found(columns: string[], settings = {}) {
  const schema = ['text:Task', ...columns].map((column, index) => {
    const [type, name, key = `key${index}`] = column.split(':');
    return { id: `Col${index}`, key, name, type, is_primary_column: index === 0 };
  });
  const file = ListFile.parse({ list_metadata: { schema: [...schema, 'an odd column'] } });
  const layout = layoutOf({ id: 'F1', label: 'team', columns: settings }, file);
  if ('problem' in layout) return layout.problem;
  const nameOf = (id) => schema.find((column) => column.id === id)!.name;
  return Object.fromEntries(Object.entries(layout.columns).map(([role, id]) => [role, nameOf(id)]));
}

test.each([
  [['date:Due', 'due_date:B', 'todo_due_date:A'], { due: 'A' }],
  [['user:Owner', 'assignee:Who', 'completed:Tick'], { assignees: 'Who', completed: 'Tick' }],
  [
    ['user:Assigned to', 'checkbox:Done?', 'date:DEADLINE'],
    { assignees: 'Assigned to', completed: 'Done?', due: 'DEADLINE' },
  ],
  [['date:Start date', 'date:Due date'], { due: 'Due date' }],
  [['user:Requested by', 'checkbox:Approved', 'date:Start date'], {}],
  [['user:Previous owner:owner', 'checkbox:Not done', 'date:Date'], {}],
  [['user:Owner', 'user:Assignee'], {}],
  [['due_date:A', 'due_date:B', 'date:Due'], {}],
  [['select:Stage', 'multi_select:Tags'], { status: 'Stage' }],
  [['select:Priority', 'select:Status'], { status: 'Status' }],
  [['select:Priority'], {}],
  [['select:Progress', 'select:Stage'], {}],
  [['text:Vendor', 'rich_text:Details'], { notes: 'Details' }],
  [['text:Remarks:description'], { notes: 'Remarks' }],
  [['text:Notes', 'text:Description'], {}],
])('among %j it finds %j', (columns, expected) => {
  expect(found(columns)).toEqual({ title: 'Task', ...expected });
});

test.each(['start DATE', 'BEGINS', 'col2'])('the setting %j comes before a type', (due) => {
  expect(found(['todo_due_date:Due', 'date:Start date:begins'], { due })).toEqual({ title: 'Task', due: 'Start date' });
});

test('a column that is turned off, or given another meaning, is not found', () => {
  expect(found(['select:Status', 'text:Notes'], { status: null, title: 'Notes' })).toEqual({ title: 'Notes' });
});

test.each([
  [{ due: 'When' }, 'columns.due for the List F1 matches none'],
  [{ completed: 'Day' }, 'columns.completed for the List F1 must name a checkbox'],
  [{ status: 'Tags' }, 'columns.status for the List F1 must name a single select'],
  [{ due: 'Day' }, 'columns.due for the List F1 matches several'],
  [{ title: 'Task', notes: 'Task' }, 'columns.notes for the List F1 names a column that another'],
])('%j is a problem', (settings, words) => {
  expect(found(['date:Day', 'date:Day', 'multi_select:Tags'], settings)).toContain(words);
});
