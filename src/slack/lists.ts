import { z } from 'zod';
import type { Unreadable } from '../actors/channel.js';
import type { Layout, ListEntry, ListRead, Lists, ListWrite, Task } from '../actors/lists.js';
import { LIST_PROBLEMS, UNNAMED } from '../wording/lists.js';
import { neverArrived, type SlackApi } from './api.js';
import type { Directory } from './directory.js';
import { Row, taskOf, wireCells } from './list-cells.js';
import { layoutOf, ListFile } from './list-columns.js';
import { SlackId } from './messages.js';

/** Six pages, of the twenty or so that Slack allows in a minute. */
export const MAX_ITEMS = 5000;
/** Slack's limits reset each minute. */
const PATIENCE_MS = 65_000;

/** Errors that will not pass until someone acts. */
const LASTING: [RegExp, (list: string) => string][] = [
  [
    /^(?:lists_disabled_user_team|paid_only|paid_teams_only|feature_not_enabled|unknown_method)$/,
    LIST_PROBLEMS.noLists,
  ],
  [/^missing_scope$/, LIST_PROBLEMS.noScope],
  [
    /^(?:list_not_found|file_not_found|file_deleted|not_visible|access_denied|no_permission|permission_denied|team_access_not_granted)$/,
    LIST_PROBLEMS.notFound,
  ],
];
const NO_ITEM = /^(?:record_not_found|record_deleted|row_not_found|invalid_row_id)$/;
/** With those above, the errors that mean that nothing was written. After any other, it may have been. */
const REFUSED =
  /^(?:invalid_(?:column_id|input_type|option_id|date|blocks|text_block|args|arguments)|column_not_found|uneditable_column|user_not_found|over_row_maximum|over_cell_fields_limit|ekm_access_denied|restricted_action)$/;

const Page = z.object({ items: z.array(Row) }).transform(({ items }) => items);
const Info = z.object({ list: ListFile, record: Row });
const FileInfo = z.object({ file: ListFile.optional().catch(undefined) });
const Created = z.object({ item: z.object({ id: SlackId }) });

export function slackLists(api: SlackApi, directory: Directory): Lists {
  const info = (list: ListEntry, id: string) => api.call('slackLists.items.info', { list_id: list.id, id }, Info);

  /** files.info has the looser limit and needs no item, but only items.info is documented to give the columns. */
  async function fileOf(list: ListEntry, row: Row | undefined): Promise<ListRead<ListFile>> {
    const read = await api.call('files.info', { file: list.id }, FileInfo);
    if (read.ok && read.value.file) return { ok: true, value: read.value.file };
    if (!read.ok && !problemOf(read)) return read;
    if (!row) return gone('no_columns', LIST_PROBLEMS.noColumns(list.id));
    const item = await info(list, row.id);
    return item.ok ? { ok: true, value: item.value.list } : explained(list, item);
  }

  async function parse(
    list: ListEntry,
    file: ListFile,
    rows: readonly Row[],
  ): Promise<ListRead<{ layout: Layout; tasks: Task[] }>> {
    const layout = layoutOf(list, file);
    if ('problem' in layout) return gone('bad_columns', layout.problem);
    const names = new Map<string, string>();
    const nameOf = (account: string) => {
      if (!names.has(account)) names.set(account, UNNAMED.person);
      return names.get(account) ?? UNNAMED.person;
    };
    const readAll = () => rows.map((row) => taskOf(row, file.list_metadata.schema, layout, nameOf));
    // The first pass finds who is named in the text.
    const tasks = readAll();
    if (names.size === 0) return { ok: true, value: { layout, tasks } };
    const profiles = await directory.profiles([...names.keys()]);
    // Going on without a name would make an item look as if it had changed.
    if (!profiles.ok) return profiles;
    for (const { account, name } of profiles.value) names.set(account, name);
    return { ok: true, value: { layout, tasks: readAll() } };
  }

  return {
    async read(list, signal) {
      const patience = { signal, forMs: PATIENCE_MS };
      const pages = await api.pages('slackLists.items.list', { list_id: list.id }, Page, patience, MAX_ITEMS + 1);
      if (!pages.ok) return explained(list, pages);
      const all = pages.value.flat();
      if (all.length > MAX_ITEMS) return gone('too_many_items', LIST_PROBLEMS.tooLong(list.id, MAX_ITEMS));
      // An item that is added between two pages pushes another onto both.
      const rows = [...new Map(all.map((row) => [row.id, row])).values()].filter((row) => !row.archived);
      const file = await fileOf(list, rows[0]);
      return file.ok ? parse(list, file.value, rows) : file;
    },

    async item(list, id) {
      const read = await info(list, id);
      if (!read.ok) return NO_ITEM.test(read.code) ? { ok: true, value: undefined } : explained(list, read);
      if (read.value.record.archived) return { ok: true, value: undefined };
      const parsed = await parse(list, read.value.list, [read.value.record]);
      if (!parsed.ok) return parsed;
      const [task] = parsed.value.tasks;
      return { ok: true, value: task && { layout: parsed.value.layout, task } };
    },

    async update(list, { layout, task }, edit) {
      const wired = wireCells(layout, { cells: edit.cells, note: edit.note }, task.native);
      if ('code' in wired) return { type: 'refused', code: wired.code };
      if (wired.length === 0) return { type: 'accepted', item: task.id };
      const cells = wired.map((cell) => ({ row_id: task.id, ...cell }));
      const written = await api.call('slackLists.items.update', { list_id: list.id, cells }, z.unknown());
      return written.ok ? { type: 'accepted', item: task.id } : outcomeOf(written);
    },

    async create(list, layout, { cells: { assignees, completed, due, status }, ...texts }) {
      // A new item's cells are unset already, whether or not the List has those columns.
      const cells = {
        assignees: assignees?.length ? assignees : undefined,
        completed: completed || undefined,
        due: due ?? undefined,
        status: status ?? undefined,
      };
      const wired = wireCells(layout, { ...texts, cells }, []);
      if ('code' in wired) return { type: 'refused', code: wired.code };
      const created = await api.call('slackLists.items.create', { list_id: list.id, initial_fields: wired }, Created);
      return created.ok ? { type: 'accepted', item: created.value.item.id } : outcomeOf(created);
    },
  };
}

function problemOf({ code }: Unreadable): ((list: string) => string) | undefined {
  return LASTING.find(([codes]) => codes.test(code))?.[1];
}

function explained(list: ListEntry, failure: Unreadable): ListRead<never> {
  const problem = problemOf(failure) ?? (failure.why === 'gone' ? LIST_PROBLEMS.notFound : undefined);
  return problem ? gone(failure.code, problem(list.id)) : failure;
}

function gone(code: string, problem: string): ListRead<never> {
  return { ok: false, why: 'gone', code, problem };
}

function outcomeOf(failure: Unreadable): ListWrite {
  const { code } = failure;
  if (REFUSED.test(code) || NO_ITEM.test(code) || problemOf(failure)) return { type: 'refused', code };
  return neverArrived(failure) ? { type: 'retry_later', cause: failure } : { type: 'unknown' };
}
