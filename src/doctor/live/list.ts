import { z } from 'zod';
import type { Edit, ListEntry } from '../../actors/lists.js';
import { OWNER } from '../../access/labels.js';
import { slackLists } from '../../slack/lists.js';
import { SlackId } from '../../slack/messages.js';
import { LIVE_LIST as SAY } from '../../wording/doctor-live.js';
import { failed, note, ok, skipped, Verdict, warning, type Check, type Visit } from '../check.js';
import { slackFor, type SlackLink } from '../slack/link.js';
import { litterOf, type Litter } from './litter.js';

/** Far enough off that Slack reminds nobody. */
const DUE = '2099-01-15';
const SCHEMA = [{ key: 'title', name: 'Task', type: 'text', is_primary_column: true }];

const Made = z.object({ list_id: SlackId });
const Added = z.object({ item: z.object({ id: SlackId }) });
const Shared = z.object({ file: z.looseObject({ dm_mpdm_users_with_file_access: z.unknown().optional() }) });

/** It writes only to the List that it has just made, with the code that the runtime writes with. */
export const listWrites: Check = {
  id: 'live.list_writes',
  title: 'List writes',
  limitMs: 3 * 60_000,
  async *run(visit) {
    if (visit.need('config').lists.length === 0) return yield skipped(SAY.noLists);
    const slack = slackFor(visit);
    const { api, directory, must } = slack;
    const owner = visit.need('owner');
    const { list, made } = await makeList(visit, slack);
    const added = await must(SAY.doing.add, api.call('slackLists.items.create', { list_id: list.id }, Added));
    made.item = added.item.id;

    const lists = slackLists(api, directory);
    const read = async () => {
      const item = await must(SAY.doing.read, lists.item(list, added.item.id));
      if (!item) throw new Verdict(failed(SAY.notWritten('the item is gone')));
      made.url = item.layout.url;
      return item;
    };
    let item = await read();
    const write = async (cells: Edit['cells']) => {
      const outcome = await lists.update(list, item, { cells });
      item = await read();
      return 'code' in outcome ? outcome.code : 'the read-back differs';
    };
    const why = await write({ due: DUE, completed: true });
    if (item.task.cells.due !== DUE || !item.task.cells.completed) return yield failed(SAY.notWritten(why));
    yield ok(SAY.written);
    const whyNot = await write({ due: null });
    yield item.task.cells.due === DUE ? warning(SAY.notCleared(whyNot)) : ok(SAY.cleared);

    const share = { list_id: list.id, access_level: 'read', user_ids: [owner] };
    if (!(await api.call('slackLists.access.set', share, z.unknown())).ok) return;
    const info = await api.call('files.info', { file: list.id }, Shared);
    const readers = JSON.stringify(info.ok ? (info.value.file.dm_mpdm_users_with_file_access ?? '') : '');
    if (info.ok) yield note(SAY.readersNamed(readers.includes(owner)));
  },
};

async function makeList(visit: Visit, { api, trouble }: SlackLink) {
  const litter = litterOf(visit);
  const made: NonNullable<Litter['list']> = {};
  litter.list = made;
  const read = await api.call('slackLists.create', { name: SAY.name, schema: SCHEMA, todo_mode: true }, Made);
  if (!read.ok) {
    if (!/^(?:no_response|bad_response|internal_error|fatal_error)$/.test(read.code)) litter.list = undefined;
    throw new Verdict(trouble(SAY.doing.make, read));
  }
  const id = read.value.list_id;
  // All that follows writes to this ID, and the tidying up deletes it.
  if (visit.need('config').lists.some((real) => real.id === id)) {
    litter.list = undefined;
    throw new Verdict(trouble(SAY.doing.make, { ok: false, why: 'failing', code: 'not_a_new_list' }));
  }
  made.id = id;
  const list: ListEntry = { id, label: OWNER, columns: {} };
  return { list, made };
}
