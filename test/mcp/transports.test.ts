import { spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { FIRST_LOOK_MS, TIMEOUT_MS } from '../../src/mcp/server.js';
import { MCP_GAPS } from '../../src/wording/mcp.js';
import { MCP_SERVER } from '../support/mcp-server.mjs';
import { callsTo, forTeam, isRunning, overHttp, overStdio, toolset, turn } from './setup.js';

const gap = (kind) => ({ failed: true, gaps: [MCP_GAPS[kind]('desk')] });
const fine = { failed: false, gaps: [] };

describe.each([
  ['stdio', () => overStdio()],
  ['HTTP', () => overHttp()],
])('over %s', (_, start) => {
  async function desk(...tools) {
    const server = await start();
    return { server, ...toolset({ desk: { ...server.entry, tools: forTeam(...tools) } }) };
  }

  test('only the named tools that do not write are offered, and a result is a dated, labelled snapshot', async () => {
    const { offered, call, log } = await desk('calendar', 'erase', 'append');
    expect(await offered()).toMatchObject([
      {
        name: 'desk__calendar',
        description: expect.stringContaining('sample calendar'),
        input: { properties: { query: { type: 'string' } } },
      },
    ]);
    const result = await call('calendar');
    expect(result).toMatchObject({ ...fine, forget: false, labels: ['conversation:C1', 'team'] });
    expect(result.text).toContain('taken="2027-01-15 08:00 UTC">\nThe sample gala rehearsal is on 12 March');
    expect(log.lines.filter((line) => line.includes('destructive or not read-only'))).toHaveLength(2);
  });

  test('a call that hangs is a gap, and the server is tried again after a wait', async () => {
    const { server, call, clock } = await desk('hang', 'calendar');
    const hung = call('hang');
    await expect.poll(() => callsTo(server)).toEqual(['hang']);
    clock.advance(TIMEOUT_MS);
    expect(await hung).toMatchObject(gap('slow'));
    expect(await call('calendar')).toMatchObject(gap('down'));
    clock.advance(1000);
    expect(await call('calendar')).toMatchObject(fine);
  });

  test('an abandoned turn cancels its call, and costs nobody else the server', async () => {
    const { server, call } = await desk('hang', 'calendar');
    const context = turn();
    const hung = call('hang', {}, context);
    await expect.poll(() => callsTo(server)).toEqual(['hang']);
    context.abandon.abort();
    expect(await hung).toMatchObject({ failed: true, gaps: [] });
    await expect.poll(server.events).toContainEqual({ cancelled: 'hang' });
    expect(await call('calendar')).toMatchObject(fine);
  });

  test('a tool that the server lacks is a gap, and its others still work', async () => {
    const { call, log } = await desk('calender', 'calendar');
    expect(await call('calender')).toMatchObject(gap('missing'));
    expect(await call('calendar')).toMatchObject(fine);
    expect(log.lines).toEqual([expect.stringContaining('calender')]);
  });

  test("a server's error is labelled, and is in no log", async () => {
    const { call, log } = await desk('reject');
    const result = await call('reject', { query: 'No such payee.\n\nAccount number 31926819 is closed.' });
    expect(result).toMatchObject({ failed: true, labels: ['conversation:C1', 'team'] });
    expect(result.text).toContain('No such payee');
    expect(result.text).not.toContain('31926819');
    expect(log.lines).toEqual([]);
  });

  test('an answer of more than 10 MB is a gap', async () => {
    const { call } = await desk('flood');
    expect(await call('flood')).toMatchObject(gap('down'));
  });
});

describe('a process', () => {
  async function desk(env, ...tools) {
    const server = await overStdio(env);
    return { server, ...toolset({ desk: { ...server.entry, tools: forTeam(...tools) } }, { DESK_KEY: 'sample-key' }) };
  }

  test("runs in the configuration's folder, with its own secrets and none of ours", async () => {
    vi.stubEnv('SLACK_BOT_TOKEN', 'xoxb-sample');
    onTestFinished(() => void vi.unstubAllEnvs());
    const { call, folder } = await desk({ KEY: 'key ${DESK_KEY}' }, 'surroundings', 'reject');
    const { text } = await call('surroundings');
    expect(text).toContain(`- cwd: ${realpathSync(folder)}\n`);
    expect(text).toContain('- KEY: key sample-key');
    expect(text).not.toMatch(/xoxb|DESK_KEY/);
    expect((await call('reject', { query: 'Bad key sample-key' })).text).toContain('Bad key ${DESK_KEY}');
  });

  test('writes nothing to our standard error, and the SDK is loaded only for it', () => {
    const run = (servers) => {
      const script = `
        import { register } from 'node:module';
        register('data:text/javascript,' + encodeURIComponent(\`import { writeSync } from 'node:fs';
          export const resolve = (name, context, next) => (name === '@modelcontextprotocol/client' && writeSync(1, 'SDK '), next(name, context));\`));
        const { McpTools } = await import(${JSON.stringify(new URL('../../dist/mcp/tools.js', import.meta.url))});
        const mcp = new McpTools({ servers: () => (${JSON.stringify(servers)}), env: {}, folder: '.', log: console, clock: { now: () => 0, after: () => () => {} } });
        console.log((await mcp.offeredTo(['public', 'team'])).map(({ spec }) => spec.description).join());
        await mcp.close();`;
      return spawnSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8' });
    };
    const reach = { command: process.execPath, args: [MCP_SERVER], env: {} };
    const { stdout, stderr } = run({ desk: { reach, tools: { echo: { results: 'team', arguments: ['team'] } } } });
    expect([stdout, stderr]).toEqual([expect.stringMatching(/^SDK .*sample echo tool/), '']);
    expect(run({})).toMatchObject({ stdout: '\n', stderr: '', status: 0 });
  });

  test.each(['die', 'garble'])('that is asked to %s is a gap, keeps its tools, and is started again', async (name) => {
    const { server, call, offered, clock } = await desk({}, name, 'calendar');
    const before = await offered();
    expect(await call(name)).toMatchObject(gap('down'));
    expect(await offered()).toEqual(before);
    clock.advance(1000);
    expect(await call('calendar')).toMatchObject(fine);
    await expect.poll(() => server.pids().map(isRunning)).toEqual([false, true]);
  });

  test('that fails to start is a gap, and is tried less and less often', async () => {
    const { server, call, clock } = await desk({ MCP_MODE: 'exit' }, 'calendar');
    const starts: number[] = [];
    for (let second = 0; second < 4; second += 1) {
      expect(await call('calendar')).toMatchObject(gap('down'));
      starts.push(server.pids().length);
      clock.advance(1000);
    }
    expect(starts).toEqual([1, 2, 2, 3]);
  });

  test.each([
    [{ command: './no-such-program' }, 'ENOENT'],
    [{ command: process.execPath, env: { KEY: '${DESK_KEY}' } }, 'DESK_KEY is not set'],
  ])('that cannot be run is a gap, and the log says why: %j', async (entry, why) => {
    const { call, log } = toolset({ desk: { ...entry, tools: forTeam('calendar') } });
    expect(await call('calendar')).toMatchObject(gap('down'));
    expect(log.lines).toEqual([expect.stringContaining(why)]);
  });

  test('that never answers holds turns up once, and is stopped', async () => {
    const { server, offered, tool, clock } = await desk({ MCP_MODE: 'mute' }, 'calendar');
    const first = offered();
    await expect.poll(server.pids).toHaveLength(1);
    clock.advance(FIRST_LOOK_MS);
    expect(await first).toMatchObject([{ name: 'desk__calendar' }]);
    const context = turn();
    const result = (await tool('calendar')).run({}, context);
    clock.advance(TIMEOUT_MS);
    expect([(await result).failed, context.notes.gaps.length]).toEqual([true, 1]);
    await expect.poll(() => isRunning(server.pids()[0])).toBe(false);
  });

  test('is gone after close, even if it ignores being asked', async () => {
    const { server, mcp, call, offered } = await desk({ MCP_MODE: 'stubborn' }, 'hang');
    const hung = call('hang');
    await expect.poll(() => callsTo(server)).toEqual(['hang']);
    await mcp.close();
    expect(server.pids().map(isRunning)).toEqual([false]);
    expect(await hung).toMatchObject({ failed: true });
    expect(await offered()).toEqual([]);
  });

  test('follows the configuration: kept for new tools, replaced for a new command, stopped when removed', async () => {
    const { server, configure, call, offered } = await desk({}, 'calendar');
    await offered();
    configure({ desk: { ...server.entry, tools: forTeam('echo') } });
    expect(await call('echo', { query: 'hello' })).toMatchObject(fine);
    expect(server.pids()).toHaveLength(1);
    configure({ desk: { ...server.entry, args: [MCP_SERVER, 'new'], tools: forTeam('surroundings') } });
    expect((await call('surroundings')).text).toContain('- item: new');
    configure({});
    expect(await offered()).toEqual([]);
    await expect.poll(() => server.pids().map(isRunning)).toEqual([false, false]);
  });
});

describe('an HTTP server', () => {
  async function desk(...tools) {
    const server = await overHttp();
    const entry = { ...server.entry, headers: { 'X-Key': '${DESK_KEY}' }, tools: forTeam('calendar', ...tools) };
    return { server, ...toolset({ desk: entry }, { DESK_KEY: 'sample-key' }) };
  }

  test('gets its headers, and cannot redirect them to another', async () => {
    const [{ server, call }, other] = await Promise.all([desk(), overHttp()]);
    expect(await call('calendar')).toMatchObject(fine);
    expect(new Set(server.requests.map(({ headers }) => headers.get('x-key')))).toEqual(new Set(['sample-key']));
    server.intercept = () => Response.redirect(other.entry.url, 307);
    expect(await call('calendar')).toMatchObject(gap('down'));
    expect(other.requests).toEqual([]);
  });

  test('that knows only the 2025 handshake is reached too', async () => {
    const { server, call } = await desk();
    server.intercept = ({ headers }) =>
      headers.has('mcp-method') ? new Response('No session', { status: 400 }) : null;
    expect(await call('calendar')).toMatchObject(fine);
  });

  test('that has forgotten its session is reconnected within the call', async () => {
    const { server, call } = await desk();
    await call('calendar');
    server.intercept = () => (delete server.intercept, new Response('Unknown session', { status: 404 }));
    expect(await call('calendar')).toMatchObject(fine);
  });

  test.each([
    ['text/html', 200],
    ['application/json', 200],
    ['text/plain', 500],
  ])('that answers garbage as %s with %i is a gap, and none of it is logged', async (type, status) => {
    const { server, call, log } = await desk();
    await call('calendar');
    server.intercept = () => new Response('private words', { status, headers: { 'content-type': type } });
    expect(await call('calendar')).toMatchObject(gap('down'));
    expect(log.lines).toEqual([expect.not.stringContaining('private words')]);
  });

  test("that times out on one turn's call may still answer another's", async () => {
    let answer;
    const slow = { run: () => new Promise((resolve) => (answer = resolve)) };
    const server = await overHttp({ slow, hang: { run: () => new Promise(() => {}) } });
    const { call, clock } = toolset({ desk: { ...server.entry, tools: forTeam('hang', 'slow') } });
    const hung = call('hang');
    await expect.poll(() => callsTo(server)).toEqual(['hang']);
    clock.advance(TIMEOUT_MS - 1);
    const other = call('slow');
    await expect.poll(() => callsTo(server)).toEqual(['hang', 'slow']);
    clock.advance(1);
    expect(await hung).toMatchObject(gap('slow'));
    answer({ content: [] });
    expect(await other).toMatchObject(fine);
  });
});
