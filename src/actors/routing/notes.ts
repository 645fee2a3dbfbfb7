import type { Effect } from '../../persistence/effect-records.js';
import { wantsTurn, type Input, type SpokenInput } from '../../persistence/input-records.js';
import { changeLink, linkOf } from '../../persistence/links.js';
import type { ReadTables, Tables } from '../../persistence/store.js';
import { ROUTING } from '../../wording/routing.js';
import type { Channel, Reply } from '../channel.js';
import { causeOf, noticeEffect, noticeText } from '../delivery/effects.js';
import type { Outcome } from '../job.js';

/** The effects that open with the note: an answer's first part, a word about a job, or the note by itself. */
const CARRIES_NOTE = /#(?:001|job|routed)$/;

/** What the reply to this message must open with, so that two jobs are never joined or parted in silence. */
export function routingNote(
  { store, channel }: { store: ReadTables; channel: Channel },
  input: SpokenInput,
): Pick<Reply, 'markdown' | 'knownUrls'> | undefined {
  if (input.separated) return { markdown: ROUTING.separated };
  const { joined } = linkOf(store, input.destination);
  if (joined?.input === undefined) return undefined;
  // The room may have changed since, and even where a thread is may then not be told.
  const url =
    joined.earlier?.conversation === input.destination.conversation ? channel.linkTo?.(joined.earlier) : undefined;
  return { markdown: ROUTING.joined(url), knownUrls: new Set(url ? [url] : []) };
}

/** For a reply that the application writes, or that follows a change: the note is a post of its own, and goes first. */
export function withRoutingNote(
  parts: { store: ReadTables; channel: Channel },
  work: string,
  input: Input,
  outcome: Outcome,
): Outcome {
  const { result } = outcome;
  const note = wantsTurn(input) ? routingNote(parts, input) : undefined;
  if (!note || !wantsTurn(input) || !('effects' in result)) return outcome;
  const effect = noticeEffect(causeOf(input), 'routed', noticeText(parts.channel, note));
  if (parts.store.effects.has([work, input.id, effect.key])) return outcome;
  return {
    ...outcome,
    result: { ...result, effects: [effect.key, ...result.effects] },
    writes(tables) {
      outcome.writes?.(tables);
      tables.effects.put([work, input.id, effect.key], effect);
    },
  };
}

/** A join is told until that has been posted, since the first reply may be stopped, refused or only a notice. */
export function noteSent(tables: Tables, { key, destination }: Effect): void {
  if (!('thread' in destination) || !CARRIES_NOTE.test(key)) return;
  const joined = tables.links.get([destination.conversation, destination.thread])?.joined;
  if (joined?.input !== undefined) changeLink(tables, destination, { joined: { earlier: joined.earlier } });
}
