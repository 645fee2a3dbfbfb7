import { z } from 'zod';
import type { Gate } from '../access/gate.js';
import type { Clearance } from '../access/labels.js';
import type { ToolSpec } from '../actors/provider.js';
import type { Sources } from '../actors/sources.js';
import { TOOL_RESULTS } from '../wording/prompts.js';
import type { Preparation } from './preparation.js';

export interface ToolContext {
  /** The turn's gate. Whatever a tool returns from a source must have passed it. */
  gate: Gate;
  sources: Sources;
  /** The input being answered: whose it is, and where and when it was sent. */
  asked: { work: string; input: string; author: string; conversation: string; at: number };
  /** Aborts when the turn is abandoned. */
  signal: AbortSignal;
  mayStaySilent: boolean;
  /** What the model has asked the application to do with this turn. */
  notes: {
    gaps: string[];
    silent: boolean;
    /** It ends as a background goal. */
    deferred?: boolean;
    /** A result was for this request only, so the turn's transcript is not stored and its session ends with it. */
    forget: boolean;
    changes: Preparation;
  };
}

export interface ToolResult {
  text: string;
  failed: boolean;
}

export interface Tool {
  spec: ToolSpec;
  /** It prepares changes, so a call of it that is not run is a change that is not made. */
  prepares?: boolean;
  /** A mistake by the model is a failed result. A throw is never shown to the model: it crashes the turn. */
  run(input: unknown, context: ToolContext): Promise<ToolResult>;
}

/** Tools that not every session is offered. */
export interface Toolset {
  /** Never rejects. The same clearance should get the same tools, since a change starts a new session. */
  offeredTo(clearance: Clearance): Promise<readonly Tool[]>;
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
