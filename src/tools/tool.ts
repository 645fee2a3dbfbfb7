import { z } from 'zod';
import type { Gate } from '../access/gate.js';
import type { ToolSpec } from '../actors/provider.js';
import type { Sources } from '../actors/sources.js';
import { TOOL_RESULTS } from '../wording/prompts.js';

export interface ToolContext {
  /** The turn's gate. Whatever a tool returns from a source must have passed it. */
  gate: Gate;
  sources: Sources;
  mayStaySilent: boolean;
  /** What the model has asked the application to do with this turn. */
  notes: { gaps: string[]; silent: boolean };
}

export interface ToolResult {
  text: string;
  failed: boolean;
}

export interface Tool {
  spec: ToolSpec;
  /** A mistake by the model is a failed result. A throw is never shown to the model: it crashes the turn. */
  run(input: unknown, context: ToolContext): Promise<ToolResult>;
}

export function defineTool<Input>(tool: {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  run(input: Input, context: ToolContext): ToolResult | Promise<ToolResult>;
}): Tool {
  const { $schema: _, ...schema } = z.toJSONSchema(tool.input);
  return {
    spec: { name: tool.name, description: tool.description, input: schema },
    async run(input, context) {
      const parsed = tool.input.safeParse(input);
      return parsed.success ? tool.run(parsed.data, context) : TOOL_RESULTS.badInput(z.prettifyError(parsed.error));
    },
  };
}
