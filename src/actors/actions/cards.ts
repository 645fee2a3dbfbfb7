// What a card shows: when it is posted, and once its proposal has closed.
import { Gate, Labelled } from '../../access/gate.js';
import type { Closing, Proposal } from '../../persistence/action-records.js';
import type { Effect } from '../../persistence/effect-records.js';
import type { ReadTables } from '../../persistence/store.js';
import { CARDS, changeOf } from '../../wording/actions.js';
import type { Channel } from '../channel.js';
import type { Cause } from '../delivery/effects.js';
import { renderedPost } from '../delivery/rendered.js';
import type { Job } from '../job.js';
import type { NameOf } from '../names.js';
import { approvalOf } from '../restore/occasions.js';
import type { Scopes } from '../scope/scope.js';
import { stillStands } from './action.js';
import { ingredientsOf } from './rendering.js';

export interface CardParts {
  store: ReadTables;
  channel: Channel;
  scopes: Scopes;
}

/** Where a card goes, and whom it mentions. With `direct`, that is one person's direct messages. */
export interface Place {
  conversation: string;
  mention: string[];
  direct?: string;
}

export function changesOf({ actions }: Proposal, nameOf: NameOf): string {
  return actions.map((action) => changeOf(action, nameOf)).join('\n\n');
}

/** The card, and for one that goes by DM, the word to the thread that it has gone. */
export function cardEffects(
  channel: Channel,
  cause: Cause,
  proposal: Proposal,
  { conversation, mention, direct }: Place,
  { lead, nameOf }: { lead: string; nameOf: NameOf },
): Effect[] {
  const { id, request, actions, card } = proposal;
  const { labels, evidence } = ingredientsOf(actions);
  const changes = changesOf(proposal, nameOf);
  const text = channel.compose({ mention, markdown: [lead, changes, CARDS.expiry].join('\n\n') }).join('\n');
  const about = { ...cause, request, proposal: id };
  const effect: Effect = {
    ...about,
    ...(direct && { destination: { person: direct, conversation } }),
    key: card.key,
    payload: new Labelled(text, labels),
    rendered: { evidence, fallback: '' },
  };
  if (!direct) return [effect];
  const told = { markdown: `${CARDS.sentTo(nameOf(direct))}\n\n${changes}`, fallback: CARDS.sentForReview };
  return [effect, ...renderedPost(channel, about, `sent-${id}`, { labels, evidence }, told)];
}

/** Best effort, since a press on a card that kept its buttons is answered too. Resolves with whether it shows the closing. */
export async function closeCard(
  { store, channel, scopes }: CardParts,
  job: Job,
  proposal: Proposal,
  { as, closing, nameOf }: { as: Closing; closing: string; nameOf: NameOf },
): Promise<boolean> {
  const { card, request, requester, decision, actions } = proposal;
  const message = store.receipts.get([job.work, request.id, card.key])?.message ?? decision?.message;
  if (message === undefined || !channel.closeCard) return false;
  const made = ingredientsOf(actions);
  const clearance = await scopes.clearanceFor({ author: requester, destination: card }, made, job);
  // What was deleted or edited away is not shown again.
  const isWithdrawn = request.turn !== undefined && !stillStands(store, job.work, request);
  // An edit is for good, so a passing failure must not cost the card its content.
  if (!clearance.ok && !isWithdrawn) return false;
  const whole = new Labelled(`${changesOf(proposal, nameOf)}\n\n${closing}`, made.labels);
  const markdown = new Gate(clearance.ok && !isWithdrawn ? clearance.value : []).admit(whole) ?? closing;
  const tags = as === 'approved' ? [approvalOf(card.key)] : undefined;
  return channel.closeCard({ ...card, message, tags }, channel.compose({ markdown }).join('\n'));
}
