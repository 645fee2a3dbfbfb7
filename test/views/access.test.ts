import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { clearanceOf } from '../../src/access/clearance.js';
import { describeOverview } from '../../src/cli/access-overview-text.js';
import { describeRoom } from '../../src/cli/access-room-text.js';
import { slackWorkspace } from '../../src/cli/access-slack.js';
import { systemClock as clock } from '../../src/clock.js';
import { openConfig } from '../../src/config/config.js';
import { addSampleTeam, PEOPLE, ROOMS } from '../../src/sandbox/sample-team.js';
import { Sandbox } from '../../src/sandbox/sandbox.js';
import { PATIENCE_MS } from '../../src/slack/inquiry.js';
import { Reader } from '../../src/sources/reader.js';
import { materialOf } from '../../src/views/access-material.js';
import { viewOverview } from '../../src/views/access-overview.js';
import { reasonsAgainst } from '../../src/views/access-reasons.js';
import { viewRoom } from '../../src/views/access-room.js';
import { takeStock } from '../../src/views/access-stock.js';
import { memoryLog, tempDir } from '../support/basics.js';

const { founder, treasurer, producer, crew, guest } = PEOPLE;
const log = memoryLog();

function configWith(changes = {}, files: Record<string, string> = { 'docs/a.md': 'Open.' }) {
  const config = {
    owner: 'founder',
    people: { founder: { slack: founder }, treasurer: { slack: treasurer }, newcomer: {} },
    labels: { finance: ['founder', 'treasurer', 'newcomer'], legal: ['newcomer'] },
    bank_details: 'finance',
    sources: [{ path: 'docs', audience: 'team' }],
    ...changes,
  };
  return openConfig(join(tempDir({ ...files, 'c.yaml': stringify(config) }), 'c.yaml'), log)();
}

function stockOf(config) {
  const reader = new Reader(clock);
  return takeStock(config, reader).finally(() => reader.close());
}

async function office(changes = {}, slackClock = clock) {
  const config = configWith(changes, { 'docs/a.md': 'Open.\n\n<!-- audience: finance -->\nClosed.' });
  const sandbox = await Sandbox.start();
  onTestFinished(() => sandbox.close());
  addSampleTeam(sandbox.workspace);
  const material = materialOf(config, await stockOf(config));
  const connect = () => slackWorkspace(sandbox.env, slackClock);
  const view = async (asked) => viewRoom({ config, workspace: await connect(), clock, log }, material, asked);
  return {
    sandbox,
    slack: sandbox.workspace,
    view,
    text: async (asked) => describeRoom(await view(asked)).join('\n'),
    overview: async () => describeOverview(await viewOverview(config.policy, material, await connect())).join('\n'),
  };
}

test('passages are counted as their own readers get them, and no name shows an account number', async () => {
  const meeting = (day, more = '') => `---\nmeeting: board\nupdated: 2026-03-0${day}\n${more}---\nAgreed.`;
  const sources = ['docs', 'docs/inner', 'empty'].map((path) => ({ path, audience: 'team' }));
  const stock = await stockOf(
    configWith(
      { sources },
      {
        'docs/heading.md': '<!-- audience: finance -->\n# Closed\n<!-- /audience -->\n\nOpen to the team.',
        'docs/inner/typo.md': '---\naudience: finanse\n---\nFor nobody.',
        'docs/GB33BUKB20201555555555.md': '<!-- /audience -->',
        'docs/board-1.md': meeting(1),
        'docs/board-2.md': meeting(2),
        'docs/board-3.md': meeting(3, 'audience: finance\n'),
        'empty/photo.png': '',
      },
    ),
  );
  expect(stock.shelves.map(({ source, labels, files }) => [source, labels.join(), files])).toEqual([
    ['docs', 'team', ['docs/board-2.md', 'docs/heading.md']],
    ['docs', 'finance,team', ['docs/board-3.md', 'docs/heading.md']],
    ['docs/inner', 'finanse,team', ['docs/inner/typo.md']],
    ['empty', 'team', []],
  ]);
  expect(stock.withheld).toMatchObject([{ file: 'docs/GB##BUKB##############.md', line: 1 }]);
  expect(stock.problems.join('\n')).toMatch(/photo\.png is skipped.*"finanse", which is not defined/s);
});

