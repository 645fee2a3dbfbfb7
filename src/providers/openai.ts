// Chat Completions, and not the newer Responses API, since this is the one that local servers speak.
import OpenAI, { APIError, type ClientOptions } from 'openai';
import type { ChatCompletionCreateParamsBase, ChatCompletionMessageParam } from 'openai/resources/chat/completions';
import type { ModelRequest, ModelStep, OnUsage, Provider } from '../actors/provider.js';
import type { Entry, ToolCall } from '../persistence/session-records.js';
import { following } from '../signals.js';
import { ChatReply } from './chat-reply.js';
import { chooser } from './choosing.js';
import { failureOf, hasImages, IDLE_TIMEOUT_MS, type ServiceError, type ServiceOptions } from './service.js';

type Request = Pick<ModelRequest, 'system' | 'entries'> &
  Pick<ChatCompletionCreateParamsBase, 'tools' | 'tool_choice' | 'response_format'>;

export interface OpenAiOptions extends ServiceOptions {
  /** A local server may need none. */
  apiKey?: string;
}

class Client extends OpenAI {
  constructor(options: ClientOptions) {
    super(options);
    // The SDK has just added OPENAI_CUSTOM_HEADERS, and has no option against that.
    // oxlint-disable-next-line no-underscore-dangle
    this._options.defaultHeaders = options.defaultHeaders;
  }

  /** Some servers send an error with no `error` around it, and the SDK would drop what it says. */
  protected override makeStatusError(status: number, body: object, text: string | undefined, headers: Headers) {
    return super.makeStatusError(status, 'error' in Object(body) ? body : { error: body }, text, headers);
  }
}

export function openAiProvider(options: OpenAiOptions): Provider {
  const { model, apiKey, baseUrl, idleTimeoutMs = IDLE_TIMEOUT_MS, choiceDeadlineMs } = options;
  const client = new Client({
    baseURL: baseUrl,
    // The SDK insists on a key, even one that is not sent.
    apiKey: apiKey ?? 'none',
    defaultHeaders: apiKey === undefined ? { authorization: null } : {},
    // Each of these would otherwise come from the environment. The SDK's log would hold prompts.
    adminAPIKey: null,
    organization: null,
    project: null,
    webhookSecret: null,
    logLevel: 'off',
    // The Work retries, on a stored deadline and after reading the audience again.
    maxRetries: 0,
  });

  const name = `openai/${model}`;
  const send = async (
    { system, entries, ...rest }: Request,
    signal: AbortSignal,
    onUsage?: OnUsage,
  ): Promise<ModelStep> => {
    const messages = [{ role: 'system' as const, content: system }, ...entries.flatMap(messagesOf)];
    const reply = new ChatReply();
    // The SDK's own timeout ends when the headers arrive.
    const silence = following(signal);
    const idle = setTimeout(() => silence.abort(), idleTimeoutMs);
    try {
      // No token limit is sent: servers disagree on its name, and some refuse one that their context cannot hold.
      const chunks = await client.chat.completions.create(
        { model, messages, ...rest, stream: true, stream_options: { include_usage: true }, store: false },
        { signal: silence.signal },
      );
      for await (const chunk of chunks) {
        idle.refresh();
        if (!reply.add(chunk)) break;
      }
    } catch (error) {
      signal.throwIfAborted();
      return failureOf(errorOf(error), hasImages(entries));
    } finally {
      clearTimeout(idle);
      silence.abort();
      if (reply.usage) onUsage?.({ model: name, ...reply.usage });
    }
    // An aborted stream ends as if it were whole.
    signal.throwIfAborted();
    return reply.step(entries.flatMap((entry) => (entry.role === 'assistant' ? entry.calls.map(({ id }) => id) : [])));
  };

  return {
    id: name,
    converse: (request, signal, onUsage) =>
      send({ system: request.system, entries: request.entries, ...toolsOf(request) }, signal, onUsage),
    choose: chooser(({ system, question, schema }, signal, onUsage) => {
      const response_format = { type: 'json_schema', json_schema: { name: 'decision', strict: true, schema } } as const;
      return send({ system, entries: [{ role: 'user', text: question }], response_format }, signal, onUsage);
    }, choiceDeadlineMs),
  };
}

function toolsOf({ tools, mayCallTools }: ModelRequest): Pick<Request, 'tools' | 'tool_choice'> {
  // The API refuses an empty list, and an object schema with no `properties`.
  if (tools.length === 0) return {};
  return {
    tools: tools.map(({ name, description, input }) => ({
      type: 'function',
      function: { name, description, parameters: { properties: {}, ...input, type: 'object' } },
    })),
    ...(!mayCallTools && { tool_choice: 'none' }),
  };
}

function messagesOf(entry: Entry): ChatCompletionMessageParam[] {
  switch (entry.role) {
    case 'user': {
      const { text, images = [] } = entry;
      const parts = images.map(({ type, base64 }) => ({
        type: 'image_url' as const,
        image_url: { url: `data:${type};base64,${base64}` },
      }));
      // A server with no vision may take only a string.
      return [{ role: 'user', content: parts.length === 0 ? text : [...parts, { type: 'text', text }] }];
    }
    case 'assistant': {
      const calls = entry.calls.map(callOf);
      return [{ role: 'assistant', content: entry.text, ...(calls.length > 0 && { tool_calls: calls }) }];
    }
    case 'tool':
      return entry.results.map(({ call, text }) => ({ role: 'tool', tool_call_id: call, content: text }));
  }
}

/** Local servers parse earlier calls, and refuse the request if one's arguments are not an object. */
function callOf({ id, name, input }: ToolCall) {
  const isObject = typeof input === 'object' && input !== null && !Array.isArray(input);
  return { id, type: 'function' as const, function: { name, arguments: JSON.stringify(isObject ? input : {}) } };
}

function errorOf(error: unknown): ServiceError {
  // A broken stream throws whatever fetch or a parser threw, and not an error of the SDK's.
  if (!(error instanceof APIError)) return { message: '' };
  const { type, message } = error;
  // Local servers put a status in `code`, which is the only one that an error inside a stream has.
  const code: unknown = error.code;
  const status: unknown = error.status ?? (typeof code === 'number' ? code : undefined);
  return { status, kind: typeof code === 'string' ? code : type, message, headers: error.headers };
}
