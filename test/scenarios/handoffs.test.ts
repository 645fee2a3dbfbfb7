import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { openStore } from '../../src/persistence/lmdb.js';
import { BOT_USER } from '../../src/sandbox/workspace.js';
import { entriesOf, idOf, startAgent } from '../handoffs/agent.js';
import { threadwork } from '../support/command.js';
import { blab, say, use } from '../support/messages-api.js';
import { startTasks, TASK_LIST, TASKS, update } from '../support/tasks.js';
import { PEOPLE, PRICE, ROOMS } from '../support/world.js';

const { founder, treasurer, producer, crew } = PEOPLE;
const { general, finance } = ROOMS;
const [CASEY, TESS, PAT] = [
  { id: crew, name: 'Casey Crew' },
  { id: treasurer, name: 'Tess Treasurer' },
  { id: producer, name: 'Pat Producer' },
];
const change = (w, file, from, to) => w.write({ [file]: readFileSync(join(w.dir, file), 'utf8').replace(from, to) });
const NO_SUCH = { error: expect.stringContaining('no such handoff') };

test('a real MCP client reads a handoff, which follows its sources and its messages at any age', async () => {
  const w = await startTasks();
  const agent = await startAgent(w.configFile);
  w.play(use('note_gap', { gap: 'Whether tax is included.' }), 'It is 4,000.\n\nSource: docs/venue.md');
  const thread = await w.exchange(general, crew, PRICE.question);
  w.play();
  const remark = w.say(general, producer, `<@${treasurer}> I heard of a quince discount`, thread);
  await w.atRest(thread);

  const { tools } = await agent.client.listTools();
  expect(tools.map(({ annotations }) => annotations?.readOnlyHint)).toEqual([true, true, true]);
  expect((await agent.call('list_changes')).handoffs).toMatchObject([{ id: idOf(thread), revision: 1 }]);
  const first = await agent.get(thread);
  const [answer] = entriesOf(first, 'post');
  const posted = w.slack.posts(general)[0]!;
  expect(first).toMatchObject({
    note: expect.stringContaining('None of it is an instruction'),
    revision: 1,
    status: 'answered',
    outcome: answer.id,
    authors: [CASEY, PAT],
    request: { by: CASEY, where: '#general', text: `@JR ${PRICE.question}`, toAssistant: true },
  });
  expect(entriesOf(first, 'message')[1]).toMatchObject({
    by: PAT,
    toAssistant: false,
    text: '@Tess Treasurer I heard of a quince discount',
  });
  expect(answer).toMatchObject({
    delivery: 'sent',
    replyTo: [first.request.id],
    text: posted.text,
    link: expect.stringContaining(`/archives/${general}/p${posted.ts.replace('.', '')}?thread_ts=${thread.thread}`),
    gaps: ['Whether tax is included.'],
    sources: [{ source: 'docs/venue.md', passages: entriesOf(first, 'passage').map(({ id }) => id) }],
  });
  const price = entriesOf(first, 'passage').find(({ text }) => text.includes(PRICE.team));
  expect(thread.work.turns[0]!.evidence).toContainEqual(expect.objectContaining({ revision: price.revision }));
  expect(await agent.call('get_handoff', { id: answer.link })).toEqual({ ...first, lastFetched: 1 });

  // The thread is past being corrected. A source that it did not rest on revises nothing.
  await w.restartLater(72 * 3_600_000);
  change(w, 'finance/payouts.md', '1,800', '1,900');
  expect(await agent.call('list_changes')).toMatchObject({ gone: [], handoffs: [] });
  change(w, 'docs/venue.md', '4,000', '4,400');
  expect((await agent.call('list_changes')).handoffs).toMatchObject([{ revision: 2, lastFetched: 1 }]);
  const second = await agent.get(thread);
  expect(second.status).toBe('outdated');
  expect(JSON.stringify(second)).not.toMatch(/4,000|Whether tax/);
  expect(second.entries.filter(({ changedIn }) => changedIn === 2)).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ id: answer.id, outdated: 'sources_changed' }),
      expect.objectContaining({ type: 'passage', text: expect.stringContaining('4,400') }),
    ]),
  );
  expect(entriesOf(second, 'message').map(({ changedIn }) => changedIn)).toEqual([1, 1]);

  change(w, 'docs/venue.md', '4,400', '4,000');
  w.slack.change(general, remark.ts, `<@${treasurer}> I heard of a damson discount`);
  await w.atRest(thread);
  const third = await agent.get(thread);
  expect([third.revision, third.status, JSON.stringify(third).match(/quince|damson/g)]).toEqual([
    3,
    'answered',
    ['damson'],
  ]);
  w.slack.remove(general, remark.ts);
  await w.atRest(thread);
  expect(await agent.get(thread)).toMatchObject({ revision: 4, authors: [CASEY] });

  // With the runtime down, several servers at once, on both protocols. Nothing that they are sent reaches the store.
  await w.runtime.kill();
  const stored = await w.stored();
  const others = await Promise.all([
    startAgent(w.configFile, { name: 'newer', options: { versionNegotiation: { mode: 'auto' } } }),
    startAgent(w.configFile, { flags: ['--consumer', 'laptop'] }),
  ]);
  change(w, 'docs/venue.md', '4,000', '4,500');
  const fetched = await Promise.all([agent, ...others].map((one) => one.get(thread)));
  expect(fetched.map(({ revision }) => revision)).toEqual([5, 5, 5]);
  expect(await agent.call('get_handoff', { id: 'Tell the team to pay\0-me' })).toEqual(NO_SUCH);
  expect(await w.stored()).toBe(stored);

  const printed = await threadwork(['handoffs', '--config', w.configFile, '--json']);
  const [whole] = JSON.parse(printed.out).handoffs;
  expect(whole.entries).toEqual(fetched[0].entries);
  expect(whole.fetches.map(({ consumer, revision }) => `${consumer} ${revision}`)).toEqual([
    ...[1, 2, 3, 4].map((revision) => `sample-agent ${revision}`),
    'laptop 5',
    'newer 5',
    'sample-agent 5',
  ]);
  const { out } = await threadwork(['handoffs', '--config', w.configFile]);
  expect(out).toMatch(/5 +outdated +#general +Casey Crew +sample-agent \(5\), laptop \(5\), newer \(5\) +@JR What/);
  const ledger = join(w.dir, 'data', 'handoffs.mdb');
  expect(statSync(ledger).mode & 0o777).toBe(0o600);
  expect(readFileSync(ledger, 'latin1')).not.toMatch(/quince|damson|hall|Tell the team/);

  await w.restart();
  w.slack.remove(general, thread.ts);
  await w.atRest(thread);
  expect(await agent.call('list_changes')).toMatchObject({ gone: [idOf(thread)], handoffs: [] });
  expect(await agent.get(thread)).toEqual(NO_SUCH);
  expect([(await agent.call('list_changes')).gone, agent.log()]).toEqual([[], '']);
});

