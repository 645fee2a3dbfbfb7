import { z } from 'zod';
import type { Column, Layout, ListEntry } from '../../actors/lists.js';
import { MAX_ITEMS, slackLists } from '../../slack/lists.js';
import { DOING, LISTS as SAY } from '../../wording/doctor-slack.js';
import { LIST_PROBLEMS } from '../../wording/lists.js';
import { failed, ok, warning, type Advice, type Check } from '../check.js';
import { slackFor } from './link.js';

const ReadOnly = z.object({ file: z.object({ access: z.literal('read') }) });

export const lists: Check = {
  id: 'slack.lists',
  title: 'Lists',
  limitMs: 5 * 60_000,
  async *run(visit) {
    for (const list of visit.need('config').lists) {
      const { api, directory, trouble, handle } = slackFor(visit);
      const read = await slackLists(api, directory).read(list, visit.signal);
      if (!read.ok) {
        if (!read.problem || read.code === 'missing_scope') return yield trouble(DOING.readList(list.id), read);
        yield failed(adviceFor(list, read.code, read.problem, handle));
        continue;
      }
      const { layout, tasks } = read.value;
      yield ok(SAY.read(list.id, layout.name, tasks.length, Object.keys(layout.columns)));
      for (const column of missingFrom(layout, list)) yield warning(SAY.noColumn(list.id, column));
      // Only a write would prove the right to edit, but Slack may say outright that there is none.
      if ((await api.call('files.info', { file: list.id }, ReadOnly)).ok) yield failed(SAY.readOnly(list.id, handle));
    }
  },
};

/** The runtime's words for these are the assistant's, to someone who is not its owner. */
function adviceFor({ id }: ListEntry, code: string, problem: string, handle: string): Advice {
  if (code === 'bad_columns') return SAY.badColumns(problem.replace(/: my owner.*/, '.'));
  if (code === 'too_many_items') return SAY.tooLong(id, MAX_ITEMS);
  if (code === 'no_columns') return SAY.empty(id);
  return problem === LIST_PROBLEMS.noLists() ? SAY.noLists(code) : SAY.notFound(id, code, handle);
}

/** Those that tasks are hard to keep without, unless the configuration says that there is none. */
function missingFrom({ columns }: Layout, list: ListEntry): Column[] {
  const wanted: Column[] = ['title', 'assignees', 'due', ...(columns.status ? [] : (['completed'] as const))];
  return wanted.filter((column) => !columns[column] && list.columns[column] !== null);
}
