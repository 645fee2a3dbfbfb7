import { z } from 'zod';
import { TOOL_DESCRIPTIONS, TOOL_RESULTS } from '../wording/prompts.js';
import { defineTool } from './tool.js';

export const noteGap = defineTool({
  name: 'note_gap',
  description: TOOL_DESCRIPTIONS.noteGap,
  input: z.object({ gap: z.string().trim().min(1).max(300) }),
  run({ gap }, { notes }) {
    notes.gaps.push(gap);
    return TOOL_RESULTS.gapNoted;
  },
});

export const staySilent = defineTool({
  name: 'stay_silent',
  description: TOOL_DESCRIPTIONS.staySilent,
  input: z.object({}),
  run(_, { mayStaySilent, notes }) {
    if (!mayStaySilent && !notes.changes.isReported) return TOOL_RESULTS.mustAnswer;
    notes.silent = true;
    return TOOL_RESULTS.silent;
  },
});
