import { z } from 'zod';
import { Gate } from '../../src/access/gate.js';
import type { ToolWrites } from '../../src/actors/tool-writes.js';
import { defineTool, type Toolset } from '../../src/tools/tool.js';
import type { Network } from './network.js';
import type { Life } from './timeline.js';

export const BOOK = 'book';

const book = defineTool({
  name: BOOK,
  description: 'Book the hall.',
  input: z.object({ text: z.string() }),
  run(input, { gate, asked: { conversation }, notes }) {
    const call = { type: 'call', server: 'venue', tool: BOOK, conversation } as const;
    const bar = notes.changes.add(input.text, { ...call, arguments: gate.derive(JSON.stringify(input)) });
    return { text: bar ?? 'Prepared.', failed: bar !== undefined };
  },
});

/** A service with one tool that writes, and nothing to read back: what an MCP write is to the runtime. */
export function venue(network: Network, life: Life): { toolset: Toolset; toolWrites: ToolWrites } {
  return {
    toolset: { offeredTo: async () => [book] },
    toolWrites: {
      perform: ({ arguments: text }) => network.callTool(life, BOOK, new Gate(text.labels).admit(text) ?? ''),
    },
  };
}
