import { describe, expect, test, vi } from 'vitest';
import { PEOPLE, TASK_COLUMNS, TASK_LIST, TASKS } from '../../src/sandbox/sample-team.js';
import { MAX_ITEMS } from '../../src/slack/lists.js';
import { linkToSandbox } from '../support/slack-link.js';

const { founder, producer, crew } = PEOPLE;
const ENTRY = { id: TASK_LIST, label: 'team', columns: {} };
const [UPDATE, CREATE] = ['slackLists.items.update', 'slackLists.items.create'];
const NOTES = 'Col0NOTES01';
const UNSET = { assignees: [], completed: false, due: null, status: null };

const fails = (error) => (call) => call.respond({ ok: false, error });
const section = (...elements) => ({ type: 'rich_text_section', elements });
const text = (words, more = {}) => ({ type: 'text', text: words, ...more });

async function connect() {
  const link = await linkToSandbox();
  const lists = link.channel.lists!;
  const read = async (entry = ENTRY, signal = new AbortController().signal) => Object(await lists.read(entry, signal));
  const item = async (id) => Object(await lists.item(ENTRY, id)).value;
  const update = async (id, edit) => lists.update(ENTRY, await item(id), { cells: {}, ...edit });
  return { ...link, lists, list: link.slack.list(TASK_LIST), read, item, update };
}

