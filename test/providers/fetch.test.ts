import { getGlobalDispatcher, ProxyAgent, setGlobalDispatcher } from 'undici';
import { expect, onTestFinished, test } from 'vitest';
import { postingFetch } from '../../src/providers/fetch.js';
import { serveOnLoopback } from '../../src/sandbox/loopback.js';

async function serving(handle) {
  const loopback = await serveOnLoopback(handle);
  onTestFinished(() => loopback.close());
  return { ...loopback, url: `http://${loopback.host}` };
}

test.each(['/here', '/moved'])('a post to %s comes back as it does from fetch', async (path) => {
  const { url } = await serving((request, body, response) => {
    if (request.url === '/moved') return void response.writeHead(307, { location: '/here' }).end('Moved');
    response.writeHead(429, { 'retry-after': '7' }).end(`${request.headers['x-sample']} ${body}`);
  });
  const response = await postingFetch(url + path, { method: 'POST', headers: { 'x-sample': 'a' }, body: 'é 🎉' });
  expect([response.status, response.headers.get('retry-after'), await response.text()]).toEqual([429, '7', 'a é 🎉']);
});

test('an abort is heeded while a proxy has yet to open its tunnel', async () => {
  const [proxy, service, stop] = [await serving(() => {}), await serving(() => {}), new AbortController()];
  proxy.server.on('connect', (_, socket) => {
    onTestFinished(() => void socket.destroy());
    stop.abort(new Error('Stopped'));
  });
  const before = getGlobalDispatcher();
  setGlobalDispatcher(new ProxyAgent(proxy.url));
  onTestFinished(() => setGlobalDispatcher(before));
  await expect(postingFetch(service.url, { method: 'POST', body: '{}', signal: stop.signal })).rejects.toThrow(
    'Stopped',
  );
});
