import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PEOPLE, ROOMS, TASK_LIST } from '../../src/sandbox/sample-team.js';
import { Cancelled, refuse } from '../../src/setup/dialogue.js';
import { terminalDialogue } from '../../src/setup/screens.js';
import { CTRL_C, desk, ENTER } from './desk.js';

const DOCS = { 'docs/guide.md': '# Guide\n\nDoors open at seven.' };

/** Someone who gives only what must be given. */
const hasty = (dir) => [
  ['be called', ENTER],
  ['xoxb-', 'xoxb-sandbox'],
  ['xapp-', 'xapp-sandbox'],
  ['Which model', ENTER],
  ['ANTHROPIC_API_KEY', 'sk-sample'],
  ['owner', 'Fran'],
  ['Who else', ENTER],
  ['label', ENTER],
  ['direct messages', ENTER],
  ['right accounts', ENTER],
  ['memory', ENTER],
  ['List', TASK_LIST],
  ['its tasks', ENTER],
  ['Another List', ENTER],
  ['folder of documents', join(dir, 'docs')],
  ['read this folder', ENTER],
  ['Use this folder of 1 file, for owner?', ENTER],
];

test('an interview with slips in it ends in the configuration that was meant', async () => {
  const { dir, slack, interview, config, read } = await desk(DOCS);
  for (let n = 100; n < 190; n += 1) slack.addUser(`U0FILL0${n}`, `Sample ${n}`);
  slack.addUser('U0SAM00001', 'Sam Lee');
  slack.addUser('U0SAM00002', 'Sam Lee');
  slack.addUser('U0GONE0001', 'Gone Away', { deleted: true });
  slack.addUser('U0DRIVE001', 'Drive App', { is_bot: true });
  slack.addUser('USLACKBOT', 'Slackbot');

  const shown = await interview([
    ['be called', "Robin & Co's"],
    ['xoxb-', 'xapp-sandbox'],
    ['xoxb-', 'xoxb-mistyped'],
    ['xoxb-', 'export SLACK_BOT_TOKEN="xoxb-sandbox"'],
    ['xapp-', 'xapp-mistyped'],
    ['xapp-', 'xapp-sandbox'],
    ['Which model', 'OpenAI'],
    ['address', 'localhost'],
    ['address', 'http://127.0.0.1:1/v1'],
    ["model's name", 'sample-model'],
    ['OPENAI_API_KEY', 'xoxb-sandbox'],
    ['OPENAI_API_KEY', ENTER],
    ['owner', 'Casey'],
    ['Who else', ENTER],
    ['label', ENTER],
    ['direct messages', ENTER],
    ['right accounts', false],
    ['owner', 'Fran'],
    ['Who else', ['U0SAM00001', 'Gus']],
    ['label', 'team'],
    ['label', 'Finance'],
    ['read finance', ['Fran', 'U0SAM00002']],
    ['label', ENTER],
    ['direct messages', 'I pick'],
    ['beside the owner', ['Tess']],
    ['is a guest', true],
    ['right accounts', true],
    ['memory', true],
    ['List', 'Gala tasks'],
    ['List', 'F0MISSING1'],
    ['Keep it anyway', ENTER],
    ['List', `https://sandbox.slack.example/lists/T0SANDBOX1/${TASK_LIST}`],
    ['its tasks', 'one channel'],
    ['Which channel', '#galla'],
    ['Which channel', '#Gala'],
    ['Another List', ENTER],
    ['folder of documents', dir],
    ['folder of documents', `'${join(dir, 'docs')}'`],
    ['read this folder', 'public'],
    ['Use this folder', false],
    ['folder of documents', join(dir, 'docs')],
    ['read this folder', 'finance'],
    ['Use this folder', true],
  ]);

  expect(config()).toEqual({
    name: "Robin & Co's",
    data_dir: './data',
    trial: { people: ['fran-founder'] },
    caps: { daily: 25 },
    owner: 'fran-founder',
    people: {
      'fran-founder': { slack: PEOPLE.founder },
      'sam-lee_u0sam00001': { slack: 'U0SAM00001' },
      'sam-lee_u0sam00002': { slack: 'U0SAM00002' },
      'gus-guest': { slack: PEOPLE.guest, team: true },
      'tess-treasurer': { slack: PEOPLE.treasurer },
    },
    labels: { finance: ['fran-founder', 'sam-lee_u0sam00002'] },
    direct_messages: { allow: ['fran-founder', 'tess-treasurer'] },
    sources: [{ path: './docs', audience: 'finance' }],
    lists: [{ id: TASK_LIST, audience: { channel: ROOMS.gala } }],
    model: { provider: 'openai', id: 'sample-model' },
    memory: { read: true, write: true },
  });
  expect(read('.env')).toMatch(
    /^SLACK_BOT_TOKEN=xoxb-sandbox\nSLACK_APP_TOKEN=xapp-sandbox\nSLACK_API_URL=\S+\nOPENAI_BASE_URL=http:\/\/127.0.0.1:1\/v1\n$/,
  );

  const manifest = JSON.parse(readFileSync('slack-manifest.json', 'utf8'));
  manifest.display_information.name = manifest.features.bot_user.display_name = "Robin & Co's";
  const link = new URL(/^https:\/\/api\.slack\.com\/apps\?new_app=1&[\w%=.-]+$/m.exec(shown)![0]);
  expect(JSON.parse(link.searchParams.get('manifest_json')!)).toEqual(manifest);

  expect(shown).toContain('Slack refused SLACK_BOT_TOKEN (invalid_auth)');
  expect(shown).toContain('Slack refused SLACK_APP_TOKEN (invalid_auth)');
  expect(shown).toContain(`${PEOPLE.guest} [guest] Gus Guest`);
  expect(shown).toContain('Make sure of Sam Lee (U0SAM00001)');
  expect(shown).toContain('The List F0MISSING1 cannot be read. Check its ID');
  expect(shown).toContain('/invite @JR in each channel where it should answer, including #gala');
  expect(shown).not.toMatch(/Gone Away|Drive App|Slackbot|U0ASSIST01|x(?:oxb|app)-[a-z]/);
});

