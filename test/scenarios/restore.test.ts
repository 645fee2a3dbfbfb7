import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { restoreBackup } from '../../src/backup/restore.js';
import { systemClock } from '../../src/clock.js';
import { viewStore } from '../../src/persistence/lmdb.js';
import { TASK_COLUMNS } from '../../src/sandbox/sample-team.js';
import { RESTORED } from '../../src/wording/backups.js';
import { tempDir } from '../support/basics.js';
import { threadwork } from '../support/command.js';
import { blab, say, use } from '../support/messages-api.js';
import { CREATE, create, startTasks, UPDATE } from '../support/tasks.js';
import { PEOPLE, PRICE, ROOMS } from '../support/world.js';

const { founder, treasurer, producer, crew } = PEOPLE;
const { general, production } = ROOMS;
const DAY = 86_400_000;
const NEVER = new Promise(() => {});

async function start(options?) {
  const w = await startTasks(options);
  const folder = join(w.dir, 'backups', 'one');
  const run = (command) => threadwork([command, folder, '--config', w.configFile], { env: w.env });
  const allPosts = () =>
    [...w.slack.conversations.keys()].flatMap((id) => w.slack.posts(id).map(({ ts, text }) => `${id} ${ts} ${text}`));
  return {
    ...w,
    folder,
    run,
    allPosts,
    postsSince: (before) => allPosts().filter((post) => !before.includes(post)),
    backup: async () => expect(await run('backup')).toMatchObject({ status: 0, err: '' }),
    async restore({ onNewMachine = false } = {}) {
      await w.runtime.kill();
      await w.closeView();
      if (onNewMachine) rmSync(join(w.dir, 'data'), { recursive: true });
      expect(await run('restore')).toMatchObject({ status: 0, err: '' });
    },
    /** Once it has caught up: resolves when nothing at all is left to do. */
    async finished() {
      await w.closeView();
      const store = await viewStore(join(w.dir, 'data'));
      await expect.poll(() => [...store.unfinished.list([]), ...store.openGoals.list([])]).toEqual([]);
      await store.close();
    },
    /** Resolves with the next call of that method, which Slack has then carried out, or not, and never answers. */
    hang: (method, { lands = true, when = (_args) => true } = {}) =>
      new Promise((arrived) => w.sandbox.intercept(method, ({ apply }) => arrived(lands && apply()), { when })),
    moveTo: (at) => (w.slack.nextTs(`${Math.floor(at / 1000)}.000000`), w.restartLater(at - Date.now())),
  };
}

const found = (work) => work.receipts.filter(({ reason, message }) => message && reason === 'answered_before_restore');

test('a backup taken under load restores, and the conversation goes on with no repeated post or write', async () => {
  const w = await start();
  const threads: ReturnType<typeof w.ask>[] = [];
  // Asked again, a model words its task differently, so that no check of titles could stop a second one.
  w.model.script = ({ question, round }) => {
    if (question.includes('at length')) return say(`Re: ${question}\n\n${'A long paragraph. '.repeat(400)}`);
    if (!question.includes('task')) return say(`Re: ${question}`);
    return round === 0 ? create(`${question}, take ${w.model.requests.length}`) : use('stay_silent');
  };
  const askMore = () => {
    for (const kind of ['a question', 'a task', 'answer at length'])
      threads.push(w.ask(general, crew, `${kind} number ${threads.length}`));
    threads.push(w.ask(general, crew, 'help'));
  };
  const rest = async () => {
    for (const thread of threads.filter((_, index) => index % 4 !== 3)) await w.atRest(thread);
  };
  askMore();
  await rest();

  // One turn and one send are certain to be under way in the backup, whatever else is.
  const thinking = w.model.hold('slow');
  const sending = new Promise<() => void>((arrived) =>
    w.sandbox.intercept('chat.postMessage', ({ apply, respond }) => arrived(() => respond(apply())), {
      when: ({ text }) => text!.includes('held at length'),
    }),
  );
  const [slow, held] = [w.ask(general, crew, 'a slow task'), w.ask(general, crew, 'held at length')];
  const [, send] = await Promise.all([thinking.reached, sending]);
  const state = { isCopying: true };
  const copied = w.backup().finally(() => (state.isCopying = false));
  while (state.isCopying && threads.length < 40) await (askMore(), w.acknowledged());
  await copied;
  thinking.release();
  send();
  askMore();
  await Promise.all([rest(), w.atRest(slow), w.atRest(held)]);
  expect(w.replies(held).length).toBeGreaterThan(1);
  expect((await w.run('restore')).err).toMatch(/in use by process \d+/);

  const [before, created, turns] = [w.allPosts(), w.calls(CREATE).length, w.model.requests.length];
  await w.restore({ onNewMachine: true });
  const unanswered = w.ask(general, crew, 'asked while it was down', { events: [] });
  const looking = w.hang('conversations.replies', { when: (args) => args.include_all_metadata === 'true' });
  await w.runtime.start();
  await looking;
  await w.restart();
  await Promise.all([rest(), w.atRest(held), w.atRest(unanswered)]);

  expect(w.postsSince(before)).toEqual([expect.stringContaining('Re: @JR asked while it was down')]);
  expect([w.calls(CREATE).length, w.model.requests.length]).toEqual([created, turns + 1]);
  expect(created).toBe(threads.length / 4 + 1);
  expect(found(await w.atRest(slow))).toMatchObject([{ message: w.slack.posts(general, slow.thread)[0]!.ts }]);

  // What is asked from now on costs no look.
  const looks = () => w.calls('conversations.replies').filter(({ args }) => args.include_all_metadata).length;
  const looked = looks();
  expect((await w.exchange(general, crew, 'and then?', slow)).reply).toContain('Re: @JR and then?');
  expect(w.model.requests.at(-1)!.raw).toContain('a slow task');
  expect((await w.exchange(general, crew, 'one more task')).reply).toMatch(/^Created|^Added/);
  expect(looks()).toBe(looked);
});