describe('reading a List', () => {
  test('gives its layout and its tasks, for one call of the scarce kind', async () => {
    const { read, sandbox } = await connect();
    const { layout, tasks } = (await read()).value;
    expect(layout).toMatchObject({ name: 'Gala tasks', url: expect.stringContaining(TASK_LIST) });
    expect(Object.keys(layout.columns)).toHaveLength(6);
    expect(tasks.map((task) => task.id)).toEqual(Object.values(TASKS));
    expect(tasks[0]).toMatchObject({
      title: 'Print the name badges',
      notes: '',
      cells: { assignees: [crew], completed: false, due: '2027-03-01', status: 'In progress' },
      others: [],
    });
    expect(tasks.at(-1).cells).toEqual(UNSET);
    expect(sandbox.calls.map((call) => call.method)).toEqual(['slackLists.items.list', 'files.info']);
  });

  test('sorts several assignees', async () => {
    const { list, item } = await connect();
    list.change(TASKS.seating, { todo_assignee: [crew, founder, producer] });
    expect((await item(TASKS.seating)).task.cells.assignees).toEqual([founder, producer, crew]);
  });

  test('gives every page, each item once, or fails', async () => {
    const { sandbox, list, read } = await connect();
    for (let n = 0; n < 94; n += 1) list.add({ title: `Sample ${n}` });
    const laterPage = { when: ({ cursor }) => Boolean(cursor) };
    const overlapping = ({ args, apply, respond }) => {
      args.cursor = String(args.cursor - 1);
      respond(apply());
    };
    sandbox.intercept('slackLists.items.list', overlapping, laterPage);
    expect((await read()).value.tasks).toHaveLength(100);
    sandbox.intercept('slackLists.items.list', fails('internal_error'), laterPage);
    expect(await read()).toEqual({ ok: false, why: 'failing', code: 'internal_error' });
  });

  test('knows the columns of an empty List', async () => {
    const { slack, read } = await connect();
    slack.addList(TASK_LIST, 'Empty', TASK_COLUMNS);
    expect((await read()).value).toMatchObject({ layout: { columns: { notes: NOTES } }, tasks: [] });
  });

  test.each([
    ['gives no columns', ({ respond }) => respond({ ok: true, file: { id: TASK_LIST } })],
    ['is not allowed', fails('missing_scope')],
  ])('asks an item for the columns if files.info %s', async (_, fault) => {
    const { sandbox, slack, read } = await connect();
    sandbox.intercept('files.info', fault, { times: 2 });
    expect((await read()).value.tasks[0].title).toBe('Print the name badges');
    slack.addList(TASK_LIST, 'Empty', TASK_COLUMNS);
    expect(await read()).toMatchObject({ why: 'gone', problem: expect.stringContaining('add an item') });
  });

  test('leaves out archived and deleted items', async () => {
    const { list, read, lists } = await connect();
    list.archive(TASKS.badges);
    list.remove(TASKS.speech);
    expect((await read()).value.tasks).toHaveLength(4);
    for (const id of [TASKS.badges, TASKS.speech, 'Rec404'])
      expect(await lists.item(ENTRY, id)).toEqual({ ok: true, value: undefined });
  });

  test('reads one item in one call', async () => {
    const { sandbox, item } = await connect();
    expect((await item(TASKS.speech)).task.cells.completed).toBe(true);
    expect(sandbox.calls).toHaveLength(1);
  });

  test('is refused one item past the limit', async () => {
    const { list, read } = await connect();
    while (list.items.size < MAX_ITEMS) list.add();
    expect((await read()).value.tasks).toHaveLength(MAX_ITEMS);
    list.add();
    expect(await read()).toMatchObject({ why: 'gone', problem: expect.stringContaining('more than 5,000 items') });
  });

  test('waits out a rate limit, unless it is stopped', async () => {
    const { sandbox, clock, read } = await connect();
    const waits = vi.spyOn(clock, 'after');
    sandbox.intercept('slackLists.items.list', ({ respond }) => respond({}, 429, { 'retry-after': '3' }));
    const stop = new AbortController();
    const stopped = read(ENTRY, stop.signal);
    await vi.waitFor(() => expect(waits).toHaveBeenCalledTimes(1));
    stop.abort();
    expect(await stopped).toMatchObject({ why: 'failing', code: 'ratelimited' });
    const patient = read();
    await vi.waitFor(() => expect(waits).toHaveBeenCalledTimes(2));
    clock.advance(3000);
    expect((await patient).value.tasks).toHaveLength(6);
  });

  test.each([
    ['a free plan', (slack) => (slack.plan = 'free'), 'paid Slack plan'],
    ['a missing scope', (slack) => slack.withheldScopes.add('lists:read'), 'lists:read'],
    ['a List that is not shared', (slack) => (slack.list(TASK_LIST).access = 'none'), 'share it with me'],
    ['a List that does not exist', (slack) => slack.lists.clear(), 'check its ID'],
  ])('says what to do about %s', async (_, arrange, words) => {
    const { slack, lists, read } = await connect();
    arrange(slack);
    const failure = { ok: false, why: 'gone', problem: expect.stringContaining(words) };
    expect([await read(), await lists.item(ENTRY, TASKS.badges)]).toMatchObject([failure, failure]);
  });

  test('names the setting that matches no column', async () => {
    const { read } = await connect();
    expect(await read({ ...ENTRY, columns: { assignees: 'Whose' } })).toMatchObject({
      why: 'gone',
      problem: expect.stringContaining('columns.assignee for'),
    });
  });

  test('gives other columns and rich text in words, with names and no IDs', async () => {
    const { list, item } = await connect();
    const choices = [{ value: 'Opt1', label: 'Venue' }];
    const added = { user: 'Requested by', multi_select: 'Tags', number: 'Hours', checkbox: 'Approved', link: 'Form' };
    for (const [type, name] of Object.entries({ ...added, channel: 'Room' }))
      list.columns.push({ id: type, key: type, name, type, options: { choices } });
    list.change(TASKS.flowers, { user: [founder, 'U404'], multi_select: 'Venue', number: 0, checkbox: true });
    list.change(TASKS.flowers, { channel: 'C0GALA0001' });
    list.put(TASKS.flowers, 'link', { link: [{ originalUrl: 'https://example.org/', displayName: 'Order' }] });
    const elements = [
      section(text('Ask', { style: { bold: true } }), text(' '), { type: 'user', user_id: crew }, text('\n')),
      {
        type: 'rich_text_list',
        style: 'bullet',
        elements: [section(text('a')), section({ type: 'emoji', name: 'b' })],
      },
      { type: 'rich_text_quote', elements: [{ type: 'channel', channel_id: 'C0GALA0001' }] },
    ];
    list.put(TASKS.flowers, NOTES, { rich_text: [{ type: 'rich_text', elements }] });
    const { task } = await item(TASKS.flowers);
    expect(task.notes).toBe('Ask @Casey Crew\n• a\n• :b:\n#a-channel');
    expect(task.others).toEqual([
      { column: 'Requested by', text: 'Fran Founder, someone' },
      { column: 'Tags', text: 'Venue' },
      { column: 'Hours', text: '0' },
      { column: 'Approved', text: 'yes' },
      { column: 'Form', text: 'Order (https://example.org/)' },
    ]);
  });

  test('fails, and does not give other text, while a name cannot be read', async () => {
    const { sandbox, list, lists } = await connect();
    const elements = [section({ type: 'user', user_id: crew })];
    list.put(TASKS.flowers, NOTES, { rich_text: [{ type: 'rich_text', elements }] });
    sandbox.intercept('users.info', fails('internal_error'));
    expect(await lists.item(ENTRY, TASKS.flowers)).toMatchObject({ ok: false, why: 'failing' });
  });

  test('takes a checkbox in an array, and an odd cell for an unset one', async () => {
    const { list, read } = await connect();
    list.put(TASKS.badges, 'Col0DONE001', { checkbox: [true] });
    list.put(TASKS.badges, 'Col0DUE0001', { date: ['soon'] });
    list.put(TASKS.badges, 'Col0ASSIGN1', { user: { id: 7 } });
    list.put(TASKS.badges, NOTES, { rich_text: 'odd' });
    expect((await read()).value.tasks[0]).toMatchObject({
      title: 'Print the name badges',
      cells: { ...UNSET, completed: true, status: 'In progress' },
    });
  });
});