test('each reason is enough to keep its label out, and without them all it can be read', () => {
  const { policy } = configWith({ trusted_apps: ['U0TRUSTED1'] });
  const cast = [
    ...[founder, treasurer, crew].map((account) => ({ account, standing: 'member' as const })),
    ...['U0TRUSTED1', 'U0APP00001'].map((account) => ({ account, standing: 'app' as const })),
    { account: guest, standing: 'guest' as const },
    { account: 'U0OUTSIDE1', standing: 'external' as const },
  ];
  const rarely = fc.nat(4).map((one) => one === 0);
  const roomCalled = (conversation) =>
    fc.record({ conversation: fc.constant(conversation), open: rarely, shared: rarely, readers: fc.subarray(cast) });
  const labels = fc.constantFrom('team', 'finance', 'owner', 'legal', 'typo', 'conversation:B', 'conversation:A');
  const property = fc.property(
    labels,
    fc.constantFrom(...cast.filter(({ standing }) => standing !== 'app')),
    roomCalled('A'),
    roomCalled('B'),
    (label, requester, room, other) => {
      const reads = (asker, audience) => clearanceOf(policy, asker, audience, [other]).includes(label);
      const alone = { ...room, open: false, shared: false, readers: [] };
      const [reason] = reasonsAgainst(label, { policy, requester, room, elsewhere: [other], failures: new Map() });
      if (!reason) return reads(requester, room);
      if (reads(requester, room)) return false;
      if (reason.cause === 'shared') return room.shared;
      if (reason.cause === 'public_channel') return room.open && label !== 'team';
      if (reason.cause !== 'lacking') return cast.every((reader) => !reads(reader, alone));
      const named = cast.filter(({ account }) => reason.accounts.includes(account));
      const rest = { ...room, readers: room.readers.filter((reader) => !named.includes(reader)) };
      const asker = named.includes(requester) ? cast.find((reader) => reads(reader, alone)) : requester;
      return (
        named.length > 0 &&
        named.every((reader) => !reads(reader, alone) && reader.account !== 'U0TRUSTED1') &&
        (!asker || reads(asker, rest))
      );
    },
  );
  expect(fc.check(property, { numRuns: 2000 }).counterexample).toBeNull();
});

test('it names each kind of reason in words', async () => {
  const tools = { pay: { results: 'finance', write: true }, look: { results: 'team' } };
  const { slack, text } = await office({
    lists: [
      { id: 'F0LEGAL001', audience: 'legal' },
      { id: 'F0GALA0001', audience: { channel: ROOMS.gala } },
      { id: 'F0GONE0001', audience: { channel: 'C0GONE0001' } },
    ],
    mcp: { bank: { command: 'never-started', tools } },
  });
  const app = slack.addUser('U0DRIVEAP1', 'Drive\u001b[2J\nCan read', { is_bot: true });
  const outsider = slack.addUser('U0OUTSIDE1', 'Olly', { team_id: 'T0OTHER001' });
  slack.open('private', [founder, app], { name: 'with-app' });
  slack.open('private', [founder, outsider], { name: 'with-outsider' });
  slack.open('private', [founder], { name: 'shared', flags: { is_pending_ext_shared: true } });

  expect(await text({ in: 'general' })).toContain('finance is never read in a public channel');
  expect(await text({ in: 'shared' })).toContain('team is never read in a room that is shared');
  expect(await text({ in: 'with-outsider' })).toContain('Olly (outside the workspace, or unknown to Slack) lacks team');
  expect(await text({ in: 'gala' })).toContain('Gus Guest (guest) lacks team');
  expect(await text({ in: 'with-app' })).toContain('\nDrive[2J Can read (app) keeps out finance, owner,');
  expect(await text({ in: 'production' })).toMatch(/Pat Producer lacks finance\n.*with no Slack ID: newcomer/);
  expect(await text({ as: 'Casey Crew', in: 'finance' })).toMatch(/Casey Crew is not in it.*Casey Crew lacks finance/s);
  expect(await text({ as: 'newcomer' })).toMatch(/newcomer has no Slack ID.*newcomer lacks finance/s);
  const [can, cannot] = (await text({ in: 'finance' })).split('Cannot read');
  expect(can).toContain('tool bank.pay');
  expect(cannot).toContain('nobody holds legal');
  expect(cannot).toContain('Tess Treasurer (treasurer) is not in #gala');
  expect(cannot).toContain('did not list the members of channel C0GONE0001 (channel_not_found)');
  expect(cannot).toMatch(/bank\.look.*\n.*finance can be read here, and the tool's arguments may not carry it/);
});

test('it says whom the trial admits, who may DM, and what Slack makes of each person', async () => {
  const people = { founder: { slack: founder }, treasurer: { slack: treasurer }, newcomer: {}, gus: { slack: guest } };
  const { slack, view, text, overview } = await office({ people, trial: { channels: [ROOMS.finance] } });
  const asked = [
    { as: 'founder' },
    { as: 'treasurer', in: 'DM' },
    { as: 'founder', in: 'general' },
    { in: 'general' },
    { in: 'finance' },
    { in: slack.directWith(treasurer) },
  ];
  expect((await Promise.all(asked.map(view))).map(({ trial, asker }) => [trial, asker?.mayUseDirect])).toEqual([
    ['admitted', true],
    ['person', false],
    ['channel', true],
    ['channel', undefined],
    ['admitted', undefined],
    ['person', false],
  ]);
  expect(await text({ in: 'finance' })).toContain('of its members only Fran Founder (founder) (trial.people)');
  slack.changeUser(treasurer, { deleted: true });
  const all = await overview();
  expect(all).toMatch(/Tess Treasurer, deactivated.*\n.*no Slack ID.*\n.*Gus Guest, guest\) +no +no +public$/m);
  expect(all).toContain('It works for founder, in DMs, #finance.');
});

