import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ok } from '../../src/doctor/check.js';
import { examine, LIMIT_MS, type Result } from '../../src/doctor/examine.js';
import { saveProof } from '../../src/memory/proof.js';
import { SCOPES } from '../../src/sandbox/manifest.js';
import { PEOPLE, ROOMS } from '../../src/sandbox/sample-team.js';
import { BOT_USER } from '../../src/sandbox/workspace.js';
import { ManualClock } from '../support/basics.js';
import { clinic, idsOf, linesOf } from './clinic.js';

const ON_SLACK = ['scopes', 'accounts', 'channels', 'threads', 'rooms', 'lists'].map((name) => `slack.${name}`);

test('with everything switched on and sound, all passes, and nothing is changed or taken', async () => {
  const c = await clinic();
  const honcho = { url: 'http://127.0.0.1:1', workspace: 'sample' };
  Object.assign(c.config, {
    model: { provider: 'anthropic', choices: { provider: 'jev' } },
    trial: { people: ['producer'], channels: [ROOMS.general] },
    trusted_apps: [c.slack.addUser('U0DRIVEAP1', 'Drive', { is_bot: true })],
    mcp: { crm: { command: 'crm', env: { KEY: '${CRM_KEY}' }, tools: { find: { results: 'team' } } } },
    memory: { write: true, honcho },
  });
  c.slack.join(ROOMS.finance, 'U0DRIVEAP1');
  c.write({ '.env': 'CRM_KEY=dummy\nHONCHO_API_KEY=dummy\n' });
  saveProof({ ...honcho, derive: false, dream: false, summaries: false, peer_cards: false }, c.dataDir, 0);
  c.slack.say(ROOMS.general, PEOPLE.crew, `<@${BOT_USER}> This awaits the next start`);
  c.save();
  const files = readdirSync(c.dir, { recursive: true });
  const waiting = [...c.sandbox.socket.unacknowledged.keys()];

  const results = await c.run();
  expect(linesOf(results, 'failed', 'warning', 'skipped')).toEqual([]);
  expect(idsOf(results, 'ok')).toEqual(expect.arrayContaining([...ON_SLACK, 'store', 'model', 'jev', 'mcp', 'honcho']));
  expect(linesOf(results, 'note')).toEqual([
    expect.stringMatching(/^note trial: On: it works only for founder and producer, in DMs and C0GENERAL1/),
  ]);
  expect([c.model.requests.length, c.model.rejections, c.jev.choices.length]).toEqual([1, [], 1]);

  expect(c.sandbox.socket.connections).toBe(0);
  expect([...c.sandbox.socket.unacknowledged.keys()]).toEqual(waiting);
  const READS = /^(?:\/|auth\.test|apps\.connections\.open|.*\.(?:info|list|members|history|replies|conversations))$/;
  expect(c.sandbox.calls.filter(({ method }) => !READS.test(method))).toEqual([]);
  expect(readdirSync(c.dir, { recursive: true })).toEqual(files);
});

test.for(SCOPES)('without %s, that scope is the one failure', async (scope) => {
  const c = await clinic();
  c.slack.withheldScopes.add(scope);
  expect(linesOf(await c.run(), 'failed', 'warning')).toEqual([
    expect.stringMatching(`^failed slack.scopes: ${scope} is missing, so it cannot .* => .*add ${scope} under`),
  ]);
});

test('the scopes of Lists are needed only with a List', async () => {
  const c = await clinic();
  c.config.lists = [];
  c.slack.withheldScopes.add('lists:read').add('lists:write');
  expect(linesOf(await c.run(), 'failed', 'warning', 'skipped')).toEqual([]);
});

test('if Slack does not say which scopes there are, they are skipped, and one that is missed still fails', async () => {
  const c = await clinic();
  c.alter('auth.test', (body) => body);
  c.slack.withheldScopes.add('lists:read');
  const results = await c.run();
  expect(idsOf(results, 'skipped')).toEqual(['slack.scopes']);
  expect(linesOf(results, 'failed')).toEqual([expect.stringMatching(/slack.lists: .*missing_scope.* => .*reinstall/)]);
});

test('a check whose prerequisite failed is skipped, and the others are run', async () => {
  const c = await clinic();
  c.env.SLACK_BOT_TOKEN = 'xoxb-old';
  const results = await c.run();
  expect(idsOf(results, 'skipped')).toEqual([...ON_SLACK, 'labels']);
  expect(idsOf(results, 'ok')).toEqual(['configuration', 'store', 'sources', 'slack.socket', 'model']);

  c.env.SLACK_BOT_TOKEN = c.sandbox.env.SLACK_BOT_TOKEN;
  c.write({ 'threadwork.yaml': '[' });
  const unconfigured = await c.run({ live: true });
  expect(idsOf(unconfigured, 'failed')).toEqual(['configuration']);
  expect(idsOf(unconfigured, 'ok')).toEqual(['slack.bot_token', 'slack.socket']);
  expect(idsOf(unconfigured, 'skipped')).toEqual(
    expect.arrayContaining([...ON_SLACK, 'model', 'jev', 'mcp', 'honcho']),
  );
});

test('with no message to read, thread reads are skipped, and a shared room is said to be so', async () => {
  const c = await clinic();
  for (const room of c.slack.conversations.values()) room.messages = [];
  c.slack.say(ROOMS.general, PEOPLE.crew, 'has joined', { extra: { subtype: 'channel_join' } });
  c.slack.conversation(ROOMS.gala).flags = { is_ext_shared: true };
  const results = await c.run();
  expect(idsOf(results, 'skipped')).toEqual(['slack.threads']);
  expect(linesOf(results)).toContainEqual(expect.stringMatching(/^note slack.rooms: #gala has people from outside/));
});

test('silence from Slack and from the model ends in a failure of each', async () => {
  const c = await clinic();
  c.sandbox.intercept('auth.test', () => c.clock.advance(LIMIT_MS));
  c.model.script = () => new Promise(() => c.clock.advance(LIMIT_MS));
  const results = await c.run();
  expect(linesOf(results, 'failed')).toEqual([
    expect.stringMatching(/^failed slack.bot_token: .*given up after 90 seconds\. => See that the service is up/),
    expect.stringMatching(/^failed model: .*given up after 90 seconds/),
  ]);
  expect(c.clock.timers.size).toBe(0);
});

test('a rate limit is waited out', async () => {
  const c = await clinic();
  c.sandbox.intercept('users.conversations', (call) => call.respond({}, 429, { 'retry-after': '30' }));
  const running = c.run();
  await expect.poll(() => [...c.clock.timers].some(({ at }) => at === c.clock.now() + 30_000)).toBe(true);
  c.clock.advance(30_000);
  expect(linesOf(await running, 'failed', 'warning', 'skipped')).toEqual([]);
});

test('a check that throws fails alone and is not quoted, and no finding can drive a terminal', async () => {
  const checks = [
    { id: 'sms', title: 'SMS', run: () => JSON.parse('Private words') },
    { id: 'telegram', title: 'Telegram', run: () => [ok('A\u001b[2J\nname')] },
  ];
  const results: Result[] = [];
  for await (const one of examine(checks, { configFile: '', shell: {}, clock: new ManualClock() })) results.push(one);
  expect(linesOf(results)).toEqual([
    expect.stringMatching(/^failed sms: This check stopped on an unexpected error \(SyntaxError\)\. => /),
    'ok telegram: A[2J name',
  ]);
});
