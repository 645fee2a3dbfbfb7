import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Labelled } from '../../src/access/gate.js';
import { Recap } from '../../src/actors/turn/recap.js';
import { OpenSession } from '../../src/actors/turn/session.js';
import { openStore } from '../../src/persistence/lmdb.js';
import { tempDir } from '../support/basics.js';
import { ownVenue } from '../support/own-channel.js';
import { storeRequest } from '../support/stored-works.js';

const ROW = fc.constantFrom('heard', 'unheard', 'hidden');

test('a recap tells what is unheard among the latest readable messages, and says when older ones are left out', async () => {
  const store = await openStore(tempDir());
  const parts = Object({ store, channel: ownVenue().channel });
  let threads = 0;
  const rows = fc.array(ROW, { maxLength: 120, size: 'max' });
  await fc.assert(
    fc.asyncProperty(rows, fc.integer({ min: 1, max: 90 }), async (kinds, limit) => {
      const idOf = (index) => `${1000 + index}@here`;
      const place = { conversation: 'here', thread: String((threads += 1)), author: 'U0SAMPLE02' };
      let work;
      await store.commit((tables) => {
        work = storeRequest(tables, { ...place, at: 9000, ending: 'in_turn' });
        for (const [index, kind] of kinds.entries()) {
          const [id, conversation] = [idOf(index), kind === 'hidden' ? 'elsewhere' : 'here'];
          const text = new Labelled(id, [`conversation:${conversation}`]);
          const destination = { conversation, thread: place.thread };
          tables.inputs.put([work, id], { id, text, destination, kind: 'context', author: 'U0', at: 1, revision: 1 });
        }
      });
      const session = OpenSession.blank(work, 'here', ['conversation:here']);
      session.note({ inputs: ['9000@here', ...kinds.flatMap((kind, index) => (kind === 'heard' ? idOf(index) : []))] });
      const { said, shortened } = await new Recap(parts, Object({ work, input: '9000@here' }), session).missed({
        limit,
        since: 0,
      });

      const readable = kinds.map((kind, index) => ({ kind, id: idOf(index) })).filter(({ kind }) => kind !== 'hidden');
      const due = readable.slice(-limit - 1).flatMap(({ kind, id }) => (kind === 'unheard' ? id : []));
      expect([said.map(({ text }) => text), shortened]).toEqual([due.slice(-limit), due.length > limit]);
    }),
    { examples: [[Array(41).fill('unheard'), 40]] },
  );
  await store.close();
});