test('no approval or write of the lost stretch happens again', async () => {
  const record = join(tempDir(), 'calls');
  const desk = {
    command: process.execPath,
    args: [resolve('test/support/mcp-server.mjs')],
    env: { MCP_RECORD: record },
    tools: { book: { results: 'team', write: true } },
  };
  const w = await start({ config: { mcp: { desk } } });
  const booked = () => (existsSync(record) && readFileSync(record, 'utf8').match(/"call":"book"/g)?.length) || 0;
  const propose = async (room) => {
    w.play(use('desk__book', { room }));
    const thread = await w.exchange(general, crew, `book ${room}`);
    return { thread, card: w.cards(general).at(-1)! };
  };
  const [later, waiting, open] = [await propose('the annex'), await propose('the loft'), await propose('the yard')];

  // In the backup, one approval waits behind a turn, and one write is drafted and not yet claimed.
  const busy = w.model.hold('meanwhile');
  w.play();
  w.say(general, crew, 'meanwhile', waiting.thread);
  await busy.reached;
  w.slack.press(general, waiting.card, founder, 'Approve');
  w.play(create('Buy tape'));
  const reading = new Promise<() => void>((arrived) =>
    w.sandbox.intercept('slackLists.items.list', ({ apply, respond }) => arrived(() => respond(apply())), {
      when: () => w.confirmations().length > 0,
    }),
  );
  const drafted = w.ask(general, crew, 'add a task: buy tape');
  const read = await reading;
  await w.acknowledged();
  await w.backup();

  w.play();
  busy.release();
  await w.atRest(waiting.thread);
  await w.press(later.thread, later.card, founder);
  // Two writes land, and the machine is lost before either is reported.
  const creating = w.hang(CREATE);
  read();
  await creating;
  w.list.change(w.list.ids().at(-1)!, { title: 'Buy gaffer tape' });
  const updating = w.hang(UPDATE);
  const unreported = w.ask(general, crew, 'due badges 2031-05-06');
  await updating;
  w.list.change(w.list.ids()[0]!, { todo_due_date: '2031-07-08' });
  expect(booked()).toBe(2);

  const before = w.allPosts();
  await w.restore();
  await w.restart();
  for (const { card } of [later, open]) {
    w.slack.press(general, card, founder, 'Approve');
    expect(await w.whisperTo(founder)).toContain('restored from a backup');
  }
  for (const { thread } of [later, waiting, open])
    await expect.poll(async () => (await w.atRest(thread)).proposals[0]!.closed?.as).toBe('restored');
  await Promise.all([w.atRest(drafted), w.atRest(unreported), w.atRest(open.thread)]);

  expect([booked(), w.calls(CREATE).length, w.calls(UPDATE).length]).toEqual([2, 1, 1]);
  expect(w.replies(drafted)).toEqual([expect.stringMatching(/can't tell|couldn't tell|check/)]);
  expect(w.replies(unreported)).toEqual([expect.stringContaining('may have done this already')]);
  expect(w.replies(open.thread).at(-1)).toContain('Expired, because I was restored');
  // Those three, and the open card in its new words.
  expect(w.postsSince(before)).toHaveLength(4);
});

