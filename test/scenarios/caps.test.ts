import { expect, test } from 'vitest';
import { say, use } from '../support/messages-api.js';
import { startTasks, TASKS, update } from '../support/tasks.js';
import { PEOPLE, ROOMS } from '../support/world.js';
import { inOrder, lookingAt } from '../views/looking.js';

const { founder, treasurer, producer, crew } = PEOPLE;
const { general, finance, production } = ROOMS;
const DAY_MS = 86_400_000;

const isWorker = ({ body }) => body.tools.some(({ name }) => name === 'ask');

/** At the default model's price. */
const costing = (dollars, move) => ({ ...move, usage: { input_tokens: dollars * 500_000, output_tokens: 0 } });

/** Each answer costs a dollar. No test meets midnight unless it asks to. */
async function start(config = {}) {
  const w = await startTasks({ start: false, config });
  const laterMs = Date.now() % DAY_MS > DAY_MS - 600_000 ? 600_000 : 0;
  await w.restartLater(laterMs);
  w.model.script = ({ question }) => costing(1, say(`Re: ${question}`));
  /** Resolves once the thread has this many posts, and nothing else is under way. */
  async function posted(thread, count) {
    await expect.poll(() => w.replies(thread)).toHaveLength(count);
    return w.replies(thread);
  }
  /** A command by DM, and its reply. Its Work has no turn, so this works while everything else waits. */
  const tell = async (person, words, room = w.slack.directWith(person)) =>
    (await w.exchange(room, person, words)).reply;
  return { ...w, posted, tell, nextDay: () => w.restartLater(laterMs + DAY_MS) };
}

test('at the daily cap, which is on by default, each person and the owner are told once, and nothing is lost', async () => {
  const w = await start();
  w.model.script = ({ question }) => costing(question.includes('dear') ? 25 : 1, say(`Re: ${question}`));
  await w.exchange(general, crew, 'a dear one');
  const first = w.ask(general, crew, 'first');
  expect(await w.posted(first, 1)).toEqual([expect.stringMatching(`^<@${crew}> I've reached my spending cap`)]);
  const second = w.ask(general, crew, 'second');
  w.ask(general, producer, 'third', first);
  expect((await w.posted(first, 2))[1]).toMatch(`<@${producer}> I've reached`);
  await expect.poll(() => w.directTo(founder)).toEqual([expect.stringContaining('cap of $25.00')]);
  expect(await w.tell(crew, 'status', general)).toContain('at my spending cap');
  await expect.poll(() => w.slack.statuses.size).toBe(0);

  // Neither the cap nor who has been told is forgotten.
  await expect
    .poll(() => lookingAt(w).run('spend'))
    .toMatch(/^Today: \$25\.00\d* of the daily cap of \$25\.00\. Requests wait/);
  await w.restart();
  await w.tell(crew, 'status', general);
  expect([w.model.requests.length, w.model.brokerings.length, w.model.routings.length]).toEqual([1, 1, 0]);

  await w.nextDay();
  await w.atRest(first);
  await w.atRest(second);
  expect(w.replies(first).slice(2)).toEqual([expect.stringContaining('first'), expect.stringContaining('third')]);
  expect(w.replies(second)).toEqual([expect.stringContaining('second')]);
  expect(w.directTo(founder)).toHaveLength(1);
});

test("a person's cap holds up that person alone, and raising it lets them go on", async () => {
  const caps = { per_person: 1, people: { producer: 'None' } };
  const w = await start({ caps });
  const shared = await w.exchange(general, crew, 'one');
  const own = w.ask(general, crew, 'two');
  expect((await w.posted(own, 1))[0]).toContain("You've reached your spending cap");
  await expect.poll(() => w.directTo(founder)).toEqual([expect.stringMatching(`^<@${crew}> has reached .* \\$1.00`)]);

  w.ask(general, crew, 'three', shared);
  for (const words of ['four', 'five']) await w.exchange(general, producer, words, shared);
  expect(w.replies(shared).slice(1)).toEqual([
    expect.stringMatching(`^<@${crew}> .* so I haven't answered you here`),
    expect.stringContaining('four'),
    expect.stringContaining('five'),
  ]);
  expect([...w.model.about('two'), ...w.model.about('three')]).toEqual([]);

  await w.exchange(general, founder, 'digest');
  expect(w.directTo(founder)[1]).toMatch(/\*Failed\*.*three.*couldn't answer/s);

  w.configure({ caps: { ...caps, per_person: 5 } });
  await w.atRest(own);
  expect([w.replies(own).length, w.replies(own)[1], w.directTo(founder).length]).toEqual([
    2,
    expect.stringContaining('two'),
    2,
  ]);
});

test('each capped person hears of their own cap, and an untagged message that was kept never ends unexplained', async () => {
  const w = await start({ caps: { per_person: 1, people: { producer: 0 } } });
  const thread = await w.exchange(general, crew, 'one');
  w.say(general, crew, 'two', thread);
  await w.posted(thread, 2);
  w.say(general, crew, 'three', thread);
  w.ask(general, producer, 'four', thread);
  await w.posted(thread, 3);
  await w.exchange(general, treasurer, 'five', thread);
  const outcomes = w.replies(thread).map((text) => text.replace(/ You've.*(keeping|haven't answered).*/, ' $1'));
  expect(outcomes.slice(1, 3)).toEqual([`<@${crew}> keeping`, `<@${producer}> keeping`]);
  expect(outcomes.slice(3).toSorted()).toEqual([
    `<@${producer}> haven't answered`,
    `<@${crew}> haven't answered`,
    expect.stringContaining('five'),
  ]);
  expect(w.directTo(founder)).toEqual([expect.stringContaining('$1.00'), expect.stringContaining('$0.00')]);
});

