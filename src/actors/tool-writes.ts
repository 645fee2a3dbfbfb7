import type { ToolWrite } from '../persistence/action-records.js';
import { settled, type Write } from './actions/write.js';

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

/** There is nothing to read back, so whatever comes of a call is final, and one that was cut short stays unknown. */
export function toolWrite(tools: ToolWrites, call: ToolWrite): Write {
  return {
    attempt: async (_, claim) => ((await claim()) ? settled({ result: await tools.perform(call) }) : 'called_off'),
    look: () => Promise.resolve(settled({ result: 'unknown' })),
  };
}
