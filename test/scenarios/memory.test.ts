import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ALL_MEMBERS } from '../../src/actors/memory/all-members.js';
import { BOT_USER } from '../../src/sandbox/workspace.js';
import { threadwork } from '../support/command.js';
import { HONCHO_KEY, HonchoApi } from '../support/honcho-api.js';
import { PEOPLE, ROOMS, startWorld } from '../support/world.js';

const { founder, treasurer, producer, crew, guest } = PEOPLE;
const { general, finance, production, gala } = ROOMS;
const ON = { read: true, write: true };
const IBAN = 'GB33 BUKB 2020 1555 5555 55';

const idIn = ({ reply }) => /m[\da-f]{8}/.exec(reply)![0];
const replyTo = (world) => async (room, author, text, options?) =>
  (await world.exchange(room, author, text, options)).reply;

test('an item is told, with its author and date, only where it may be read, and only while memory is on', async () => {
  const world = await startWorld();
  const ask = replyTo(world);
  expect(await ask(general, crew, 'remember: the dock code is 1111')).toContain('Memory is off');
  expect(await ask(general, crew, 'what do you remember?')).toContain('Memory is off');
  expect(await ask(general, crew, 'Remember the budget when you plan the gala')).toContain('Re: ');

  // A guest who may read team material, and cannot open #general.
  const people = { founder: { slack: founder }, treasurer: { slack: treasurer }, producer: { slack: producer } };
  world.configure({ memory: ON, people: { ...people, gus: { slack: guest, team: true } } });
  const kept = await world.exchange(general, crew, 'remember that the dock code is 4417\n&gt; and the safe is 9090');
  expect(kept.reply).toMatch(/^Remembered\. .*full member.*left out what was quoted/);
  const secret = await world.exchange(finance, treasurer, 'remember the dock fee is 8,250 (https://example.com/a_b)');
  expect(secret.reply).toContain('only to people who can read this conversation');
  await ask(general, treasurer, `remember: the dock is paid to ${IBAN}`);
  expect(world.model.requests).toHaveLength(1);

  const answer = await ask(production, producer, 'What is the dock code?');
  expect(answer).toContain('4417');
  expect(answer).toMatch(new RegExp(`memory ${idIn(kept)} \\(Casey Crew on \\d{4}-\\d\\d-\\d\\d\\)`));
  expect(answer).not.toMatch(/1111|9090|8,250|GB33/);
  expect(JSON.stringify(world.sandbox.calls)).not.toContain(ALL_MEMBERS);

  expect(await ask(gala, producer, 'What is the dock code?')).not.toContain('4417');
  expect(await ask(gala, producer, 'what do you remember')).toContain('nothing that I can tell here');
  expect(await ask(finance, treasurer, 'what do you remember about the dock')).toMatch(/GB33[^]*8,250.*a_b`\)[^]*4417/);
  world.slack.join(general, guest);
  const listed = await ask(general, guest, 'what do you remember');
  expect(listed).toContain('4417');
  expect(listed).not.toMatch(/8,250|GB33/);

  // A hidden item looks like none, even to the owner.
  expect(await ask(production, founder, `forget ${idIn(secret)}`)).toBe(`I remember no \`${idIn(secret)}\` here.`);
  expect(await ask(production, producer, `forget ${idIn(kept)}`)).toContain('Only its author or the owner');
  expect(await ask(production, crew, 'forget the dock code')).toContain('I have forgotten nothing yet');

  const thinking = world.model.hold('once more');
  const held = world.ask(production, producer, 'The dock code once more?');
  await thinking.reached;
  world.configure({ memory: { write: true } });
  thinking.release();
  await world.atRest(held);
  expect(world.model.about('once more')[0]!.passages.join()).toContain('4417');
  expect(world.replies(held).join()).toMatch(/^Re: (?![^]*4417)/);
}, 120_000);

