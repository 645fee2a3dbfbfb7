// Side decisions by TypeSafe AI's Jev, a small model that picks among options and cannot converse.
import { choice, TypeSafeClient } from '@typesafe-ai/sdk';
import { z } from 'zod';
import { CHOOSING } from '../wording/choosing.js';
import { DEADLINE_MS, guarded, type Choose } from './choosing.js';
import { Tokens, type ServiceOptions } from './service.js';

const OPTIONS_IN_REASON = 3;

/** It goes into a receipt, so it is kept only if it is a name, and not text. */
const Version = z
  .string()
  .regex(/^[\w.:/-]{1,64}$/)
  .catch('unknown version');

const Counted = z.object({ model: Version, usage: z.object({ input_tokens: Tokens, output_tokens: Tokens }) });

/** The SDK checks nothing that comes back. */
const Reply = z.object({
  model: Version,
  answers: z.object({
    decision: z.object({ choice: z.string(), probabilities: z.record(z.string(), z.number().min(0).max(1)) }),
  }),
});

export interface JevOptions extends Omit<ServiceOptions, 'idleTimeoutMs'> {
  apiKey: string;
}

export function jevChooser({ model, apiKey, baseUrl, choiceDeadlineMs = DEADLINE_MS }: JevOptions): Choose {
  // What is left out here the SDK takes from the environment, and its debug log prints bodies.
  const client = new TypeSafeClient({
    apiKey,
    baseURL: baseUrl,
    defaultModel: model,
    logLevel: 'off',
    retry: { maxRetries: 0 },
    timeout: choiceDeadlineMs,
    fetch: fetchWhole,
  });
  return guarded(async (question, options, signal, onUsage) => {
    const decision = choice(CHOOSING.jev, Object.fromEntries(options.map((option) => [option, null])));
    const body = await client.systemOne({ state: question, questions: { decision } }, { signal });
    const { data } = Counted.safeParse(body);
    if (data)
      onUsage?.({ model: `jev/${data.model}`, input: data.usage.input_tokens, output: data.usage.output_tokens });
    const reply = Reply.parse(body);
    return { choice: reply.answers.decision.choice, reason: reasonOf(reply, options) };
  }, choiceDeadlineMs);
}

/** The SDK reads a clone of the response. On Node 20 an abort during that is an unhandled rejection, which is fatal. */
async function fetchWhole(url: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init);
  return new Response(await response.arrayBuffer(), { status: response.status, headers: response.headers });
}

/** Jev gives no words, so the reason is how likely it found the leading options. */
function reasonOf({ model, answers }: z.infer<typeof Reply>, options: readonly string[]): string {
  const leading = Object.entries(answers.decision.probabilities)
    .filter(([option]) => options.includes(option))
    .toSorted(([, a], [, b]) => b - a)
    .slice(0, OPTIONS_IN_REASON)
    .map(([option, probability]) => `${option} ${Math.round(probability * 100)}%`);
  return `Jev (${model}): ${leading.join(', ') || 'no probabilities'}.`;
}