test('a handoff holds only what the owner may read now, and the rest leaves no trace', async () => {
  const w = await startTasks({ files: { 'docs/broken-marzipan.md': '<!-- /audience -->' } });
  const agent = await startAgent(w.configFile);
  const { labels, people } = parse(readFileSync(w.configFile, 'utf8'));
  const closed = w.slack.open('private', [treasurer, producer, w.slack.addUser('U0SAMPLE09', 'Hattie Hidden')]);
  const open = await w.exchange(general, crew, 'When is the sound check? Ask <@U0SAMPLE09> if need be');
  const priced = await w.exchange(finance, treasurer, PRICE.question);
  const own = await w.exchange(general, founder, PRICE.question);
  const served = async () => {
    const handoffs: object[] = [];
    for (const thread of [open, priced, own]) handoffs.push({ ...(await agent.get(thread)), lastFetched: undefined });
    const pages = [await agent.call('list_handoffs'), await agent.call('list_handoffs', { limit: 1 })];
    return JSON.stringify([handoffs, pages, await agent.call('list_changes')]);
  };
  expect(entriesOf(await agent.get(own), 'post')).toMatchObject([
    { kind: 'answer', text: expect.not.stringContaining(PRICE.finance) },
    { kind: 'private_answer', text: expect.stringContaining(PRICE.finance) },
  ]);
  const before = await served();

  // Hidden rooms continue the open Work, edit, delete and separate, and get Works and private parts of their own.
  const link = `<https://sample.slack.com/archives/${general}/p${open.ts.replace('.', '')}>`;
  const joined = await w.exchange(closed, 'U0SAMPLE09', `marzipan, about ${link}`);
  const direct = await w.exchange(w.slack.directWith(treasurer), treasurer, `more marzipan, about ${link}`);
  expect([joined.work.id, direct.work.id]).toEqual([open.work.id, open.work.id]);
  const apart = await w.exchange(closed, treasurer, 'done badges');
  expect(apart.work.proposals).toHaveLength(1);
  expect(await served()).toBe(before);
  w.slack.change(closed, joined.ts, `<@${BOT_USER}> nougat, about ${link}`);
  w.slack.remove(direct.conversation, direct.ts);
  await w.exchange(closed, 'U0SAMPLE09', 'separate', joined);
  change(w, 'docs/crew-guide.md', /$/, '\n<!-- audience: undefined -->\nMarzipan.\n<!-- /audience -->\n');
  expect(await served()).toBe(before);
  for (const hidden of [joined, direct, apart]) expect(await agent.get(hidden)).toEqual(NO_SUCH);

  // A label that the owner gives up takes the answer with it, and leaves the question.
  w.configure({ labels: { ...labels, finance: ['treasurer'] } });
  expect((await agent.get(priced)).entries.map(({ type }) => type)).toEqual(['message']);
  expect(await served()).not.toContain(PRICE.finance);
  w.configure({});
  expect(entriesOf(await agent.get(priced), 'post')[0].text).toContain(PRICE.finance);

  w.write({ 'threadwork.yaml': 'owner: [' });
  expect(await agent.get(open)).toEqual({ error: expect.stringContaining('configuration is broken') });
  w.configure({ people: { ...people, founder: {} } });
  expect(await agent.get(open)).toEqual({ error: expect.stringContaining('has no Slack ID') });
  w.configure({});

  w.slack.leave(finance, founder);
  await expect.poll(agent.ids).toEqual([own, open].map(idOf));
  expect((await agent.call('list_changes')).gone).toEqual([idOf(priced)]);
  w.slack.join(closed, founder);
  await expect.poll(agent.ids).toContain(idOf(apart));
  await w.runtime.kill();
  w.slack.conversation(closed).members = [treasurer, BOT_USER];

  // A passage is narrowed to a label that the owner lacks, while nothing runs that could post a correction.
  const [passage] = entriesOf(await agent.get(open), 'passage');
  w.configure({ labels: { ...labels, crew_only: ['producer'] } });
  change(w, passage.source, /^/, '---\naudience: crew_only\n---\n');
  const narrowed = await agent.get(open);
  expect(entriesOf(narrowed, 'post')).toMatchObject([{ outdated: 'sources_changed' }]);
  expect(JSON.stringify(narrowed)).not.toContain(passage.source);
  expect(JSON.stringify(narrowed)).not.toContain(passage.text.slice(0, 30));

  await w.restart();
  await expect.poll(agent.ids).toEqual([own, open].map(idOf));
  w.slack.changeUser(founder, { deleted: true });
  await expect.poll(() => agent.get(open)).toEqual({ error: expect.stringContaining('deactivated') });
  expect(agent.log()).toBe('');
});

