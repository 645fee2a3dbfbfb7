import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { serve } from '@hono/node-server';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { onTestFinished } from 'vitest';
import { Gate, Labelled } from '../../src/access/gate.js';
import { McpServers } from '../../src/config/mcp-entry.js';
import { McpTools } from '../../src/mcp/tools.js';
import { parseDocument } from '../../src/sources/document.js';
import { passagesOf } from '../../src/sources/passages.js';
import { Preparation } from '../../src/tools/preparation.js';
import { ManualClock, memoryLog, tempDir } from '../support/basics.js';
import { MCP_SERVER, standIn, TOOLS } from '../support/mcp-server.mjs';

export const HERE = 'conversation:C1';
export const TEAM_ROOM = [HERE, 'public', 'team'];
export const FINANCE_ROOM = [...TEAM_ROOM, 'finance'];

/** Bank details are `finance`. */
export const documents = {
  async passagesOf({ name, bytes, labels }, clearance) {
    try {
      const document = parseDocument(name, bytes, { labels, bankLabel: 'finance', defined: ['finance', 'owner'] });
      return passagesOf(document, clearance).map((item) => new Labelled(new Gate(clearance).admit(item)!, item.labels));
    } catch {
      return [new Labelled({ source: name, heading: '', text: 'It cannot be read.', unreadable: true }, labels)];
    }
  },
};

export const forTeam = (...names) => Object.fromEntries(names.map((name) => [name, { results: 'team' }]));

export function turn(clearance = TEAM_ROOM, seen = [HERE]) {
  const gate = new Gate(clearance);
  gate.admit(new Labelled('', seen));
  const abandon = new AbortController();
  const notes = { gaps: [], silent: false, forget: false, changes: new Preparation() };
  return Object({ gate, asked: { conversation: 'C1', at: 0 }, signal: abandon.signal, abandon, notes });
}

export function toolset(written, env = {}) {
  const parts = { clock: new ManualClock(), log: memoryLog(), folder: tempDir(), env, documents };
  let servers = McpServers.parse(written);
  const mcp = new McpTools({ ...parts, servers: () => servers });
  onTestFinished(() => mcp.close());
  const offered = async (clearance = TEAM_ROOM) => (await mcp.offeredTo(clearance)).map(({ spec }) => spec);
  const tool = async (name, clearance = TEAM_ROOM) =>
    (await mcp.offeredTo(clearance)).find(({ spec }) => spec.name === `desk__${name}`)!;
  return {
    ...parts,
    mcp,
    offered,
    tool,
    configure: (next) => void (servers = McpServers.parse(next)),
    call: async (name, input = {}, context = turn()) => {
      const result = await (await tool(name, context.gate.clearance)).run(input, context);
      return { ...result, ...context.notes, labels: context.gate.labels };
    },
  };
}

export async function overStdio(env = {}) {
  const file = join(tempDir(), 'record');
  const events = () =>
    (existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : []).map((line) => JSON.parse(line));
  return {
    entry: { command: process.execPath, args: [MCP_SERVER], env: { MCP_RECORD: file, ...env } },
    events,
    pids: () => events().flatMap(({ started }) => started ?? []),
  };
}

/** `intercept` may answer a request in the server's place. */
export async function overHttp(tools: object = TOOLS) {
  const events: object[] = [];
  const requests: Request[] = [];
  const handler = createMcpHandler(() => standIn((event) => events.push(event), tools));
  const front = Object({ events: () => events, requests });
  const fetch = async (request) => (
    requests.push(request),
    (await front.intercept?.(request)) ?? handler.fetch(request)
  );
  const server = Object(serve({ fetch, hostname: '127.0.0.1', port: 0, overrideGlobalObjects: false }));
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  front.drop = () => server.closeAllConnections();
  front.entry = { url: `http://127.0.0.1:${server.address().port}/mcp` };
  return front;
}

export const callsTo = (server) => server.events().flatMap(({ call }) => call ?? []);

export function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
