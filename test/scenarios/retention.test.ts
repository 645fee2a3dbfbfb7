import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BY_OWNER, BY_REFERENCE } from '../../src/actors/retention/tables.js';
import { viewStore } from '../../src/persistence/lmdb.js';
import { BOT_USER } from '../../src/sandbox/workspace.js';
import { threadwork } from '../support/command.js';
import { blab, say, use } from '../support/messages-api.js';
import { startTasks } from '../support/tasks.js';
import { PEOPLE, PRICE, ROOMS } from '../support/world.js';

const { founder, treasurer, producer, crew } = PEOPLE;
const { general } = ROOMS;
const DAY = 86_400_000;

test('old Works leave every table, are never answered again, and their threads can be resumed', async () => {
  const timing = { settle_seconds: 0.3, watch_seconds: 0.2, amend_seconds: 0 };
  const config = { timing, memory: { read: true, write: true } };
  const w = await startTasks({ config });
  const moveTo = (at) => (w.slack.nextTs(`${Math.floor(at / 1000)}.000000`), w.restartLater(at - Date.now()));
  const began = Date.now();
  w.play(use('follow_up', { when: 'in 90 days' }));
  const awaited = await w.exchange(general, producer, 'chase the nougat in 90 days');
  w.play(use('follow_up', { when: 'in 90 days' }));
  const called = await w.exchange(general, crew, 'chase the marzipan in 90 days');
  await w.exchange(general, crew, 'stop', called);

  w.model.broker = ({ question }) => (/<last_message.*research.*<\/last_message/s.test(question) ? 'queue' : 'pass');
  w.model.script = (request) =>
    request.body.tools.some(({ name }) => name === 'ask') ? say('Marzipan.') : blab(request);
  const talk = await w.exchange(general, crew, 'When are taxis refunded, and marzipan?');
  await w.exchange(general, crew, 'help', talk);
  const fact = await w.exchange(general, crew, 'remember: the dock code is QX-17', talk);
  const link = `https://sample.slack.com/archives/${general}/p${talk.thread.replace('.', '')}`;
  const joined = await w.exchange(general, crew, `more marzipan, as in <${link}>`);
  expect(joined.work.id).toBe(talk.work.id);
  const job = await w.exchange(general, crew, 'research marzipan');
  await expect.poll(() => w.replies(job)).toHaveLength(2);
  const card = await w.exchange(general, treasurer, 'done badges');
  await w.press(card, w.cards(general)[0], crew);
  await w.exchange(general, treasurer, `${PRICE.question} With marzipan.`);
  w.sandbox.intercept('chat.postMessage', ({ respond }) => respond({ ok: false, error: 'restricted_action' }));
  const refused = await w.exchange(general, producer, 'is there marzipan?');
  expect(refused.work.repairs).toHaveLength(1);
  const direct = await w.exchange(w.slack.directWith(founder), founder, 'marzipan for me');
  w.ask(general, crew, 'help');
  await w.exchange(general, founder, 'digest');

  // Off by default. The private part's DM goes on, and a newer thread's routing quotes the old ones.
  await moveTo(began + 2 * DAY);
  w.model.script = () => say('Fine.');
  const dm = w.slack.directWith(treasurer);
  const newer = await w.exchange(general, crew, 'When are taxis refunded?');
  expect(newer.work.choices[0]!.candidates.length).toBeGreaterThan(0);
  await w.exchange(dm, treasurer, 'And the ceiling?', { thread: w.slack.posts(dm)[0]!.ts });
  await moveTo(began + 15 * DAY);
  expect((await w.atRest(talk)).turns).toHaveLength(2);

  w.configure({ ...config, retention: { days: 14 } });
  await expect.poll(() => w.runtime.log).toContain('past the retention period');
  const stored = await w.stored();
  expect(stored).not.toMatch(/marzipan|name badges/i);
  expect(stored).toMatch(/nougat.*ceiling|ceiling.*nougat/s);
  const store = await viewStore(join(w.dir, 'data'));
  const privateWork = store.links.list([dm])[0]!.work;
  const live = [awaited.work.id, newer.work.id, privateWork];
  expect(store.works.keys([]).map(String).toSorted()).toEqual(live.toSorted());
  // Beside theirs, there is only the message that the memory follows.
  const others = BY_OWNER.flatMap((name) => store[name].keys([]).filter(([owner]) => !live.includes(String(owner))));
  expect(others.map(([, input]) => input)).toEqual([`${fact.ts}@${general}`]);
  const indexes = JSON.stringify(BY_REFERENCE.map((name) => [store[name].keys([]), store[name].list([])]));
  expect([...new Set(indexes.match(/\b[wnpgr][\da-f]{20}\b/g))].filter((id) => !live.includes(id))).toEqual([]);
  expect([store.followUps.keys([]).length, store.threadFollowUps.keys([]).length]).toEqual([1, 1]);
  await store.close();
  for (const command of [['works'], ['repairs'], ['export'], ['spend'], ['show', newer.work.id]])
    expect(await threadwork([...command, '--config', w.configFile])).toMatchObject({ status: 0, err: '' });

  // An edit of a removed message, and after a long outage new replies that only catching up can find.
  const posts = () => w.calls('chat.postMessage').length;
  const before = posts();
  w.slack.change(general, job.ts, `<@${BOT_USER}> research marzipan again`);
  await w.acknowledged();
  await w.runtime.kill();
  w.slack.nextTs(`${Math.floor((began + 20 * DAY) / 1000)}.000000`);
  w.model.script = blab;
  w.say(general, crew, 'what is the dock code?', { ...talk, events: [] });
  w.say(direct.conversation, founder, 'still there?', { ...direct, events: [] });
  await moveTo(began + 60 * DAY);
  await Promise.all([w.atRest(talk), w.atRest(direct)]);
  expect([w.replies(talk).at(-1), w.replies(direct).at(-1)]).toEqual([
    expect.stringMatching(/dock code\?.*QX-17/s),
    expect.stringContaining('still there?'),
  ]);
  expect(posts()).toBe(before + 2);
  expect(await w.stored()).not.toMatch(/marzipan/i);

  w.slack.remove(general, fact.ts);
  await expect.poll(() => w.stored()).not.toContain('QX-17');
});

test('a request that the trial turned away is never answered, nor is its author told again', async () => {
  const trial = { people: ['producer'], channels: [general] };
  const w = await startTasks({ config: { trial } });
  const moveTo = (at) => (w.slack.nextTs(`${Math.floor(at / 1000)}.000000`), w.restartLater(at - Date.now()));
  const began = Date.now();
  const turnedAway = w.ask(general, crew, 'may I?');
  await w.exchange(general, producer, 'help');
  await moveTo(began + 13 * DAY);
  const direct = w.ask(w.slack.directWith(crew), crew, 'and here?');
  await w.acknowledged();
  await moveTo(began + 15 * DAY);
  w.configure({ trial, retention: { days: 14 } });
  await expect.poll(() => w.runtime.log).toContain('past the retention period');

  // Each start reads the recent threads again, from their first message.
  w.configure({});
  await w.restart();
  await w.exchange(general, producer, 'When are taxis refunded?', turnedAway);
  await w.restart();
  await w.atRest(turnedAway);
  expect([w.replies(direct), w.replies(turnedAway)]).toEqual([
    [],
    [expect.stringContaining('on trial'), expect.stringContaining('taxis')],
  ]);
});
