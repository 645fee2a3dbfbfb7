import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { threadwork } from '../support/command.js';
import { say, use } from '../support/messages-api.js';
import { PEOPLE, ROOMS, startWorld } from '../support/world.js';

const { founder, treasurer, crew } = PEOPLE;
const server = (tools) => ({
  office: { command: process.execPath, args: [resolve('test/support/mcp-server.mjs')], tools },
});
const offered = (w) =>
  w.model.requests
    .at(-1)!
    .body.tools.map(({ name }) => name)
    .filter((name) => name.startsWith('office'));
const calling =
  (name, input = {}) =>
  (request) =>
    request.round === 0 ? use(name, input) : say('Looked.');

test('a tool is offered only to rooms that may read its results and could put nothing more in its arguments', async () => {
  const mcp = server({ calendar: { results: 'team' }, payouts: { results: 'finance', arguments: ['economics'] } });
  const w = await startWorld({ config: { mcp } });
  w.model.script = calling('office__payouts');
  await w.exchange(ROOMS.general, crew, 'What is due?');
  expect([offered(w), w.model.requests.at(-1)!.results[0].content]).toEqual([
    ['office__calendar'],
    'There is no tool of that name.',
  ]);

  const { work } = await w.exchange(ROOMS.finance, treasurer, 'Anything due?');
  expect([offered(w), w.model.requests.at(-1)!.results[0].is_error]).toEqual([['office__payouts'], false]);
  expect(work.turns[0]!.draft!.labels).toContain('finance');
});

test('a personal account serves the current request only', async () => {
  const w = await startWorld({ config: { mcp: server({ calendar: { results: 'owner', arguments: 'any' } }) } });
  const dm = w.slack.directWith(founder);
  w.model.script = calling('office__calendar');
  const thread = await w.exchange(dm, founder, 'What is on?');
  const [opening] = String(w.model.requests.at(-1)!.results[0].content).match(/<\w+ tool=/)!;
  w.model.script = () => say('Fine.');
  const { work } = await w.exchange(dm, founder, 'Thanks', thread);
  expect(work.sessions.map(({ retired }) => retired)).toEqual(['for_one_request', undefined]);
  expect(w.model.requests.at(-1)!.raw + (await w.stored())).not.toContain(opening);
});

test('a server that dies is a gap in the answer', async () => {
  const w = await startWorld({ config: { mcp: server({ die: { results: 'team' } }) } });
  w.model.script = calling('office__die');
  expect((await w.exchange(ROOMS.general, crew, 'What is on?')).reply).toMatch(/Not settled by the sources.*office/);
});

test('a label that is not defined stops the start, with its line', async () => {
  const w = await startWorld({ start: false, config: { mcp: server({ calendar: { results: 'finanse' } }) } });
  expect((await threadwork(['start', '--config', w.configFile], { env: w.env })).err).toMatch(
    /threadwork\.yaml:\d+: mcp\.office\.tools\.calendar\.results names "finanse"/,
  );
});
