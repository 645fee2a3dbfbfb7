import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Layout } from '../../src/actors/lists.js';
import { addSampleTeam, PEOPLE, TASK_COLUMNS, TASK_LIST } from '../../src/sandbox/sample-team.js';
import { callWebApi } from '../../src/sandbox/web-api.js';
import { Workspace } from '../../src/sandbox/workspace.js';
import { Row, taskOf, wireCells } from '../../src/slack/list-cells.js';
import { layoutOf, ListFile } from '../../src/slack/list-columns.js';

const file = ListFile.parse({ list_metadata: { schema: TASK_COLUMNS } });
const layout: Layout = Object(layoutOf({ id: TASK_LIST, label: 'team', columns: {} }, file));
const parse = (row) => taskOf(Row.parse(row), file.list_metadata.schema, layout, () => 'Sample');

const day = fc.date({ min: new Date('2000-01-01'), max: new Date('2100-01-01'), noInvalidDate: true });
const cells = fc.record(
  {
    assignees: fc.subarray(Object.values(PEOPLE)),
    completed: fc.boolean(),
    due: fc.option(day.map((date) => date.toISOString().slice(0, 10))),
    status: fc.constantFrom(null, ...layout.statuses.map(({ label }) => label)),
  },
  { requiredKeys: [] },
);
const unit = fc.oneof(
  fc.constantFrom('\n', ' ', '*', '<@U1>', '&amp;', '```'),
  fc.string({ unit: 'grapheme', maxLength: 3 }),
);
const note = fc.option(fc.string({ unit, minLength: 1 }).filter(Boolean), { nil: undefined });

test('after any edits, an item reads as what was written, and keeps all else', () => {
  fc.assert(
    fc.property(fc.array(fc.record({ cells, note }), { minLength: 1, maxLength: 5 }), (edits) => {
      const slack = new Workspace(() => 0);
      addSampleTeam(slack);
      const id = slack.list(TASK_LIST).add({ title: 'Sample' });
      const read = () => parse(callWebApi(slack, 'slackLists.items.info', { list_id: TASK_LIST, id }).record);
      for (const edit of edits) {
        const before = read();
        const wired = Object(wireCells(layout, edit, before.native)).map((cell) => ({ row_id: id, ...cell }));
        callWebApi(slack, 'slackLists.items.update', { list_id: TASK_LIST, cells: JSON.stringify(wired) });
        expect(read()).toMatchObject({
          title: 'Sample',
          cells: { ...before.cells, ...edit.cells },
          notes: [before.notes, edit.note].filter(Boolean).join('\n\n'),
        });
      }
    }),
  );
});

test('no cell, however odd, costs an item its other cells', () => {
  const keys = ['text', 'rich_text', 'user', 'checkbox', 'date', 'select', 'link', 'message', 'number'];
  const odd = fc.dictionary(fc.constantFrom(...keys), fc.jsonValue({ maxDepth: 3 }));
  const column = fc.constantFrom(...TASK_COLUMNS.slice(1).map(({ id }) => id));
  fc.assert(
    fc.property(odd, column, fc.jsonValue({ maxDepth: 1 }), (cell, column_id, junk) => {
      const fields = [junk, { ...cell, column_id }, { column_id: layout.columns.title, text: 'Sample' }];
      expect(parse({ id: 'Rec1', fields }).title).toBe('Sample');
    }),
  );
});

test('notes that come with no rich text are kept when one is added', () => {
  const { native } = parse({ id: 'Rec1', fields: [{ column_id: layout.columns.notes, text: 'Old' }] });
  expect(parse({ id: 'Rec1', fields: wireCells(layout, { cells: {}, note: 'New' }, native) }).notes).toBe('Old\n\nNew');
});
