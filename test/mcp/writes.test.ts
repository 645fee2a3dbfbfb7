import { describe, expect, test } from 'vitest';
import { Labelled } from '../../src/access/gate.js';
import { TIMEOUT_MS } from '../../src/mcp/server.js';
import { TOOLS } from '../support/mcp-server.mjs';
import { callsTo, forTeam, HERE, isRunning, overHttp, overStdio, toolset } from './setup.js';

const WRITE = { results: 'team', write: true };

const approved = (tool = 'book', input = {}, labels = [HERE, 'team']) => ({
  type: 'call' as const,
  server: 'desk',
  tool,
  arguments: new Labelled(JSON.stringify(input), labels),
  conversation: 'C1',
});

function desk(server) {
  const tools = { book: WRITE, reject: WRITE, garble: WRITE, absent: WRITE, ...forTeam('calendar') };
  return { server, ...toolset({ desk: { ...server.entry, tools } }) };
}

describe.each([
  ['stdio', () => overStdio()],
  ['HTTP', () => overHttp()],
])('over %s', (_, start) => {
  test('what was proposed is sent once, exactly, even first thing after a restart', async () => {
    const { server, call } = desk(await start());
    const input = { query: 'Hall `A`\u202e é 🎉', seats: [1, { near: null }] };
    const { changes } = await call('book', input);
    const { mcp, log } = desk(server);
    expect(await mcp.perform(changes.actions[0])).toBe('done');
    expect(server.events().filter((event) => event.call)).toEqual([{ call: 'book', input }]);
    expect(log.lines).toEqual([]);
  });

  test.each([
    ['an error result', approved('book', { after: 'fail' }), 'tool_error', ['book']],
    ['an internal error', approved('reject', { query: 'private words' }), 'unknown', ['reject']],
    ['a tool that the server lacks', approved('absent'), 'tool_error', []],
  ])('%s is not tried again, and none of its text is logged', async (_case, call, outcome, calls) => {
    const { server, mcp, log } = desk(await start());
    expect(await mcp.perform(call)).toBe(outcome);
    expect(callsTo(server)).toEqual(calls);
    expect(log.lines.join()).not.toMatch(/private words|room is taken/);
  });

  test('a timeout is unknown, and the next write does not wait for the server to be due', async () => {
    const { server, mcp, clock } = desk(await start());
    const outcome = mcp.perform(approved('book', { after: 'hang' }));
    await expect.poll(() => callsTo(server)).toEqual(['book']);
    clock.advance(TIMEOUT_MS);
    expect(await outcome).toBe('unknown');
    expect(await mcp.perform(approved())).toBe('done');
    expect(callsTo(server)).toEqual(['book', 'book']);
  });

  test('closing makes a sent write unknown, and any other unreachable', async () => {
    const { server, mcp } = desk(await start());
    const sent = mcp.perform(approved('book', { after: 'hang' }));
    await expect.poll(() => callsTo(server)).toEqual(['book']);
    const begun = mcp.perform(approved());
    const closed = mcp.close();
    expect(await Promise.all([sent, begun, mcp.perform(approved())])).toEqual([
      'unknown',
      'unreachable',
      'unreachable',
    ]);
    await closed;
    expect(callsTo(server)).toEqual(['book']);
  });
});

describe('a process', () => {
  test.each([
    ['dies', 'book'],
    ['answers garbage', 'garble'],
  ])('that %s after the call leaves it unknown, and is not started again for it', async (_, tool) => {
    const { server, mcp } = desk(await overStdio({ MCP_AFTER_BOOKING: 'die' }));
    expect(await mcp.perform(approved(tool))).toBe('unknown');
    await mcp.close();
    expect([callsTo(server), server.pids().length]).toEqual([[tool], 1]);
  });

  test('that died before the call is started again', async () => {
    const { server, mcp, offered } = desk(await overStdio());
    await offered();
    process.kill(server.pids()[0], 'SIGKILL');
    expect(await mcp.perform(approved())).toBe('done');
    expect([callsTo(server), server.pids().map(isRunning)]).toEqual([['book'], [false, true]]);
  });

  test.each(['exit', 'mute'])('that starts as %s is unreachable', async (mode) => {
    const { server, mcp, clock } = desk(await overStdio({ MCP_MODE: mode }));
    const outcome = mcp.perform(approved());
    await expect.poll(server.pids).toHaveLength(1);
    if (mode === 'mute') clock.advance(TIMEOUT_MS);
    expect(await outcome).toBe('unreachable');
  });
});

