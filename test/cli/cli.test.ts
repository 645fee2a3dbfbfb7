import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempDir } from '../support/basics.js';
import { threadwork } from '../support/command.js';
import { API_KEY, MessagesApi, say } from '../support/messages-api.js';
import { PEOPLE, PRICE, ROOMS, startWorld } from '../support/world.js';

const SAMPLE = ['--config', 'sample/threadwork.yaml'];

test.each([
  [{ SLACK_BOT_TOKEN: '' }, 'SLACK_BOT_TOKEN is not set'],
  [{ SLACK_APP_TOKEN: 'xoxb-swapped' }, 'SLACK_APP_TOKEN is not the right kind'],
  [{ ANTHROPIC_API_KEY: '' }, 'ANTHROPIC_API_KEY is not set'],
  [{ SLACK_BOT_TOKEN: 'xoxb-wrong' }, 'Slack refused SLACK_BOT_TOKEN'],
  [{ SLACK_APP_TOKEN: 'xapp-wrong' }, 'Slack refused SLACK_APP_TOKEN'],
])('start stops with one line, given %j', async (changes, message) => {
  const w = await startWorld({ start: false });
  const env = { ...w.env, ...changes };
  const { status, err } = await threadwork(['start', '--config', w.configFile], { env });
  expect([status, err.trim().split('\n')]).toEqual([1, [expect.stringContaining(message)]]);
  expect(err).not.toMatch(/wrong|swapped/);
});

test('start stops on a bad configuration, naming the key and the line', async () => {
  const file = join(tempDir({ 'c.yaml': 'owner: a\npeeple: {}' }), 'c.yaml');
  expect(await threadwork(['start', '--config', file])).toMatchObject({
    status: 1,
    err: `threadwork: ${file}:2: peeple is not a known key\n`,
  });
});

test('a second process on the same data is refused, and the first goes on', async () => {
  const w = await startWorld();
  const second = await threadwork(['start', '--config', w.configFile], { env: w.env });
  expect(second).toMatchObject({ status: 1, err: expect.stringContaining('is in use by process') });
  expect((await w.exchange(ROOMS.general, PEOPLE.crew, 'ping')).replies).toHaveLength(1);
});

test('search prints one array for each line, with what that person may read', async () => {
  const as = (person) =>
    threadwork(['search', ...SAMPLE, '--as', person, '--json'], { stdin: 'band payout\r\n\r\ndrummer' });
  const [payout, empty, drummer] = (await as('Producer')).out
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(payout[0]).toEqual({
    source: 'finance/payouts.md',
    heading: 'Spring Gala payouts > Band payout',
    text: expect.stringContaining('1,800'),
  });
  expect([empty, drummer.length]).toEqual([[], 1]);
  expect(JSON.stringify(payout)).not.toContain('GB33');
  expect((await as('treasurer')).out).toContain('GB33');
  expect(await as('nobody')).toMatchObject({
    status: 1,
    err: expect.stringContaining('It lists: founder, treasurer, producer'),
  });
});

test('the tour shows its five scenes, and the finance figure in a room only in the first', async () => {
  const { status, out, err } = await threadwork(['demo', '--tour']);
  const scenes = out.split(/^\d\. /m).slice(1);
  expect([status, err]).toEqual([0, '']);
  const holdFinance = (part) =>
    scenes.map((scene) => scene.split('JR by direct message')[part]?.includes(PRICE.finance));
  expect(holdFinance(0)).toEqual([true, false, false, false, false]);
  expect(holdFinance(1)).toEqual([undefined, true, true, undefined, undefined]);
  expect(scenes[2]).toContain('Held and never sent');
  expect(scenes[3]).toMatch(/Replies in the thread: 1\. .*not sent again: 1\..*Turn 2, in session 1/s);
  expect(scenes[4]).toMatch(
    /badges" is ticked.*\[Approve\] \[Reject\].*Tess Treasurer alone.*sheet" is not ticked.*approved by Pat Producer.*sheet" is ticked/s,
  );
});

test('demo --ask ends when the Work waits for a review, and shows the card where it went', async () => {
  const { status, out } = await threadwork(['demo', '--ask', 'done badges', '--as', 'producer', '--in', 'production']);
  expect([status, out]).toEqual([
    0,
    expect.stringMatching(/direct message to Casey Crew\n  @Casey Crew.*\[Approve\]/s),
  ]);
});

test('demo --ask answers from a folder of one’s own, and reports what it withheld', async () => {
  const dir = tempDir({ 'notes/wifi.md': 'The wifi is called Lantern.', 'notes/bad.md': '<!-- /audience -->' });
  const { out, err } = await threadwork(['demo', '--sources', join(dir, 'notes'), '--ask', 'What is the wifi called?']);
  expect(out).toMatch(/quoting.*called Lantern.*Source: notes\/wifi\.md/s);
  expect(err).toContain('notes/bad.md:1 is withheld');
});

test('demo --provider anthropic uses the model, as that person in that room', async () => {
  const api = await MessagesApi.start();
  api.script = ({ raw }) => say(raw.includes(PRICE.finance) ? 'Told.' : 'Not told.');
  const args = ['demo', '--provider', 'anthropic', '--ask', PRICE.question, '--as', 'treasurer', '--in', '#finance'];
  expect((await threadwork(args, { env: { ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: api.url } })).out).toContain(
    '  Told.',
  );
});

test.each([
  [['--ask', 'hi', '--as', 'nobody'], '--as must be one of: founder'],
  [['--ask', 'hi', '--as', 'crew', '--in', 'finance'], 'crew is not in #finance'],
  [['--sources', 'no/such/folder'], 'no/such/folder, which does not exist'],
  [['--in', 'finance'], 'go with --ask'],
  [['--tour', '--ask', 'hi'], 'cannot be used with'],
  [['--port', '70000'], 'must be 1 to 65535'],
])('demo %j says what is wrong', async (args, message) => {
  expect(await threadwork(['demo', ...args])).toMatchObject({ status: 1, err: expect.stringContaining(message) });
});
