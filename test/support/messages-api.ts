import { createHash } from 'node:crypto';
import { onTestFinished } from 'vitest';
import { sendJson, serveOnLoopback } from '../../src/sandbox/loopback.js';
import { API_KEY, decision, isClosed, isImage, say, sendEvents } from './stand-in.js';

export { API_KEY, fail, say, use } from './stand-in.js';

/** Answers with the question and every passage that it was ever shown, so that any leak reaches the thread. */
export const blab = ({ question, passages }) => say([`Re: ${question}`, ...passages].join('\n\n'));

/**
 * The Messages API, as strict as the real one is documented to be: it refuses sampling parameters, prefill, forced
 * tools, empty blocks, bad images, unpaired tool calls, and thinking that is sent back behind a different prefix.
 */
export class MessagesApi {
  requests: ReturnType<typeof describeRequest>[] = [];
  rejections: string[] = [];
  /** Kept out of `rejections`, since a bad image is the sender's fault and not ours. */
  refusedImages: unknown[] = [];
  script: (request: ReturnType<typeof describeRequest>) => unknown = blab;
  /** The two decisions that come before any turn. By default each thread is new, and is answered now. */
  routings: ReturnType<typeof describeChoice>[] = [];
  route: (request: ReturnType<typeof describeChoice>) => unknown = () => 'new';
  brokerings: ReturnType<typeof describeChoice>[] = [];
  broker: (request: ReturnType<typeof describeChoice>) => unknown = () => 'pass';
  /** The other side decisions. All are kept out of `requests`. */
  choices: ReturnType<typeof describeChoice>[] = [];
  /** Gives an option, or a whole move such as `fail(...)`. */
  choose: (request: ReturnType<typeof describeChoice>) => unknown = ({ options }) => options[0];
  url = '';
  #holds = new Map();
  #serial = 0;

  static async start() {
    const api = new MessagesApi();
    const loopback = await serveOnLoopback((request, raw, response) => api.#serve(request, raw, response));
    onTestFinished(() => loopback.close());
    api.url = `http://${loopback.host}`;
    return api;
  }

  about(words) {
    return this.requests.filter(({ question }) => question.includes(words));
  }

  /** Keeps the model thinking about a question until `release`. `reached` resolves when it starts to. */
  hold(words) {
    let arrive, release;
    const reached = new Promise((resolve) => (arrive = resolve));
    this.#holds.set(words, { arrive, released: new Promise((resolve) => (release = resolve)) });
    return { reached, release: () => release() };
  }

  async #play(seen) {
    this.requests.push(seen);
    for (const [words, { arrive, released }] of this.#holds) {
      if (!seen.question.includes(words)) continue;
      arrive();
      await released;
    }
    return this.script(seen);
  }

  async #decide(seen) {
    const [log, script] = seen.options.includes('new')
      ? [this.routings, this.route]
      : seen.options.includes('pass')
        ? [this.brokerings, this.broker]
        : [this.choices, this.choose];
    log.push(seen);
    return decision(await script(seen));
  }

  async #serve(request, raw, response) {
    const refuse = (status, type, message) => sendJson(response, { type: 'error', error: { type, message } }, status);
    if (request.headers.authorization !== `Bearer ${API_KEY}`) return refuse(401, 'authentication_error', 'bad key');
    const body = JSON.parse(raw);
    const objection = objectionTo(body);
    if (objection) {
      this.rejections.push(objection);
      return refuse(400, 'invalid_request_error', objection);
    }
    const unfit = imagesIn(body).filter((image) => !isImage(image) || image.base64.length > 5 * 2 ** 20);
    this.refusedImages.push(...unfit);
    if (unfit.length > 0) return refuse(400, 'invalid_request_error', 'Could not process image');
    const move = Object(
      await (body.output_config?.format
        ? this.#decide(describeChoice(raw, body))
        : this.#play(describeRequest(raw, body, request.headers))),
    );
    if (move.status) return sendJson(response, { type: 'error', error: move.error }, move.status, move.headers);

    const thinking = { type: 'thinking', thinking: 'private reasoning', signature: sign(body, body.messages.length) };
    const blocks = move.blocks.map((block) =>
      block.type === 'tool_use' ? { id: `toolu_${++this.#serial}`, ...block } : block,
    );
    const events = streamOf(body.model, [thinking, ...blocks], move.stop, move.usage);
    const frames = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    sendEvents(response, frames, move);
  }
}

