import { z } from 'zod';
import type { Claim } from '../actors/repairs/diagnosis.js';
import { Fault } from '../persistence/repair-records.js';
import { NOTICING } from '../wording/repairs.js';
import { defineTool, type Tool, type ToolContext, type ToolResult } from './tool.js';

export interface Noticed extends Claim {
  /** Words of the wrong answer. */
  quoted?: string;
}

export function noteCorrection(onNoticed: (noticed: Noticed, context: ToolContext) => ToolResult): Tool {
  return defineTool({
    name: 'note_correction',
    description: NOTICING.tool,
    input: z.object({
      cause: Fault.describe(NOTICING.cause),
      source: z.string().trim().max(1000).nullish().describe(NOTICING.source),
      wrong_words: z.string().max(500).nullish().describe(NOTICING.wrongWords),
    }),
    run: ({ cause, source, wrong_words }, context) =>
      onNoticed({ fault: cause, source: source || undefined, quoted: wrong_words ?? undefined }, context),
  });
}