test('forgetting takes the words out of every row, even of a turn under way, and an item follows its message', async () => {
  const world = await startWorld({ config: { memory: ON, timing: { amend_seconds: 0, watch_seconds: 0.2 } } });
  const ask = replyTo(world);
  const kept = await world.exchange(general, crew, 'remember that the van is parked behind Quillfeather Yard');
  expect(await ask(general, crew, 'Where is the van?', kept)).toContain('Quillfeather');
  const answered = await world.exchange(production, producer, 'Where is the van parked?');
  expect(await ask(finance, treasurer, 'what do you remember')).toContain('Quillfeather');
  world.model.broker = () => 'queue';
  const job = world.ask(production, producer, 'Write up where the van is parked');
  await expect.poll(() => world.replies(job).join()).toContain('Quillfeather');
  world.model.broker = () => 'pass';
  await world.restart();

  const thinking = world.model.hold('tonight');
  const held = world.ask(finance, founder, 'Where is the van tonight?');
  await thinking.reached;
  world.configure({ memory: { read: true } });
  const forgot = await ask(production, founder, 'forget that The van is parked behind quillfeather yard.');
  expect(forgot).toContain(`Forgotten: \`${idIn(kept)}\``);
  thinking.release();
  await world.atRest(held);
  expect(world.replies(held).join()).toMatch(/^Re: (?![^]*Quillfeather)/);
  await expect.poll(world.stored).not.toMatch(/quillfeather/i);
  for (const thread of [kept, answered]) {
    const shown = await threadwork(['show', thread.work.id, '--show-text', '--config', world.configFile]);
    expect(shown).toMatchObject({ status: 0, out: expect.not.stringContaining('Quillfeather') });
    await ask(thread.conversation, producer, 'And the van now?', thread);
    expect(JSON.stringify(world.model.requests.at(-1))).not.toContain('Quillfeather');
  }
  expect(await ask(general, crew, 'remember the van is blue')).toContain('`memory.write`');

  world.configure({ memory: ON });
  const typo = await world.exchange(general, crew, 'remember the caterer is Marzipan Foods');
  const told = await world.exchange(production, producer, 'Who is the caterer?');
  world.slack.change(general, typo.ts, `<@${BOT_USER}> remember the caterer is Nougat Foods`);
  await expect.poll(() => world.replies(told).at(-1)).toContain('Nougat');
  await expect.poll(world.stored).not.toContain('Marzipan');
  world.slack.conversation(general).kind = 'private';
  world.slack.leave(general, treasurer);
  world.slack.change(general, typo.ts, `<@${BOT_USER}> remember the caterer is Nougat Foods, for now`);
  await world.acknowledged();
  expect(await ask(finance, treasurer, 'what do you remember')).not.toContain('Nougat');
  expect(await ask(general, crew, 'what do you remember')).toContain('for now');
  world.slack.remove(general, typo.ts);
  await expect.poll(world.stored).not.toContain('Nougat');
  expect(await ask(general, crew, 'what do you remember')).toContain('nothing that I can tell here');
}, 120_000);

test('with Honcho, a restricted session leaves no conclusion in the shared peer, and the ledger clears what is told', async () => {
  const api = await HonchoApi.start();
  const honcho = { url: api.url, workspace: 'lantern' };
  const world = await startWorld({ config: { memory: { honcho } }, start: false });
  Object.assign(world.env, { HONCHO_API_KEY: HONCHO_KEY });
  const ask = replyTo(world);
  await world.restart();
  await ask(general, crew, 'remember the van is blue');
  await ask(general, crew, 'Where is the van?');
  world.configure({ memory: { ...ON, honcho } });
  expect(await ask(general, crew, 'remember the van is blue')).toContain('`threadwork memory check`');
  expect(api.requests).toEqual([]);
  const run = (...args) => threadwork(['memory', ...args, '--config', world.configFile], world);
  expect(await run('check')).toMatchObject({ status: 0, err: '' });

  // Honcho is down, and then carries out a create whose answer is lost.
  api.fault = () => 'down';
  const kept = await world.exchange(general, crew, 'remember the van is parked behind Quillfeather Yard');
  expect(await ask(production, producer, 'Where is the van?')).toContain('Quillfeather');
  const creates = () =>
    api.requests.filter(({ path, body }) => path.endsWith('/conclusions') && body.includes('Quill'));
  api.fault = ({ path }) => (path.endsWith('/conclusions') && creates().length === 1 ? 'lost' : undefined);
  await expect.poll(creates).toHaveLength(1);
  await world.restart();
  api.fault = () => undefined;
  const secret = await world.exchange(finance, treasurer, 'remember the van costs 8,250');
  await ask(finance, treasurer, 'Is the van worth the confidential fee?', secret);
  const apart = [['the van costs 8,250'], ['the van is parked behind Quillfeather Yard']];
  await expect.poll(() => api.held).toEqual(apart);
  api.passTime();
  expect(api.held).toEqual(apart);
  expect(creates()).toHaveLength(1);
  const shared = api.workspaceHolding('Quillfeather');
  expect(shared.card).toBeUndefined();

  // Only Honcho knows that a lorry is a van.
  api.conclude(shared, 'Seeded: the lorry fee is 9,999');
  const since = api.requests.length;
  expect(await ask(production, producer, 'Any lorry?')).toMatch(/^(?![^]*(?:9,999|8,250))[^]*Quillfeather/);
  expect(new Set(api.requests.slice(since).map(({ path }) => path))).toEqual(
    new Set([`/v3/workspaces/${shared.id}/conclusions/query`]),
  );
  shared.conclusions[0].content = 'the van is parked behind Quillfeather Yard, for 9,999';
  expect(await ask(production, producer, 'Any truck?')).not.toMatch(/9,999|Quillfeather/);
  api.fault = () => 'hang';
  expect(await ask(production, producer, 'Where is the van?')).toContain('Quillfeather');

  api.fault = () => undefined;
  world.configure({ memory: { read: true, honcho } });
  await ask(production, crew, `forget ${idIn(kept)}`);
  await expect.poll(() => api.held).toEqual([['the van costs 8,250']]);

  // The proof is for the settings that were checked.
  world.configure({ memory: { ...ON, honcho: { ...honcho, dream: true } } });
  expect(await ask(general, crew, 'remember the van is blue')).toContain('`threadwork memory check`');
  expect(world.runtime.log + readFileSync(join(world.dir, 'data/memory-check.json'), 'utf8')).not.toMatch(
    new RegExp(`Quillfeather|8,250|${HONCHO_KEY}`),
  );
}, 120_000);
