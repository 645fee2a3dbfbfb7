import { ListId } from '../config/fields.js';
import { INIT } from '../wording/init.js';
import { askAudience, findAudience, type Audience, type Rooms } from './audiences.js';
import { fromFlag, refuse, type Dialogue } from './dialogue.js';
import { pairIn } from './flags.js';

export interface ListChoice {
  id: string;
  audience: Audience;
}

/** A List that cannot be read yet may be kept, since it has usually just not been shared with the new app. */
export async function chooseLists(
  flagged: readonly string[] | undefined,
  rooms: Rooms,
  dialogue: Dialogue,
): Promise<ListChoice[]> {
  const { ask } = dialogue;
  const lists: ListChoice[] = [];
  const newId = (written: string) => {
    const id = ListId.safeParse(written).data ?? refuse(INIT.notAList);
    return lists.some((list) => list.id === id) ? refuse(INIT.listTwice(id)) : id;
  };
  const isReadable = async (id: string) => {
    const read = await dialogue.during(INIT.readingList(id), () => rooms.workspace.list(id));
    if ('problem' in read) dialogue.warn(read.problem);
    else dialogue.say(INIT.listFound(id, read));
    return !('problem' in read);
  };

  for (const written of flagged ?? []) {
    const list = await fromFlag('--list', async () => {
      const [id, audience] = pairIn(written) ?? refuse(INIT.listShape);
      // In a link that ends `?view=team`, that is no audience.
      if (/[?&][^=]*$/.test(id)) refuse(INIT.listShape);
      return { id: newId(id), audience: await findAudience(audience, rooms) };
    });
    await isReadable(list.id);
    lists.push(list);
  }
  if (flagged || !ask) return lists;
  for (;;) {
    const id = await ask.text(INIT.list(lists.length), (typed) => typed && newId(typed), INIT.skip);
    if (!id) return lists;
    if ((await isReadable(id)) || (await ask.confirm(INIT.keepList, false)))
      lists.push({ id, audience: await askAudience(ask, INIT.listAudience, rooms) });
  }
}