describe('writing', () => {
  test('sends just the given cells, in one request, with an option by its value', async () => {
    const { sandbox, update } = await connect();
    const written = await update(TASKS.badges, { cells: { completed: true, due: null, status: 'Blocked' } });
    expect(written).toEqual({ type: 'accepted', item: TASKS.badges });
    const sent = sandbox.calls.filter(({ method }) => method === UPDATE).map(({ args }) => JSON.parse(args.cells!));
    expect(sent).toEqual([
      [
        { row_id: TASKS.badges, column_id: 'Col0DONE001', checkbox: true },
        { row_id: TASKS.badges, column_id: 'Col0DUE0001', date: [] },
        { row_id: TASKS.badges, column_id: 'Col0STATUS1', select: ['blocked'] },
      ],
    ]);
  });

  test('adds a note as text below the notes, whose formatting stays', async () => {
    const { list, item, update } = await connect();
    const bullets = {
      type: 'rich_text_list',
      style: 'bullet',
      elements: [section(text('a', { style: { bold: true } }))],
    };
    list.put(TASKS.badges, NOTES, { rich_text: [{ type: 'rich_text', block_id: 'b', elements: [bullets] }] });
    await update(TASKS.badges, { note: '<!here> *one*' });
    await update(TASKS.badges, { note: 'two' });
    expect((await item(TASKS.badges)).task.notes).toBe('• a\n<!here> *one*\n\ntwo');
    expect(list.items.get(TASKS.badges)!.cells.get(NOTES)).toEqual({
      rich_text: [
        { type: 'rich_text', block_id: 'b', elements: [bullets, section(text('<!here> *one*'), text('\n\ntwo'))] },
      ],
    });
  });

  test('sends nothing of an edit that cannot be made whole', async () => {
    const { list, update, calls } = await connect();
    list.put(TASKS.badges, NOTES, { rich_text: [{ odd: true }] });
    list.columns = list.columns.filter(({ key }) => key !== 'todo_due_date');
    expect([
      await update(TASKS.badges, { cells: { completed: true }, note: 'a' }),
      await update(TASKS.badges, { cells: { completed: true, due: '2027-03-05' } }),
      await update(TASKS.badges, { cells: { completed: true, status: 'Lost' } }),
    ]).toEqual(
      ['unreadable_notes', 'column_not_found', 'invalid_option_id'].map((code) => ({ type: 'refused', code })),
    );
    expect(calls(UPDATE)).toBe(0);
  });

  test('creates a task, and needs no column for a cell that is unset', async () => {
    const { list, lists, read } = await connect();
    list.columns = list.columns.filter(({ key }) => key !== 'todo_due_date');
    const edit = { title: 'Hire <@U1>', note: 'Two', cells: { ...UNSET, assignees: [crew] } };
    const created = await lists.create(ENTRY, (await read()).value.layout, edit);
    expect(created).toEqual({ type: 'accepted', item: list.ids().at(-1) });
    expect(list.read(Object(created).item)).toEqual({ title: 'Hire <@U1>', notes: 'Two', todo_assignee: [crew] });
  });

  test.each([
    ['a deleted item', (slack) => slack.list(TASK_LIST).remove(TASKS.badges), 'row_not_found'],
    ['a List shared to view', (slack) => (slack.list(TASK_LIST).access = 'read'), 'permission_denied'],
    ['a missing scope', (slack) => slack.withheldScopes.add('lists:write'), 'missing_scope'],
    ['a free plan', (slack) => (slack.plan = 'free'), 'lists_disabled_user_team'],
    ['an unknown account', (slack) => slack.users.delete(founder), 'user_not_found'],
  ])('is refused for %s', async (_, arrange, code) => {
    const { slack, lists, item } = await connect();
    const before = await item(TASKS.badges);
    arrange(slack);
    expect(await lists.update(ENTRY, before, { cells: { assignees: [founder] } })).toEqual({ type: 'refused', code });
  });

  test.each([
    ['a dropped connection', ({ drop }) => drop(), 'unknown'],
    ['HTTP 500', ({ respond }) => respond({}, 500), 'unknown'],
    ['internal_error', fails('internal_error'), 'unknown'],
    ['an error that is not listed', fails('something_new'), 'unknown'],
    ['a 429', ({ respond }) => respond({}, 429, { 'retry-after': '3' }), 'retry_later'],
    ['a revoked token', fails('token_revoked'), 'retry_later'],
    ['a locked column', fails('uneditable_column'), 'refused'],
  ])('makes one request, on %s', async (_, fault, type) => {
    const { sandbox, lists, item, calls } = await connect();
    const before = await item(TASKS.badges);
    for (const method of [UPDATE, CREATE]) sandbox.intercept(method, fault, { times: Infinity });
    expect(await lists.update(ENTRY, before, { cells: { completed: true } })).toMatchObject({ type });
    expect(await lists.create(ENTRY, before.layout, { title: 'a', cells: {} })).toMatchObject({ type });
    expect([calls(UPDATE), calls(CREATE)]).toEqual([1, 1]);
  });

  test('does not know the outcome of a create that names no item', async () => {
    const { sandbox, lists, read } = await connect();
    sandbox.intercept(CREATE, ({ respond }) => respond({ ok: true }));
    const { layout } = (await read()).value;
    expect(await lists.create(ENTRY, layout, { title: 'a', cells: {} })).toEqual({ type: 'unknown' });
  });
});
