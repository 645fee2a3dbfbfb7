import type { Post, Unreadable } from '../actors/channel.js';
import type { ModelRequest } from '../actors/provider.js';
import { PATIENCE_MS } from '../machines/work.js';
import type { ToolCall } from '../persistence/session-records.js';
import type { MoveName } from './work-model.js';

export const FAILING: Unreadable = { ok: false, why: 'failing', code: 'scripted', retryAfterMs: PATIENCE_MS };

/** What ties the puppets to their walk. */
export interface Strings {
  /** The move that decides how the order under way ends. */
  cue(): Promise<MoveName>;
  /** Says that a call has got as far as its move lets it, and will now hang. */
  onHang(): void;
  hasOutsider(): boolean;
  revision(): string;
  onPosted(post: Post, text: string): void;
  onRequest(request: ModelRequest): void;
  /** What the model calls in a turn before it answers, and what it then says. */
  calls(request: ModelRequest): readonly Omit<ToolCall, 'id'>[];
  answer(request: ModelRequest): string;
}

export function hang(strings: Pick<Strings, 'onHang'>, signal?: AbortSignal): Promise<never> {
  strings.onHang();
  return new Promise((_, reject) => signal?.addEventListener('abort', () => reject(signal.reason)));
}
