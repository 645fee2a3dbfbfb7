import { getGlobalDispatcher, ProxyAgent, setGlobalDispatcher } from 'undici';
import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { serveOnLoopback } from '../../src/sandbox/loopback.js';
import { neverArrived, SlackApi, webTransport } from '../../src/slack/api.js';
import { TIMEOUT_MS } from '../../src/slack/http.js';
import { ManualClock, memoryLog } from '../support/basics.js';

async function calling(handle) {
  const paths: unknown[] = [];
  const loopback = await serveOnLoopback((request, body, response) => {
    paths.push(request.url);
    handle(response, body);
  });
  onTestFinished(() => loopback.close());
  const api = new SlackApi(webTransport('xoxb-dummy', `http://${loopback.host}/api/`), new ManualClock(), memoryLog());
  return { paths, call: (args = {}) => api.call('chat.postMessage', args, z.looseObject({})).then(Object) };
}

test('text of any script arrives and returns whole, wherever the response is cut', async () => {
  const { call } = await calling((response, body) => {
    const bytes = Buffer.from(JSON.stringify({ ok: true, text: new URLSearchParams(body).get('text') }));
    response.write(bytes.subarray(0, -4), () => response.end(bytes.subarray(-4)));
  });
  expect((await call({ text: 'é & 日本 🎉' })).value.text).toBe('é & 日本 🎉');
});

test('a redirect is not followed, since the token would go with it', async () => {
  const { call, paths } = await calling((response) => response.writeHead(307, { location: '/elsewhere' }).end());
  expect([await call(), paths]).toMatchObject([{ ok: false }, ['/api/chat.postMessage']]);
});

test.each([
  ['no response', () => {}],
  ['a response that never ends', (response) => response.write('{"ok":')],
])('%s ends at the deadline, and may have been acted on', async (_, handle) => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const { call, paths } = await calling((response) => {
    handle(response);
    setImmediate(() => vi.advanceTimersByTime(TIMEOUT_MS));
  });
  const failure = await call();
  expect([failure.code, neverArrived(failure), paths.length]).toEqual(['no_response', false, 1]);
});

test('the process’s proxy is used, and one that never opens its tunnel does not outlast the deadline', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const proxy = await serveOnLoopback(() => {});
  proxy.server.on('connect', (_, socket) => {
    onTestFinished(() => void socket.destroy());
    vi.advanceTimersByTime(TIMEOUT_MS);
  });
  const before = getGlobalDispatcher();
  setGlobalDispatcher(new ProxyAgent(`http://${proxy.host}`));
  onTestFinished(() => {
    setGlobalDispatcher(before);
    vi.useRealTimers();
    proxy.close();
  });
  const { call, paths } = await calling(() => {});
  expect([(await call()).code, paths]).toEqual(['no_response', []]);
});
