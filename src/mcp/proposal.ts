// A model's call of a tool that writes. It is prepared for approval, and nothing here reaches a server.
import { Labelled } from '../access/gate.js';
import type { ToolContext, ToolResult } from '../tools/tool.js';
import { MCP_BARS, MCP_REFUSALS, MCP_RESULTS } from '../wording/mcp.js';
import { TOOL_RESULTS } from '../wording/prompts.js';
import { ARGUMENT_CHARS, Arguments, fingerprint, shown } from './arguments.js';
import type { Offer } from './rules.js';
import { nameOf } from './spec.js';

export function propose({ server, tool, label }: Offer, written: unknown, context: ToolContext): ToolResult {
  const { gate, asked, notes } = context;
  const input = Arguments.safeParse(written);
  if (!input.success) return mendable(MCP_RESULTS.notAnObject, context);
  const json = shown(input.data);
  if (json.length > ARGUMENT_CHARS) return mendable(MCP_RESULTS.tooLong(json.length, ARGUMENT_CHARS), context);

  // The card names the tool, so it needs the tool's label too.
  gate.admit(new Labelled(tool, [label]));
  const bar = notes.changes.add(`call:${nameOf(server, tool)}:${fingerprint(input.data)}`, {
    type: 'call',
    server,
    tool,
    arguments: gate.derive(json),
    conversation: asked.conversation,
  });
  if (!bar) return TOOL_RESULTS.prepared;
  notes.changes.fail(MCP_BARS[bar]?.(server));
  return TOOL_RESULTS.barred(bar);
}

/** The sentence names the server, so it is labelled like a result. */
export function refuse(why: keyof typeof MCP_REFUSALS, { server, label }: Offer, context: ToolContext): ToolResult {
  const sentence = context.gate.admit(new Labelled(MCP_REFUSALS[why](server), [label]));
  context.notes.changes.fail(sentence);
  return sentence === undefined ? TOOL_RESULTS.unknownTool : { text: MCP_RESULTS.refusal(sentence), failed: true };
}

/** The model can try again, so only it is told. */
function mendable(text: string, { notes }: ToolContext): ToolResult {
  notes.changes.fail();
  return { text, failed: true };
}
