// The agent's only words that are kept are its name, and only in the ledger. No tool takes anything else in.
import { CLIENT_INFO_META_KEY, McpServer, type CallToolResult, type ServerContext } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { ThreadworkError } from '../errors.js';
import type { Log } from '../log.js';
import { breakPoint } from '../text.js';
import { AGENT, REFUSALS } from '../wording/handoffs.js';
import type { HandoffReader } from './open.js';
import type { Listing, Reading } from './reading.js';

const EXCERPT_CHARS = 300;
const CONSUMER_CHARS = 64;

const annotations = { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false };
const after = z.string().max(200).optional().describe(AGENT.after);
const Paging = z.object({ limit: z.int().min(1).max(50).default(20).describe(AGENT.limit), after });
const Wanted = z.object({ id: z.string().min(1).max(400).describe(AGENT.id), after });
const Envelope = z.object({ [CLIENT_INFO_META_KEY]: z.object({ name: z.string() }) });

/** A name as it is recorded: one short line. It is a label that the consumer chose, and no identity. */
export function consumerName(written: string): string {
  return (
    Array.from(written.replace(/[\p{C}\s]+/gu, ' ').trim())
      .slice(0, CONSUMER_CHARS)
      .join('')
      .trim() || 'unnamed'
  );
}

export function handoffServer(handoffs: HandoffReader, log: Log, named?: string): McpServer {
  const server = new McpServer({ name: 'threadwork', version: '1' }, { instructions: AGENT.instructions });

  async function answer(
    { mcpReq }: ServerContext,
    action: (reading: Reading, consumer: string) => Promise<object>,
  ): Promise<CallToolResult> {
    // The older protocol names its client once, and the newer with each request.
    const client = Envelope.safeParse(mcpReq.envelope).data?.[CLIENT_INFO_META_KEY] ?? server.server.getClientVersion();
    try {
      const result = await handoffs.read((reading) => action(reading, consumerName(named ?? client?.name ?? '')));
      return { content: [{ type: 'text', text: JSON.stringify({ note: AGENT.material, ...result }) }] };
    } catch (error) {
      // Another's message may quote what it was given.
      if (!(error instanceof ThreadworkError)) log.error({ error }, 'A handoff could not be served');
      const text = error instanceof ThreadworkError ? error.message : REFUSALS.failed;
      return { content: [{ type: 'text', text }], isError: true };
    }
  }

  server.registerTool('list_handoffs', { description: AGENT.list, inputSchema: Paging, annotations }, (paging, call) =>
    answer(call, async (reading, consumer) => inBrief(reading, consumer, await reading.list(paging))),
  );
  server.registerTool(
    'list_changes',
    { description: AGENT.changes, inputSchema: Paging, annotations },
    (paging, call) =>
      answer(call, async (reading, consumer) => inBrief(reading, consumer, await reading.changes(consumer, paging))),
  );
  server.registerTool('get_handoff', { description: AGENT.get, inputSchema: Wanted, annotations }, (wanted, call) =>
    answer(call, (reading, consumer) => reading.fetch(consumer, wanted.id, wanted.after)),
  );
  return server;
}

function inBrief({ ledger }: Reading, consumer: string, listing: Listing): object {
  const handoffs = listing.handoffs.map(({ id, revision, revisedAt, status, request: { at, by, where, text } }) => ({
    id,
    revision,
    revisedAt,
    lastFetched: ledger.fetchedBy(consumer, id),
    status,
    request: { at, by, where, excerpt: text.slice(0, breakPoint(text, EXCERPT_CHARS)) },
  }));
  return { ...listing, handoffs };
}
