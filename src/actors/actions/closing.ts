import { permits } from '../../access/labels.js';
import type { Clock } from '../../clock.js';
import type { Closing, Proposal } from '../../persistence/action-records.js';
import type { Effect } from '../../persistence/effect-records.js';
import type { ReviewInput } from '../../persistence/input-records.js';
import type { ReadTables, Writes } from '../../persistence/store.js';
import { CARDS, changeOf } from '../../wording/actions.js';
import type { Read } from '../channel.js';
import { deliverPlan } from '../delivery/effects.js';
import { renderedPost } from '../delivery/rendered.js';
import type { Job, Outcome } from '../job.js';
import { versionOf, type ListEntry } from '../lists.js';
import { keepNames } from '../names.js';
import type { Readers } from '../scope/readers.js';
import { audienceUnreadable } from '../scope/scope.js';
import { stillStands, targetOf } from './action.js';
import { closeCard, type CardParts } from './cards.js';
import { entryFor } from './list-evidence.js';
import { close, isRedrafted, isReplaced } from './proposals.js';
import { ingredientsOf, namesIn, writeEffect } from './rendering.js';

export interface ClosingParts extends CardParts {
  readers: Readers;
  lists: () => readonly ListEntry[];
  clock: Clock;
}

/** The turn of a decision or a lapse, which needs no model. An approval becomes writes, unless its card has gone stale. */
export async function closeProposal(parts: ClosingParts, job: Job, input: ReviewInput): Promise<Outcome> {
  const { store, channel, clock } = parts;
  const { work, context } = job;
  const checked = input.as === 'approved' ? await staleness(parts, job, input) : undefined;
  if (checked && !checked.ok) return audienceUnreadable(checked, context.waits);
  const proposal = store.proposals.require([work, input.proposal]);
  if (proposal.closed) return { result: { type: 'silent' } };
  const as = checked?.value ?? input.as;
  const { id, requester, request, actions, thread } = proposal;
  const nameOf = await namesIn(channel, [input.author], actions);
  const names = await keepNames(channel, [input.author]);
  const closing = CARDS.closing(as, nameOf(input.author));
  const isShown = await closeCard(parts, job, proposal, { as, closing, nameOf });

  const cause = { input: input.id, destination: thread, requester, askedAt: proposal.at, request };
  const approval = { proposal: id, by: input.author };
  const told = { mention: [requester], markdown: CARDS.outcome(proposal, closing), fallback: closing };
  let effects: Effect[] = [];
  if (as === 'approved') {
    effects = actions.map((action, index) =>
      writeEffect(cause, index + 1, { action, approval, target: targetOf(action) }, changeOf(action, nameOf)),
    );
  } else if (!(isShown && speaksForItself(store, work, proposal, as))) {
    effects = renderedPost(channel, cause, 'closed', ingredientsOf(actions), told);
  }
  const proposals = context.proposals.filter((one) => one !== id);
  const writes: Writes = (tables) => {
    names(tables);
    close(tables, work, id, as, clock.now());
  };
  return deliverPlan(work, { effects, proposals, writes });
}

/** A card in the thread needs no post beside it when its requester has closed it themselves. */
function speaksForItself(store: ReadTables, work: string, proposal: Proposal, as: Closing): boolean {
  const { card, thread, decision, requester } = proposal;
  if (card.conversation !== thread.conversation) return false;
  if (decision) return as === 'rejected' && decision.by === requester;
  return as === 'request_changed' || (as === 'replaced' && isRedrafted(store, work, proposal));
}

async function staleness(parts: ClosingParts, job: Job, input: ReviewInput): Promise<Read<Closing | undefined>> {
  const { store, scopes, readers, channel, lists } = parts;
  const proposal = store.proposals.require([job.work, input.proposal]);
  const { request, requester, thread, clearance, actions, closed } = proposal;
  const stale = (as?: Closing) => ({ ok: true, value: as }) as const;
  if (closed) return stale();
  if (!stillStands(store, job.work, request)) return stale('request_changed');
  if (isReplaced(store, job.work, proposal)) return stale('replaced');

  const made = ingredientsOf(actions);
  const holds = await scopes.recheck({ author: requester, destination: thread }, { ...made, clearance }, job);
  if (!holds.ok) return holds.why === 'gone' ? stale('audience_changed') : holds;
  const held = await readers.ofPerson(input.author, made.labels);
  if (!held.ok) return held;
  if (!holds.value || !permits(held.value, made.labels)) return stale('audience_changed');

  for (const action of actions.filter((one) => one.type === 'update')) {
    const entry = entryFor(lists(), action.evidence);
    const read = entry && (await channel.lists?.item(entry, action.item));
    // A List that cannot be used at all is left to the write, which says why.
    if (read && !read.ok && read.why !== 'gone') return read;
    if (read?.ok && (!read.value || versionOf(read.value.task) !== action.version)) return stale('item_changed');
  }
  return stale();
}
