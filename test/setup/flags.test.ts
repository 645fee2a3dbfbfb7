import { execFileSync } from 'node:child_process';
import { chmodSync, chownSync, lstatSync, mkdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { environmentFor } from '../../src/config/env-file.js';
import { parseConfig } from '../../src/config/parse.js';
import { PEOPLE, ROOMS, TASK_LIST } from '../../src/sandbox/sample-team.js';
import { configText } from '../../src/setup/config-text.js';
import { accountOf, keysFor, SlackUser } from '../../src/setup/members.js';
import { placeFor } from '../../src/setup/place.js';
import { tempDir, writeFiles } from '../support/basics.js';
import { desk } from './desk.js';

const DOCS = { 'docs/guide.md': '# Guide\n\nDoors open at seven.' };

test('flags bind people by ID, by whole name, or by the name that another flag gives', async () => {
  const { fromFlags, config } = await desk(DOCS);
  await fromFlags({
    owner: 'boss',
    person: ['@pat.producer', `Boss=${PEOPLE.founder.toLowerCase()}`],
    label: ['Finance = boss; tess  TREASURER,'],
    teamGuest: ['Gus Guest'],
    dm: 'Team',
    list: [`https://sandbox.slack.example/lists/T0SANDBOX1/${TASK_LIST}?view_id=V1=FINANCE`],
    source: 'docs',
    audience: `https://sandbox.slack.example/archives/${ROOMS.gala}`,
  });
  expect(config()).toMatchObject({ name: 'JR', owner: 'boss', labels: { finance: ['boss', 'tess-treasurer'] } });
  expect(config()).toMatchObject({
    direct_messages: { allow: 'team' },
    lists: [{ id: TASK_LIST, audience: 'finance' }],
    sources: [{ path: './docs', audience: { channel: ROOMS.gala } }],
  });
  expect(config().people).toEqual({
    boss: { slack: PEOPLE.founder },
    'pat-producer': { slack: PEOPLE.producer },
    'tess-treasurer': { slack: PEOPLE.treasurer },
    'gus-guest': { slack: PEOPLE.guest, team: true },
  });
});

test('the word owner means the owner, whoever has taken that name, and either apostrophe will do', async () => {
  const { fromFlags, slack, config } = await desk();
  slack.addUser('U0OTHER001', 'Owner');
  slack.addUser('U0OTHER002', 'Ann O’Neil');
  await fromFlags({ label: ["hr=Owner,Ann O'Neil"] });
  expect(config().labels).toEqual({ hr: ['fran-founder', 'ann-o-neil'] });
});

test.for<[object, RegExp]>([
  [{ owner: undefined, provider: undefined, source: 'docs' }, /--owner.*\n.*--provider.*\n.*--audience/],
  [{ provider: 'openai' }, /--model/],
  [{ audience: 'team' }, /--source/],
  [{ provider: 'anthropic' }, /ANTHROPIC_API_KEY is not set/],
  [{ name: 'x'.repeat(36) }, /--name: .*35/],
  [{ owner: 'Fran' }, /--owner: Nobody.*\n.*U0SAMPLE01 Fran Founder/],
  [{ owner: 'Casey Crew' }, /name of 2 people.*\n.*U0SAMPLE04.*\n.*U0OTHER001 \[guest\]/],
  [{ owner: 'U0MISTYPE1' }, /--owner: Nobody/],
  [{ owner: 'JR' }, /is an app/],
  [{ person: ['U0GONE0001'] }, /--person: .*is deactivated/],
  [{ person: ['a=Pat Producer', 'a=Gus Guest'] }, /one name for one person/],
  [{ label: ['finance'] }, /--label: Write a label with its readers/],
  [{ label: ['Team=Pat Producer'] }, /built in/],
  [{ label: ['a=Pat Producer', 'A=Gus Guest'] }, /already/],
  [{ label: ['a=Pat Producer,lee ,morgan'] }, /--label: Commas separate people.*\n.*U0COMMA001 Lee, Morgan/],
  [{ dm: 'Lee, Morgan' }, /--dm: Commas separate people/],
  [{ label: ['a=Team'] }, /--label: Team is an audience/],
  [{ person: ['Zoe Angstrom'] }, /--person: Nobody.*\n.*U0ACCENT01 Zoë Ångström/],
  [{ teamGuest: ['Pat Producer'] }, /full member/],
  [{ dm: 'team,Gus Guest' }, /team alone/],
  [{ list: [TASK_LIST] }, /--list: Write a List with its audience/],
  [{ list: [`https://a.slack.com/lists/T1/${TASK_LIST}?view=public`] }, /with its audience/],
  [{ source: 'docs', audience: 'finance' }, /--audience: "finance" is not an audience/],
  [{ source: 'docs', audience: 'C0UNSEEN01' }, /\/invite @JR/],
  [{ source: 'dcos', audience: 'team' }, /--source: There is no folder/],
  [{ source: 'docs/guide.md', audience: 'team' }, /is a file/],
  [{ source: '.', audience: 'team' }, /own threadwork.yaml/],
  [{ source: 'docs', audience: 'team', config: 'docs/new/threadwork.yaml' }, /own threadwork.yaml/],
  [{ config: 'docs' }, /is a folder/],
  [{ config: 'docs/guide.md/threadwork.yaml' }, /cannot be written.*ENOTDIR/],
])('%j is refused with its cause, and nothing is written', async ([flags, cause]) => {
  const { fromFlags, slack, names } = await desk(DOCS);
  slack.addUser('U0OTHER001', 'Other', { is_restricted: true, profile: { display_name: 'casey crew' } });
  slack.addUser('U0OTHER002', 'U0MISTYPE1');
  slack.addUser('U0GONE0001', 'Gone Away', { deleted: true });
  const odd = { U0COMMA001: 'Lee, Morgan', U0LEE00001: 'Lee', U0MORGAN01: 'Morgan', U0TEAM0001: 'Team' };
  for (const [id, name] of Object.entries({ ...odd, U0ACCENT01: 'Zoë Ångström' })) slack.addUser(id, name);
  await expect(fromFlags(flags)).rejects.toMatchObject({
    name: 'ThreadworkError',
    message: expect.stringMatching(cause),
  });
  expect(names()).toEqual(['docs']);
});

test('a missing or refused token, and a member list that cannot be read in full, each stop it', async () => {
  const { fromFlags, sandbox, slack, names } = await desk();
  await expect(fromFlags({}, {})).rejects.toThrow(/SLACK_BOT_TOKEN is not set.*init --link/);
  await expect(fromFlags({}, { ...sandbox.env, SLACK_APP_TOKEN: 'xapp-no' })).rejects.toThrow(
    'refused SLACK_APP_TOKEN',
  );
  for (let n = 100; n < 150; n += 1) slack.addUser(`U0FILL0${n}`, `Sample ${n}`);
  sandbox.intercept('users.list', (call) => call.drop(), { when: ({ cursor }) => Boolean(cursor) });
  await expect(fromFlags()).rejects.toThrow('Slack did not answer properly');
  slack.withheldScopes.add('users:read');
  await expect(fromFlags()).rejects.toThrow('lacks a permission');
  expect(names()).toEqual([]);
});

test('a rate limit on signing in is waited out', async () => {
  const { fromFlags, sandbox, config } = await desk();
  sandbox.intercept('auth.test', (call) => call.respond({}, 429, { 'retry-after': '1' }));
  await fromFlags();
  expect(config().owner).toBe('fran-founder');
});

test('a source cannot reach the tokens or the store through a link', async () => {
  const { dir, fromFlags } = await desk({
    ...DOCS,
    'docs/tokens.txt': '',
    'shared/store/store.mdb': '',
    'shared/store/a/b.md': '',
  });
  symlinkSync(dir, join(dir, 'here'));
  symlinkSync(join(dir, 'docs/tokens.txt'), join(dir, '.env'));
  symlinkSync(join(dir, 'shared/store'), join(dir, 'data'));
  const from = (source) => fromFlags({ source, audience: 'team' });
  await expect(from('here')).rejects.toThrow('own threadwork.yaml');
  await expect(from('docs')).rejects.toThrow('own .env');
  await expect(from('shared')).rejects.toThrow('own data');
  await expect(from('shared/store/a')).rejects.toThrow("in Threadwork's data folder");
  await fromFlags();
  expect(lstatSync(join(dir, '.env')).isSymbolicLink()).toBe(true);
});

test('an existing .env gives its tokens, keeps its bytes, gains the addresses, and becomes private', async () => {
  const before = Buffer.from(
    '# café\r\nOTHER=1\r\nexport SLACK_BOT_TOKEN="xoxb-sandbox"\r\nSLACK_APP_TOKEN=xapp-sandbox',
    'latin1',
  );
  const { dir, sandbox, fromFlags } = await desk({ '.env': before });
  chmodSync(join(dir, '.env'), 0o644);
  const model = { ANTHROPIC_API_KEY: 'sk-sample', ANTHROPIC_BASE_URL: 'http://127.0.0.1:1' };
  await fromFlags({ provider: 'anthropic' }, { ...model, OPENAI_API_KEY: 'unrelated' });
  expect(readFileSync(join(dir, '.env')).subarray(0, before.length)).toEqual(before);
  expect(statSync(join(dir, '.env')).mode & 0o777).toBe(0o600);
  expect(environmentFor(join(dir, 'threadwork.yaml'), {})).toEqual({ OTHER: '1', ...sandbox.env, ...model });
});

test('git sees neither the tokens nor the store, and a .env that it tracks gets no token', async () => {
  const { dir, fromFlags, read } = await desk({ 'team/.gitignore': 'mine', 'other/.env': 'A=1' });
  const git = (...args) => execFileSync('git', args, { cwd: dir, encoding: 'utf8', env: { PATH: process.env.PATH } });
  git('init', '-q');
  await fromFlags({ config: 'team/threadwork.yaml' });
  writeFiles(dir, { 'team/data/store.mdb': '', 'team/mine': '' });
  expect(git('ls-files', '--others', '--exclude-standard', 'team').trim().split('\n')).toEqual([
    'team/.gitignore',
    'team/threadwork.schema.json',
    'team/threadwork.yaml',
  ]);
  git('add', 'other/.env');
  await expect(fromFlags({ config: 'other/threadwork.yaml' })).rejects.toThrow('tracked by git');
  expect(read('other/.env')).toBe('A=1');
});

test('only --force replaces a configuration, and it keeps every earlier one, and the store', async () => {
  const { fromFlags, read, config } = await desk({
    'threadwork.yaml': 'data_dir: ./store',
    'threadwork.yaml.bak': 'older',
  });
  await expect(fromFlags()).rejects.toThrow('--force');
  expect(await fromFlags({ force: true })).toMatch(/Only data_dir was kept.*rules/);
  expect([read('threadwork.yaml.bak'), read('threadwork.yaml.bak2')]).toEqual(['older', 'data_dir: ./store']);
  expect(config().data_dir).toBe('./store');
});

test.runIf(process.getuid?.() === 0)("run by root, it leaves another user's .env theirs", async () => {
  const { dir, fromFlags } = await desk({ '.env': 'A=1' });
  chownSync(join(dir, '.env'), 65534, 65534);
  await fromFlags();
  expect(statSync(join(dir, '.env'))).toMatchObject({ uid: 65534, gid: 65534 });
});

test('a ~ that the shell left in --config is the home folder', () => {
  const home = tempDir();
  vi.stubEnv('HOME', home);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(placeFor('~/team/threadwork.yaml').envFile).toBe(join(home, 'team/.env'));
});

test('a folder that cannot be opened is refused with its cause', async () => {
  const { dir, fromFlags } = await desk();
  // Modes do not bind root, who may be running this.
  symlinkSync('docs', join(dir, 'docs'));
  await expect(fromFlags({ source: 'docs', audience: 'team' })).rejects.toThrow('cannot be read by this user (ELOOP)');
});

test("an account number in a file's name is not printed", async () => {
  const iban = 'GB82WEST12345698765432';
  const { fromFlags } = await desk({ [`docs/${iban}.md`]: 'Paid.', [`docs/${iban}.docx`]: 'Not what it says.' });
  const shown = await fromFlags({ source: 'docs', audience: 'team' });
  expect(shown).toMatch(/GB##WEST#{14}\.md.*GB##WEST#{14}\.docx/s);
  expect(shown).not.toContain(iban);
});

test("someone's own folder named data is not taken for the store", async () => {
  const { fromFlags, config } = await desk({ 'data/notes.md': 'Notes' });
  await fromFlags({ source: 'data', audience: 'team' });
  expect(config()).toMatchObject({ data_dir: './threadwork-data', sources: [{ path: './data' }] });
});

test('if one file cannot be written, none is', async () => {
  const { dir, fromFlags, names } = await desk();
  mkdirSync(join(dir, '.git'));
  mkdirSync(join(dir, 'threadwork.schema.json'));
  await expect(fromFlags()).rejects.toThrow('is a folder');
  expect(names()).toEqual(['.git', 'threadwork.schema.json']);
});

test('whatever people and folders are called, the configuration says only what was chosen', () => {
  const odd = [
    'true',
    '007',
    '__proto__',
    'a\nowner: b',
    'a\u2028b: [',
    '\x1b[2J',
    '"#, *x',
    'İ',
    'नमस्ते',
    '𠮷'.repeat(41),
    'Sam',
    'sam',
  ];
  const name = fc.oneof(fc.constantFrom(...odd), fc.string({ unit: 'binary' }), fc.string());
  fc.assert(
    fc.property(fc.array(name, { minLength: 1, maxLength: 5 }), name, (names, folder) => {
      const accounts = names.map((real_name, n) =>
        accountOf(SlackUser.parse({ id: `U0SAMPLE0${n}`, team_id: 'T', real_name }), 'T'),
      );
      const [owner, people] = [accounts[0]!, keysFor(accounts, new Map())];
      const team = { owner, people, labels: new Map([['null', accounts]]), teamGuests: [], directMessages: [owner] };
      const audience = { id: ROOMS.gala, name: owner.name, kind: 'private' as const };
      const source = { path: `/docs/${folder}`, audience };
      const plan = {
        name: owner.name,
        team,
        model: { provider: 'offline' as const },
        hasMemory: false,
        lists: [],
        source,
      };
      const text = configText(plan, { folder: '/team', dataDir: '/team/data' });
      const { values } = parseConfig('threadwork.yaml', text);
      expect(values.labels.null!.map((key) => values.people[key]!.slack)).toEqual(accounts.map(({ id }) => id));
      expect([values.name, values.people[values.owner]!.slack, values.sources[0]!.path]).toEqual([
        owner.name,
        owner.id,
        source.path,
      ]);
      expect(accounts.map((account) => account.name).join('')).not.toMatch(/[\p{Cc}\p{Bidi_Control}\u2028]/u);
    }),
  );
});
