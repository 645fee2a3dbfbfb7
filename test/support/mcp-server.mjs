// A stand-in MCP server, on the real SDK, with sample data. `node mcp-server.mjs` serves it on stdio.
// MCP_RECORD names a file that gets a JSON line for each start, call and cancellation.
// MCP_MODE is `mute` (never answers), `exit` (fails to start) or `stubborn` (ignores SIGTERM and the end of its input).
// `book` is the tool to configure as a write. MCP_AFTER_BOOKING is what it does once its call is recorded: `die`, `hang`
// or `fail` (an error result). A call's own `after` argument says the same for that call alone.
import { appendFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

export const MCP_SERVER = fileURLToPath(import.meta.url);

const text = (value) => ({
  content: [{ type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value) }],
});

export const TOOLS = {
  calendar: { run: () => text('The sample gala rehearsal is on 12 March at 18:00.') },
  payouts: {
    run: () => text({ payouts: [{ payee: 'Sample Sound Ltd', account_number: '31926819', status: 'unpaid' }] }),
  },
  echo: { annotations: { readOnlyHint: true }, run: ({ query }) => text(query) },
  /** Answers with whatever result it is given. */
  reply: { run: ({ result }) => result },
  reject: { run: ({ query }) => Promise.reject(new Error(query)) },
  surroundings: { run: () => text({ cwd: process.cwd(), env: process.env, args: process.argv.slice(2) }) },
  flood: { run: () => text('word '.repeat(2_200_000)) },
  hang: { run: () => new Promise(() => {}) },
  /** These two are for stdio only. */
  die: { run: () => process.exit(1) },
  garble: {
    run: (_, id) => new Promise(() => console.log(JSON.stringify({ jsonrpc: '2.0', id, result: { content: 7 } }))),
  },
  erase: { annotations: { destructiveHint: true }, run: () => text('Erased.') },
  append: { annotations: { readOnlyHint: false }, run: () => text('Appended.') },
  book: {
    annotations: { readOnlyHint: false },
    run({ after = process.env.MCP_AFTER_BOOKING } = {}) {
      if (after === 'die') return TOOLS.die.run();
      if (after === 'hang') return TOOLS.hang.run();
      return after === 'fail' ? { ...text('The sample room is taken.'), isError: true } : text('Sample booking 4471.');
    },
  },
};

export function standIn(record, tools = TOOLS) {
  const server = new Server({ name: 'stand-in', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => ({
    tools: Object.entries(tools).map(([name, { annotations, outputSchema }]) => ({
      name,
      description: `The sample ${name} tool.`,
      inputSchema: { type: 'object', properties: { query: { type: 'string' } } },
      annotations,
      outputSchema,
    })),
  }));
  server.setRequestHandler('tools/call', ({ params: { name, arguments: input } }, { mcpReq }) => {
    record({ call: name, input });
    mcpReq.signal.addEventListener('abort', () => record({ cancelled: name }));
    return tools[name].run(input, mcpReq.id);
  });
  return server;
}

if (process.argv[1] === MCP_SERVER) {
  const { MCP_RECORD, MCP_MODE } = process.env;
  const record = (event) => MCP_RECORD && appendFileSync(MCP_RECORD, `${JSON.stringify(event)}\n`);
  if (MCP_MODE === 'stubborn') process.on('SIGTERM', () => {});
  if (MCP_MODE === 'stubborn' || MCP_MODE === 'mute') setInterval(() => {}, 1000);
  record({ started: process.pid });
  console.error('stand-in: words on standard error');
  if (MCP_MODE === 'exit') process.exit(1);
  if (MCP_MODE !== 'mute') serveStdio(() => standIn(record));
}