test("someone at their cap can answer another's job, even with a word that is a command of the owner's", async () => {
  const w = await start({ timing: { settle_seconds: 0.3, amend_seconds: 3600 }, caps: { people: { treasurer: 0 } } });
  w.model.broker = () => 'queue';
  w.model.script = (request) => {
    if (!isWorker(request)) return say('Soon.');
    return /\bresume\b/.test(request.raw)
      ? say('Resumed, as Tess said.')
      : use('ask', { question: 'Go on?', person: 'Tess' });
  };
  const thread = await w.exchange(general, crew, 'research the campaign');
  w.say(general, treasurer, `<@${producer}> I decide that`, thread);
  w.model.broker = () => 'ack';
  w.ask(general, crew, 'go ahead', thread);
  expect((await w.posted(thread, 3)).join()).toContain('Go on?');
  await w.atRest(thread);
  w.ask(general, treasurer, 'resume', thread);
  expect((await w.posted(thread, 5)).join()).toContain('as Tess said');
});

test('the owner alone can pause, by DM. It outlasts a kill, holds approvals too, and loses nothing', async () => {
  const w = await start({ direct_messages: { allow: ['treasurer'] } });
  const review = await w.exchange(general, crew, 'done run sheet');
  expect(await w.tell(treasurer, 'pause')).toContain('Only my owner');
  expect(await w.tell(founder, 'pause', general)).toContain('in a direct message');
  expect(await w.tell(founder, 'resume')).toContain("wasn't paused");

  const held = w.model.hold('begun');
  const begun = w.ask(production, producer, 'begun');
  await held.reached;
  expect(await w.tell(founder, 'Pause, please.')).toMatch(/^Paused\./);
  held.release();
  expect((await w.posted(begun, 1))[0]).toContain('begun');

  const [kept, dropped] = [w.ask(finance, treasurer, 'kept'), w.ask(general, crew, 'dropped')];
  expect((await w.posted(kept, 1))[0]).toContain('My owner has paused me');
  await w.posted(dropped, 1);
  expect((await w.exchange(general, crew, 'stop', dropped)).reply).toContain('Stopped');
  w.slack.press(general, w.cards(general)[0]!, producer, 'Approve');
  expect((await w.posted(review, 2))[1]).toContain('paused');

  await w.restart();
  expect(await w.tell(founder, 'pause')).toContain('paused already');
  expect(await lookingAt(w).run('status')).toMatch(/needs attention.*Paused since .*\nSpent today \$/s);
  expect([w.model.requests.length, w.writes(), (await w.work(kept))!.state]).toEqual([1, [], 'queued']);

  expect(await w.tell(founder, 'resume')).toMatch(/^Resumed\./);
  await Promise.all([w.atRest(kept), w.atRest(review)]);
  expect(w.replies(kept).slice(1)).toEqual([expect.stringContaining('kept')]);
  expect([w.list.read(TASKS.runSheet).todo_completed, w.model.about('dropped')]).toEqual([true, []]);
});

test('of a pause and a resume, the one written last stands, in whichever order they arrive', async () => {
  const w = await start();
  const direct = w.slack.directWith(founder);
  const unheard = w.say(direct, founder, 'pause', { events: [] });
  await w.tell(founder, 'resume');
  await w.restart();
  expect(await w.posted(unheard, 1)).toEqual([expect.stringContaining('has replaced that one')]);
  expect((await w.exchange(general, crew, 'hello there, again')).reply).toContain('again');
});

test('every call is charged to its turn, Work and person, and a job stops at the cap and goes on from there', async () => {
  const timing = { settle_seconds: 0.3, amend_seconds: 0 };
  const w = await start({ timing, caps: { daily: 4 } });
  const { json, run } = lookingAt(w);
  w.play(costing(1, update(TASKS.badges, { completed: true })));
  const task = await w.exchange(general, crew, 'I have printed the badges');
  expect(w.confirmations()).toHaveLength(1);

  const steps = () => w.model.requests.filter(isWorker).length;
  w.model.broker = () => 'queue';
  w.model.script = (request) => {
    if (!isWorker(request)) return say('Soon.');
    return steps() < 6 ? costing(1, use('search_sources', { query: 'hall' })) : say('The findings.');
  };
  const job = w.ask(general, producer, 'research the hall');
  expect((await w.posted(job, 2)).join()).toContain('spending cap');
  expect([steps(), (await w.work(job))!.goals.map(({ state }) => state)]).toEqual([3, ['scheduled']]);
  w.configure({ timing, caps: { daily: 'none' } });
  expect((await w.posted(job, 3))[2]).toContain('The findings.');
  await w.runtime.kill('SIGTERM');

  const { people, works, days } = await json('spend');
  expect(people.map(({ name, cost }) => [name, Math.round(cost.dollars)])).toEqual([
    ['Pat Producer', 5],
    ['Casey Crew', 1],
  ]);
  const { id } = (await w.work(job))!;
  expect(works.map((work) => work.id)).toEqual([id, task.work.id]);
  expect(works[0].cost.calls + works[1].cost.calls).toBe(days[0].cost.calls);
  expect(w.model.routings).toHaveLength(1);
  expect(await run('show', id)).toMatch(
    inOrder('Spend \\$5.00 for 2,500,', 'Turn ', 'for Pat Producer', 'Goal ', '\\$3.00', 'Goal ', '\\$2.00'),
  );
  expect(await run('spend', '--days', '0')).toContain('It must be 1 to');
});