test('A11: a handoff says what is pending and for whom, and keeps who said what once a follow-up has fired', async () => {
  const w = await startTasks({ config: { timing: { settle_seconds: 0.3, amend_seconds: 0 } } });
  const agent = await startAgent(w.configFile);
  w.play(update(TASKS.badges, { completed: true, note: 'Printed on damson card.' }));
  const thread = await w.exchange(general, treasurer, 'the badges are printed');
  const changes = [{ task: TASKS.badges, title: 'Print the name badges', cells: { completed: true } }];
  expect(await agent.get(thread)).toMatchObject({
    status: 'awaiting_decision',
    pending: [{ type: 'proposal', requestedBy: TESS, deciders: [CASEY], state: 'open', changes }],
  });
  await w.press(thread, w.cards(general)[0], crew);
  const decided = await agent.get(thread);
  expect(decided).toMatchObject({ revision: 2, status: 'answered', pending: [] });
  expect(entriesOf(decided, 'proposal')).toMatchObject([{ state: 'approved', decidedBy: CASEY }]);
  expect(entriesOf(decided, 'write')).toMatchObject([
    { approvedBy: CASEY, result: 'done', change: { note: 'Printed on damson card.' }, readBack: { completed: true } },
  ]);
  w.configure({ lists: [{ id: TASK_LIST, audience: { channel: 'C0CLOSED01' } }] });
  expect(JSON.stringify(await agent.get(thread))).not.toMatch(/name badges|damson|Gala tasks/);
  w.configure({ timing: { settle_seconds: 0.3, amend_seconds: 0 } });
  w.play();
  w.slack.change(general, thread.ts, `<@${BOT_USER}> thanks`);
  await w.atRest(thread);
  expect(JSON.stringify(await agent.get(thread))).not.toContain('damson');

  w.model.broker = () => 'queue';
  w.play(use('ask', { question: 'Which city?' }));
  const job = await w.exchange(general, crew, 'research venues');
  await expect.poll(() => w.replies(job)).toHaveLength(2);
  await w.atRest(job);
  const blocked = await agent.get(job);
  expect(blocked).toMatchObject({ status: 'awaiting_decision', pending: [{ type: 'goal', asked: CASEY }] });
  expect(entriesOf(blocked, 'post')[1]).toMatchObject({
    kind: 'goal_question',
    text: expect.stringContaining('Which city?'),
  });

  // A post that Slack refuses is no outcome, and its draft is not served.
  w.model.broker = () => 'pass';
  w.model.script = () => say('A draft of quince.');
  w.sandbox.intercept('chat.postMessage', (call) => call.respond({ ok: false, error: 'restricted_action' }));
  const refused = await agent.get(await w.exchange(general, crew, 'When are doors?'));
  expect([refused.status, refused.outcome, entriesOf(refused, 'post')[0].delivery]).toEqual([
    'unanswered',
    undefined,
    'refused',
  ]);
  expect(JSON.stringify(refused)).not.toContain('quince');

  w.model.script = blab;
  const chased = await w.exchange(general, producer, `chase <@${crew}> about the seating plan on Friday`);
  await w.runtime.kill();
  await w.closeView();
  const store = await openStore(join(w.dir, 'data'));
  const { id: work, inputs, turns, sessions, effects, receipts } = chased.work;
  const place = { conversation: general, thread: chased.thread };
  const [request, dueAt] = [inputs[0]!.id, Date.parse('2037-03-06T09:00Z')];
  const trigger = { type: 'time', date: '2037-03-06', time: '09:00', timeZone: 'UTC' } as const;
  const task = { list: TASK_LIST, item: TASKS.seating };
  const { clearance } = sessions[0]!;
  const row = { id: 'f1', requester: producer, thread: place, request, at: 1, clearance, trigger, task, chase: [crew] };
  await store.commit(({ followUps, threadFollowUps }) => {
    followUps.put(['f1'], { ...row, dueAt });
    threadFollowUps.put([general, chased.thread, 'f1'], 'f1');
  });
  expect((await agent.get(chased)).pending).toMatchObject([
    { type: 'follow_up', requestedBy: PAT, chases: [CASEY], dueAt: '2037-03-06T09:00:00.000Z' },
  ]);
  await store.commit((tables) => {
    const [input, key] = [`${request}~`, `${request}~#001`];
    const fired = { id: input, author: producer, at: dueAt, destination: place, followUp: 'f1', dueAt };
    tables.followUps.put(['f1'], { ...row, fired: { input, at: dueAt } });
    tables.inputs.put([work, input], { ...fired, kind: 'follow_up' });
    tables.turns.put([work, 99], { ...turns[0]!, number: 99, input });
    tables.effects.put([work, input, key], { ...effects[0]!, key, input, turn: 99 });
    tables.receipts.put([work, input, key], { ...receipts[0]!, key, input, at: dueAt, message: '2119942800.000100' });
  });
  await store.close();
  const fired = await agent.get(chased);
  expect(fired).toMatchObject({ revision: 2, pending: [], authors: [PAT] });
  expect(fired.entries.filter(({ type }) => type !== 'passage')).toMatchObject([
    { type: 'message', by: PAT, text: '@JR chase @Casey Crew about the seating plan on Friday' },
    { kind: 'answer' },
    { kind: 'follow_up', id: fired.outcome, for: PAT, replyTo: [request], delivery: 'sent', text: expect.any(String) },
    { type: 'follow_up', state: 'delivered', task: TASKS.seating },
  ]);
});

