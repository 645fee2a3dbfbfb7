import { Gate } from '../../access/gate.js';
import { conversationLabel, type Clearance } from '../../access/labels.js';
import type { SpokenInput } from '../../persistence/input-records.js';
import type { Thread } from '../../persistence/records.js';
import type { ReadTables } from '../../persistence/store.js';
import type { Channel } from '../channel.js';

/** Each may cost a read of its conversation. */
const MAX_REFERENCES = 3;
const SHORT_ID = /\b[wp][\da-f]{8,20}\b/gi;

export function shortId(work: string): string {
  return work.slice(0, 9);
}

/** The threads that a message names exactly, by a link or by their Work's ID, whoever may read them. */
export function referencesIn(store: ReadTables, channel: Channel, { text }: SpokenInput): Thread[] {
  const words = new Gate(text.labels).admit(text) ?? '';
  const ids = (words.match(SHORT_ID) ?? []).slice(0, MAX_REFERENCES).map((id) => id.toLowerCase());
  const named = ids.flatMap((id) =>
    store.works
      .keys([], { from: [id], limit: MAX_REFERENCES })
      .map(([work]) => String(work))
      .filter((work) => work.startsWith(id))
      .flatMap((work) => store.threads.listIntact([work])),
  );
  return [...(channel.threadsLinkedIn?.(words) ?? []).slice(0, MAX_REFERENCES), ...named];
}

/** The one other Work among them that may be read here. A message that names two is about both, and continues neither. */
export function referredTo(store: ReadTables, own: string, threads: readonly Thread[], clearance: Clearance) {
  const linked = threads
    .filter(({ conversation }) => clearance.includes(conversationLabel(conversation)))
    .flatMap((thread) => {
      const link = store.links.getIntact([thread.conversation, thread.thread]);
      return link && link.work !== own && store.works.has([link.work]) ? [{ work: link.work, thread }] : [];
    });
  return new Set(linked.map(({ work }) => work)).size === 1 ? linked[0] : undefined;
}
