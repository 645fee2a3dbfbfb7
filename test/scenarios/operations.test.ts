import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { threadwork } from '../support/command.js';
import { INFO, startTasks, TASKS, update, UPDATE } from '../support/tasks.js';
import { PEOPLE, ROOMS, startWorld } from '../support/world.js';

const { founder, crew } = PEOPLE;
const config = { health: { alert_seconds: 0.2 } };
const run = (w, ...args) => threadwork([...args, '--config', w.configFile]);
const statusOf = (w) => run(w, 'status', '--json').then(({ status, out }) => ({ exit: status, ...JSON.parse(out) }));
const failing = ({ respond }) => respond({ ok: false, error: 'internal_error' });

test('status, the endpoint and the owner’s DMs follow a withheld file, a broken reload, a kill and a stop', async () => {
  const w = await startWorld({ start: false, config });
  expect(await statusOf(w)).toMatchObject({ exit: 3, running: false, pending: 0 });
  await w.caughtUpAfter(() => w.runtime.start());
  const well = await statusOf(w);
  expect(well).toMatchObject({ exit: 0, ok: true, trial: false, withheld: [], health: { slack: 'up' } });
  expect(
    w.runtime.log
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).msg),
  ).toContain('Up, as JR');

  w.write({ 'docs/marzipan.md': 'Text\n\n<!-- /audience -->\n' });
  await expect.poll(() => w.directTo(founder)).toEqual([expect.stringContaining('withholding 1 file')]);
  expect(await run(w, 'status')).toMatchObject({ status: 2, out: expect.stringContaining('docs/marzipan.md:3: ') });
  w.write({ 'threadwork.yaml': 'owner: founder\nnougat: 1\n' });
  await expect.poll(() => w.directTo(founder).slice(1)).toEqual([expect.stringContaining('on line 2')]);
  const response = await fetch(well.healthUrl);
  expect([response.status, await response.json()]).toMatchObject([503, { configurationBroken: true }]);
  expect(await statusOf(w)).toMatchObject({ exit: 2, configurationError: expect.stringContaining('nougat') });

  w.configure(config);
  await expect.poll(async () => (await fetch(well.healthUrl)).status).toBe(200);
  await w.runtime.kill();
  const note = join(w.dir, 'data/health.json');
  expect(JSON.parse(readFileSync(note, 'utf8')).pid).toBe(well.pid);
  expect(await statusOf(w)).toMatchObject({ exit: 3, running: false, withheld: [expect.anything()] });
  await w.runtime.start();
  await w.exchange(ROOMS.general, crew, 'ping');
  expect([await w.runtime.kill('SIGTERM'), existsSync(note)]).toEqual([0, false]);
  expect(w.directTo(founder)).toEqual(Array(2).fill(expect.not.stringMatching(/marzipan|nougat/)));
});

test.each([
  ['sent', true, 1],
  ['again', false, 2],
])('an uncertain write is offered to the owner, and `%s` holds through a kill', async (verdict, hasLanded, writes) => {
  const w = await startTasks({ config });
  w.play(update(TASKS.badges, { completed: true }));
  let mend = () => {};
  w.sandbox.intercept(UPDATE, ({ apply, drop }) => {
    mend = w.sandbox.intercept(INFO, failing, { times: Infinity });
    if (hasLanded) apply();
    drop();
  });
  const thread = w.ask(ROOMS.general, crew, 'Tick off my task');
  await expect.poll(() => w.directTo(founder)).toEqual([expect.stringContaining('1 request is stuck')]);
  const { uncertain, stuck } = await statusOf(w);
  const [{ id, work }] = uncertain;
  expect([uncertain, stuck]).toMatchObject([[{ what: 'write', ended: false }], [{ id: work, reason: 'uncertain' }]]);
  expect(w.directTo(founder)[0]).toContain(`settle ${id} ${verdict}`);

  // Otherwise the kill could follow the alert's own event.
  await w.acknowledged();
  const killed = new Promise((resolve) => (w.sandbox.socket.onAck = () => resolve(w.runtime.kill())));
  w.say(w.slack.directWith(founder), founder, `settle ${id} ${verdict}`);
  await killed;
  w.sandbox.socket.onAck = () => {};
  if (!hasLanded) mend();
  await w.runtime.start();
  await w.atRest(thread);
  expect([w.writes().length, w.replies(thread)]).toEqual([writes, [expect.stringContaining('Updated')]]);
  expect((await run(w, 'show', work)).out).toMatch(/was made\. Settled by hand, by \w/);
});
