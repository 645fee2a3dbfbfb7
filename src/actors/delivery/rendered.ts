// Posts that the application words itself, from things that not everyone may read. They are rechecked like a draft.
import { Labelled, type Evidence } from '../../access/gate.js';
import type { Label } from '../../access/labels.js';
import type { Effect } from '../../persistence/effect-records.js';
import type { Writes } from '../../persistence/store.js';
import type { Channel, Reply } from '../channel.js';
import type { AtDesk } from '../goals/desk.js';
import type { Outcome } from '../job.js';
import { keepNames } from '../names.js';
import { causeOf, deliver, type Cause } from './effects.js';

/** What a text of the application's was made from. */
export interface Ingredients {
  labels: readonly Label[];
  evidence: Evidence[];
}

/** The fallback is posted in its place if the room may no longer read it. */
type Rendered = Reply & { fallback: string };

/** One effect for each part. Only the first has a fallback. */
export function renderedPost(
  channel: Channel,
  cause: Cause & Pick<Effect, 'request' | 'proposal'>,
  name: string,
  { labels, evidence }: Ingredients,
  { fallback, ...reply }: Rendered,
): Effect[] {
  const plainly = channel.compose({ mention: reply.mention, markdown: fallback }).join('\n');
  return channel.compose(reply).map((text, index) => ({
    ...cause,
    key: `${cause.input}#${name}${index > 0 ? `-part${index + 1}` : ''}`,
    payload: new Labelled(text, labels),
    rendered: { evidence, fallback: index === 0 ? plainly : '' },
  }));
}

/** Ends a command's turn with its reply. What the command changes is in the same commit, so it is done once. */
export async function commandReply(
  channel: Channel,
  { job, input, scope }: AtDesk,
  name: string,
  made: Ingredients,
  { writes, ...reply }: Rendered & { writes?: Writes },
): Promise<Outcome> {
  const names = await keepNames(channel, [input.author], scope.room);
  return deliver('drafted', job.work, renderedPost(channel, causeOf(input), name, made, reply), (tables) => {
    names(tables);
    writes?.(tables);
  });
}
