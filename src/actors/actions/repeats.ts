import { permits } from '../../access/labels.js';
import type { Clock } from '../../clock.js';
import type { Action, Proposal } from '../../persistence/action-records.js';
import type { Effect } from '../../persistence/effect-records.js';
import type { ReadTables } from '../../persistence/store.js';
import { CARDS } from '../../wording/actions.js';
import type { Channel } from '../channel.js';
import { causeOf } from '../delivery/effects.js';
import { renderedPost } from '../delivery/rendered.js';
import type { Scope } from '../scope/scope.js';
import { isSameChange, requestOf, stillStands, wordsIn } from './action.js';
import type { Asked } from './planner.js';
import { isReplaced } from './proposals.js';
import { ingredientsOf } from './rendering.js';

interface RepeatParts {
  store: ReadTables;
  channel: Channel;
  clock: Clock;
}

/** The actions that wait on a card of this Work already. A model prepares one again when someone types "yes please". */
export function repeatsAmong(
  parts: RepeatParts,
  { job: { work, context }, scope }: Asked,
  actions: Action[],
): Action[] {
  const waiting = context.proposals
    .map((id) => parts.store.proposals.require([work, id]))
    .filter((proposal) => canBeApproved(parts, work, scope, proposal))
    .flatMap((proposal) => proposal.actions);
  return actions.filter((action) => waiting.some((other) => isSameChange(action, other)));
}

/** Points to that card, in place of a second one. */
export function stillOpen(channel: Channel, asked: Asked, repeats: readonly Action[]): Effect[] {
  if (repeats.length === 0) return [];
  const cause = { ...causeOf(asked.input), request: requestOf(asked, repeats) };
  const reply = { markdown: CARDS.stillOpen(repeats), fallback: CARDS.pressToApprove };
  return renderedPost(channel, cause, 'still-open', ingredientsOf(repeats), reply);
}

/** Where it cannot, asking again is the way to get a card that can. */
function canBeApproved(
  { store, channel, clock }: RepeatParts,
  work: string,
  scope: Scope,
  proposal: Proposal,
): boolean {
  const { request, card, thread, closed, decision, expiresAt } = proposal;
  const { conversation, readers } = scope.room.audience;
  if (closed || decision || clock.now() >= expiresAt) return false;
  if (!stillStands(store, work, request) || isReplaced(store, work, proposal)) return false;
  const isSameClearance = permits(proposal.clearance, scope.clearance) && permits(scope.clearance, proposal.clearance);
  if (thread.conversation !== conversation || !isSameClearance) return false;
  const receipt = store.receipts.get([work, request.id, card.key]);
  if (receipt?.message === undefined || receipt.deleted) return false;
  if (card.conversation !== conversation) return true;
  const named = channel.mentionsIn?.(wordsIn(store.effects.require([work, request.id, card.key]).payload));
  return !named || readers.some(({ account }) => named.includes(account));
}