function describeRequest(raw: string, body, headers) {
  const texts = body.messages.map(({ role, content }) =>
    role === 'user' ? content.flatMap((block) => block.text ?? block.content ?? []).join('\n') : '',
  );
  const askedAt = texts.findLastIndex((text) => text.includes('<message '));
  return {
    raw,
    body,
    headers,
    images: imagesIn(body),
    prompt: String(texts[askedAt] ?? ''),
    question: /<message .*>\n([^]*)\n<\/message>$/.exec(texts[askedAt])?.[1] ?? '',
    passages: [...texts.join('\n').matchAll(/<passage .*>\n([^]*?)\n<\/passage>/g)].map((match) => match[1]),
    /** How many times the model has spoken since the question. */
    round: body.messages.slice(askedAt).filter(({ role }) => role === 'assistant').length,
    results: body.messages.at(-1).content.filter((block) => block.type === 'tool_result'),
  };
}

function imagesIn({ messages }) {
  return messages
    .flatMap(({ content }) => content.filter((block) => block.type === 'image'))
    .map(({ source }) => ({ type: source.media_type, base64: source.data }));
}

function describeChoice(raw: string, body) {
  const options: string[] = body.output_config.format.schema.properties.choice.enum;
  return { raw, body, options, question: String(body.messages[0].content[0].text) };
}

function sign({ system, tools, messages }, upTo) {
  const prefix = JSON.stringify([system, tools, messages.slice(0, upTo)], (key, value) =>
    key === 'cache_control' ? undefined : value,
  );
  return createHash('sha256').update(prefix).digest('base64');
}

function objectionTo(body) {
  const { messages, tool_choice } = body;
  const ids = (message, type, key) =>
    (message?.content ?? []).filter((block) => block.type === type).map((block) => block[key]);
  const rules = {
    'model and max_tokens are required': !body.model || !body.max_tokens,
    'sampling parameters are not supported': 'temperature' in body || 'top_p' in body || 'top_k' in body,
    'a tool cannot be forced': tool_choice?.type === 'any' || tool_choice?.type === 'tool',
    'messages must begin and end with the user': messages[0]?.role !== 'user' || messages.at(-1).role !== 'user',
    'there are more than four cache breakpoints': JSON.stringify(body).split('"cache_control":').length > 5,
    'a message or a text block is empty': messages.some(
      ({ content }) => !content.length || content.some(({ text }) => text?.trim() === ''),
    ),
    'the schema is not closed': body.output_config?.format && !isClosed(body.output_config.format.schema),
    'tool calls and results do not pair up': messages.some(
      (message, index) =>
        ids(messages[index - 1], 'tool_use', 'id').join() !== ids(message, 'tool_result', 'tool_use_id').join(),
    ),
    'thinking is missing, or bound to a different conversation': messages.some(
      (message, index) =>
        message.role === 'assistant' && ids(message, 'thinking', 'signature')[0] !== sign(body, index),
    ),
  };
  return Object.entries(rules).find(([, broken]) => broken)?.[0];
}

function streamOf(model, blocks, stop_reason, total = { input_tokens: 1, output_tokens: 1 }) {
  const usage = { ...total, output_tokens: 1 };
  const message = { id: 'msg_1', type: 'message', role: 'assistant', model, content: [], stop_reason: null, usage };
  const shapes = {
    text: ({ text }) => [{ text: '' }, { type: 'text_delta', text }],
    thinking: ({ thinking, signature }) => [
      { thinking: '', signature: '' },
      { type: 'thinking_delta', thinking },
      { type: 'signature_delta', signature },
    ],
    tool_use: ({ input }) => [
      { input: {}, caller: { type: 'direct' } },
      { type: 'input_json_delta', partial_json: JSON.stringify(input) },
    ],
  };
  const content = blocks.flatMap((block, index) => {
    const [empty, ...deltas] = shapes[block.type](block);
    return [
      { type: 'content_block_start', index, content_block: { ...block, ...empty } },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
  });
  return [
    { type: 'message_start', message },
    ...content,
    {
      type: 'message_delta',
      delta: { stop_reason, stop_sequence: null, stop_details: null },
      usage: { output_tokens: total.output_tokens },
    },
    { type: 'message_stop' },
  ];
}
