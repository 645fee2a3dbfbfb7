import { isDeepStrictEqual } from 'node:util';
import type { CallToolResult } from '@modelcontextprotocol/client';
import { Gate, Labelled } from '../access/gate.js';
import { OWNER, type Clearance } from '../access/labels.js';
import type { Documents } from '../actors/sources.js';
import type { CallOutcome, ToolWrites } from '../actors/tool-writes.js';
import type { McpServers, Reach } from '../config/mcp-entry.js';
import type { ToolWrite } from '../persistence/action-records.js';
import type { Tool, ToolContext, ToolResult, Toolset } from '../tools/tool.js';
import { MCP_GAPS, MCP_RESULTS, MCP_WARNINGS, type McpGap } from '../wording/mcp.js';
import { TOOL_RESULTS } from '../wording/prompts.js';
import { Arguments, argumentsIn } from './arguments.js';
import { propose, refuse } from './proposal.js';
import { admitResult } from './result.js';
import { isOffered, mayCall, maySend, type Offer } from './rules.js';
import { McpServer, type ServerParts } from './server.js';
import { mayWrite, nameOf, specOf } from './spec.js';
import { withoutValues } from './variables.js';

export interface McpParts extends ServerParts {
  /** The configuration as it is now. Never throws. */
  servers: () => McpServers;
  documents: Documents;
}

/** The configured tools of MCP servers. A server is started when a session that may use it first asks. */
export class McpTools implements Toolset, ToolWrites {
  readonly #running = new Map<string, McpServer>();
  readonly #stopping = new Set<Promise<void>>();
  readonly #warned = new Set<string>();
  #closed = false;

  constructor(private readonly parts: McpParts) {}