test('what fired, reported, was stopped or was forgotten in the lost stretch stays so', async () => {
  const timing = { settle_seconds: 0.3, watch_seconds: 0.2, amend_seconds: 0 };
  const config = { timing, memory: { read: true, write: true }, digest: { every: 'day', time_zone: 'UTC' } };
  const w = await start({ config, start: false });
  const noon = Math.ceil(Date.now() / DAY) * DAY + DAY / 2;
  await w.moveTo(noon);
  // Slack's clock stands still, and what is from before the first start is never caught up.
  w.slack.nextTs(`${noon / 1000 + 600}.000000`);
  let worker: unknown = NEVER;
  w.model.choose = ({ options }) => (options.includes('yes') ? 'yes' : 'changed');
  w.model.broker = ({ question }) => (/<last_message.*research.*<\/last_message/s.test(question) ? 'queue' : 'pass');
  w.model.script = (request) => {
    if (request.body.tools.some(({ name }) => name === 'ask')) return worker;
    const [, when] = /^@JR nudge me (.*)/.exec(request.question) ?? [];
    if (when && isSetting) return request.round === 0 ? use('follow_up', { when }) : use('stay_silent');
    return blab(request);
  };
  let isSetting = true;
  const daily = await w.exchange(general, crew, 'nudge me every day at 12:30');
  const cancelled = await w.exchange(general, producer, 'nudge me tomorrow at 9:00');
  isSetting = false;
  const taxis = await w.exchange(general, crew, 'When are taxis refunded?');
  const kept = await w.exchange(general, crew, 'remember: the dock code is 4417');
  const job = await w.exchange(general, crew, 'research the sound check');
  await w.backup();

  await w.exchange(general, producer, /cancel follow-up \w+/.exec(cancelled.reply!)![0], cancelled);
  await w.exchange(general, crew, `forget ${/m[\da-f]{8}/.exec(kept.reply!)![0]}`);
  const lost = await w.exchange(general, crew, 'remember: the gate code is 9090');
  const asked = await w.exchange(general, treasurer, PRICE.question);
  const digest = await w.exchange(general, founder, 'digest');
  const slow = w.model.hold('never mind');
  const stopped = w.ask(production, producer, 'never mind this');
  await slow.reached;
  await w.exchange(production, producer, 'stop', stopped);
  w.write({
    'docs/crew-guide.md': readFileSync(join(w.dir, 'docs/crew-guide.md'), 'utf8').replace('Taxis home', 'Cabs home'),
  });
  await expect.poll(() => w.replies(taxis)).toHaveLength(2);
  // Talk that the restored store hears at another moment, so that its firing gets another ID.
  await w.exchange(general, crew, 'thanks for that', daily);
  worker = say('The findings.');
  const digests = w.directTo(founder).length;
  await w.moveTo(noon + DAY);
  await expect.poll(() => [w.replies(job).length, w.replies(daily).length]).toEqual([2, 3]);
  await expect.poll(() => w.directTo(founder).length).toBeGreaterThan(digests);
  await Promise.all([job, daily, taxis].map((thread) => w.atRest(thread)));
  expect([w.directTo(treasurer).length, w.replies(cancelled).length]).toEqual([1, 2]);

  const before = w.allPosts();
  await w.restore();
  await w.restart();
  for (const [thread, count] of [
    [daily, 2],
    [job, 1],
    [taxis, 1],
    [asked, 1],
    [digest, 1],
  ] as const)
    await expect.poll(async () => found(await w.atRest(thread))).toHaveLength(count);
  await Promise.all([lost, stopped, cancelled].map((thread) => w.atRest(thread)));
  await w.closeView();
  const store = await viewStore(join(w.dir, 'data'));
  await expect.poll(() => store.inputs.list([]).filter(({ kind }) => kind === 'chore')).toHaveLength(1);
  await expect.poll(() => store.unfinished.list([])).toEqual([]);
  expect([store.memories.list([]), store.agenda.list([]).length]).toEqual([[], 1]);
  await store.close();
  expect(w.postsSince(before)).toEqual([expect.stringContaining(RESTORED.promiseLost)]);
  expect(w.replies(lost)).toHaveLength(2);

  await w.moveTo(noon + 2 * DAY);
  await expect.poll(() => w.replies(daily)).toHaveLength(4);
});

