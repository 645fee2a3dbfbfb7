import type { Log } from '../log.js';
import type { SpokenInput } from '../persistence/records.js';
import type { ReadTables, Writes } from '../persistence/store.js';
import { ANSWER } from '../wording/notices.js';
import { inputOf } from './addressing.js';
import type { Channel } from './channel.js';
import { RECAP_MESSAGES } from './recap.js';

export interface ThreadHistory {
  inputs: SpokenInput[];
  failed: boolean;
  gaps: string[];
  save: Writes;
}

const NOTHING: ThreadHistory = { inputs: [], failed: false, gaps: [], save: () => {} };

/** What was said in a thread before the assistant was tagged in. A failed read is a gap, and is tried again next turn. */
export async function readThreadHistory(
  { store, channel, log }: { store: ReadTables; channel: Channel; log: Log },
  work: string,
  input: SpokenInput,
): Promise<ThreadHistory> {
  const { conversation, thread } = input.destination;
  if (!store.links.require([conversation, thread]).unread) return NOTHING;
  const read = await channel.history(input.destination);
  if (!read.ok) {
    log.warn({ work, code: read.code }, 'The earlier messages of a thread cannot be read');
    return { ...NOTHING, failed: true, gaps: [ANSWER.threadUnreadable] };
  }
  // In a DM, only what was accepted may be heard: an earlier message there may have been turned away.
  const inputs = read.value
    .filter((message) => message.id < input.id && !message.direct && !store.inputs.get([work, message.id]))
    .slice(-RECAP_MESSAGES - 1)
    .map((message) => inputOf(message, 'history'));
  const save: Writes = (tables) => {
    // A message's own event may have arrived since the read, and may have made it a request.
    for (const earlier of inputs) {
      if (!tables.inputs.get([work, earlier.id])) tables.inputs.put([work, earlier.id], earlier);
    }
    tables.links.put([conversation, thread], { ...tables.links.require([conversation, thread]), unread: false });
  };
  return { ...NOTHING, inputs, save };
}
