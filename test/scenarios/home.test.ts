import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { LOOKS_FOR_ONE } from '../../src/actors/home/list-reads.js';
import { TASK_COLUMNS, TASK_LIST, TASKS } from '../../src/sandbox/sample-team.js';
import { HOME } from '../../src/wording/home.js';
import { fail as failing, say, use } from '../support/messages-api.js';
import { PEOPLE, ROOMS, startWorld } from '../support/world.js';

const { founder, treasurer, producer, crew, guest } = PEOPLE;
const BUDGET = 'F0BUDGET01';
const NOTHING = { tasks: HOME.tasks.noList, reviews: HOME.reviews.none, works: HOME.works.none };

async function startHomes(config = {}) {
  const w = await startWorld({ config });
  const calls = (method) => w.sandbox.calls.filter((call) => call.method === method).length;
  /** The text of each section, as it stands. */
  function home(person) {
    const text = w.slack.homes.get(person)?.blocks.map((block) => {
      if (block.type === 'section') return block.text.text;
      return block.type === 'context' ? block.elements.map((element) => element.text).join(' ') : '\f';
    });
    const [, tasks, reviews, works] = (text ?? []).join('\n').split('\f');
    return { tasks: tasks?.trim(), reviews: reviews?.trim(), works: works?.trim() };
  }
  async function open(person) {
    const before = w.slack.homes.get(person);
    w.slack.openHome(person);
    await w.runtime.whileRunning(w.sandbox.until(() => w.slack.homes.get(person) !== before));
    return home(person);
  }
  /** A command, once its reply has a receipt. */
  async function command(room, person, text) {
    const thread = w.ask(room, person, text);
    await expect.poll(async () => (await w.work(thread))?.state).toMatch(/^(?:idle|awaiting_review)$/);
    return { ...thread, post: w.slack.posts(room, thread.thread)[0]! };
  }
  const fail = (method) => w.sandbox.intercept(method, ({ respond }) => respond({}, 500), { times: Infinity });
  return { ...w, calls, home, open, command, fail, list: w.slack.list(TASK_LIST) };
}

const linkTo = (room, ts) => `https://sandbox.slack.example/archives/${room}/p${ts.replace('.', '')}`;

test('a Home shows my open tasks, the cards that wait for me and my threads, and writes nothing', async () => {
  const w = await startHomes();
  const asked = await w.command(ROOMS.general, crew, 'done run sheet');
  const stored = await w.stored();
  const [pat, casey, fran] = [await w.open(producer), await w.open(crew), await w.open(founder)];
  expect(pat.tasks).toBe(
    '*Write the run sheet* · Not started · due Fri 19 Feb 2027\n*Draw up the seating plan* · Blocked',
  );
  expect(pat.reviews).toMatch(/^Casey Crew asks for this:\n\*Write the run sheet\*.*Completed: no → yes/s);
  expect(pat.reviews).toContain(`<${linkTo(ROOMS.general, asked.post.ts)}?thread_ts=${asked.thread}&amp;cid=`);
  expect([pat.works, casey.reviews]).toEqual([HOME.works.none, HOME.reviews.none]);
  expect(casey.works).toBe(
    `done run sheet\nIn #general · Waiting for approval <${linkTo(ROOMS.general, asked.thread)}|Open the thread>`,
  );
  // The owner could decide that card, but it is not waiting for them.
  expect(fran).toEqual({ ...NOTHING, tasks: HOME.tasks.none });
  expect(await w.stored()).toBe(stored);
});

test('a card comes and goes on an open Home, wherever it was posted and whoever it went to', async () => {
  const w = await startHomes();
  await Promise.all([w.open(crew), w.open(founder)]);
  await w.command(ROOMS.production, producer, 'done badges');
  await w.command(ROOMS.production, producer, 'done flowers');
  const direct = w.slack.directWith(crew);
  const [card] = w.slack.posts(direct);
  await expect.poll(() => w.home(crew).reviews).toContain(`<${linkTo(direct, card!.ts)}|Open the card>`);
  await expect.poll(() => w.home(founder).reviews).toMatch(/^(?!.*badges).*flowers/s);
  w.slack.press(direct, card!.ts, crew, 'Reject');
  await expect.poll(() => w.home(crew).reviews).toBe(HOME.reviews.none);
});