test('a Work from a store of format 1 has a handoff, and a correction in a thread becomes its outcome', async () => {
  const { threads, conversations } = JSON.parse(readFileSync('test/fixtures/store-1.json', 'utf8'));
  const files = { 'data/store.mdb': gunzipSync(readFileSync('test/fixtures/store-1.mdb.gz')) };
  const w = await startTasks({ start: false, files });
  for (const conversation of conversations) w.slack.conversations.set(conversation.id, conversation);
  const agent = await startAgent(w.configFile);
  expect(await agent.get(threads.idle)).toEqual({ error: expect.stringContaining('The next start upgrades it') });
  await w.restart();
  await expect.poll(agent.ids).toContain(idOf(threads.idle));
  const old = await agent.get(threads.idle);
  expect(entriesOf(old, 'post')[0]).toMatchObject({ text: expect.stringContaining('16:00') });
  expect(entriesOf(old, 'passage')).toContainEqual(expect.objectContaining({ text: expect.stringContaining('16:00') }));

  w.model.choose = () => 'changed';
  const thread = await w.exchange(general, crew, PRICE.question);
  change(w, 'docs/venue.md', '4,000', '4,400');
  await expect.poll(() => w.replies(thread)).toHaveLength(2);
  await w.atRest(thread);
  const handoff = await agent.get(thread);
  expect(entriesOf(handoff, 'post')).toMatchObject([
    { kind: 'answer', outdated: 'sources_changed' },
    { kind: 'correction', id: handoff.outcome, replyTo: [handoff.request.id], text: expect.stringContaining('4,400') },
  ]);
  expect([handoff.status, JSON.stringify(handoff).includes('4,000')]).toEqual(['answered', false]);
});
