import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { openHandoffs } from '../handoffs/open.js';
import { handoffServer } from '../handoffs/server.js';
import { createLog } from '../log.js';

export interface McpOptions {
  config: string;
  consumer?: string;
}

/** Serves until its input ends. Standard output is the protocol's alone. */
export function mcp({ config, consumer }: McpOptions): void {
  const [handoffs, log] = [openHandoffs(config), createLog()];
  serveStdio(() => handoffServer(handoffs, log, consumer));
}
