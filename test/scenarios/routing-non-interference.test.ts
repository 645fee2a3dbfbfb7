// Promise 4 for routing and goals: whatever goes on in rooms that it may not read, a room sees the same.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { BOT_USER } from '../../src/sandbox/workspace.js';
import { say } from '../support/messages-api.js';
import { PEOPLE, ROOMS, startWorld } from '../support/world.js';

const { founder, treasurer, producer } = PEOPLE;
const { general, production } = ROOMS;
/** More than the router may read, so that they would push #general out if they counted. */
const CLOSED = ['C0CLOSED01', 'C0CLOSED02', 'C0CLOSED03', 'C0CLOSED04'];

const words = fc.array(fc.constantFrom('hall', 'band', 'van', 'doors', 'deposit'), { minLength: 1, maxLength: 3 });
const act = (rooms, kinds) =>
  fc.record({ room: fc.constantFrom(...rooms), kind: fc.constantFrom(...kinds), words, pick: fc.nat(7) });
const OPEN_ACTS = ['new', 'routed', 'routed', 'linked', 'reply', 'reply', 'research', 'unclear'];
const HIDDEN_ACTS = ['new', 'new', 'routed', 'linked', 'linked', 'reply', 'research', 'edit', 'delete', 'separate'];
const STEPS = 5;
const open = fc.array(act([general, production], OPEN_ACTS), { minLength: STEPS, maxLength: STEPS });
const hidden = fc.array(fc.array(act(CLOSED, HIDDEN_ACTS), { maxLength: 4, size: 'max' }), {
  minLength: STEPS,
  maxLength: STEPS,
});

/** All that the router, the broker, a turn or a worker was sent for the open rooms, and all that was posted there. */
async function seenFromOpenRooms(start, steps, secrets) {
  const w = await startWorld({ config: { timing: { amend_seconds: 0 } } });
  for (const id of CLOSED) w.slack.open('private', [founder, treasurer], { id });
  w.model.script = ({ question }) => say(`About ${question}`);
  const threads = { open: [] as ReturnType<typeof w.say>[], hidden: [] as ReturnType<typeof w.say>[] };

  async function play(side, author, { room, kind, words: said, pick }) {
    const among = (all) => all[pick % all.length];
    const [own, earlier] = [among(threads[side]), among(threads.open)];
    const link =
      kind === 'linked' && earlier
        ? ` <https://sample.slack.com/archives/${earlier.conversation}/p${earlier.ts.replace('.', '')}>`
        : '';
    const text = `${kind} ${said.join(' ')}${link}`;
    w.model.route = ({ options }) => ({ routed: among(options.slice(3)), unclear: 'unclear' })[kind] ?? 'new';
    w.model.broker = () => (kind === 'research' ? 'queue' : 'pass');
    let thread = own;
    if (own && kind === 'edit') w.slack.change(own.conversation, own.ts, `<@${BOT_USER}> ${text}`);
    else if (own && kind === 'delete')
      w.slack.remove(own.conversation, threads.hidden.splice(threads.hidden.indexOf(own), 1)[0]!.ts);
    else if (own && ['reply', 'separate'].includes(kind))
      w.ask(own.conversation, author, kind === 'reply' ? text : kind, own);
    else threads[side].push((thread = w.ask(room, author, text)));
    await expect.poll(async () => (await w.atRest(thread)).goals.every(({ state }) => state === 'done')).toBe(true);
    return w.atRest(thread);
  }

  const sent: string[] = [];
  let shared = 0;
  for (const [index, step] of steps.entries()) {
    for (const secret of secrets[index])
      shared += Number((await play('hidden', treasurer, secret)).turns.some(({ author }) => author === producer));
    // Both worlds' messages get the same times, and so their Works get the same IDs.
    w.slack.nextTs(`${start + index}.000000`);
    for (const log of [w.model.routings, w.model.brokerings, w.model.requests]) log.length = 0;
    await play('open', producer, step);
    // The turn beside a broker that queues may be called off before it has asked.
    const isWanted = ({ body }) => step.kind !== 'research' || body.tools.some(({ name }) => name === 'ask');
    const own = w.model.requests.filter(isWanted);
    sent.push(...[...w.model.routings, ...w.model.brokerings, ...own].map(({ body }) => JSON.stringify(body.messages)));
  }
  const shown = [general, production].map((room) =>
    w.slack.posts(room).map(({ thread_ts, text }) => [thread_ts, text]),
  );
  await w.runtime.kill();
  return { sent, shown, shared };
}

test('threads, merges, goals, edits and deletions in closed rooms have no effect on an open one', async () => {
  const tally = { candidates: 0, joined: 0, results: 0, shared: 0 };
  await fc.assert(
    fc.asyncProperty(open, hidden, async (steps, secrets) => {
      const start = Math.ceil(Date.now() / 1000) + 600;
      const [quiet, busy] = await Promise.all(
        [secrets.map(() => []), secrets].map((one) => seenFromOpenRooms(start, steps, one)),
      );
      expect([busy!.sent, busy!.shown]).toEqual([quiet!.sent, quiet!.shown]);
      tally.candidates += Number(busy!.sent.join().includes('<earlier_work'));
      tally.joined += Number(busy!.shown.join().includes('Continuing from'));
      tally.results += Number(busy!.shown.join().includes('is finished'));
      tally.shared += busy!.shared;
    }),
    { numRuns: Number(process.env.WORLDS ?? 5), endOnFailure: true },
  );
  // Two worlds in which nothing was routed would be alike too. `shared`: a closed room did join an open room's Work.
  expect(Object.values(tally)).not.toContain(0);
}, 1_800_000);
