import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { viewStore } from '../../src/persistence/lmdb.js';
import { entriesOf, startAgent } from '../handoffs/agent.js';
import { say, use } from '../support/messages-api.js';
import { startTasks, TASK_LIST, TASKS } from '../support/tasks.js';
import { PEOPLE, ROOMS } from '../support/world.js';

const { founder, treasurer, producer, crew } = PEOPLE;
const NEW_YORK = 'America/New_York';

/** The Friday before New York's clocks next go forward, on the second Sunday of March, and the Monday after. */
function aroundTheChange() {
  const year = new Date().getUTCFullYear() + (new Date().getUTCMonth() >= 2 ? 1 : 0);
  const sunday = 14 - new Date(Date.UTC(year, 2, 14)).getUTCDay();
  return { friday: Date.UTC(year, 2, sunday - 2, 17), mondayAtNine: Date.UTC(year, 2, sunday + 1, 13) };
}

test('A11: a follow-up falls due across a change of the clocks, and the digest and the handoff keep who said what', async () => {
  const { friday, mondayAtNine } = aroundTheChange();
  const w = await startTasks({ start: false, config: { memory: { read: true, write: true } } });
  const moveTo = (at) => (w.slack.nextTs(`${Math.floor(at / 1000)}.000000`), w.restartLater(at - Date.now()));
  w.slack.users.get(treasurer)!.tz = NEW_YORK;
  await moveTo(friday);
  await w.exchange(ROOMS.general, crew, 'remember that the run sheet template is on the shared drive');

  w.play(use('follow_up', { when: 'Monday', task_id: TASKS.runSheet }));
  const thread = await w.exchange(ROOMS.production, treasurer, 'Please chase the run sheet on Monday');
  expect(thread.replies).toEqual([expect.stringMatching(/on Mon \d+ Mar \d+ at 09:00 \(America\/New.York\)/)]);
  w.play();
  w.say(ROOMS.production, producer, `<@${treasurer}> I am waiting for the band`, thread);
  await w.atRest(thread);

  w.model.script = ({ prompt }) =>
    say(
      `Pat was waiting for the band. Is there a draft?\n\nSource: ${/source="(memory [^"]+)"/.exec(w.model.requests[0]!.raw.replaceAll('\\', '') + prompt)![1]}`,
    );
  await moveTo(mondayAtNine - 10 * 60_000);
  expect(w.replies(await w.atRest(thread).then(() => thread))).toHaveLength(1);
  // Only a read of the List when it falls due can know this title.
  w.list.change(TASKS.runSheet, { title: 'Write the final run sheet' });
  await moveTo(mondayAtNine);
  await expect.poll(() => w.replies(thread)).toHaveLength(2);
  const work = await w.atRest(thread);
  expect(w.replies(thread)[1]).toMatch(
    new RegExp(`^<@${producer}> Following up, as Tess Treasurer asked.*final run sheet.*a draft`, 's'),
  );
  expect(w.replies(thread)[1]).not.toContain('later than');
  expect(w.model.requests.at(-1)!.raw).toMatch(/from=\\"Pat Producer\\">.*waiting for the band/);
  const due = work.inputs.at(-1)!;
  expect(due).toMatchObject({ kind: 'follow_up', author: treasurer, dueAt: mondayAtNine, status: 'done' });
  expect(work.receipts.filter(({ input }) => input === due.id)).toMatchObject([
    { outcome: 'sent', message: w.slack.posts(ROOMS.production).at(-1)!.ts },
  ]);
  expect(work.id).toBe(thread.work.id);
  expect(work.turns.at(-1)).toMatchObject({ input: due.id, author: treasurer, outcome: 'drafted' });

  // Nobody has asked for a digest yet.
  expect(w.directTo(founder)).toEqual([]);
  await w.exchange(ROOMS.general, founder, 'digest');
  expect(w.directTo(founder).join('\n')).toMatch(
    /Tess Treasurer.*chase the run sheet.*Pat Producer.*waiting for the band/s,
  );

  const handoff = await (await startAgent(w.configFile)).get(thread);
  expect(entriesOf(handoff, 'message').map(({ by }) => by.name)).toEqual(['Tess Treasurer', 'Pat Producer']);
  expect(entriesOf(handoff, 'post').at(-1)).toMatchObject({
    kind: 'follow_up',
    delivery: 'sent',
    text: expect.stringContaining('a draft'),
  });
  expect(entriesOf(handoff, 'passage')).toMatchObject([{ text: expect.stringContaining('shared drive') }]);
  expect(handoff).toMatchObject({ status: 'answered', pending: [] });

  const posts = () => [w.replies(thread).length, w.directTo(founder).length];
  const before = posts();
  await moveTo(mondayAtNine + 30 * 86_400_000);
  await w.atRest(thread);
  expect(posts()).toEqual(before);

  await w.closeView();
  const store = await viewStore(join(w.dir, 'data'));
  onTestFinished(() => store.close());
  expect(store.followUps.list([])).toMatchObject([
    {
      requester: treasurer,
      request: work.inputs[0]!.id,
      trigger: { type: 'time' },
      task: { list: TASK_LIST, item: TASKS.runSheet },
      fired: { input: due.id },
    },
  ]);
  expect([store.agenda.list([]), store.digestSchedule.list([])]).toEqual([[], []]);
});
