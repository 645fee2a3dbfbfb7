import { pause, type Clock } from '../../clock.js';
import type { Entry, ToolCall } from '../../persistence/session-records.js';
import { following } from '../../signals.js';
import type { Tool, ToolContext, ToolResult } from '../../tools/tool.js';
import { GAPS } from '../../wording/notices.js';
import { TOOL_RESULTS } from '../../wording/prompts.js';
import type { ModelFailure, ModelRequest, OnUsage, Provider } from '../provider.js';
import { forReaders } from './model-text.js';

export const MAX_TOOL_ROUNDS = 12;
/** Room for all the changes that one message may make. */
const MAX_CALLS_PER_ROUND = 12;
/** Longer than any built-in tool waits. */
const CALL_DEADLINE_MS = 3 * 60_000;

export type LoopEnd =
  { type: 'answer'; text: string; cutShort: boolean } | { type: 'silent' } | { type: 'out_of_rounds' } | ModelFailure;

interface Loop {
  provider: Provider;
  clock: Clock;
  system: string;
  tools: readonly Tool[];
  brief: ModelRequest['brief'];
  /** The session so far. The loop appends to it. */
  entries: Entry[];
  context: ToolContext;
  /** Awaited before tool results go to the model. It aborts the context's signal if they must not. */
  beforeResults: () => Promise<void>;
  /** Called whenever the model or a tool has answered. */
  onProgress: () => void;
  onUsage?: OnUsage;
  maxRounds?: number;
}

/** Lets the model use tools until it answers. Throws when aborted. */
export async function runToolLoop(loop: Loop): Promise<LoopEnd> {
  const { provider, system, tools, brief, entries, context, maxRounds = MAX_TOOL_ROUNDS } = loop;
  const { signal } = context;
  const specs = tools.map((tool) => tool.spec);
  for (let round = 0; round <= maxRounds; round += 1) {
    signal.throwIfAborted();
    const mayCallTools = round < maxRounds;
    const step = await provider.converse({ system, tools: specs, entries, brief, mayCallTools }, signal, loop.onUsage);
    signal.throwIfAborted();
    loop.onProgress();
    if (!('entry' in step)) return step;
    const { calls } = step.entry;
    const text = forReaders(step.entry.text);

    if (step.type === 'answer' || step.type === 'cut_short') {
      if (text.trim() === '') {
        return (brief.mayStaySilent || context.notes.changes.isReported) && step.type === 'answer'
          ? { type: 'silent' }
          : { type: 'passing_error', code: 'empty_answer' };
      }
      entries.push(step.entry);
      return { type: 'answer', text, cutShort: step.type === 'cut_short' };
    }
    if (!mayCallTools) break;
    entries.push(step.entry);
    if (step.type === 'paused') continue;

    const results = [];
    for (const [index, call] of calls.entries()) {
      const result = index < MAX_CALLS_PER_ROUND ? await runCall(loop, call) : skipCall(loop, call);
      loop.onProgress();
      results.push({ call: call.id, ...result });
    }
    entries.push({ role: 'tool', results });
    context.notes.changes.endRound();
    if (context.notes.silent) return { type: 'silent' };
    await loop.beforeResults();
  }
  return { type: 'out_of_rounds' };
}

function skipCall({ tools, context }: Loop, call: ToolCall): ToolResult {
  if (tools.some(({ spec, prepares }) => prepares && spec.name === call.name)) context.notes.changes.fail();
  return TOOL_RESULTS.tooManyCalls;
}

/** A tool that never returns must not hold its thread, or a stop. */
async function runCall({ tools, context, clock }: Loop, call: ToolCall): Promise<ToolResult> {
  const { signal } = context;
  const tool = tools.find(({ spec }) => spec.name === call.name);
  if (!tool) return TOOL_RESULTS.unknownTool;
  const ended = following(signal);
  try {
    const running = tool.run(call.input, { ...context, signal: ended.signal });
    const result = await Promise.race([running, pause(clock, CALL_DEADLINE_MS, ended.signal)]);
    signal.throwIfAborted();
    if (!result) context.notes.gaps.push(GAPS.toolTimedOut);
    return result ?? TOOL_RESULTS.timedOut;
  } finally {
    ended.abort();
  }
}