test('what was cancelled or forgotten in the lost stretch stays so, however it was said', async () => {
  const timing = { settle_seconds: 0.3, watch_seconds: 0.2, amend_seconds: 0 };
  const w = await start({ config: { timing, memory: { read: true, write: true } } });
  w.model.broker = ({ question }) => {
    const last = /<last_message.*<\/last_message/s.exec(question)?.[0] ?? '';
    return last.includes('research') ? 'queue' : last.includes('drop it') ? 'cancel' : 'pass';
  };
  w.model.script = (request) => (request.body.tools.some(({ name }) => name === 'ask') ? NEVER : say('Fine.'));
  const [first, second, kept] = [
    await w.exchange(general, crew, 'follow up in 3 days'),
    await w.exchange(general, producer, 'follow up in 4 days'),
    await w.exchange(general, treasurer, 'follow up in 5 days'),
  ];
  const jobs = [await w.exchange(general, crew, 'research taxis'), await w.exchange(general, crew, 'research cabs')];
  const fact = await w.exchange(general, crew, 'remember: the dock code is nougat');
  await w.backup();

  await w.exchange(general, crew, 'cancel follow-up', first);
  await w.exchange(general, crew, 'we can drop it', jobs[0]);
  // To the restored store the question before it is unanswered, and so is the nearest thing to stop.
  for (const [person, thread] of [
    [producer, second],
    [crew, jobs[1]],
  ] as const) {
    await w.exchange(general, person, 'one more thing', thread);
    expect((await w.exchange(general, person, 'stop', thread)).reply).toMatch(/^Cancelled/);
  }
  // This ends one that the restored store never had, and must not end their other one in its place.
  const lost = await w.exchange(general, treasurer, 'follow up in 6 days');
  await w.exchange(general, treasurer, 'cancel follow-up', lost);
  await w.exchange(general, crew, 'remember: the gate code is marzipan');
  // Nor may this stop, which stopped nothing, undo the message before it.
  const dm = w.slack.directWith(founder);
  await w.exchange(dm, founder, `forget ${/m[\da-f]{8}/.exec(fact.reply!)![0]}`);
  await w.exchange(dm, founder, 'stop');
  expect((await w.exchange(general, crew, 'forget: the gate code is marzipan')).reply).toMatch(/^Forgot/);

  const before = w.allPosts();
  for (const _ of ['once', 'again']) {
    await w.restore();
    await w.restart();
    await w.finished();
    const store = await viewStore(join(w.dir, 'data'));
    expect(store.agenda.list([]).map((id) => store.followUps.require([id]).request)).toEqual([`${kept.ts}@${general}`]);
    await store.close();
    await expect.poll(() => w.stored()).not.toMatch(/marzipan|nougat/);
    expect(w.postsSince(before)).toEqual([0, 1].map(() => expect.stringContaining(RESTORED.promiseLost)));
  }
});

test('nobody is told twice of the trial or of a pause', async () => {
  const w = await start({ config: { trial: { people: ['producer'], channels: [general, production] } } });
  const dm = w.slack.directWith(founder);
  await w.exchange(dm, founder, 'pause');
  await w.backup();
  await w.exchange(dm, founder, 'resume');
  // Whichever room is caught up first, one of the two was told in the other.
  for (const [room, person] of [
    [general, crew],
    [production, treasurer],
    [production, crew],
    [general, treasurer],
  ]) {
    w.ask(room, person, 'may I?');
    await w.acknowledged();
  }
  await w.exchange(general, producer, 'between the pauses');
  await w.exchange(dm, founder, 'pause');
  const waiting = w.ask(production, producer, 'in the pause');
  await expect.poll(() => w.replies(waiting)).toHaveLength(1);
  await w.exchange(general, producer, 'help');
  const before = w.allPosts();
  expect(before.filter((post) => post.includes('on trial'))).toHaveLength(2);

  await w.restore();
  w.ask(w.slack.directWith(PEOPLE.guest), PEOPLE.guest, 'and I?', { events: [] });
  await w.restart();
  w.ask(production, producer, 'and in the pause', waiting);
  await w.acknowledged();
  await w.exchange(dm, founder, 'resume');
  await w.finished();
  const posts = w.postsSince(before);
  const counts = ['Resumed', 'Re: ', 'on trial'].map((words) => posts.filter((post) => post.includes(words)).length);
  expect([...counts, posts.length]).toEqual([1, 2, 1, 4]);
});

