import { linkOf } from '../../persistence/links.js';
import type { SpokenInput } from '../../persistence/records.js';
import type { ReadTables } from '../../persistence/store.js';
import { ROUTING } from '../../wording/routing.js';
import type { Channel, Reply } from '../channel.js';

/** What the reply to this message must open with, so that two jobs are never joined or parted in silence. */
export function routingNote(
  { store, channel }: { store: ReadTables; channel: Channel },
  input: SpokenInput,
): Pick<Reply, 'markdown' | 'knownUrls'> | undefined {
  if (input.separated) return { markdown: ROUTING.separated };
  const { joined } = linkOf(store, input.destination);
  if (joined?.input !== input.id) return undefined;
  // The room may have changed since, and even where a thread is may then not be told.
  const url =
    joined.earlier?.conversation === input.destination.conversation ? channel.linkTo?.(joined.earlier) : undefined;
  return { markdown: ROUTING.joined(url), knownUrls: new Set(url ? [url] : []) };
}
