import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { isOffered, mayCall } from '../../src/mcp/rules.js';
import { DESCRIPTION_CHARS, nameOf, SCHEMA_CHARS, specOf } from '../../src/mcp/spec.js';
import { MCP_GAPS } from '../../src/wording/mcp.js';
import { TOOLS } from '../support/mcp-server.mjs';
import { callsTo, FINANCE_ROOM, forTeam, HERE, overHttp, TEAM_ROOM, toolset, turn } from './setup.js';

const REFUSED = { failed: true, text: expect.stringContaining(MCP_GAPS.refused('desk')) };

test.each([
  ['team', 'team', 'team', true],
  ['team', 'team', '', false],
  ['team', 'team', 'team finance', false],
  ['team', 'finance', 'team finance', true],
  ['team', 'any', 'team finance owner', true],
  ['finance', 'team', 'team finance', true],
  ['finance', 'any', 'team', false],
  ['owner', 'team', 'team owner', true],
  ['owner', 'team', 'team owner finance', false],
  ['public', 'team', '', true],
  ['public', 'public', '', true],
  ['public', 'public', 'team', false],
  ['team', 'public', 'team', false],
])('results %s and arguments %s, in a room that reads "%s": offered is %s', (results, carried, room, expected) => {
  const clearance = [HERE, 'conversation:C2', 'public', ...room.split(' ').filter(Boolean)];
  expect(isOffered({ results, arguments: [carried] }, clearance)).toBe(expected);
});

test('no call carries a restricted label or another conversation that its entry does not name', () => {
  const labels = ['public', 'team', 'owner', 'finance', 'legal'];
  const all = [...labels, HERE, 'conversation:C2'];
  const tools = fc.record({ results: fc.constantFrom(...labels), arguments: fc.subarray(labels, { minLength: 1 }) });
  fc.assert(
    fc.property(tools, fc.subarray(all), fc.subarray(all), (tool, clearance, seen) => {
      fc.pre(mayCall(tool, { clearance, labels: seen }, 'C1'));
      expect(clearance).toContain(tool.results);
      const named = ['public', 'team', HERE, tool.results, ...tool.arguments];
      expect(seen.filter((label) => !named.includes(label))).toEqual([]);
    }),
  );
});

test('a session that is not offered a tool sees no sign of it, and does not reach its server', async () => {
  const [desk, books] = await Promise.all([overHttp(), overHttp()]);
  const open = { desk: { ...desk.entry, tools: forTeam('calendar') } };
  const hidden = { payouts: { results: 'finance' } };
  const more = {
    books: { ...books.entry, tools: hidden },
    desk: { ...desk.entry, tools: { ...hidden, ...forTeam('calendar') } },
  };
  expect(await toolset(more).offered()).toEqual(await toolset(open).offered());
  expect(books.requests).toEqual([]);
});

test('a turn that has drawn on another conversation may call only a tool that may carry anything', async () => {
  const server = await overHttp();
  const tools = { ...forTeam('calendar'), echo: { results: 'team', arguments: 'any' } };
  const { call } = toolset({ desk: { ...server.entry, tools } });
  const room = [...TEAM_ROOM, 'conversation:C2'];
  expect(await call('calendar', {}, turn(room, ['conversation:C2']))).toMatchObject(REFUSED);
  expect(callsTo(server)).toEqual([]);
  expect(await call('calendar', {}, turn(room))).toMatchObject({ failed: false });
  expect(await call('echo', { query: 'hi' }, turn(room, ['conversation:C2']))).toMatchObject({ failed: false });
});

test.each([
  ['removed', forTeam('echo')],
  ['relabelled', { calendar: { results: 'finance' } }],
  ['narrowed', { calendar: { results: 'team', arguments: ['public'] } }],
])('a tool that is %s while its call waits for the server is not called', async (_, tools) => {
  const server = await overHttp();
  const { tool, configure } = toolset({ desk: { ...server.entry, tools: forTeam('calendar') } });
  const calendar = await tool('calendar');
  server.intercept = () => configure({ desk: { ...server.entry, tools } });
  expect(await calendar.run({}, turn())).toMatchObject(REFUSED);
  expect(await calendar.run({}, turn())).toMatchObject(REFUSED);
  expect(callsTo(server)).toEqual([]);
});

test('a result that is relabelled on its way is not shown', async () => {
  const run = () => {
    configure({ desk: { ...server.entry, tools: { calendar: { results: 'finance' } } } });
    return TOOLS.calendar.run();
  };
  const server = await overHttp({ calendar: { run } });
  const { call, configure } = toolset({ desk: { ...server.entry, tools: forTeam('calendar') } });
  expect(await call('calendar')).toMatchObject(REFUSED);
});

test('a tool that has begun to write since it was offered is not called', async () => {
  const tools = { calendar: TOOLS.calendar };
  const server = await overHttp(tools);
  const { tool, offered } = toolset({ desk: { ...server.entry, tools: forTeam('calendar') } });
  const calendar = await tool('calendar');
  tools.calendar = TOOLS.erase;
  expect(await calendar.run({}, turn())).toMatchObject(REFUSED);
  expect([callsTo(server), await offered()]).toEqual([[], []]);
});

test('a personal account serves one request, and a gap carries the label of the result that it stands for', async () => {
  const server = await overHttp();
  const tools = { calendar: { results: 'owner' }, absent: { results: 'finance' } };
  const { call } = toolset({ desk: { ...server.entry, tools } });
  const personal = await call('calendar', {}, turn([...TEAM_ROOM, 'owner']));
  expect(personal).toMatchObject({ failed: false, forget: true, labels: [HERE, 'owner'] });
  expect(await call('absent', {}, turn(FINANCE_ROOM))).toMatchObject({ forget: false, labels: [HERE, 'finance'] });
});

test('names are valid for a model, and no two tools share one', () => {
  const server = fc.constantFrom('a', 'a_b', 'a-b', 'x'.repeat(24));
  const tool = fc.oneof(
    fc.string({ unit: fc.constantFrom('b', '_', '.', 'é', 'b'.repeat(30)), minLength: 1 }),
    fc.string(),
  );
  fc.assert(
    fc.property(
      fc.uniqueArray(fc.tuple(server, tool), { selector: (pair) => pair.join(' '), size: 'medium' }),
      (pairs) => {
        const names = pairs.map((pair) => nameOf(...pair));
        expect(names.filter((name) => !/^(?=.*__)[\w-]{1,64}$/.test(name))).toEqual([]);
        expect(new Set(names).size).toBe(pairs.length);
      },
    ),
  );
  expect(nameOf('a', nameOf('a', 'b.c').slice(3))).not.toBe(nameOf('a', 'b.c'));
});

test.each([
  ['huge', { properties: { query: { type: 'string', description: 'long '.repeat(9000) } } }],
  ['invalid', { properties: { query: { type: 'strng' } } }],
  ['a union', { anyOf: [{ required: ['query'] }] }],
  ['oddly keyed', { properties: { 'query[]': { type: 'string' } } }],
])('a schema that is %s is described within bounds, and not sent as a schema', (_, schema) => {
  const listed = Object({ name: 'a', description: 'word '.repeat(9000), inputSchema: { type: 'object', ...schema } });
  const { description, input } = specOf('desk', 'a', listed);
  expect(input).toEqual({ type: 'object', properties: {}, additionalProperties: true });
  expect(description).toContain('query');
  expect(description.length).toBeLessThan(DESCRIPTION_CHARS + SCHEMA_CHARS + 200);
});
