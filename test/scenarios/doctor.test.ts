import { join } from 'node:path';
import { expect, test } from 'vitest';
import { threadwork } from '../support/command.js';
import { PEOPLE, PRICE, ROOMS, startWorld } from '../support/world.js';

test('doctor --live runs beside the runtime, which keeps its link and takes no notice', async () => {
  const w = await startWorld();
  await w.exchange(ROOMS.finance, PEOPLE.treasurer, PRICE.question);
  const works = () => threadwork(['works', '--config', w.configFile, '--json']);
  const before = await works();

  const { status, out, err } = await threadwork(['doctor', '--live', '--json', '--config', w.configFile], {
    env: w.env,
  });
  expect([status, err]).toEqual([0, '']);
  const report = JSON.parse(out);
  expect(report).toMatchObject({ ok: true, counts: { failed: 0, skipped: 0, unsettled: 4 } });
  expect(report.checks.find(({ id }) => id === 'store').findings).toEqual([
    { status: 'ok', what: expect.stringMatching(/\d\d+ rows read without fault/) },
  ]);

  await w.acknowledged();
  expect(w.sandbox.socket.connections).toBe(1);
  expect(w.directTo(PEOPLE.founder)).toEqual([]);
  const idsIn = ({ out: listed }) => [...new Set(listed.match(/"w[\da-f]{20}"/g))];
  expect(idsIn(before)).toHaveLength(1);
  expect(idsIn(await works())).toEqual(idsIn(before));
  const { replies } = await w.exchange(w.slack.directWith(PEOPLE.founder), PEOPLE.founder, PRICE.question);
  expect(replies).toEqual([expect.stringContaining(PRICE.finance)]);
});

test('doctor prints each fault with its fix, and its exit status tells', async () => {
  const scans = Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`docs/a${n}.gdoc`, '{}']));
  const w = await startWorld({ start: false, files: { ...scans, 'docs/z.md': '<!-- /audience -->' } });
  const env = { ...w.env, SLACK_BOT_TOKEN: 'xoxb-old' };
  const { status, out, err } = await threadwork(['doctor', '--config', w.configFile], { env });
  expect([status, err]).toEqual([1, '']);
  expect(out).toMatch(/^Bot token +FAILED +Slack refused SLACK_BOT_TOKEN \(invalid_auth\)\.\n +Fix: .*reinstall/m);
  expect(out).toMatch(/^Scopes +skipped +Needs Slack to accept the bot token\.$/m);
  expect(out).toMatch(/^Sources +FAILED +docs\/z\.md:1 is withheld[^]*And 7 more\./m);
  expect(out).toMatch(/\n2 failures, 20 warnings, 7 skipped\. Mend what failed, then run doctor again\.\n$/);
  expect(out).not.toContain('xoxb-old');

  const elsewhere = await threadwork(['doctor', '--config', join(w.dir, 'none.yaml')], { env });
  expect(elsewhere.status).toBe(1);
  expect(elsewhere.out).toMatch(/There is no .*none\.yaml\.\n +Fix: Run threadwork init/);
});
