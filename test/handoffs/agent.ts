import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';
import { BIN } from '../../src/sandbox/runtime-process.js';

export const idOf = ({ conversation, thread }) => `${conversation}-${thread}`;
export const entriesOf = (handoff, wanted) => handoff.entries.filter(({ type }) => type === wanted);

/** A personal agent: the real MCP client, which launches the built `threadwork mcp` with no token. */
export async function startAgent(configFile, { name = 'sample-agent', flags = [] as string[], options = {} } = {}) {
  const args = [BIN, 'mcp', '--config', configFile, ...flags];
  const transport = new StdioClientTransport({ command: process.execPath, args, stderr: 'pipe' });
  const client = new Client({ name, version: '1' }, options);
  let log = '';
  transport.stderr!.on('data', (text) => (log += text));
  await client.connect(transport);
  onTestFinished(() => client.close());
  async function call(tool, input = {}) {
    const { content, isError } = await client.callTool({ name: tool, arguments: input });
    const { text } = Object(content[0]);
    return isError ? { error: text } : JSON.parse(text);
  }
  return {
    client,
    call,
    log: () => log,
    get: (thread) => call('get_handoff', { id: idOf(thread) }),
    ids: async () => (await call('list_handoffs')).handoffs?.map(({ id }) => id),
  };
}
