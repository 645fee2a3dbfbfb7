import type { Log } from '../../log.js';
import { wantsTurn, type TurnInput } from '../../persistence/input-records.js';
import { changeLink } from '../../persistence/links.js';
import type { ReadTables, Writes } from '../../persistence/store.js';
import type { Channel } from '../channel.js';
import { inputOf } from '../intake/addressing.js';
import type { Job } from '../job.js';
import { RECAP_MESSAGES } from './recap.js';

export interface HistoryParts {
  store: ReadTables;
  channel: Channel;
  log: Log;
  /** Commits rows in a Work's mailbox order. */
  save: (work: string, writes: Writes) => Promise<void>;
}

/**
 * Stores what was said in a thread before the assistant was tagged in. It is stored before any turn sees it, so that
 * an edit or a deletion finds it like any other message. Returns false if the read failed; the next turn tries again.
 */
export async function storeThreadHistory(
  { store, channel, log, save }: HistoryParts,
  { work, signal }: Job,
  input: TurnInput,
): Promise<boolean> {
  if (!wantsTurn(input)) return true;
  const { conversation, thread } = input.destination;
  if (!store.links.require([conversation, thread]).unread) return true;
  const read = await channel.history(input.destination, signal);
  if (!read.ok) {
    log.warn({ work, code: read.code }, 'The earlier messages of a thread cannot be read');
    return false;
  }
  // In a DM, only what was accepted may be heard: an earlier message there may have been turned away.
  const earlier = read.value
    .filter(({ id, at, direct }) => !direct && (id < input.id || at < Math.floor(input.revision / 1000)))
    .slice(-RECAP_MESSAGES - 2);
  await save(work, (tables) => {
    const { inputs } = tables;
    for (const message of earlier) {
      if (!inputs.has([work, message.id])) inputs.put([work, message.id], inputOf(message, 'history'));
    }
    changeLink(tables, input.destination, { unread: false });
  });
  return true;
}