describe('the configuration', () => {
  test.each([
    ['the server is gone', undefined],
    ['the tool is gone', { erase: WRITE }],
    ['the tool is a read', { book: { results: 'team', arguments: ['finance'] } }],
    ['the tool may carry less', { book: WRITE }],
  ])('forbids a write when %s', async (_, tools) => {
    const server = await overHttp();
    const { mcp, configure } = toolset({
      desk: { ...server.entry, tools: { book: { ...WRITE, arguments: 'finance' } } },
    });
    const call = approved('book', {}, [HERE, 'finance', 'team']);
    expect(await mcp.perform(call)).toBe('done');
    server.intercept = () => configure(tools ? { desk: { ...server.entry, tools } } : {});
    expect([await mcp.perform(call), await mcp.perform(call)]).toEqual(['forbidden', 'forbidden']);
    expect(callsTo(server)).toEqual(['book']);
  });

  test("forbids another conversation's words and arguments that are no object, and starts nothing", async () => {
    const { server, mcp } = desk(await overHttp());
    expect(await mcp.perform({ ...approved(), conversation: 'C2' })).toBe('forbidden');
    expect(await mcp.perform({ ...approved(), arguments: new Labelled('{', ['team']) })).toBe('forbidden');
    expect(server.requests).toEqual([]);
  });

  test('that moves the server while a write waits leaves it unsent', async () => {
    const [{ server, mcp, offered, configure }, other] = [desk(await overHttp()), await overHttp()];
    await offered();
    server.intercept = () => configure({ desk: { ...other.entry, tools: { book: WRITE } } });
    expect(await mcp.perform(approved())).toBe('unreachable');
    expect([callsTo(server), callsTo(other)]).toEqual([[], []]);
  });
});

describe('an HTTP server', () => {
  /** Answers each call in the server's place, and keeps it. */
  function answerCalls(server, answer) {
    const posts: Request[] = [];
    server.intercept = async (request) => {
      const message = request.method === 'POST' ? await request.clone().json() : {};
      return message.method === 'tools/call' ? (posts.push(request), answer(message.id, request)) : undefined;
    };
    return posts;
  }
  const status = (code) => (_, request) => new Response('No', { status: code, headers: { location: request.url } });
  const error = (code) => (id) => Response.json({ jsonrpc: '2.0', id, error: { code, message: 'No' } });
  const result = (value) => (id) => Response.json({ jsonrpc: '2.0', id, result: value });
  const cutOff = () =>
    new Response(new ReadableStream({ start: (stream) => stream.enqueue(Buffer.from('{')) }), {
      headers: { 'content-type': 'application/json' },
    });

  test.each([
    ...[307, 308, 401, 404, 421, 429, 503].map((code) => [`status ${code}`, 'unknown', status(code)] as const),
    ['a header mismatch', 'unknown', error(-32020)],
    ['a request to call again', 'unknown', result({ resultType: 'input_required', requestState: 'again' })],
    ['an unknown method', 'tool_error', error(-32601)],
    ['invalid params', 'tool_error', error(-32602)],
  ])('that answers with %s gets one POST, and the outcome is %s', async (_, outcome, answer) => {
    const { server, mcp } = desk(await overHttp());
    const posts = answerCalls(server, answer);
    expect(await mcp.perform(approved())).toBe(outcome);
    expect(posts).toHaveLength(1);
  });

  test('that drops the connection in mid-answer leaves the write unknown', async () => {
    const { server, mcp } = desk(await overHttp());
    const posts = answerCalls(server, cutOff);
    const outcome = mcp.perform(approved());
    await expect.poll(() => posts).toHaveLength(1);
    server.drop();
    expect([await outcome, posts.length]).toEqual(['unknown', 1]);
  });

  test('that fails before the call is unreachable', async () => {
    const { server, mcp, offered } = desk(await overHttp());
    await offered();
    server.intercept = () => new Response('Down', { status: 503 });
    expect(await mcp.perform(approved())).toBe('unreachable');
    expect(server.requests.filter(({ headers }) => headers.get('mcp-method') === 'tools/call')).toEqual([]);
  });

  test('that redirects every request gets one ordinary POST, at its real address', async () => {
    const { server, mcp } = desk(await overHttp());
    server.intercept = ({ url }) => (url.endsWith('/') ? null : Response.redirect(`${url}/`, 307));
    expect(await mcp.perform(approved())).toBe('done');
    const posts = server.requests.filter(({ headers }) => headers.get('mcp-method') === 'tools/call');
    expect(posts.map(({ url }) => url)).toEqual([`${server.entry.url}/`]);
    expect([...posts[0].headers.keys()].filter((name) => /^x-|length|transfer/.test(name))).toEqual(['content-length']);
  });

  test('that knows only the 2025 handshake gets one POST too', async () => {
    const { server, mcp } = desk(await overHttp());
    server.intercept = ({ headers }) => (headers.has('mcp-method') ? new Response('No', { status: 400 }) : null);
    expect([await mcp.perform(approved()), callsTo(server)]).toEqual(['done', ['book']]);
    const posts = answerCalls(server, status(307));
    expect([await mcp.perform(approved()), posts.length]).toEqual(['unknown', 1]);
  });

  test('whose result does not fit its own schema has still done the write', async () => {
    const outputSchema = { type: 'object', required: ['id'] };
    const { server, mcp } = desk(await overHttp({ book: { ...TOOLS.book, outputSchema } }));
    expect([await mcp.perform(approved()), callsTo(server)]).toEqual(['done', ['book']]);
  });
});