test('pressing Enter wherever it is allowed gives nobody but the owner anything', async () => {
  const { dir, interview, config } = await desk(DOCS);
  await interview(hasty(dir));
  expect(config()).toMatchObject({
    trial: { people: ['fran-founder'] },
    direct_messages: { allow: ['fran-founder'] },
    sources: [{ audience: 'owner' }],
    lists: [{ audience: 'owner' }],
    memory: { read: false, write: false },
  });
});

test('Ctrl-C at any question leaves the folder as it was', async () => {
  const { dir, interview, names, read } = await desk({ ...DOCS, '.env': 'OTHER=1' });
  for (const [index, [question]] of hasty(dir).entries()) {
    await expect(interview([...hasty(dir).slice(0, index), [question, CTRL_C]])).rejects.toThrow(Cancelled);
    expect([names(), read('.env')]).toEqual([['.env', 'docs'], 'OTHER=1']);
  }
});

test('a configuration is replaced only on a yes, and a refused token is asked for again, with its partner', async () => {
  const { dir, sandbox, interview, read } = await desk({
    ...DOCS,
    'threadwork.yaml': 'mine',
    '.env': 'SLACK_APP_TOKEN=xapp-old',
  });
  await expect(interview([['Replace it', ENTER]])).rejects.toThrow(Cancelled);
  expect(read('threadwork.yaml')).toBe('mine');

  const shown = await interview(
    [['Replace it', true], ...hasty(dir)],
    {},
    { ...sandbox.env, SLACK_BOT_TOKEN: 'xoxb-old', SLACK_APP_TOKEN: '' },
  );
  expect(read('threadwork.yaml.bak')).toBe('mine');
  expect(read('.env')).toMatch(/^SLACK_BOT_TOKEN=xoxb-sandbox\nSLACK_APP_TOKEN=xapp-sandbox\n/);
  expect(shown).toContain('Run: unset SLACK_BOT_TOKEN');
});

test('the real prompts hide a secret, ask again, search without accents, and stop at Ctrl-C', async () => {
  const [input, output] = [new PassThrough(), new PassThrough()];
  let screen = '';
  output.on('data', (text) => (screen += text));
  const ask = terminalDialogue({ input, output }).ask!;

  const secret = ask.secret('Token', (typed) => (typed === 'xoxb-right' ? typed : refuse('Refused.')));
  input.write('xoxb-wrong\r');
  await expect.poll(() => screen).toContain('Refused.');
  input.write('xoxb-right\r');
  expect(await secret).toBe('xoxb-right');
  expect(screen).not.toContain('xoxb');

  const choices = ['Sam Lee', 'Zoë Ångström', 'Zed'].map((label) => ({ label, value: { label } }));
  const one = ask.search('Owner', choices);
  input.write('angstrom zoe\r');
  expect(await one).toEqual({ label: 'Zoë Ångström' });
  const several = ask.searchSeveral('People', choices);
  input.write('zed\t\r');
  expect(await several).toEqual([{ label: 'Zed' }]);

  const stopped = ask.confirm('Sure?', true);
  input.write('\x03');
  await expect(stopped).rejects.toThrow(Cancelled);
});
