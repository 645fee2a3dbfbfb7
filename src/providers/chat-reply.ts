// Puts a streamed Chat Completions reply together. The SDK's own helper throws on what local servers really send.
import { z } from 'zod';
import type { ModelStep, Usage } from '../actors/provider.js';
import type { ToolCall } from '../persistence/session-records.js';
import { codeOf, Tokens } from './service.js';

/** A chunk is about a token. A model that loops is never silent, so no timeout would stop it. */
export const MAX_CHUNKS = 32_000;

const Words = z
  .string()
  .nullish()
  .transform((text) => text ?? '');
const Fragment = z.object({
  index: z.number().nullish(),
  id: Words,
  function: z.object({ name: Words, arguments: Words }).nullish(),
});
/** Only these fields are read, so reasoning is dropped under whatever name a server gives it. */
const Delta = z.object({ content: Words, refusal: Words, tool_calls: z.array(Fragment).nullish() });
const Counted = z
  .object({
    prompt_tokens: Tokens,
    completion_tokens: Tokens,
    prompt_tokens_details: z.object({ cached_tokens: Tokens }).catch({ cached_tokens: 0 }),
  })
  .transform(({ prompt_tokens, completion_tokens, prompt_tokens_details: { cached_tokens } }) => {
    // Here the prompt's count includes what was read from the cache.
    const cacheRead = Math.min(cached_tokens, prompt_tokens);
    return { input: prompt_tokens - cacheRead, output: completion_tokens, cacheRead };
  });
const Chunk = z.object({
  choices: z.array(z.object({ delta: Delta.nullish(), finish_reason: Words })).nullish(),
  usage: Counted.optional().catch(undefined),
});

interface RawCall {
  index: number;
  id: string;
  name: string;
  json: string;
}

export class ChatReply {
  /** The last that was sent. Some servers send a running total with every chunk. */
  usage?: Omit<Usage, 'model'>;
  #text = '';
  #calls: RawCall[] = [];
  #refused = false;
  #finish = '';
  #chunks = 0;

  /** False once there is no room for more. Throws on what is not a chunk. */
  add(chunk: unknown): boolean {
    const { choices, usage = this.usage } = Chunk.parse(chunk);
    const [choice] = choices ?? [];
    this.usage = usage;
    this.#text += choice?.delta?.content ?? '';
    this.#refused ||= Boolean(choice?.delta?.refusal);
    this.#finish ||= choice?.finish_reason ?? '';
    for (const fragment of choice?.delta?.tool_calls ?? []) this.#addFragment(fragment);
    this.#chunks += 1;
    if (this.#chunks < MAX_CHUNKS) return true;
    this.#finish ||= 'length';
    return false;
  }

  /** `earlierIds` are those of the calls already in the transcript. */
  step(earlierIds: Iterable<string>): ModelStep {
    const entry = { role: 'assistant' as const, text: this.#text, calls: [] };
    if (this.#refused || this.#finish === 'content_filter') return { type: 'declined' };
    if (this.#finish === 'length') return { type: 'cut_short', entry };
    // No reason at all means that the stream ended early.
    if (this.#finish !== 'stop' && this.#finish !== 'tool_calls') {
      return { type: 'passing_error', code: codeOf(this.#finish, 'no_stop_reason') };
    }
    // Local servers also end a round of calls with `stop`.
    if (this.#calls.length === 0 && this.#finish === 'stop') return { type: 'answer', entry };
    if (this.#calls.length === 0 || this.#calls.some(({ name }) => name === '')) {
      return { type: 'passing_error', code: 'no_tool_call' };
    }
    return { type: 'tool_calls', entry: { ...entry, calls: callsOf(this.#calls, new Set(earlierIds)) } };
  }

  #addFragment({ index, id, function: part }: z.infer<typeof Fragment>): void {
    const next = { index: index ?? 0, id, name: part?.name ?? '', json: part?.arguments ?? '' };
    const open = this.#calls.findLast((call) => call.index === next.index);
    if (!open || beginsAnother(open, next)) {
      this.#calls.push(next);
      return;
    }
    open.id ||= next.id;
    open.name ||= next.name;
    open.json += next.json;
  }
}

/** Some servers give every call the same index, and others repeat the name in each fragment of one call. */
function beginsAnother(open: RawCall, next: RawCall): boolean {
  if (open.name === '' || next.name === '') return false;
  if (next.name !== open.name || (next.id !== '' && next.id !== open.id)) return true;
  return next.json.trim() !== '' && parsed(open.json) !== undefined;
}

/** A result finds its call by ID, so a missing or repeated one is replaced. */
function callsOf(calls: readonly RawCall[], taken: Set<string>): ToolCall[] {
  return calls.map(({ id: given, name, json }) => {
    let id = given;
    for (let serial = taken.size; id === '' || taken.has(id); serial += 1) id = `call_${serial}`;
    taken.add(id);
    // Broken JSON stays a string, which no tool accepts, so the model is told and can try again.
    return { id, name, input: json.trim() === '' ? {} : (parsed(json) ?? json) };
  });
}

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
