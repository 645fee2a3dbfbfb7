import { once } from 'node:events';
import { request } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { serveConsole } from '../../src/console/server.js';
import { openStore } from '../../src/persistence/lmdb.js';
import { Viewer } from '../../src/views/viewer.js';
import { memoryLog, tempDir } from '../support/basics.js';
import { startWithConsole, threadwork } from '../support/command.js';
import { say } from '../support/messages-api.js';
import { PEOPLE, PRICE, ROOMS, startWorld } from '../support/world.js';

async function emptyConsole() {
  const store = await openStore(tempDir());
  const viewer = new Viewer({ store, now: Date.now, aliases: () => [] });
  const server = await serveConsole({ viewer, version: () => store.version(), inspectorUrl: '', log: memoryLog() });
  onTestFinished(() => server.close().then(() => store.close()));
  const { port, hash, host } = new URL(server.link);
  const authorization = `Bearer ${hash.replace('#token=', '')}`;
  // fetch will not send a Host of our choosing.
  const get = async (path, headers = {}) => {
    const [response] = await once(request({ host: '127.0.0.1', port, path, headers }).end(), 'response');
    return { status: response.statusCode, headers: response.headers, body: (await response.toArray()).join('') };
  };
  return { ...server, store, port, host, authorization, get };
}

/** One exchange in which a draft is held, and then all that the console will say of it. */
async function heldExchange(flags) {
  const w = await startWorld({ start: false });
  const served = await startWithConsole(w, flags);
  w.model.script = (asked) => {
    if (w.model.requests.length === 1) w.slack.join(ROOMS.finance, PEOPLE.crew, { eventLost: true });
    return say(`Quince: ${asked.raw.includes(PRICE.finance) ? PRICE.finance : PRICE.team}`);
  };
  const { work } = await w.exchange(ROOMS.finance, PEOPLE.treasurer, `${PRICE.question} marzipan`);
  const turns = work.turns.map(({ number }) => `works/${work.id}/turns/${number}`);
  const paths = [`works/${work.id}`, 'works', 'filters', 'setup', `works/${work.id}/steps`, ...turns];
  return { w, served, answers: await Promise.all(paths.map((path) => served.json(path))) };
}

test('everything but the empty page needs the token', async () => {
  const { get, authorization } = await emptyConsole();
  for (const path of [
    '/api/setup',
    '/api/works',
    '/api/filters',
    '/api/changes',
    '/api/works/w',
    '/api/demo',
    '/other',
  ]) {
    const tries = [{}, { authorization: 'Bearer ' }, { authorization: `${authorization}x` }].map((headers) =>
      get(path, headers),
    );
    expect(
      (await Promise.all(tries)).map(({ status }) => status),
      path,
    ).toEqual([401, 401, 401]);
  }
  expect((await get('/api/works', { authorization })).status).toBe(200);
  expect((await get('/api/demo', { authorization })).status).toBe(404);
  const page = await get('/');
  expect([page.status, page.headers['cache-control']]).toEqual([200, 'no-store']);
  expect(page.headers['content-security-policy']).toMatch(/default-src 'self';.*frame-ancestors 'none'/);
});

test('another Host or Origin is refused, even with the token', async () => {
  const { get, authorization, port, host } = await emptyConsole();
  const status = async (headers) => (await get('/api/works', { authorization, ...headers })).status;
  for (const other of [`rebound.example:${port}`, `127.0.0.1.example:${port}`, '127.0.0.1', 'localhost:1'])
    expect([await status({ host: other }), (await get('/', { host: other })).status], other).toEqual([403, 403]);
  for (const origin of ['https://other.example', 'null', 'http://127.0.0.1:1', `https://${host}`])
    expect(await status({ origin }), origin).toBe(403);
  expect([await status({ origin: `http://${host}` }), await status({ host: `LocalHost:${port}` })]).toEqual([200, 200]);
});

test('the ticket leads to the token once', async () => {
  const { get, ticket, link } = await emptyConsole();
  const { pathname } = new URL(ticket);
  const places = [await get(`${pathname}x`), await get(pathname), await get(pathname)].map(
    ({ headers }) => headers.location,
  );
  expect(places).toEqual(['/', `/${new URL(link).hash}`, '/']);
});

test('a page that waits for a change hears of the next commit', async () => {
  const { get, authorization, store } = await emptyConsole();
  const after = async (since) => JSON.parse((await get(`/api/changes?since=${since}`, { authorization })).body).version;
  const first = await after('');
  const next = after(first);
  await store.commit(({ times }) => times.put(['caught_up'], 1));
  expect(Number(await next)).toBeGreaterThan(Number(first));
});

test('by default it tells the whole story of a held draft, and none of its words', async () => {
  const { served, answers } = await heldExchange([]);
  const story = answers[0].timeline.map(({ kind, state }) => (kind === 'transition' ? `\n${state}:` : kind));
  expect(story.join(' ').split(' \n')).toEqual([
    'input',
    'queued:',
    'in_turn: check choice evidence draft',
    'delivering: check',
    'held_for_audience: held',
    'queued:',
    'in_turn: check evidence draft',
    'delivering: check receipt',
    'idle:',
  ]);
  expect(answers[0].timeline[8].summary).toBe(
    'Audience read again: 3 readers. No longer cleared for economics, finance',
  );
  expect(answers.slice(-2).map(({ clearance }) => clearance.includes('finance'))).toEqual([true, false]);
  expect(JSON.stringify(answers)).not.toMatch(/marzipan|Quince|3,200|4,000|negotiation|Spring Gala/);
  expect(await served.stop()).toBe(0);
  expect(served.log()).not.toContain(served.token);
});

test('with --show-text it shows the words too, until the message is deleted or the passage changes', async () => {
  const { w, served, answers } = await heldExchange(['--show-text']);
  const [work, list] = answers;
  const held = answers.at(-2);
  expect(work.timeline.find(({ kind }) => kind === 'held').text).toBe(`Quince: ${PRICE.finance}`);
  expect(list.works[0].subject).toContain('marzipan');
  expect(held.evidence.find(({ labels }) => labels.includes('finance')).passage.text).toContain(PRICE.finance);
  expect(held.transcript[0].text).toContain('marzipan');

  w.slack.remove(ROOMS.finance, work.thread);
  w.write({ 'docs/venue.md': 'Moved.' });
  const now = () =>
    Promise.all(
      [`works/${work.id}`, 'works', `works/${work.id}/turns/${held.number}`].map((path) => served.json(path)),
    );
  await expect.poll(async () => JSON.stringify(await now())).not.toMatch(/marzipan|Quince|3,200/);
});

test('a port that is taken stops the start, and says so', async () => {
  const [w, { port }] = [await startWorld({ start: false }), await emptyConsole()];
  expect(
    await threadwork(['start', '--config', w.configFile, '--console', '--port', port], { env: w.env }),
  ).toMatchObject({
    status: 1,
    err: `threadwork: The console cannot use port ${port} (EADDRINUSE). Choose another with --port.\n`,
  });
});
