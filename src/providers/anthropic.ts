import Anthropic, { AnthropicError, APIError } from '@anthropic-ai/sdk';
import type { ContentBlockParam, Message, MessageParam } from '@anthropic-ai/sdk/resources/messages';
import { z } from 'zod';
import type { ModelRequest, ModelStep, OnUsage, Provider } from '../actors/provider.js';
import type { Entry } from '../persistence/session-records.js';
import { chooser, type ChoiceRequest } from './choosing.js';
import { postingFetch } from './fetch.js';
import {
  codeOf,
  failureOf,
  hasImages,
  IDLE_TIMEOUT_MS,
  Tokens,
  type ServiceError,
  type ServiceOptions,
} from './service.js';

/** Thinking and the answer share this. */
const MAX_TOKENS = 16_000;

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

const Counted = z
  .object({
    input_tokens: Tokens,
    output_tokens: Tokens,
    cache_read_input_tokens: Tokens,
    cache_creation_input_tokens: Tokens,
  })
  .transform((usage) => ({
    input: usage.input_tokens,
    output: usage.output_tokens,
    cacheRead: usage.cache_read_input_tokens,
    cacheWrite: usage.cache_creation_input_tokens,
  }));

export interface AnthropicOptions extends ServiceOptions {
  apiKey: string;
}

export function anthropicProvider(options: AnthropicOptions): Provider {
  const { model, apiKey, baseUrl, idleTimeoutMs = IDLE_TIMEOUT_MS, choiceDeadlineMs } = options;
  const client = new Anthropic({
    apiKey,
    authToken: null,
    fetch: postingFetch,
    baseURL: baseUrl,
    // The Work retries, on a stored deadline and after reading the audience again.
    maxRetries: 0,
    timeout: idleTimeoutMs,
    streamIdleTimeout: idleTimeoutMs,
    // The SDK's log and traces would hold prompts.
    logLevel: 'off',
    openTelemetry: false,
  });
  const id = `anthropic/${model}`;
  const send = async (
    params: Anthropic.MessageStreamParams,
    signal: AbortSignal,
    onUsage?: OnUsage,
    sentImages = false,
  ): Promise<ModelStep> => {
    let usage: unknown;
    try {
      const stream = client.messages.stream(params, { signal });
      // The input is counted in the first event, so a stream that breaks has still said that much.
      stream.on('streamEvent', (_, soFar) => (usage = soFar.usage));
      // Unlike a raw stream, finalMessage() fails when the response is cut off.
      return stepOf(await stream.finalMessage());
    } catch (error) {
      if (signal.aborted || !(error instanceof AnthropicError)) throw error;
      return failureOf(errorOf(error), sentImages);
    } finally {
      const { data } = Counted.safeParse(usage);
      if (data) onUsage?.({ model: id, ...data });
    }
  };
  return {
    id,
    converse: async (request, signal, onUsage) =>
      send(paramsOf(model, request), signal, onUsage, hasImages(request.entries)),
    choose: chooser(
      (request, signal, onUsage) => send(choiceParamsOf(model, request), signal, onUsage),
      choiceDeadlineMs,
    ),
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
    case 'user': {
      const images = (entry.images ?? []).map(({ type, base64 }): ContentBlockParam => ({
        type: 'image',
        source: { type: 'base64', media_type: type, data: base64 },
      }));
      return { role: 'user', content: [...images, { type: 'text', text: entry.text }] };
    }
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
      return { type: 'passing_error', code: codeOf(stop_reason, 'no_stop_reason') };
  }
}

function errorOf(error: AnthropicError): ServiceError {
  const { message } = error;
  if (!(error instanceof APIError)) return { message };
  return { status: error.status, kind: error.type, message, headers: error.headers };
}
