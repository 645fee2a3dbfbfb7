import { z } from 'zod';
import type { Choice, ModelStep, OnUsage, Provider } from '../actors/provider.js';
import { following } from '../signals.js';
import { CHOOSING } from '../wording/choosing.js';

/** Someone is waiting, and every decision has a default. */
export const DEADLINE_MS = 30_000;
const MAX_REASON_CHARS = 300;

const Reply = z.object({ choice: z.string(), reason: z.string() });

export interface ChoiceRequest {
  system: string;
  question: string;
  /** The JSON Schema that the reply must fit. */
  schema: Record<string, unknown>;
}

export type Choose = NonNullable<Provider['choose']>;

/** Makes a provider's `choose` from its way of asking for structured output. */
export function chooser(
  ask: (request: ChoiceRequest, signal: AbortSignal, onUsage?: OnUsage) => Promise<ModelStep>,
  deadlineMs?: number,
): Choose {
  return guarded(async (question, options, signal, onUsage) => {
    const step = await ask({ system: CHOOSING.system(options), question, schema: schemaOf(options) }, signal, onUsage);
    return step.type === 'answer' ? Reply.parse(JSON.parse(step.entry.text)) : undefined;
  }, deadlineMs);
}

/** Makes a provider's `choose` from one that may throw, hang until it is aborted, or answer outside the options. */
export function guarded(decide: Choose, deadlineMs = DEADLINE_MS): Choose {
  return async (question, options, signal, onUsage) => {
    signal.throwIfAborted();
    if (options.length === 0) return undefined;
    const late = following(signal);
    const timer = setTimeout(() => late.abort(), deadlineMs);
    try {
      const reply = await decide(question, options, late.signal, onUsage);
      return reply && choiceIn(reply, options);
    } catch {
      signal.throwIfAborted();
      return undefined;
    } finally {
      clearTimeout(timer);
      late.abort();
    }
  };
}

function schemaOf(options: readonly string[]): ChoiceRequest['schema'] {
  return {
    type: 'object',
    properties: { choice: { type: 'string', enum: [...new Set(options)] }, reason: { type: 'string' } },
    required: ['choice', 'reason'],
    additionalProperties: false,
  };
}

/** Structured output does not promise an enum's letter case. A reply that could mean two options means neither. */
function choiceIn({ choice: said, reason }: Choice, options: readonly string[]): Choice | undefined {
  const [choice, rival] = options.includes(said)
    ? [said]
    : new Set(options.filter((option) => option.toLowerCase() === said.toLowerCase()));
  if (choice === undefined || rival !== undefined) return undefined;
  return { choice, reason: reason.slice(0, MAX_REASON_CHARS) };
}