  async offeredTo(clearance: Clearance): Promise<Tool[]> {
    const offers = Object.entries(this.#configured()).map(async ([name, { reach, tools }]) => {
      const allowed = Object.entries(tools).filter(([, entry]) => isOffered(entry, clearance));
      if (allowed.length === 0) return [];
      const server = this.#server(name, reach);
      await server.wake();
      return allowed.flatMap(([tool, { results, write = false }]) =>
        this.#offer({ server: name, tool, label: results, write }, server),
      );
    });
    return (await Promise.all(offers)).flat();
  }

  async perform(call: ToolWrite): Promise<CallOutcome> {
    if (this.#closed) return 'unreachable';
    const reach = this.#writable(call);
    // Its labels are checked against what the tool may carry, which is this exit's audience.
    const input = argumentsIn(new Gate(call.arguments.labels).admit(call.arguments) ?? '');
    if (!reach || !input) return 'forbidden';
    const isAllowed = () => this.#writable(call) !== undefined;
    const outcome = await this.#server(call.server, reach).write({ tool: call.tool, input, isAllowed });
    // A server that leaves the configuration is closed under its call, which looks like an outage.
    return outcome === 'unreachable' && !this.#closed && !isAllowed() ? 'forbidden' : outcome;
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#configured();
    await Promise.all(this.#stopping);
  }

  #offer(offer: Offer, { listing }: McpServer): Tool[] {
    const listed = listing?.get(offer.tool);
    if (listed && mayWrite(listed) && !offer.write) {
      this.#warnOnce(offer, MCP_WARNINGS.writes);
      return [];
    }
    if (listing && !listed) this.#warnOnce(offer, MCP_WARNINGS.missing);
    const spec = specOf(offer.server, offer.tool, listed, offer.write);
    const run: Tool['run'] = async (input, context) =>
      offer.write ? this.#propose(offer, input, context) : this.#read(offer, input, context);
    return [{ spec, prepares: offer.write, run }];
  }

  #propose(offer: Offer, written: unknown, context: ToolContext): ToolResult {
    if (!this.#permitted(offer, context)) return refuse('forbidden', offer, context);
    const listing = this.#running.get(offer.server)?.listing;
    if (listing && !listing.has(offer.tool)) return refuse('missing', offer, context);
    return propose(offer, written, context);
  }

  async #read(offer: Offer, written: unknown, context: ToolContext): Promise<ToolResult> {
    const { gate, signal, notes } = context;
    const reach = this.#permitted(offer, context);
    if (!reach) return gap('refused', offer, context);
    const input = Arguments.safeParse(written);
    if (!input.success) return { text: MCP_RESULTS.notAnObject, failed: true };

    // That this tool answered, and how, is told under its label even if none of its text is.
    gate.admit(new Labelled(offer.tool, [offer.label]));
    if (offer.label === OWNER) notes.forget = true;
    const isAllowed = () => isDeepStrictEqual(this.#permitted(offer, context), reach);
    const server = this.#server(offer.server, reach);
    const answer = await server.call({ tool: offer.tool, input: input.data, signal, isAllowed });
    if (signal.aborted) return { text: MCP_RESULTS.cancelled, failed: true };
    if (answer.type !== 'result') return gap(answer.type, offer, context);
    return isAllowed() ? this.#present(offer, answer.result, reach, context) : gap('refused', offer, context);
  }

  async #present(offer: Offer, result: CallToolResult, reach: Reach, context: ToolContext): Promise<ToolResult> {
    const { documents, env, clock, log } = this.parts;
    const isError = result.isError ?? false;
    const clean = (text: string) => (isError ? withoutValues(text, reach, env) : text);
    const reading = { label: offer.label, gate: context.gate, documents, clean };
    const admitted = await admitResult(result, reading).catch((error: unknown) => {
      log.warn({ server: offer.server, tool: offer.tool, error }, 'An MCP result could not be read');
    });
    if (!admitted) return gap('unreadable', offer, context);
    const tool = nameOf(offer.server, offer.tool);
    return { text: MCP_RESULTS.snapshot({ tool, at: clock.now(), isError, ...admitted }), failed: isError };
  }

  /** The way to the server, if the configuration still lets this turn make this call. */
  #permitted({ server, tool, label, write }: Offer, { gate, asked }: ToolContext): Reach | undefined {
    const configured = this.#configured()[server];
    const entry = configured?.tools[tool];
    const isAsOffered = entry?.results === label && (entry.write ?? false) === write;
    return isAsOffered && mayCall(entry, gate, asked.conversation) ? configured?.reach : undefined;
  }

  /** The way to the server, if the configuration still allows this approved call. */
  #writable({ server, tool, arguments: { labels }, conversation }: ToolWrite): Reach | undefined {
    const servers = this.#configured();
    const configured = Object.hasOwn(servers, server) ? servers[server] : undefined;
    const entry = configured?.tools[tool];
    return entry?.write && maySend(entry, labels, conversation) ? configured?.reach : undefined;
  }

  /** Reads the configuration, and stops each server that it no longer describes. */
  #configured(): McpServers {
    const servers = this.#closed ? {} : this.parts.servers();
    for (const [name, server] of this.#running) {
      if (isDeepStrictEqual(servers[name]?.reach, server.reach)) continue;
      this.#running.delete(name);
      const stopped: Promise<void> = server.close().finally(() => this.#stopping.delete(stopped));
      this.#stopping.add(stopped);
    }
    return servers;
  }

  #server(name: string, reach: Reach): McpServer {
    const server = this.#running.get(name) ?? new McpServer(name, reach, this.parts);
    this.#running.set(name, server);
    return server;
  }

  #warnOnce({ server, tool }: Offer, message: string): void {
    const key = JSON.stringify([server, tool, message]);
    if (!this.#warned.has(key)) this.parts.log.warn({ server, tool }, message);
    this.#warned.add(key);
  }
}

/** The sentence names the server, so it is labelled like a result. */
function gap(kind: McpGap, { server, label }: Offer, { gate, notes }: ToolContext): ToolResult {
  const sentence = gate.admit(new Labelled(MCP_GAPS[kind](server), [label]));
  if (sentence === undefined) return TOOL_RESULTS.unknownTool;
  if (!notes.gaps.includes(sentence)) notes.gaps.push(sentence);
  return { text: MCP_RESULTS.gap(sentence), failed: true };
}