test('the lost stretch lasts until the restored store is started, and its repair items are filed once', async () => {
  const lists = [{ id: 'F0REPAIRS1', audience: 'team' }];
  const w = await start({ config: { lists, repairs: { list: 'F0REPAIRS1' } } });
  const list = w.slack.addList('F0REPAIRS1', 'Repairs', TASK_COLUMNS);
  await w.backup();
  // The new machine is made ready hours before the old one is stopped.
  const [data, next] = [join(w.dir, 'data'), join(w.dir, 'next')];
  await restoreBackup({ dataDir: next, directory: w.folder, clock: systemClock, onStep() {} });
  await w.moveTo(Date.now() + DAY / 8);
  await w.exchange(general, crew, 'When are taxis refunded?');
  w.sandbox.intercept('chat.postMessage', ({ respond }) => respond({ ok: false, error: 'restricted_action' }), {
    when: ({ channel }) => channel === production,
    times: Infinity,
  });
  const refused = await w.exchange(production, producer, 'When are taxis refunded?');
  const filing = async () => (await w.work(refused))?.repairs[0]?.filing;
  await expect.poll(filing).toMatchObject({ ended: { result: 'done' } });

  const before = w.allPosts();
  await w.runtime.kill();
  await w.closeView();
  rmSync(data, { recursive: true });
  renameSync(next, data);
  await w.moveTo(Date.now() + DAY / 4);
  await expect.poll(filing).toMatchObject({ ended: { result: 'already' } });
  await w.finished();
  expect([w.postsSince(before), list.ids().length]).toEqual([[], 1]);
});

test('while Slack cannot tell, an input waits, and half an answer is owned up to', async () => {
  const w = await start();
  await w.backup();
  w.model.script = ({ question }) => say(`Re: ${question}\n\n${'A long paragraph. '.repeat(400)}`);
  const second = w.hang('chat.postMessage', { lands: false, when: () => w.slack.posts(general).length === 1 });
  const cut = w.ask(general, crew, 'at length');
  await second;
  await w.restore();
  const waiting = w.ask(general, crew, 'still there?', { events: [] });
  w.model.script = blab;
  const mend = w.sandbox.intercept(
    'conversations.replies',
    ({ respond }) => respond({ ok: false, error: 'fatal_error' }),
    {
      when: (args) => args.include_all_metadata === 'true',
      times: Infinity,
    },
  );
  await w.restart();
  await expect.poll(() => w.runtime.log.split('may have been answered').length).toBeGreaterThan(4);
  expect([w.slack.posts(general).length, w.model.requests.length]).toEqual([1, 1]);
  mend();
  await Promise.all([w.atRest(cut), w.atRest(waiting)]);
  expect(w.replies(cut)).toEqual([expect.stringContaining('Re: '), expect.stringContaining(RESTORED.cutShort)]);
  expect(w.replies(waiting)).toEqual([expect.stringContaining('still there?')]);
});

test('a store of the first format is backed up as it is, and restores', async () => {
  const { threads, conversations } = JSON.parse(readFileSync('test/fixtures/store-1.json', 'utf8'));
  const old = gunzipSync(readFileSync('test/fixtures/store-1.mdb.gz'));
  const w = await start({ start: false, files: { 'data/store.mdb': old } });
  for (const conversation of conversations) w.slack.conversations.set(conversation.id, conversation);
  await w.backup();
  expect(readFileSync(join(w.dir, 'data/store.mdb')).equals(old)).toBe(true);
  const pending = ['queued', 'in_turn', 'held_for_audience', 'delivering', 'uncertain_delivery'];
  const finish = async () => {
    await w.restart();
    for (const state of pending) await w.atRest(threads[state]);
    expect(pending.map((state) => w.replies(threads[state]).length)).toEqual([2, 2, 2, 2, 2]);
  };
  await finish();
  const before = w.allPosts();
  await w.restore();
  await finish();
  expect(w.postsSince(before)).toEqual([]);
});