test('a person or a channel is found however it is written, and never guessed', async () => {
  const { slack, sandbox, view } = await office();
  slack.addUser('U0IMPOST01', producer);
  slack.addUser('U0IMPOST02', 'Founder');
  slack.addUser('U0FORMER01', 'Casey Crew', { deleted: true });
  slack.addUser('U0WILLA001', 'Wilhelmina');
  slack.addUser('U0TWIN0001', 'Gus Guest');
  const names = ['FOUNDER', producer, producer.toLowerCase(), 'casey  crew', 'pat.producer', 'wilhelmina'];
  const found = await Promise.all(names.map(async (as) => (await view({ as })).asker?.account));
  expect(found).toEqual([founder, producer, producer, crew, producer, 'U0WILLA001']);
  await expect(view({ as: 'Gus Guest' })).rejects.toThrow(`could be ${guest} (Gus Guest), U0TWIN0001`);
  for (const as of ['Pat', 'U0NOBODY01']) await expect(view({ as })).rejects.toThrow("nobody's ID or whole name");

  for (const written of ['#Gala', 'gala', 'c0gala0001', `https://a.slack.example/archives/${ROOMS.gala}/p1`])
    expect((await view({ in: written })).room.conversation).toBe(ROOMS.gala);
  slack.conversation(ROOMS.production).flags = { is_archived: true };
  expect((await view({ in: ROOMS.production })).room.hasAssistant).toBe(false);
  for (const written of ['production', 'galas', 'C0GONE0001', 'development'])
    await expect(view({ in: written })).rejects.toThrow('is in no such channel');
  await expect(view({ in: 'dm' })).rejects.toThrow('goes with --as');
  slack.conversation(ROOMS.general).members.pop();
  expect((await view({ in: ROOMS.general })).room.hasAssistant).toBe(false);
  expect(sandbox.calls.filter(({ method }) => !/\.(test|info|list|members|conversations)$/.test(method))).toEqual([]);

  slack.withheldScopes.add('users:read');
  await expect(view({ in: 'gala' })).rejects.toThrow('(missing_scope). Update the app');
});

test('a rate limit on any call is waited out, but not for ever', async () => {
  const waits: number[] = [];
  const { sandbox, view } = await office({}, { ...clock, after: (ms, act) => (waits.push(ms), clock.after(0, act)) });
  const asked = { as: 'Pat Producer', in: 'gala' };
  const unhindered = await view(asked);
  const limit = (method, times) =>
    sandbox.intercept(method, (call) => call.respond({}, 429, { 'retry-after': '60' }), { times });
  for (const method of new Set(sandbox.calls.map((call) => call.method))) limit(method, 1);
  expect(await view(asked)).toEqual(unhindered);

  waits.length = 0;
  limit('auth.test', Infinity);
  await expect(view(asked)).rejects.toThrow('(ratelimited)');
  expect(waits.reduce((sum, ms) => sum + ms)).toBe(PATIENCE_MS);
});
