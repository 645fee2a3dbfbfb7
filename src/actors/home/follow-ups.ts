import type { FollowUp } from '../../persistence/follow-up-records.js';
import type { SpokenInput } from '../../persistence/input-records.js';
import type { ReadTables } from '../../persistence/store.js';
import { withoutMention } from '../../text.js';
import { describe, FOLLOW_UPS } from '../../wording/follow-ups.js';
import { HOME } from '../../wording/home.js';
import { requestOf, waitingFollowUps } from '../follow-ups/standing.js';
import type { HomeEntry } from './page.js';
import { andMore, type Sight } from './sight.js';
import type { WorkParts } from './works.js';

const SHOWN = 10;

export interface Ahead {
  followUp: FollowUp;
  request: SpokenInput;
}

/** Everyone's, the soonest first. */
export function followUpsAhead(store: ReadTables): Ahead[] {
  const soonness = ({ dueAt = Number.MAX_SAFE_INTEGER }: FollowUp) => dueAt;
  return waitingFollowUps(store)
    .toSorted((a, b) => soonness(a) - soonness(b))
    .flatMap((followUp) => {
      const request = requestOf(store, followUp);
      return request ? [{ followUp, request }] : [];
    });
}

/** Each is shown by its requester's own words, so no List or source needs to be read. */
export async function followUpEntries(parts: WorkParts, own: readonly Ahead[], sight: Sight): Promise<HomeEntry[]> {
  if (own.length === 0) return [];
  const gate = await sight.gateFor(own.map(({ request }) => request.text.labels));
  if (!gate) return [{ markdown: FOLLOW_UPS.home.unreadable }];
  const readable = own.filter(({ request }) => gate.admit(request.text) !== undefined);
  const entries = readable.slice(0, SHOWN).map(async ({ followUp, request }): Promise<HomeEntry> => {
    const { conversation, thread } = followUp.thread;
    const [words, room] = await Promise.all([
      parts.channel.plain(gate.admit(request.text) ?? ''),
      sight.room(conversation),
    ]);
    const when = describe({ ...followUp, hidesSource: true, chased: [] });
    return {
      markdown: `${HOME.works.request(withoutMention(words, parts.assistantName))}\n${FOLLOW_UPS.home.due(when)}`,
      details: room.ok ? [HOME.works.where(room.value.name)] : [],
      link: { label: HOME.works.link, conversation, message: thread },
      button: { label: FOLLOW_UPS.home.cancel, value: followUp.id },
    };
  });
  return [...(await Promise.all(entries)), ...andMore(readable.length, SHOWN)];
}
