import { expect, onTestFinished, test } from 'vitest';
import { slackAccess } from '../../src/config/environment.js';
import { Sandbox } from '../../src/sandbox/sandbox.js';
import { keepConnected } from '../../src/slack/socket.js';
import { ManualClock, memoryLog } from '../support/basics.js';

async function link(given?: Sandbox) {
  const sandbox = given ?? (await Sandbox.start());
  const [clock, log, stop] = [new ManualClock(), memoryLog(), new AbortController()];
  const state = { connections: 0 };
  const events = { onConnected: () => void (state.connections += 1), onEnvelope() {} };
  const start = () => keepConnected({ ...events, access: slackAccess(sandbox.env), clock, log }, stop.signal);
  onTestFinished(() => {
    stop.abort();
    sandbox.close();
  });
  /** Waits for the backoff that follows the nth failure, and serves it. */
  async function backoff(failures) {
    await expect.poll(() => log.lines.length).toBe(failures);
    const ms = [...clock.timers][0]!.at - clock.time;
    clock.advance(ms);
    return ms;
  }
  return { sandbox, clock, log, state, start, backoff };
}

test('it backs off while Slack fails, obeys Retry-After, and reconnects at once when a healthy link drops', async () => {
  const { sandbox, clock, state, start, backoff } = await link();
  sandbox.intercept('apps.connections.open', ({ respond }) => respond({}, 503), { times: 2 });
  sandbox.intercept('apps.connections.open', ({ drop }) => drop());
  sandbox.intercept('apps.connections.open', ({ respond }) => respond({}, 429, { 'retry-after': '45' }));
  void start();
  expect([await backoff(1), await backoff(2), await backoff(3), await backoff(4)]).toEqual([1000, 2000, 4000, 45_000]);
  await expect.poll(() => state.connections).toBe(1);
  clock.advance(60_000);
  sandbox.socket.cut();
  await expect.poll(() => state.connections).toBe(2);
});

test('a link that never says hello is given up', async () => {
  const { sandbox, clock, state, start, backoff } = await link();
  sandbox.socket.greets = false;
  void start();
  await sandbox.until(() => sandbox.socket.connections === 1);
  sandbox.socket.greets = true;
  clock.advance(20_000);
  await backoff(1);
  await expect.poll(() => state.connections).toBe(1);
});

test('a link that has gone deaf is replaced', async () => {
  const { sandbox, clock, state, start } = await link();
  void start();
  await expect.poll(() => state.connections).toBe(1);
  clock.advance(60_000);
  sandbox.socket.deafen();
  await expect.poll(() => state.connections).toBe(2);
});

test('a token that is revoked while it runs ends it with a clear message', async () => {
  const { sandbox, clock, state, start } = await link();
  const running = start();
  await expect.poll(() => state.connections).toBe(1);
  clock.advance(60_000);
  sandbox.intercept('apps.connections.open', ({ respond }) => respond({ ok: false, error: 'token_revoked' }));
  sandbox.socket.cut();
  await expect(running).rejects.toThrow('Slack refused SLACK_APP_TOKEN (token_revoked)');
});

test('it warns when another connection shares the app’s events', async () => {
  const first = await link();
  void first.start();
  await expect.poll(() => first.state.connections).toBe(1);
  const second = await link(first.sandbox);
  void second.start();
  await expect.poll(() => second.state.connections).toBe(1);
  expect([first.log.lines, second.log.lines]).toEqual([[], [expect.stringContaining('Another connection')]]);
});
