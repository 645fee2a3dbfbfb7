import { setMaxListeners } from 'node:events';
import type { CallToolResult, Tool as Listed } from '@modelcontextprotocol/client';
import type { CallOutcome } from '../actors/tool-writes.js';
import { backoffMs, type Clock } from '../clock.js';
import type { Environment } from '../config/environment.js';
import type { Reach } from '../config/mcp-entry.js';
import type { Log } from '../log.js';
import type { Connection } from './connection.js';
import { Timeout, withDeadline } from './deadline.js';
import { mayWrite } from './spec.js';
import { withValues } from './variables.js';

/** For a start, and for a call with any start that it needs. */
export const TIMEOUT_MS = 30_000;
/** How long turns wait, once, to learn what a server's tools are. */
export const FIRST_LOOK_MS = 3000;

export interface ServerParts {
  env: Environment;
  /** Where a command is run. */
  folder: string;
  clock: Clock;
  log: Log;
}

interface Call {
  tool: string;
  input: Record<string, unknown>;
  signal: AbortSignal;
  /** Asked after every wait, just before the arguments leave. */
  isAllowed: () => boolean;
}

export type Answer = { type: 'result'; result: CallToolResult } | { type: 'down' | 'slow' | 'missing' | 'refused' };

/** One configured server, through all its connections. Nothing here rejects. */
export class McpServer {
  /** Its tools as last listed, which outlive the connection. */
  listing?: Map<string, Listed>;
  #live?: Connection;
  #opening?: Promise<void>;
  #firstLook?: Promise<unknown>;
  #failures = 0;
  #retryAt = 0;
  readonly #unclosed = new Set<Connection>();
  readonly #closing = new AbortController();

  constructor(
    private readonly name: string,
    readonly reach: Reach,
    private readonly parts: ServerParts,
  ) {
    // Every call under way listens, and as many turns may be calling as are running.
    setMaxListeners(0, this.#closing.signal);
  }

  /** Connects if it is time to. Only the first attempt is waited for, and not for long. */
  async wake(): Promise<void> {
    const opening = this.#open();
    await (this.#firstLook ??= this.#within(FIRST_LOOK_MS, () => opening).catch(() => {}));
  }

  async call({ tool, input, signal: turn, isAllowed }: Call): Promise<Answer> {
    let used: Connection | undefined;
    const attempt = async (signal: AbortSignal): Promise<Answer> => {
      // Listing again finds a tool that has changed, and a session that the server has forgotten.
      used = this.#live;
      if (used) await this.#relist(used, signal);
      await this.#open();
      signal.throwIfAborted();
      used = this.#live;
      if (!used) return { type: 'down' };
      const listed = this.listing?.get(tool);
      if (!listed) return { type: 'missing' };
      if (mayWrite(listed) || !isAllowed()) return { type: 'refused' };
      const result = await used.call(tool, input, signal);
      this.#failures = 0;
      return { type: 'result', result };
    };
    try {
      return await this.#within(TIMEOUT_MS, attempt, turn);
    } catch (error) {
      if (used && !turn.aborted && this.#retire(used)) this.#backOff(error);
      return { type: error instanceof Timeout ? 'slow' : 'down' };
    }
  }

  /** Sends the call at most once. All that may be tried again comes before it. */
  async write({ tool, input, isAllowed }: Omit<Call, 'signal'>): Promise<CallOutcome> {
    let used: Connection | undefined;
    let mayHaveLeft = false;
    const attempt = async (signal: AbortSignal): Promise<CallOutcome> => {
      // Listing again finds a dead connection while it is still certain that nothing was sent.
      used = this.#live;
      if (used) await this.#relist(used, signal);
      // A person has approved this, so it does not fail for a wait that earlier calls earned.
      this.#retryAt = 0;
      await this.#open();
      signal.throwIfAborted();
      used = this.#live;
      if (!used) return 'unreachable';
      if (!isAllowed()) return 'forbidden';
      // Reading the configuration may have closed this server.
      signal.throwIfAborted();
      const listed = this.listing?.get(tool);
      if (!listed) return 'tool_error';
      mayHaveLeft = true;
      const outcome = await used.write(listed, input, signal);
      this.#failures = 0;
      return outcome;
    };
    try {
      return await this.#within(TIMEOUT_MS, attempt);
    } catch (error) {
      if (used && this.#retire(used)) this.#backOff(error);
      return mayHaveLeft ? 'unknown' : 'unreachable';
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    this.#live = undefined;
    await Promise.all([...this.#unclosed].map((connection) => connection.close()));
  }

  #open(): Promise<void> {
    if (this.#live || this.parts.clock.now() < this.#retryAt) return Promise.resolve();
    return (this.#opening ??= this.#connect().finally(() => (this.#opening = undefined)));
  }

  async #connect(): Promise<void> {
    let made: Connection | undefined;
    try {
      const connection = await this.#within(TIMEOUT_MS, async (signal) => {
        const { Connection } = await import('./connection.js');
        signal.throwIfAborted();
        made = new Connection(withValues(this.reach, this.parts.env), this.parts.folder);
        this.#unclosed.add(made);
        await made.open(signal);
        await this.#list(made, signal);
        return made;
      });
      this.#live = connection;
      void connection.ended.then(() => this.#retire(connection) && this.#backOff());
    } catch (error) {
      if (made) void this.#dispose(made);
      this.#backOff(error);
    }
  }

  async #list(connection: Connection, signal: AbortSignal): Promise<void> {
    this.listing = new Map((await connection.list(signal)).map((tool) => [tool.name, tool]));
  }

  async #relist(connection: Connection, signal: AbortSignal): Promise<void> {
    try {
      await this.#list(connection, signal);
    } catch {
      signal.throwIfAborted();
      this.#retire(connection);
    }
  }

  /** Gives a connection no more calls. Says whether it was the live one. */
  #retire(connection: Connection): boolean {
    if (this.#live !== connection) return false;
    this.#live = undefined;
    void this.#dispose(connection);
    return true;
  }

  /** Other turns' calls may still be answered, so they end first. */
  async #dispose(connection: Connection): Promise<void> {
    await connection.drained();
    await connection.close();
    this.#unclosed.delete(connection);
  }

  #backOff(error?: unknown): void {
    if (this.#closing.signal.aborted) return;
    const waitMs = backoffMs(this.#failures);
    this.#failures += 1;
    this.#retryAt = this.parts.clock.now() + waitMs;
    const status = error instanceof Error && 'status' in error ? Number(error.status) : undefined;
    this.parts.log.warn({ server: this.name, error, status, waitMs }, 'An MCP server is down');
  }

  #within<T>(ms: number, work: (signal: AbortSignal) => Promise<T>, ...signals: AbortSignal[]): Promise<T> {
    return withDeadline(this.parts.clock, ms, [this.#closing.signal, ...signals], work);
  }
}
