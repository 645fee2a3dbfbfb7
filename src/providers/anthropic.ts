import Anthropic, { AnthropicError, APIError } from '@anthropic-ai/sdk';
import type { ContentBlockParam, Message, MessageParam } from '@anthropic-ai/sdk/resources/messages';
import { z } from 'zod';
import type { ModelFailure, ModelRequest, ModelStep, Provider } from '../actors/provider.js';
import type { Entry } from '../persistence/records.js';
import { chooser, type ChoiceRequest } from './choosing.js';

/** Thinking and the answer share this. */
const MAX_TOKENS = 16_000;
/** A stream that is silent for this long has died. */
const IDLE_TIMEOUT_MS = 120_000;
/** A longer Retry-After is cut to this, so that the requester hears something. */
const LONGEST_RETRY_AFTER_MS = 120_000;

const CACHED = { type: 'ephemeral' } as const;

/** The blocks that are sent back with later requests. Thinking is signed, and must return exactly as it came. */
const Blocks = z.array(
  z.discriminatedUnion('type', [
    z.object({ type: z.literal('text'), text: z.string() }),
    z.object({ type: z.literal('thinking'), thinking: z.string(), signature: z.string() }),
    z.object({ type: z.literal('redacted_thinking'), data: z.string() }),
    z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: z.unknown() }),
  ]),
);

export interface AnthropicOptions {
  model: string;
  apiKey: string;
  baseUrl: string;
}

export function anthropicProvider({ model, apiKey, baseUrl }: AnthropicOptions): Provider {
  const client = new Anthropic({
    apiKey,
    authToken: null,
    baseURL: baseUrl,
    // The Work retries, on a stored deadline and after reading the audience again.
    maxRetries: 0,
    timeout: IDLE_TIMEOUT_MS,
    streamIdleTimeout: IDLE_TIMEOUT_MS,
    // The SDK's log and traces would hold prompts.
    logLevel: 'off',
    openTelemetry: false,
  });
  const send = async (params: Anthropic.MessageStreamParams, signal: AbortSignal): Promise<ModelStep> => {
    try {
      // Unlike a raw stream, finalMessage() fails when the response is cut off.
      return stepOf(await client.messages.stream(params, { signal }).finalMessage());
    } catch (error) {
      if (signal.aborted || !(error instanceof AnthropicError)) throw error;
      return failureOf(error);
    }
  };
  return {
    id: `anthropic/${model}`,
    converse: async (request, signal) => send(paramsOf(model, request), signal),
    choose: chooser((request, signal) => send(choiceParamsOf(model, request), signal)),
  };
}

function choiceParamsOf(model: string, { system, question, schema }: ChoiceRequest): Anthropic.MessageStreamParams {
  return {
    model,
    max_tokens: MAX_TOKENS,
    system,
    messages: [messageOf({ role: 'user', text: question })],
    output_config: { format: { type: 'json_schema', schema } },
  };
}

function paramsOf(
  model: string,
  { system, tools, entries, mayCallTools }: ModelRequest,
): Anthropic.MessageStreamParams {
  return {
    model,
    max_tokens: MAX_TOKENS,
    // One breakpoint serves every thread with this prompt. The top-level one follows the end of the transcript.
    system: [{ type: 'text', text: system, cache_control: CACHED }],
    cache_control: CACHED,
    tools: tools.map(({ name, description, input }) => ({
      name,
      description,
      input_schema: { ...input, type: 'object' },
    })),
    ...(!mayCallTools && { tool_choice: { type: 'none' } }),
    messages: entries.map(messageOf),
  };
}

function messageOf(entry: Entry): MessageParam {
  switch (entry.role) {
    case 'user':
      return { role: 'user', content: [{ type: 'text', text: entry.text }] };
    case 'assistant':
      return { role: 'assistant', content: Blocks.parse(entry.native) };
    case 'tool': {
      const content = entry.results.map(({ call, text, failed }): ContentBlockParam => ({
        type: 'tool_result',
        tool_use_id: call,
        content: text,
        is_error: failed,
      }));
      return { role: 'user', content };
    }
  }
}

function stepOf({ content, stop_reason }: Message): ModelStep {
  const step = (type: 'answer' | 'cut_short' | 'tool_calls' | 'paused'): ModelStep => {
    // The API rejects an empty text block, and a call with no result. Calls are run only on `tool_use`.
    const native = Blocks.parse(
      content.filter((block) => {
        if (block.type === 'text') return block.text.trim() !== '';
        return block.type === 'tool_use' ? type === 'tool_calls' : block.type.endsWith('thinking');
      }),
    );
    const text = native.map((block) => (block.type === 'text' ? block.text : '')).join('');
    const calls = native
      .filter((block) => block.type === 'tool_use')
      .map(({ id, name, input }) => ({ id, name, input }));
    if (type === 'tool_calls' && calls.length === 0) return { type: 'passing_error', code: 'no_tool_call' };
    return { type, entry: { role: 'assistant', text, calls, native } };
  };
  switch (stop_reason) {
    case 'end_turn':
    case 'stop_sequence':
      return step('answer');
    case 'max_tokens':
      return step('cut_short');
    case 'tool_use':
      return step('tool_calls');
    case 'pause_turn':
      return step('paused');
    case 'refusal':
      return { type: 'declined' };
    case 'model_context_window_exceeded':
      return { type: 'too_long' };
    // `schema_enforcement_failed`, and any reason newer than this code: discard the output and run nothing.
    default:
      return { type: 'passing_error', code: stop_reason ?? 'no_stop_reason' };
  }
}

function failureOf(error: AnthropicError): ModelFailure {
  const status: unknown = error instanceof APIError ? error.status : undefined;
  // No status: the connection failed, or the stream broke after it had begun.
  if (!(error instanceof APIError) || typeof status !== 'number') return { type: 'passing_error', code: 'connection' };
  const code = `${status} ${error.type ?? 'error'}`;
  if (status === 413 || (status === 400 && /prompt is too long|context (window|limit)/i.test(error.message))) {
    return { type: 'too_long' };
  }
  if (status < 500 && ![408, 409, 429].includes(status)) return { type: 'lasting_error', code };
  const seconds = error.headers instanceof Headers ? Number(error.headers.get('retry-after')) : 0;
  return { type: 'passing_error', code, retryAfterMs: Math.min(LONGEST_RETRY_AFTER_MS, seconds * 1000 || 0) };
}