test('a guest and an outsider see nothing of a team List, which is not even read', async () => {
  const w = await startHomes();
  const outsider = w.slack.addUser('U0OUTSIDE1', 'Sample Outsider', { team_id: 'T0ELSEWHERE' });
  w.list.change(TASKS.flowers, { todo_assignee: [guest, outsider] });
  expect([await w.open(guest), await w.open(outsider)]).toEqual([NOTHING, NOTHING]);
  expect(w.calls('slackLists.items.list')).toBe(0);
  await w.command(ROOMS.gala, guest, 'tasks');
  expect((await w.open(guest)).works).toMatch(/^tasks\nIn #gala/);
});

test('a finance List and bank details reach finance alone, and make no difference to anyone else', async () => {
  const lists = [
    { id: TASK_LIST, audience: 'team' },
    { id: BUDGET, audience: 'finance' },
  ];
  const w = await startHomes({ lists });
  const budget = w.slack.addList(BUDGET, 'Budget', TASK_COLUMNS);
  const before = await w.open(crew);
  for (let count = 1; count <= 30; count += 1)
    budget.add({ title: `Sample fee ${count}`, todo_assignee: [crew, treasurer], todo_due_date: '2027-02-13' });
  expect(await w.open(crew)).toEqual(before);

  w.list.add({ title: 'Pay GB33BUKB20201555555555', todo_assignee: [crew, treasurer], todo_due_date: '2027-01-05' });
  expect((await w.open(crew)).tasks).toMatch(/^(?!.*GB33)\*Untitled task\*/s);
  expect((await w.open(treasurer)).tasks).toMatch(/^\*Pay GB33.*Sample fee 18\*[^*]*And 12 more\.$/s);
});

test('a relabelled List leaves a published Home, and so do its cards', async () => {
  const w = await startHomes();
  await w.command(ROOMS.general, crew, 'done run sheet');
  expect((await w.open(producer)).reviews).toContain('run sheet');
  w.configure({ lists: [{ id: TASK_LIST, audience: 'finance' }] });
  await expect.poll(() => w.home(producer)).toEqual(NOTHING);
});

test('a room that I have left, and the team that I have left, go from my Home without a trace', async () => {
  const w = await startHomes();
  const before = await w.open(producer);
  await w.command(ROOMS.production, treasurer, 'done run sheet');
  await w.command(ROOMS.production, producer, 'tasks');
  expect(await w.open(producer)).toMatchObject({
    reviews: expect.stringContaining('Tess Treasurer'),
    works: expect.stringContaining('#production'),
  });
  w.slack.leave(ROOMS.production, producer);
  await expect.poll(() => w.home(producer)).toEqual(before);
  w.slack.changeUser(producer, { is_restricted: true });
  await expect.poll(() => w.home(producer)).toEqual(NOTHING);
});

test('access that is lost while the List is being read is not published', async () => {
  const w = await startHomes({ lists: [{ id: TASK_LIST, audience: { channel: ROOMS.gala } }] });
  expect((await w.open(crew)).tasks).toContain('badges');
  w.sandbox.intercept('slackLists.items.list', ({ apply, respond }) => {
    // With no event, only the second read of the room can notice.
    w.slack.conversation(ROOMS.gala).members.splice(w.slack.conversation(ROOMS.gala).members.indexOf(crew), 1);
    respond(apply());
  });
  expect(await w.open(crew)).toEqual(NOTHING);
});

test('a deleted request goes from its author’s Home, and its card from the decider’s', async () => {
  const w = await startHomes();
  const asked = await w.command(ROOMS.general, crew, 'done run sheet');
  expect([(await w.open(crew)).works, (await w.open(producer)).reviews]).toEqual([
    expect.stringContaining('run sheet'),
    expect.stringContaining('run sheet'),
  ]);
  w.slack.remove(ROOMS.general, asked.ts);
  await expect.poll(() => [w.home(crew).works, w.home(producer).reviews]).toEqual([NOTHING.works, NOTHING.reviews]);
});

test('a section that cannot be read says so, shows nothing old, and leaves the others', async () => {
  const w = await startHomes();
  await w.command(ROOMS.general, crew, 'tasks');
  const whole = await w.open(crew);
  const mend = w.fail('slackLists.items.list');
  expect(await w.open(crew)).toEqual({ ...whole, tasks: HOME.tasks.unreadable });
  mend();
  w.slack.plan = 'free';
  expect(await w.open(crew)).toEqual({ ...whole, tasks: expect.stringMatching(/^Lists are not available[^\n]*$/) });
  w.slack.plan = 'paid';
  w.fail('conversations.members');
  expect(await w.open(crew)).toEqual({ ...whole, works: HOME.works.unreadable });
});

test('people’s words stay text, and long ones are cut', async () => {
  const w = await startHomes();
  w.list.change(TASKS.badges, { title: `<!channel> [pay](https://example.org) ${'&'.repeat(5000)}` });
  await w.exchange(ROOMS.general, crew, `<!here> <@${founder}> <https://example.org|here> ${'long '.repeat(900)}`);
  const { tasks, works } = await w.open(crew);
  expect(tasks).toMatch(/^\*&lt;!channel&gt; [^<]*…\*[^<]*$/);
  expect(works).toMatch(/^@here @Fran Founder [^<]{1,120}…\nIn #general · Nothing pending <[^<]*$/);
});

test('opening a Home often spends a bounded number of List reads, and a change still goes through', async () => {
  const w = await startHomes();
  w.slack.openHome(founder, 'messages');
  w.sandbox.latencyMs = { 'slackLists.items.list': 1000 };
  await Promise.all([w.open(producer), w.open(treasurer)]);
  expect([w.calls('slackLists.items.list'), w.slack.homes.has(founder)]).toEqual([1, false]);
  w.sandbox.latencyMs = {};
  for (let look = 0; look < LOOKS_FOR_ONE; look += 1) expect((await w.open(crew)).tasks).toContain('badges');
  for (let opening = 0; opening < 30; opening += 1) w.slack.openHome(crew);
  expect((await w.open(crew)).tasks).toBe(HOME.tasks.later);
  expect(w.calls('slackLists.items.list')).toBe(1 + LOOKS_FOR_ONE);
  await w.command(ROOMS.general, crew, 'done badges');
  expect(w.list.read(TASKS.badges).todo_completed).toBe(true);
});

test('an open goal keeps its thread on the Home, and says what it waits for', async () => {
  const w = await startHomes({ timing: { amend_seconds: 0 } });
  let move;
  const moved = new Promise((resolved) => (move = resolved));
  w.model.broker = () => 'queue';
  w.model.script = ({ body }) => (body.tools.some(({ name }) => name === 'ask') ? moved : say('Noted.'));
  const thread = await w.exchange(ROOMS.general, crew, 'research venues');
  const reaches = (state) => expect.poll(async () => (await w.work(thread))?.goals[0]?.state).toBe(state);
  await reaches('running');
  Object.assign(w.env, {
    NODE_OPTIONS: `--import=${resolve('test/support/later.mjs')}`,
    LATER_MS: String(80 * 3_600_000),
  });
  await w.restart();
  await reaches('running');
  expect((await w.open(crew)).works).toMatch(/research venues.*working on it in the background/s);
  move(use('ask', { question: 'Which city?' }));
  await reaches('blocked');
  await w.atRest(thread);
  expect((await w.open(crew)).works).toContain('Waiting for your answer');
});

test('a request or a job that a cap or a pause holds says so, and not that it waits its turn', async () => {
  const w = await startHomes({ timing: { amend_seconds: 0 } });
  const tell = (words) => w.exchange(w.slack.directWith(founder), founder, words);
  let move;
  const moved = new Promise((resolved) => (move = resolved));
  w.model.broker = () => 'queue';
  w.model.script = ({ body }) => (body.tools.some(({ name }) => name === 'ask') ? moved : say('Noted.'));
  const job = await w.exchange(ROOMS.general, crew, 'research venues');
  const reaches = (state) => expect.poll(async () => (await w.work(job))?.goals[0]?.state).toBe(state);
  await reaches('running');
  await tell('pause');
  move(use('search_sources', { query: 'venues' }));
  await reaches('scheduled');
  const asked = w.ask(ROOMS.general, crew, 'marzipan');
  await expect.poll(async () => (await w.work(asked))?.state).toBe('queued');
  expect((await w.open(crew)).works).toMatch(/marzipan.*until my owner resumes me.*venues.*until my owner resumes me/s);

  w.configure({ caps: { daily: 0 } });
  await w.restart();
  await tell('resume');
  expect((await w.open(crew)).works).toMatch(/marzipan.*Kept by a spending cap.*venues.*Kept by a spending cap/s);
});

test('what happens in a Work’s other rooms does not show, and losing one leaves the rest', async () => {
  const w = await startHomes();
  const first = await w.exchange(ROOMS.general, crew, 'marzipan');
  const before = await w.open(crew);
  w.model.route = () => first.work.id.slice(0, 9);
  const slow = w.model.hold('nougat');
  const closed = w.ask(ROOMS.finance, treasurer, 'nougat');
  await slow.reached;
  await expect.poll(async () => (await w.work(closed))?.id).toBe(first.work.id);
  expect([await w.open(crew), (await w.open(treasurer)).works]).toEqual([before, expect.stringContaining('working')]);
  slow.release();
  await w.atRest(closed);

  await w.exchange(ROOMS.general, treasurer, 'fudge', first);
  w.model.script = () => failing(400, 'invalid_request_error');
  await w.exchange(ROOMS.finance, treasurer, 'toffee', closed);
  expect(await w.open(crew)).toEqual(before);
  expect((await w.open(treasurer)).works).toMatch(/nougat.*couldn't finish.*fudge.*Nothing pending/s);
  w.slack.leave(ROOMS.finance, treasurer);
  await expect.poll(() => w.home(treasurer).works).toMatch(/^fudge\nIn #general · Nothing pending[^\n]*$/);
});
