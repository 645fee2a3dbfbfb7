import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { labelsNamedIn, McpServers } from '../../src/config/mcp-entry.js';
import { mcpWarnings } from '../../src/mcp/warnings.js';

const tools = { search: { results: 'team' } };
const problems = (written) =>
  McpServers.safeParse(written).error?.issues.map(({ path, message }) => `${path.join('.')} ${message}`) ?? [];

test.each([
  [{ tools }, 'desk must have a command or a url'],
  [{ command: 'a', url: 'https://example.com', tools }, 'desk.url cannot stand beside command'],
  [{ command: 'a', headers: { A: 'b' }, tools }, 'desk.headers goes with url'],
  [{ url: 'https://example.com', env: { A: 'b' }, tools }, 'desk.env goes with command'],
  [{ command: 'a' }, 'desk.tools must name each allowed tool'],
  [{ command: 'a', tools: { search: {} } }, 'desk.tools.search.results '],
  [{ command: 'a', tools: { search: { results: 'team', arguments: [] } } }, 'must name a label'],
  [{ command: 'a', tools: { search: { results: 'team', arguments: ['any', 'team'] } } }, 'or any alone'],
  [{ command: 'a', tools: { search: { results: 'team', write: 'yes' } } }, 'search.write must be true or false'],
  [{ command: 'a', args: [1.1], tools }, 'desk.args.0 must be text: put it in quotes'],
  [{ command: 'a', env: { KEY: '${A KEY}' }, tools }, 'must write a variable as ${NAME}'],
  [{ command: 'a', env: { KEY: '${SLACK_BOT_TOKEN}' }, tools }, "desk.env.KEY names one of Threadwork's own tokens"],
  [{ command: 'a', env: { KEY: '${TYPESAFE_API_KEY}' }, tools }, "desk.env.KEY names one of Threadwork's own tokens"],
  ...['http://example.com', 'http://127.0.0.1.example.com', 'https://a:b@example.com', 'https://${HOST}/', 'mcp'].map(
    (url): [object, string] => [{ url, tools }, 'desk.url must be an https address'],
  ),
])('%j is refused: %s', (desk, message) => {
  expect(problems({ desk })).toEqual([expect.stringContaining(message)]);
});

test.each(['a__b', 'a_', 'café', 'x'.repeat(25)])('a server cannot be called %s', (name) => {
  expect(problems({ [name]: { command: 'a', tools } })).toEqual([expect.stringContaining('at most 24 letters')]);
});

test.each(['https://example.com/${KEY}', 'http://localhost:1/mcp', 'http://[::1]:1'])('%s is an address', (url) => {
  expect(problems({ desk: { url, tools } })).toEqual([]);
});

test('labels are matched without regard to case, tools with it, and each label has its path', () => {
  const written = { Get: { results: 'Finance', arguments: 'Any' }, get: { results: 'owner', arguments: null } };
  expect(labelsNamedIn(McpServers.parse({ Desk: { command: 'a', args: null, tools: written } }))).toEqual([
    { path: ['desk', 'tools', 'Get', 'results'], label: 'finance' },
    { path: ['desk', 'tools', 'get', 'results'], label: 'owner' },
    { path: ['desk', 'tools', 'get', 'arguments', 0], label: 'team' },
  ]);
  expect(McpServers.parse(null)).toEqual({});
});

const [founder, treasurer, newcomer] = [{ account: 'U1' }, { account: 'U2' }, {}];
const keepers = new Map(Object.entries({ owner: [founder], finance: [founder, treasurer], legal: [newcomer] }));
const policy = Object({ people: [], keepers });

test.each([
  [{ results: 'owner' }, [/search can never be offered.* write arguments: \[finance, team\]$/]],
  [{ results: 'owner', arguments: ['finance', 'team'] }, []],
  [{ results: 'finance' }, []],
  [{ results: 'team', arguments: ['public'] }, [/write arguments: \[team\]$/]],
  [{ results: 'public', arguments: ['public'] }, []],
  [{ results: 'legal' }, [/nobody who keeps legal has a Slack member ID/]],
])('a tool that can never be offered is reported with its remedy: %j', (search, expected) => {
  const servers = McpServers.parse({ desk: { command: 'a', tools: { search } } });
  expect(mcpWarnings(servers, policy, {})).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
});

test("the manual's example is valid, and wants only its variables", () => {
  const manual = readFileSync(new URL('../../docs/mcp.md', import.meta.url), 'utf8');
  const servers = McpServers.parse(parse(/```yaml\n([^]*?)```/.exec(manual)![1]!).mcp);
  expect(mcpWarnings(servers, policy, { CALENDAR_KEY: 'sample' })).toEqual([
    'mcp.books cannot be used until BOOKS_TOKEN is set.',
  ]);
});
