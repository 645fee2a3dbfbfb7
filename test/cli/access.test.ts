import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { threadwork } from '../support/command.js';
import { PEOPLE, PRICE, ROOMS, startWorld } from '../support/world.js';

const { founder, treasurer, producer, guest } = PEOPLE;
const SOURCE_TEXT = new RegExp([PRICE.team, PRICE.finance, 'GB33', 'Band payout'].join('|'));

test('access agrees with what a real turn records, and with the tools that it is offered', async () => {
  const tools = { calendar: { results: 'team' }, payouts: { results: 'finance', arguments: ['economics'] } };
  const mcp = { office: { command: process.execPath, args: [resolve('test/support/mcp-server.mjs')], tools } };
  const w = await startWorld({ config: { mcp, memory: { read: true }, trusted_apps: ['U0TRUSTED1'] } });
  const app = (account) => w.slack.addUser(account, 'An app', { is_bot: true });
  // The token comes from the .env, and the app-level one is not needed.
  w.write({ '.env': `SLACK_BOT_TOKEN=${w.env.SLACK_BOT_TOKEN}\nSLACK_API_URL=${w.env.SLACK_API_URL}\n` });
  const cases = [
    [treasurer, ROOMS.general],
    [guest, ROOMS.gala],
    [treasurer, w.slack.open('private', [founder, treasurer, app('U0TRUSTED1')])],
    [producer, w.slack.open('private', [founder, producer, app('U0OTHERAP1')])],
    [founder, w.slack.open('private', [founder], { flags: { is_ext_shared: true } })],
    [founder, 'dm'],
  ] as const;

  const [clearances, shown] = [new Set(), new Set()];
  for (const [author, place] of cases) {
    const conversation = place === 'dm' ? w.slack.directWith(author) : place;
    const { work } = await w.exchange(conversation, author, `${PRICE.question} And the band payout, and catering?`);
    const { out, err } = await threadwork(
      ['access', '--config', w.configFile, '--as', author, '--in', place, '--json'],
      {
        env: { SLACK_API_URL: w.env.SLACK_API_URL },
      },
    );
    expect([err, SOURCE_TEXT.test(out)]).toEqual(['', false]);
    const { clearance, room, material } = JSON.parse(out.replace('conversation:dm', `conversation:${conversation}`));
    const [{ audience, evidence }] = work.turns;
    const recorded = work.sessions[0]!.clearance;
    expect(clearance.toSorted()).toEqual(recorded);
    expect(room).toMatchObject({ open: audience.open, shared: audience.shared, readers: audience.readers });

    const readable = material.filter((one) => one.readable);
    const shelves = readable.flatMap(({ files = [], labels }) => files.map((file) => [file, labels.join()].join(' ')));
    const used = evidence.map(({ source, labels }) => [source, labels.join()].join(' '));
    expect(shelves).toEqual(expect.arrayContaining(used));
    for (const passage of used) shown.add(passage);
    const request = w.model.requests.find(({ raw }) => raw.includes('And the band payout'))!;
    expect(readable.filter(({ kind }) => kind === 'tool').map(({ name }) => name.replace('.', '__'))).toEqual(
      request.body.tools.map(({ name }) => name).filter((name) => name.startsWith('office')),
    );
    w.model.requests.length = 0;
    clearances.add(recorded.filter((label) => label !== `conversation:${conversation}`).join());
  }
  // The guest's room and the shared one both come down to `public`. Every other case is a clearance of its own.
  expect(clearances.size).toBe(cases.length - 1);
  expect(shown).toContain('finance/payouts.md economics,finance');
});

test('with no token, or a bad one, the overview says what it assumes; a channel needs Slack', async () => {
  const w = await startWorld({ start: false, files: { 'docs/bad.md': 'Hidden words <!-- /audience -->' } });
  const run = (args, env = {}) =>
    threadwork(['access', '--config', w.configFile, ...args], { env: { SLACK_API_URL: w.env.SLACK_API_URL, ...env } });

  const { status, out } = await run([]);
  expect(status).toBe(0);
  expect(out).toMatch(/^SLACK_BOT_TOKEN is not set.*\nIt assumes that each account is an active full member/);
  expect(out).toMatch(/^docs +finance \+ team +1 file, 1 passage +founder, treasurer$/m);
  expect(out).toMatch(/Withheld from everyone.*\n {2}docs\/bad\.md:1: /);
  expect([SOURCE_TEXT.test(out), out.includes('Hidden words')]).toEqual([false, false]);
  expect((await run(['--as', '@Producer'])).out).toMatch(/producer lacks finance.*not known without Slack/s);
  expect(await run(['--in', 'finance'])).toMatchObject({
    status: 1,
    err: expect.stringContaining('Set SLACK_BOT_TOKEN'),
  });

  const bad = { SLACK_BOT_TOKEN: 'xoxb-wrong' };
  expect((await run([], bad)).out).toMatch(/^Slack refused SLACK_BOT_TOKEN.*configuration alone/);
  expect(await run(['--as', 'founder'], bad)).toMatchObject({ status: 1, out: '' });
});
