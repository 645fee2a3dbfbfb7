import { execFileSync } from 'node:child_process';
import { chmodSync, promises as disk, readFileSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { open } from 'lmdb';
import { afterEach, expect, test, vi } from 'vitest';
import { examine, type Result } from '../../src/doctor/examine.js';
import { configuration } from '../../src/doctor/settings.js';
import { sources } from '../../src/doctor/sources.js';
import { openStore } from '../../src/persistence/lmdb.js';
import { serveOnLoopback } from '../../src/sandbox/loopback.js';
import { PEOPLE, ROOMS, TASK_LIST } from '../../src/sandbox/sample-team.js';
import { fail } from '../support/messages-api.js';
import { clinic, linesOf } from './clinic.js';

afterEach(() => vi.restoreAllMocks());

type Clinic = Awaited<ReturnType<typeof clinic>>;

const APP = 'U0DRIVEAP1';
const HONCHO = { url: 'http://127.0.0.1:1', workspace: 'sample' };

/** A store, with these rows put in unchecked. */
async function storeWith({ dataDir }: Clinic, rows: [table: string, key: string, value: unknown][] = []) {
  await (await openStore(dataDir)).close();
  const path = join(dataDir, 'store.mdb');
  const root = open({ path, encoding: 'json', maxDbs: 128 });
  for (const [name, key, value] of rows) root.openDB({ name }).putSync(key, value);
  await root.close();
  return path;
}

/** A server of this test's own that hangs up on everyone. */
async function deadHost() {
  const dead = await serveOnLoopback((request) => void request.socket.destroy());
  dead.server.unref();
  return dead.host;
}

/** Modes do not bind root, who may be running this. */
const lock = (locked) =>
  vi.spyOn(disk, 'access').mockImplementation(async (path) => {
    if (path === locked) throw Object.assign(new Error(), { code: 'EACCES' });
  });
const freeBytes = (bavail) => vi.spyOn(disk, 'statfs').mockResolvedValue(Object({ bavail, bsize: 1 }));
const addApp = (c: Clinic, room) => c.slack.join(room, c.slack.addUser(APP, 'Drive', { is_bot: true }));

/** What is broken, how, and every failure and warning that must follow: no fewer, and no others. */
// prettier-ignore
const FAULTS: [string, (c: Clinic) => unknown, ...RegExp[]][] = [
  ['a misspelt key', (c) => c.write({ 'threadwork.yaml': 'owner: a\npeple: {}\n' }), /^failed configuration: .*yaml:2: peple is not a known key => Correct that line/],
  ['a configuration that is another user\'s', (c) => lock(c.configFile), /^failed configuration: .*cannot be read by this user.* => .*chown/],
  ['a source that is not there', (c) => c.config.sources.push({ path: './gone', audience: 'team' }), /^failed configuration: .*does not exist: .*gone => Correct that line/],

  ['a .env that others can read', (c) => c.write({ '.env': 'A=1' }, 0o644), /^failed env: Other users .* => Run chmod 600 \S+\.env$/],
  ['a .env that the shell overrides', (c) => c.write({ '.env': 'SLACK_BOT_TOKEN=xoxb-newer' }), /^warning env: SLACK_BOT_TOKEN has one value .* => .*unset SLACK_BOT_TOKEN/],
  ['a .env that cannot be read', (c) => symlinkSync('.env', join(c.dir, '.env')), /^failed env: .*cannot be read \(ELOOP\)\. => .*chown/],
  ['no bot token', (c) => delete c.env.SLACK_BOT_TOKEN, /^failed slack.bot_token: SLACK_BOT_TOKEN is not set\. => Set it to the Bot User OAuth Token.*\.env$/],
  ['the tokens swapped', (c) => Object.assign(c.env, { SLACK_BOT_TOKEN: c.env.SLACK_APP_TOKEN, SLACK_APP_TOKEN: c.env.SLACK_BOT_TOKEN }),
    /^failed slack.bot_token: .*not the right kind.* => .*xoxb-/, /^failed slack.socket: .*not the right kind.* => .*xapp-/],
  ['a refused bot token', (c) => (c.env.SLACK_BOT_TOKEN = 'xoxb-old'), /^failed slack.bot_token: Slack refused .*invalid_auth.* => .*reinstall it/],
  ['no app token', (c) => delete c.env.SLACK_APP_TOKEN, /^failed slack.socket: SLACK_APP_TOKEN is not set\. => .*connections:write/],
  ['a refused app token', (c) => (c.env.SLACK_APP_TOKEN = 'xapp-old'), /^failed slack.socket: Slack refused .* => .*connections:write/],
  ['an app token without its scope', (c) => c.refuse('apps.connections.open', 'missing_scope'), /^failed slack.socket: .* => .*connections:write/],
  ['the tokens of two apps', (c) => { c.env.SLACK_APP_TOKEN = 'xapp-1-A0ANOTHER1-1-dummy'; c.alter('apps.connections.open', () => ({ ok: true, url: c.env.SLACK_API_URL!.replace('http', 'ws') })); },
    /^failed slack.socket: .*A0ANOTHER1 .*A0SANDBOX1.* => Take both tokens from the same app/],
  ["the socket's host out of reach", async (c) => { const url = `ws://${await deadHost()}/link?ticket=secret`; c.alter('apps.connections.open', () => ({ ok: true, url })); },
    /^failed slack.socket: Slack offers a link at 127.0.0.1:\d+, which .* => .*firewall/],
  ['Slack out of reach', async (c) => (c.env.SLACK_API_URL = `http://${await deadHost()}/api/`),
    /^failed slack.bot_token: .* => See that this machine can reach Slack/, /^failed slack.socket: .* => See that this machine can reach Slack/],

  ['an unbound person', (c) => (c.config.people.newcomer = {}), /^warning slack.accounts: newcomer is bound to no account.* => Set people.newcomer.slack/],
  ['an unbound owner', (c) => (c.config.people.founder = {}), /^failed slack.accounts: founder .* => Set people.founder.slack/, /^warning labels: Nobody can read the label owner/],
  ['an unknown account', (c) => (c.config.people.producer.slack = 'U0MISTYPE1'), /^failed slack.accounts: producer is bound to U0MISTYPE1, which is unknown.* => Set people.producer.slack/],
  ['an account of another organisation', (c) => (c.config.people.dj = { slack: c.slack.addUser('U0OUTSIDE1', 'Dee', { team_id: 'T0OTHER001' }) }), /^failed slack.accounts: dj .*another organisation/],
  ['a bot bound as a person', (c) => (c.config.people.drive = { slack: c.slack.addUser(APP, 'Drive', { is_bot: true }) }), /^failed slack.accounts: drive .* an app .* => .*trusted_apps/],
  ['a deactivated person', (c) => c.slack.changeUser(PEOPLE.producer, { deleted: true }), /^warning slack.accounts: producer is bound to Pat Producer, .*deactivated\. => Take producer out/],
  ['a deactivated owner', (c) => c.slack.changeUser(PEOPLE.founder, { deleted: true }), /^failed slack.accounts: founder .*deactivated/, /^warning labels: Nobody can read the label owner/],
  ['a guest', (c) => (c.config.people.gus = { slack: PEOPLE.guest }), /^warning slack.accounts: gus is a guest.* => .*team: true under people.gus/],
  ['a guest who keeps a label', (c) => { c.config.people.gus = { slack: PEOPLE.guest, team: true }; c.config.labels.finance.push('gus'); }, /^warning slack.accounts: gus is a guest, and holds finance\. => .*take them out/],
  ['a person trusted as an app', (c) => (c.config.trusted_apps = [PEOPLE.crew]), /^warning slack.accounts: U0SAMPLE04 is under trusted_apps.* => Use the app's member ID/],

  ["a source's channel that it is not in", (c) => c.slack.conversation(ROOMS.gala).members.pop(), /^failed slack.channels: It is not in C0GALA0001, .*sources\. => Type \/invite @jr there/],
  ['a forum that it is not in', (c) => c.slack.conversation(ROOMS.general).members.pop(), /^failed slack.channels: It is not in #general, .*direct_messages.forum\. => Type \/invite @jr/],
  ["a trial's and a List's channel that do not exist", (c) => { c.config.trial = { channels: ['C0NOWHERE1'] }; c.config.lists[0].audience = { channel: 'C0NOWHERE2' }; },
    /^failed slack.channels: .*C0NOWHERE1.* => .*correct the ID under trial.channels/, /^failed slack.channels: .*C0NOWHERE2.* => .*correct the ID under lists/],
  ['an archived channel', (c) => (c.slack.conversation(ROOMS.gala).flags = { is_archived: true }), /^failed slack.channels: #gala.* is archived\. => Unarchive/],
  ['no channel at all', (c) => { c.slack.conversations.clear(); c.config.sources.pop(); c.config.direct_messages = {}; }, /^warning slack.channels: It is in no channel.* => Type \/invite @jr/],
  ['thread reads refused in private channels', (c) => c.refuse('conversations.replies', 'not_allowed_token_type', ({ channel }) => channel === ROOMS.finance), /^failed slack.threads: .*a private channel \(not_allowed_token_type\).* => .*reinstall/],
  ['a thread that comes without its replies', (c) => c.alter('conversations.replies', (body) => ({ ...body, messages: body.messages.slice(0, 1) })), /^failed slack.threads: .*public channel \(no_replies/, /^failed slack.threads: .*private channel \(no_replies/],
  ['an app in a private room', (c) => addApp(c, ROOMS.finance), /^warning slack.rooms: In #finance, the app Drive keeps economics and finance material out.* => .*add U0DRIVEAP1 to trusted_apps/],
  ['a guest in a private room', (c) => c.slack.join(ROOMS.production, PEOPLE.guest), /^warning slack.rooms: In #production, the guest Gus Guest keeps economics and team .* => .*U0SAMPLE05 under people with the label economics and team: true/],
  ['a guest in a public channel', (c) => c.slack.open('public', [PEOPLE.founder, PEOPLE.guest], { name: 'lobby' }), /^warning slack.rooms: In #lobby, the guest Gus Guest keeps team material out/],
  ['a room whose members cannot be read', (c) => { c.refuse('conversations.members', 'internal_error', ({ channel }) => channel === ROOMS.general); addApp(c, ROOMS.finance); },
    /^failed slack.rooms: It could not read who is in C0GENERAL1 \(internal_error\)\. => Run doctor again/, /^warning slack.rooms: In #finance/],

  ['a List that is not shared', (c) => (c.slack.list(TASK_LIST).access = 'none'), /^failed slack.lists: F0TASKS001 cannot be opened.* => .*share it with @jr/],
  ['a List that is shared only to view', (c) => (c.slack.list(TASK_LIST).access = 'read'), /^failed slack.lists: .*only to view.* => .*let @jr.* edit/],
  ['a free plan', (c) => (c.slack.plan = 'free'), /^failed slack.lists: This workspace has no Lists.* => .*paid Slack plan/],
  ['a column setting that matches none', (c) => (c.config.lists[0].columns = { due: 'Needed by' }), /^failed slack.lists: The setting columns.due .* matches none of its columns\. => .*name or ID of one column/],
  ['a column setting of the wrong kind', (c) => (c.config.lists[0].columns = { due: 'Notes' }), /^failed slack.lists: .*must name a date column\. => /],
  ['a List with no assignee column', (c) => c.slack.list(TASK_LIST).columns.splice(2, 1), /^warning slack.lists: .* => .*set columns.assignee to/],
  ['an empty List whose columns are not given', (c) => { c.slack.list(TASK_LIST).items.clear(); c.refuse('files.info', 'file_not_found'); }, /^failed slack.lists: .*while it is empty\. => Add an item/],
  ['a List that is too long', (c) => c.alter('slackLists.items.list', () => ({ ok: true, items: Array.from({ length: 5001 }, (_, n) => ({ id: `Rec${n}` })) })), /^failed slack.lists: .*more than 5,000 items.* => Archive/],

  ['a withheld file', (c) => c.write({ 'docs/deal.md': 'Private words\n<!-- /audience -->\n' }), /^failed sources: docs\/deal.md:2 is withheld from everyone: this fence closes.* => Correct the file/],
  ['a label where none is read', (c) => c.write({ 'docs/deal.md': '# Deal\naudience: finance\n' }), /^failed sources: docs\/deal.md:2 .*<!-- audience: label --> fence\. => Correct the file/],
  ['an unreadable file', (c) => c.write({ 'docs/plan.docx': 'Private words' }), /^warning sources: docs\/plan.docx cannot be read: it is not the DOCX .* => Export it again as DOCX/],
  ['an account number in the name of such a file', (c) => c.write({ 'docs/GB82WEST12345698765432.md': '<!-- /audience -->' }), /^failed sources: docs\/GB##WEST#{14}\.md/],
  ['a meeting with a time that cannot be read', (c) => c.write({ 'docs/m.md': '---\nmeeting: kickoff\nkind: notes\nupdated: soon\n---\nPrivate words' }), /^warning sources: docs\/m.md has an "updated" that is ignored\. => Write it as/],
  ['a link in a source', (c) => symlinkSync(c.configFile, join(c.dir, 'docs/link.md')), /^warning sources: docs\/link.md is skipped.* => Put the file itself there/],
  ['a rule that matches nothing', (c) => (c.config.sources[0].rules = [{ match: 'budgets/**', audience: 'finance' }]), /^warning sources: The rule "budgets\/\*\*" matches nothing.* => .*optional: true/],
  ['a source with no document', (c) => { c.write({ 'empty/.keep': '' }); c.config.sources.push({ path: './empty', audience: 'team' }); }, /^warning sources: empty holds no document\. => Put documents in it/],

  ["an undefined label on a source", (c) => (c.config.sources[0].audience = 'teem'), /^failed labels: The source docs uses the label "teem".* => Correct its audience under sources/],
  ['an undefined label in a file', (c) => c.write({ 'docs/pay.md': '---\naudience: payroll\n---\nPrivate words' }), /^failed labels: docs\/pay.md uses the label "payroll".* => Correct it in the file/],
  ['a label in use that nobody keeps', (c) => (c.config.labels.economics = []), /^failed labels: Nobody can read the label economics.* => .*labels.economics/],
  ['an idle label whose keeper has left', (c) => { c.config.labels.stage = ['producer']; c.slack.changeUser(PEOPLE.producer, { deleted: true }); }, /^warning slack.accounts: producer/, /^warning labels: Nobody can read the label stage/],
  ['two labels that nobody holds together', (c) => { c.config.people.casey = { slack: PEOPLE.crew }; c.config.labels.stage = ['casey']; c.write({ 'finance/rig.md': '---\naudience: stage\n---\nPrivate words' }); },
    /^failed labels: Text in finance\/rig.md needs economics and stage together.* => Give one person all/],

  ['no key for the model', (c) => delete c.env.ANTHROPIC_API_KEY, /^failed model: ANTHROPIC_API_KEY is not set\. => Set it to your Anthropic API key/],
  ['a refused key', (c) => (c.env.ANTHROPIC_API_KEY = 'sk-dummy-old'), /^failed model: .*\(401 authentication_error\)\. => Set ANTHROPIC_API_KEY/],
  ['an unknown model', (c) => (c.model.script = () => fail(404, 'not_found_error')), /^failed model: .* => Correct model.id/],
  ['an empty account', (c) => (c.model.script = () => fail(402, 'billing_error')), /^failed model: .* => Add credit/],
  ['an overloaded model', (c) => (c.model.script = () => fail(529, 'overloaded_error')), /^failed model: .* => The service is busy/],
  ['a request that the model refuses', (c) => (c.model.script = () => fail(400, 'invalid_request_error', 'Private words')), /^failed model: .* => .*can call tools/],
  ['a local model out of reach', async (c) => { c.config.model = { provider: 'openai', id: 'local', price: { input: 0, output: 0 } }; c.env.OPENAI_BASE_URL = `http://${await deadHost()}/v1`; }, /^failed model: openai\/local .* => .*OPENAI_BASE_URL/],
  ['a model with no price', (c) => (c.config.model.id = 'claude-next'), /^warning model: No price is known for anthropic\/claude-next.*stand-in price\. => Set model.price/],
  ['no key for Jev', (c) => { c.config.model.choices = { provider: 'jev' }; delete c.env.TYPESAFE_API_KEY; }, /^failed jev: TYPESAFE_API_KEY is not set\. => Set it to/],
  ['a key that Jev refuses', (c) => { c.config.model.choices = { provider: 'jev' }; c.env.TYPESAFE_API_KEY = 'dummy-old'; }, /^failed jev: .* => Check TYPESAFE_API_KEY/],
  ['a Jev with no price', (c) => { c.config.model.choices = { provider: 'jev' }; c.jev.choose = () => ({ model: 'jev-9', answer: { choice: 'yes', probabilities: {} } }); }, /^warning jev: No price is known for jev\/jev-9.* => Set model.choices.price/],

  ["an MCP server's variable unset", (c) => (c.config.mcp = { crm: { command: 'crm', env: { KEY: '${CRM_KEY}' }, tools: { find: { results: 'team' } } } }), /^failed mcp: mcp.crm cannot be used until CRM_KEY is set\. => Set CRM_KEY in \S+\.env$/],
  ['an MCP tool that no room may use', (c) => (c.config.mcp = { crm: { command: 'crm', tools: { find: { results: 'finance' } } } }), /^failed mcp: mcp.crm.tools.find can never be offered.* => If the server may be sent that, write arguments: /],
  ['no key for Honcho', (c) => (c.config.memory = { read: true, honcho: HONCHO }), /^failed honcho: HONCHO_API_KEY is not set\. => Set it to/],
  ['no proof for Honcho', (c) => { c.config.memory = { write: true, honcho: HONCHO }; c.env.HONCHO_API_KEY = 'dummy'; }, /^failed honcho: .* => Run threadwork memory check/],

  ['a file in place of the data folder', (c) => c.write({ data: '' }), /^failed store: .*is a file.* => Set data_dir to a folder/],
  ['a data folder that cannot be written', (c) => lock(c.dir), /^failed store: .*cannot be written by this user \(EACCES\)\. => .*chown/],
  ['a disk that is nearly full', () => freeBytes(5 * 2 ** 20), /^warning store: Its disk has 5 MB free.* => Make room/],
  ['a full disk', () => freeBytes(0), /^failed store: Its disk has 0 MB free.* => Make room/],
  ['a store that others can read', async (c) => { await storeWith(c); chmodSync(c.dataDir, 0o755); }, /^warning store: .*open to other users.* => Run chmod -R go-rwx/],
  ['a store of a later format', (c) => storeWith(c, [['meta', 'format', 99]]), /^failed store: It was written by a later version.* => Upgrade Threadwork/],
  ['a damaged row', (c) => storeWith(c, [['works', 'w1', 'Private words'], ['cursors', 'C1', 0]]), /^warning store: It has 1 damaged row of 2, in works\..* => .*threadwork restore/],
  ['a store that is cut short', async (c) => truncateSync(await storeWith(c), 8192), /^failed store: .*its file is damaged\. => .*threadwork restore/],
  ['a lock file that is cut short', async (c) => { await storeWith(c); truncateSync(join(c.dataDir, 'owner.mdb'), 8192); }, /^failed store: .*owner.mdb is cut short.* => .*delete it/],
  ['something else in place of the store', (c) => { c.write({ 'data/store.mdb': readFileSync('package-lock.json') }); chmodSync(c.dataDir, 0o700); }, /^failed store: .*its file is damaged\. => .*threadwork restore/],
];

test.for(FAULTS)('doctor names the fix for %s', async ([, breakIt, ...expected]) => {
  const c = await clinic();
  await breakIt(c);
  const results = await c.run();
  expect(linesOf(results, 'failed', 'warning')).toEqual(expected.map((line) => expect.stringMatching(line)));
  expect(linesOf(results, 'failed', 'warning').filter((line) => !line.includes(' => '))).toEqual([]);
  expect(JSON.stringify(results)).not.toMatch(/xoxb-\w|xapp-\w|dummy|secret|Private words|private reply/);
});

test('the empty file of a first start that was killed is no fault', async () => {
  const c = await clinic();
  c.write({ 'data/store.mdb': '' });
  expect(linesOf(await c.run())).toContainEqual(expect.stringMatching(/^ok store: There is none yet/));
  await (await openStore(c.dataDir)).close();
});

test('a store of an earlier format is no fault, and is left as it is', async () => {
  const c = await clinic();
  const path = await storeWith(c, [['meta', 'format', 4]]);
  const before = [readFileSync(path).toString('base64'), statSync(path).mtimeMs];
  expect(linesOf(await c.run())).toContainEqual(expect.stringMatching(/^note store: .*the next start upgrades/));
  expect([readFileSync(path).toString('base64'), statSync(path).mtimeMs]).toEqual(before);
});

test('a variable that is empty or padded in the shell does not override the .env', async () => {
  const c = await clinic();
  c.write({ '.env': 'SLACK_BOT_TOKEN=xoxb-sandbox\nSLACK_APP_TOKEN=xapp-sandbox' });
  Object.assign(c.env, { SLACK_BOT_TOKEN: '', SLACK_APP_TOKEN: ' xapp-sandbox\r' });
  expect(linesOf(await c.run(), 'failed', 'warning', 'skipped')).toEqual([]);
});

test('a sound store is not called damaged when the process that reads it cannot start', async () => {
  const c = await clinic();
  await storeWith(c);
  vi.spyOn(process, 'execPath', 'get').mockReturnValue(join(c.dir, 'no-node'));
  expect(linesOf(await c.run(), 'failed').filter((line) => line.startsWith('failed store'))).toEqual([
    expect.stringMatching(/unexpected error \(ENOENT\)\. => Run doctor again/),
  ]);
});

test('a folder or a file that this user may not open is a matter of permissions, and of nothing else', async ({
  skip,
}) => {
  const c = await clinic();
  c.write({ 'locked/a.md': 'Private words', 'docs/locked.md': 'Private words' });
  c.config.sources.push({ path: './locked', audience: 'team' });
  c.save();
  execFileSync('chmod', ['-R', 'a+rX', c.dir]);
  for (const name of ['locked', 'docs/locked.md']) chmodSync(join(c.dir, name), 0);
  const isRoot = process.geteuid!() === 0;
  const results: Result[] = [];
  try {
    if (isRoot) process.seteuid!(65534);
    skip(await disk.readFile(c.configFile).then(() => false, Boolean), 'Only root can reach the temporary folder');
    for await (const one of examine([configuration, sources], { ...c, shell: {} })) results.push(one);
  } finally {
    if (isRoot) process.seteuid!(0);
    chmodSync(join(c.dir, 'locked'), 0o700);
  }
  expect(linesOf(results, 'failed', 'warning')).toEqual([
    expect.stringMatching(/^failed sources: locked is skipped.*EACCES.* => Let the user who runs Threadwork read it/),
    expect.stringMatching(/^failed sources: docs\/locked.md .*EACCES.* => Let the user who runs Threadwork read it/),
  ]);
});
