import { expect, onTestFinished, test } from 'vitest';
import { WebAPIPlatformError, WebAPIRateLimitedError } from '@slack/web-api';
import { Labelled } from '../../src/access/gate.js';
import { callWebApi } from '../../src/sandbox/web-api.js';
import { BOT_ID, BOT_USER, TEAM_ID, Workspace } from '../../src/sandbox/workspace.js';
import { SlackApi } from '../../src/slack/api.js';
import { CatchUp } from '../../src/slack/catch-up.js';
import { Disk } from '../simulator/disk.js';
import { Life, Timeline } from '../simulator/timeline.js';
import { memoryLog } from '../support/basics.js';

const DAY = 86_400_000;

/** Catch-up alone, on virtual time, so that days can pass. */
function harness() {
  const timeline = new Timeline(1);
  const [life, disk, workspace, log] = [new Life(timeline), new Disk(), new Workspace(() => timeline.now), memoryLog()];
  const room = workspace.open('public', [workspace.addUser('U1', 'Sample')]);
  const store = disk.open(
    life,
    () => 'written',
    () => {},
  );
  disk.tables.times.put(['first_start'], timeline.now);
  const h = {
    timeline,
    life,
    disk,
    room,
    offered: [] as string[],
    calls: [] as string[],
    fault: (_method, _args): Error | undefined => undefined,
    say: (text, thread?) => workspace.say(room, 'U1', text, { thread }),
    link: (thread) =>
      disk.tables.links.put([room, thread], {
        work: 'w',
        thread,
        origin: 'addressed',
        unread: false,
        activeAt: timeline.now,
      }),
    /** Closes a gap, and returns the texts that it found. */
    async gap() {
      catchUp.gap();
      await timeline.run(1000);
      return h.offered.splice(0);
    },
  };
  const transport = async (method, given) => {
    h.calls.push(method);
    const args = Object.fromEntries(
      Object.entries(given).map(([key, value]) => [key, Object(value) === value ? '' : value?.toString()]),
    );
    const fault = h.fault(method, args);
    if (fault) throw fault;
    return callWebApi(workspace, method, args);
  };
  const self = { team: TEAM_ID, user: BOT_USER, bot: BOT_ID };
  const accept = async (incoming) => void h.offered.push(incoming.message?.text ?? `deleted ${incoming.id}`);
  const catchUp = new CatchUp({
    api: new SlackApi(transport, life, log),
    self,
    store,
    accept,
    clock: life,
    log,
    onGap() {},
  });
  onTestFinished(() => catchUp.stop());
  return h;
}

test('each message is found once, on every page, oldest first', async () => {
  const h = harness();
  const texts = Array.from({ length: 100 }, (_, n) => `m${n}`);
  for (const text of texts) h.say(text);
  expect([await h.gap(), await h.gap()]).toEqual([texts, []]);
});

test('after a sleep, an unlinked thread is looked into for seven days before the gap, and a linked one at any age', async () => {
  const h = harness();
  const [linked, forgotten] = [h.say('linked'), h.say('forgotten')];
  h.link(linked);
  h.life.sleep(8 * DAY);
  await h.timeline.run(2 * DAY);
  const recent = h.say('recent');
  await h.timeline.run(6 * DAY + 10_000);
  h.offered.length = 0;

  h.life.sleep(30 * DAY);
  await h.timeline.run(10_000);
  for (const [name, thread] of Object.entries({ linked, forgotten, recent })) h.say(`in ${name}`, thread);
  await h.timeline.run(30 * DAY);
  expect(h.offered).toEqual(['in recent', 'linked', 'in linked']);
});

test('the cursor stays put until every read has succeeded', async () => {
  const h = harness();
  h.say('reply', h.say('root'));
  h.say('later');
  h.fault = (method) =>
    method === 'conversations.replies' ? new WebAPIPlatformError({ ok: false, error: 'internal_error' }) : undefined;
  expect(await h.gap()).not.toContain('reply');
  expect([h.disk.tables.cursors.get([h.room]), h.disk.tables.times.get(['caught_up'])]).toEqual([undefined, undefined]);
  h.fault = () => undefined;
  await h.timeline.run(5000);
  expect(h.offered).toContain('reply');
  expect(h.disk.tables.cursors.get([h.room])).toBeGreaterThan(0);
});

test('a rate limit is waited out, and the read goes on from the same page', async () => {
  const h = harness();
  for (let n = 0; n < 50; n += 1) h.say('m');
  const limits = [new WebAPIRateLimitedError(20)];
  h.fault = (_, { cursor }) => (cursor ? limits.pop() : undefined);
  await h.gap();
  await h.timeline.run(18_000);
  expect(h.offered).toEqual([]);
  await h.timeline.run(2000);
  expect([h.offered.length, h.calls.filter((method) => method === 'conversations.history').length]).toEqual([50, 3]);
});

test('with no gap, nothing is read or written', async () => {
  const h = harness();
  await h.timeline.run(600_000);
  expect([h.calls, h.disk.commits]).toEqual([[], 0]);
});

test('a deletion is found in a thread that moves to another Work during the read', async () => {
  const h = harness();
  const thread = h.say('kept');
  h.link(thread);
  const { links, inputs } = h.disk.tables;
  const destination = { conversation: h.room, thread };
  h.fault = (method) => {
    if (method !== 'conversations.history') return undefined;
    links.put([h.room, thread], { ...links.require([h.room, thread]), work: 'other' });
    const text = new Labelled('regretted', ['public']);
    inputs.put(['other', 'm'], { id: 'm', kind: 'request', author: 'U1', at: 0, revision: 0, destination, text });
    return undefined;
  };
  expect(await h.gap()).toContain('deleted m');
});
