import type { ToolWrite } from '../persistence/action-records.js';

export type CallOutcome =
  | 'done'
  | 'tool_error'
  /** These two are certainly not run: the configuration no longer allows it, or the server cannot be reached. */
  | 'forbidden'
  | 'unreachable'
  | 'unknown';

/** Runs an approved call of a tool that changes something. */
export interface ToolWrites {
  /** Checks it against the configuration as it is now, and sends it at most once. Never throws. */
  perform(call: ToolWrite): Promise<CallOutcome>;
}
