import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Gate } from '../../src/access/gate.js';
import { ARGUMENT_CHARS, shown } from '../../src/mcp/arguments.js';
import { MAX_ACTIONS, Preparation } from '../../src/tools/preparation.js';
import { MCP_BARS, MCP_GAPS, MCP_REFUSALS } from '../../src/wording/mcp.js';
import { TOOL_RESULTS } from '../../src/wording/prompts.js';
import { callsTo, FINANCE_ROOM, forTeam, HERE, overHttp, overStdio, TEAM_ROOM, toolset, turn } from './setup.js';

const WRITE = { results: 'team', write: true };

async function desk(tools: object = { book: WRITE }, start: () => ReturnType<typeof overHttp> = overHttp) {
  const server = await start();
  const set = toolset({ desk: { ...server.entry, tools } });
  return { server, ...set, retool: (next) => set.configure({ desk: { ...server.entry, tools: next } }) };
}

const refusal = (...sentences) => ({ hasFailure: true, actions: [], refusals: new Set(sentences) });

test.each([
  ['stdio', overStdio],
  ['HTTP', overHttp],
])('over %s, a call is prepared under the labels of its session and its tool, and not sent', async (_, start) => {
  const { server, call } = await desk({ book: WRITE }, start);
  const result = await call('book', { room: 'Hall' });
  expect(result).toMatchObject({ ...TOOL_RESULTS.prepared, gaps: [], changes: { hasFailure: false } });
  expect(result.changes.actions).toMatchObject([
    { type: 'call', server: 'desk', tool: 'book', conversation: 'C1', arguments: { labels: [HERE, 'team'] } },
  ]);
  expect(new Gate(TEAM_ROOM).admit(result.changes.actions[0].arguments)).toBe('{\n  "room": "Hall"\n}');
  expect(callsTo(server)).toEqual([]);
});

test('a write is offered whatever its marks, only where a read would be, and is described as a proposal', async () => {
  const { offered, log } = await desk({ erase: WRITE, echo: WRITE, absent: WRITE, book: { results: 'team' } });
  const description = expect.stringContaining("only proposed: it waits for the owner's approval");
  expect(await offered()).toMatchObject(
    ['desk__erase', 'desk__echo', 'desk__absent'].map((name) => ({ name, description })),
  );
  expect(log.lines.filter((line) => line.includes('add write: true'))).toEqual([expect.stringContaining('book')]);
  expect([await offered(FINANCE_ROOM), await offered([HERE, 'public'])]).toEqual([[], []]);
});

test('identical calls are one, in whatever order their keys come', async () => {
  const { call } = await desk({ book: WRITE, erase: WRITE });
  const context = turn();
  await call('book', { a: 1, b: { c: 2, d: 3 } }, context);
  await call('book', { b: { d: 3, c: 2 }, a: 1 }, context);
  expect(context.notes.changes.actions).toHaveLength(1);
  await call('book', { a: 2 }, context);
  await call('erase', { a: 2 }, context);
  expect(context.notes.changes.actions).toHaveLength(3);
});

test('what cannot be seen is shown as an escape, and other text as it is', () => {
  expect(shown({ 'k\u200b': '`\u202e\u00a0\u0085\u2028\u3164\ufe0f\u{e0041} é 会 🎉' })).toBe(
    '{\n  "k\\u200b": "\\u0060\\u202e\\u00a0\\u0085\\u2028\\u3164\\ufe0f\\udb40\\udc41 é 会 🎉"\n}',
  );
});

test('what is shown parses back to the same value', () => {
  const tricky = fc.constantFrom('\\', '`', '"', 'u', '\n', '\u2066', '\ud800', '\u{e0041}');
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: tricky }));
  fc.assert(
    fc.property(text, text, (key, value) => {
      const json = shown({ [key]: [value] });
      expect(JSON.parse(json)).toEqual({ [key]: [value] });
      expect(json).not.toMatch(/[`\p{Cf}\p{Cs}]/u);
    }),
  );
});

test('arguments are refused when they are not an object, or too long as shown', async () => {
  const { call } = await desk();
  const longest = 'x'.repeat(ARGUMENT_CHARS - shown({ query: '' }).length);
  expect(await call('book', { query: longest })).toMatchObject(TOOL_RESULTS.prepared);
  for (const input of [{ query: `${longest}x` }, { query: '`'.repeat(400) }, ['Hall']])
    expect(await call('book', input)).toMatchObject({ failed: true, changes: refusal() });
});

test('a turn that has drawn on another conversation is refused, and so is a tool that the server lacks', async () => {
  const { call } = await desk({ book: WRITE, absent: WRITE });
  const elsewhere = turn([...TEAM_ROOM, 'conversation:C2'], ['conversation:C2']);
  expect(await call('book', {}, elsewhere)).toMatchObject({
    failed: true,
    changes: refusal(MCP_REFUSALS.forbidden('desk')),
    labels: ['conversation:C2', 'team'],
  });
  expect(await call('absent')).toMatchObject({ failed: true, changes: refusal(MCP_REFUSALS.missing('desk')) });
});

test.each([
  ['not_asked', []],
  ['acted_already', []],
  ['too_many_open', [MCP_BARS.too_many_open!('desk')]],
] as const)('a turn that is barred as %s prepares nothing', async (bar, sentences) => {
  const { call } = await desk();
  const context = turn();
  context.notes.changes = new Preparation(bar);
  expect(await call('book', {}, context)).toMatchObject({
    ...TOOL_RESULTS.barred(bar),
    changes: refusal(...sentences),
  });
});

test('the thread is told of calls beyond the limit', async () => {
  const book = await (await desk()).tool('book');
  const context = turn();
  for (let seat = 0; seat < MAX_ACTIONS; seat += 1) await book.run({ seat }, context);
  expect(await book.run({}, context)).toEqual(TOOL_RESULTS.barred('too_many'));
  expect([...context.notes.changes.refusals]).toEqual([MCP_BARS.too_many!('desk')]);
});

test.each(['before its call', 'while its call waits'])('a read that becomes a write %s is not called', async (when) => {
  const { server, tool, retool } = await desk(forTeam('calendar'));
  const [calendar, context] = [await tool('calendar'), turn()];
  if (when === 'before its call') retool({ calendar: WRITE });
  else server.intercept = () => retool({ calendar: WRITE });
  expect(await calendar.run({}, context)).toMatchObject({ failed: true });
  expect(context.notes).toMatchObject({ gaps: [MCP_GAPS.refused('desk')], changes: { actions: [] } });
  expect(callsTo(server)).toEqual([]);
});

test('a write that becomes a read in mid-turn is neither called nor proposed', async () => {
  const { server, tool, retool } = await desk({ calendar: WRITE });
  const [calendar, context] = [await tool('calendar'), turn()];
  retool(forTeam('calendar'));
  expect(await calendar.run({}, context)).toMatchObject({ failed: true });
  expect(context.notes.changes).toMatchObject(refusal(MCP_REFUSALS.forbidden('desk')));
  expect(callsTo(server)).toEqual([]);
});
