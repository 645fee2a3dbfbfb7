import type { Entry } from '../persistence/session-records.js';
import type { Passage } from './sources.js';

export interface ToolSpec {
  name: string;
  description: string;
  /** A JSON Schema for an object. */
  input: Record<string, unknown>;
}

export interface ModelRequest {
  system: string;
  tools: readonly ToolSpec[];
  entries: readonly Entry[];
  /** False on the last step of a turn, which must end in words. */
  mayCallTools: boolean;
  /** What `entries` already say, unrendered, for a provider that cannot read a prompt. */
  brief: {
    question: string; /** Set if `question` joins several. */
    questions?: readonly string[];
    passages: readonly Passage[];
    mayStaySilent: boolean;
  };
}

export type AssistantEntry = Extract<Entry, { role: 'assistant' }>;

export type ModelFailure =
  | { type: 'too_long' }
  | { type: 'declined' }
  | { type: 'passing_error'; code: string; retryAfterMs?: number }
  | { type: 'lasting_error'; code: string };

/** The service would not take an image: a corrupt one, or any at all. The same request may succeed without them. */
export const IMAGES_REFUSED = { type: 'lasting_error', code: 'images_refused' } as const satisfies ModelFailure;

export type ModelStep =
  /** `cut_short` ran out of room. `paused` is to be sent back as it is. */
  { type: 'answer' | 'cut_short' | 'tool_calls' | 'paused'; entry: AssistantEntry } | ModelFailure;

export interface Choice {
  /** One of the options, spelt as it was given. */
  choice: string;
  /** The model's words, so they carry the labels of whatever the question held. */
  reason: string;
}

/** The tokens of one call, as its service counted them. No token is in two of these. */
export interface Usage {
  /** As in `Provider.id`. Side decisions may be made by another model. */
  model: string;
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

/** Called at most once for a call. It is not part of the result, since one that fails or is aborted is paid for too. */
export type OnUsage = (usage: Usage) => void;

export interface Provider {
  /** Names the provider and model. A session is never carried from one to another. */
  readonly id: string;
  /** It can only quote, so a mistyped command is not handed to it. */
  readonly hasNoModel?: boolean;
  /** One step of a turn. It does not retry, and throws only when aborted. */
  converse(request: ModelRequest, signal: AbortSignal, onUsage?: OnUsage): Promise<ModelStep>;
  /**
   * One side decision, within a deadline of its own. Anything but one of the options gives undefined, which the caller
   * takes as its default. It throws only when aborted. A vendor may cache the options, so they hold no private text.
   */
  choose?(
    question: string,
    options: readonly string[],
    signal: AbortSignal,
    onUsage?: OnUsage,
  ): Promise<Choice | undefined>;
}
