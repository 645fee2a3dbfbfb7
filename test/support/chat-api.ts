import { onTestFinished } from 'vitest';
import { sendJson, serveOnLoopback } from '../../src/sandbox/loopback.js';
import { API_KEY, decision, isClosed, isImage, say, sendEvents } from './stand-in.js';

const FIELDS = ['model', 'messages', 'tools', 'tool_choice', 'response_format', 'stream', 'stream_options', 'store'];
const FINISH_REASONS = { end_turn: 'stop', tool_use: 'tool_calls', max_tokens: 'length', refusal: 'content_filter' };

/** A move that sends these deltas as they are, as a local server might. */
export const deltas = (list, stop) => ({ deltas: list, stop });

/**
 * Chat Completions, as strict as OpenAI and the local servers together: it refuses unknown fields, an empty tool list,
 * unpaired or repeated call IDs, arguments that are not an object, and bad images. It plays the moves of `MessagesApi`.
 */
export class ChatApi {
  requests: ReturnType<typeof describeRequest>[] = [];
  choices: ReturnType<typeof describeRequest>[] = [];
  rejections: string[] = [];
  refusedImages: unknown[] = [];
  script: (request: ReturnType<typeof describeRequest>) => unknown = () => say('Hi');
  choose: (request: ReturnType<typeof describeRequest>) => unknown = ({ options }) => options[0];
  /** False for a local server. */
  needsKey = true;
  url = '';
  #serial = 0;

  static async start() {
    const api = new ChatApi();
    const loopback = await serveOnLoopback((request, raw, response) => api.#serve(request, raw, response));
    onTestFinished(() => loopback.close());
    api.url = `http://${loopback.host}/v1`;
    return api;
  }

  async #serve(request, raw, response) {
    const refuse = (status, code, message) =>
      sendJson(response, { error: { type: 'invalid_request_error', code, message } }, status);
    if (request.url !== '/v1/chat/completions') return refuse(404, 'unknown_url', 'no such path');
    if (this.needsKey && request.headers.authorization !== `Bearer ${API_KEY}`) {
      return refuse(401, 'invalid_api_key', 'bad key');
    }
    const seen = describeRequest(raw, request.headers);
    const objection = objectionTo(seen.body);
    if (objection) {
      this.rejections.push(objection);
      return refuse(400, null, objection);
    }
    const unfit = seen.images.filter((image) => !isImage(image));
    this.refusedImages.push(...unfit);
    if (unfit.length > 0) return refuse(400, 'image_parse_error', 'You uploaded an unsupported image.');
    (seen.options ? this.choices : this.requests).push(seen);
    const move = Object(seen.options ? decision(await this.choose(seen)) : await this.script(seen));
    if (move.status) return sendJson(response, move.body ?? { error: move.error }, move.status, move.headers);

    const chunks = [
      chunkOf({ role: 'assistant', content: '' }),
      chunkOf({ content: null, reasoning_content: 'private reasoning', reasoning: 'private reasoning' }),
      ...(move.deltas ?? this.#deltasOf(move.blocks)).map((delta) => (delta.error ? delta : chunkOf(delta))),
      chunkOf({}, FINISH_REASONS[move.stop] ?? move.stop),
      ...(move.usage && seen.body.stream_options?.include_usage
        ? [{ ...chunkOf({}), choices: [], usage: move.usage }]
        : []),
    ];
    const frames = [...chunks.map((chunk) => JSON.stringify(chunk)), '[DONE]'].map((data) => `data: ${data}\n\n`);
    sendEvents(response, frames, move);
  }

  #deltasOf(blocks) {
    let calls = 0;
    return blocks.flatMap(({ type, text, name, input }) => {
      if (type === 'text') return halves(text).map((content) => ({ content }));
      const index = calls++;
      return [
        { index, id: `id_${++this.#serial}`, type: 'function', function: { name, arguments: '' } },
        ...halves(JSON.stringify(input)).map((half) => ({ index, function: { arguments: half } })),
      ].map((fragment) => ({ tool_calls: [fragment] }));
    });
  }
}

const halves = (text) => [text.slice(0, text.length / 2), text.slice(text.length / 2)];

export const chunkOf = (delta, finish_reason = null) => ({
  id: 'chatcmpl-1',
  object: 'chat.completion.chunk',
  choices: [{ index: 0, delta, finish_reason }],
});

function describeRequest(raw: string, headers) {
  const body = JSON.parse(raw);
  const parts = body.messages.flatMap(({ role, content }) => {
    if (role !== 'user') return [];
    return typeof content === 'string' ? [{ text: content }] : content;
  });
  return {
    raw,
    body,
    headers,
    question: String(parts.findLast((part) => 'text' in part)?.text),
    options: body.response_format?.json_schema.schema.properties.choice.enum,
    images: parts
      .filter(({ type }) => type === 'image_url')
      .map(({ image_url }) => /^data:(.*?);base64,(.*)$/.exec(image_url.url) ?? [])
      .map(([, type, base64 = '']) => ({ type, base64 })),
  };
}

function objectionTo(body) {
  const { messages, tools, response_format } = body;
  const calls = messages.flatMap(({ tool_calls = [] }) => tool_calls);
  const due = messages
    .filter(({ role }) => role !== 'tool')
    .flatMap(({ role, tool_calls = [] }) => [role, ...tool_calls.map(({ id }) => id)]);
  const rules = {
    'model and stream are required': !body.model || !body.stream,
    'a field is not known': Object.keys(body).some((key) => !FIELDS.includes(key)),
    'a list of tools or calls is empty': tools?.length === 0 || messages.some((one) => one.tool_calls?.length === 0),
    'tool_choice needs tools': 'tool_choice' in body && !tools,
    'an object schema has no properties': tools?.some((tool) => !tool.function.parameters.properties),
    'the schema is not closed': response_format && !isClosed(response_format.json_schema.schema),
    'tool calls and results do not pair up': due.join() !== messages.map((one) => one.tool_call_id ?? one.role).join(),
    'a call ID is missing or repeated': new Set(calls.map(({ id }) => id).filter(Boolean)).size < calls.length,
    'arguments are not an object': calls.some((call) => !isJsonObject(call.function.arguments)),
  };
  return Object.entries(rules).find(([, broken]) => broken)?.[0];
}

function isJsonObject(json) {
  try {
    return JSON.parse(json).constructor === Object;
  } catch {
    return false;
  }
}
