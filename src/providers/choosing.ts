import { z } from 'zod';
import type { Choice, ModelStep, Provider } from '../actors/provider.js';
import { following } from '../signals.js';
import { CHOOSING } from '../wording/choosing.js';

/** Someone is waiting, and every decision has a default. */
const DEADLINE_MS = 30_000;
const MAX_REASON_CHARS = 300;

const Reply = z.object({ choice: z.string(), reason: z.string() });

export interface ChoiceRequest {
  system: string;
  question: string;
  /** The JSON Schema that the reply must fit. */
  schema: Record<string, unknown>;
}

/** Makes a provider's `choose` from its way of asking for structured output. */
export function chooser(
  ask: (request: ChoiceRequest, signal: AbortSignal) => Promise<ModelStep>,
  deadlineMs = DEADLINE_MS,
): NonNullable<Provider['choose']> {
  return async (question, options, signal) => {
    signal.throwIfAborted();
    if (options.length === 0) return undefined;
    const late = following(signal);
    const timer = setTimeout(() => late.abort(), deadlineMs);
    try {
      const request = { system: CHOOSING.system(options), question, schema: schemaOf(options) };
      const step = await ask(request, late.signal);
      return step.type === 'answer' ? choiceIn(JSON.parse(step.entry.text), options) : undefined;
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
function choiceIn(reply: unknown, options: readonly string[]): Choice | undefined {
  const { choice: said, reason } = Reply.parse(reply);
  const [choice, rival] = options.includes(said)
    ? [said]
    : new Set(options.filter((option) => option.toLowerCase() === said.toLowerCase()));
  if (choice === undefined || rival !== undefined) return undefined;
  return { choice, reason: reason.slice(0, MAX_REASON_CHARS) };
}
