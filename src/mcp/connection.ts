// The only file that loads the SDK, and it is itself loaded when a server is first wanted.
import { setTimeout as sleep } from 'node:timers/promises';
import {
  Client,
  isInputRequiredResult,
  ProtocolError,
  ProtocolErrorCode,
  StreamableHTTPClientTransport,
  type CallToolResult,
  type Tool as Listed,
  type Transport,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import type { Reach } from '../config/mcp-entry.js';
import { guardedFetch, ONCE } from './http.js';

const MESSAGE_BYTES = 10 * 1024 * 1024;
/** How long a killed process may take to go. */
const REAP_MS = 1000;
/** The errors with which a server turns a request away before any tool runs. */
const NOT_RUN: readonly number[] = [
  ProtocolErrorCode.ParseError,
  ProtocolErrorCode.InvalidRequest,
  ProtocolErrorCode.MethodNotFound,
  ProtocolErrorCode.InvalidParams,
];

/** The SDK closes a transport itself when a handshake fails, and a second close would not wait for the process. */
class Child extends StdioClientTransport {
  #closing?: Promise<void>;

  override close(): Promise<void> {
    return (this.#closing ??= super.close());
  }
}

/** One process, or one HTTP session. It offers the server nothing: no sampling, no roots, no questions to a person. */
export class Connection {
  /** Resolves when either side has ended it. */
  readonly ended: Promise<void>;
  readonly #client: Client;
  readonly #transport: Transport;
  readonly #calls = new Set<Promise<unknown>>();

  constructor(reach: Reach, folder: string) {
    this.#transport =
      'command' in reach
        ? new Child({ ...reach, cwd: folder, stderr: 'ignore', maxBufferSize: MESSAGE_BYTES })
        : new StreamableHTTPClientTransport(new URL(reach.url), {
            requestInit: { headers: reach.headers },
            redirectPolicy: 'same-origin',
            fetch: guardedFetch(MESSAGE_BYTES, () => void this.close()),
          });
    this.#client = new Client(
      { name: 'threadwork', version: '1' },
      // Over stdio, asking which protocol a server speaks would start it twice. The SDK's own log may quote a server.
      { versionNegotiation: { mode: 'command' in reach ? 'legacy' : 'auto' }, logger: {} },
    );
    // oxlint-disable-next-line unicorn/prefer-add-event-listener -- the SDK has only this hook
    this.ended = new Promise((resolve) => (this.#client.onclose = resolve));
  }

  open(signal: AbortSignal): Promise<void> {
    return this.#client.connect(this.#transport, { signal });
  }

  async list(signal: AbortSignal): Promise<Listed[]> {
    return (await this.#track(this.#client.listTools(undefined, { signal, cacheMode: 'refresh' }))).tools;
  }

  /** A request that the server rejects comes back as an error result. Any other failure throws. */
  async call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    try {
      return await this.#track(this.#client.callTool({ name, arguments: input }, { signal }));
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      return { isError: true, content: [{ type: 'text', text: error.message }] };
    }
  }

  /** Sends one request, whatever comes back. Throws if the answer does not say how the call ended. */
  async write(tool: Listed, input: Record<string, unknown>, signal: AbortSignal): Promise<'done' | 'tool_error'> {
    // Given a definition, the SDK does not call again after a header mismatch. Given an output schema, it would report
    // a result that does not fit as invalid params, though the tool has run.
    const { outputSchema: _, ...toolDefinition } = tool;
    // Without allowInputRequired, it calls again whenever the server asks it to.
    const options = { signal, toolDefinition, allowInputRequired: true, headers: { [ONCE]: 'true' } };
    try {
      const result = await this.#track(this.#client.callTool({ name: tool.name, arguments: input }, options));
      if (isInputRequiredResult(result)) throw new Error('The tool stopped part of the way, to ask for more');
      return result.isError ? 'tool_error' : 'done';
    } catch (error) {
      if (error instanceof ProtocolError && NOT_RUN.includes(error.code)) return 'tool_error';
      throw error;
    }
  }

  /** Resolves when the requests that are under way have ended. */
  async drained(): Promise<void> {
    await Promise.allSettled(this.#calls);
  }

  /** Ends a process's input, then asks it to stop, then kills it. Never rejects. */
  async close(): Promise<void> {
    await this.#transport.close().catch(() => {});
    if (this.#transport instanceof Child) await Promise.race([this.ended, sleep(REAP_MS, undefined, { ref: false })]);
  }

  #track<T>(request: Promise<T>): Promise<T> {
    this.#calls.add(request);
    return request.finally(() => this.#calls.delete(request));
  }
}
