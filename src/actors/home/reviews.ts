import { Labelled } from '../../access/gate.js';
import { conversationLabel, union, type Label } from '../../access/labels.js';
import type { Policy } from '../../access/policy.js';
import type { Clock } from '../../clock.js';
import { unlessDamaged } from '../../errors.js';
import type { Proposal, ProposalRef } from '../../persistence/action-records.js';
import type { ReadTables } from '../../persistence/store.js';
import { HOME } from '../../wording/home.js';
import { evidenceOf, labelsOf, stillStands, wordsIn } from '../actions/action.js';
import { changesOf } from '../actions/cards.js';
import { namesIn } from '../actions/rendering.js';
import type { Channel } from '../channel.js';
import type { Sources } from '../sources.js';
import type { HomeEntry, MessageLink } from './page.js';
import { andMore, type Sight } from './sight.js';

const REVIEWS_SHOWN = 10;

export interface ReviewParts {
  store: ReadTables;
  channel: Channel;
  sources: Sources;
  clock: Clock;
  policy: () => Policy;
}

/** A posted card on which a press would still count. */
export interface OpenCard {
  proposal: Proposal;
  awaits: string[];
  /** Those of its changes, and of the conversation that it is in. */
  labels: Label[];
  link: MessageLink;
}

/** Everyone's, with the first to expire first. */
export function openCards(parts: ReviewParts): OpenCard[] {
  const lapses = parts.store.lapses.listIntact([]);
  const nameOf = ({ work, proposal }: ProposalRef) => `${work} ${proposal}`;
  const now = parts.clock.now();
  const lapsed = new Set(lapses.filter(({ at, as }) => as !== 'expired' || at <= now).map(nameOf));
  return lapses.flatMap((lapse) =>
    lapsed.has(nameOf(lapse)) ? [] : (unlessDamaged(() => cardOf(parts, lapse)) ?? []),
  );
}

function cardOf({ store, channel, policy }: ReviewParts, { work, proposal: id }: ProposalRef): OpenCard | undefined {
  const proposal = store.proposals.require([work, id]);
  const { card, request, deciders, actions } = proposal;
  if (proposal.closed || proposal.decision || !stillStands(store, work, request)) return undefined;
  const receipt = store.receipts.get([work, request.id, card.key]);
  if (receipt?.message === undefined || receipt.deleted) return undefined;
  const { destination, payload } = store.effects.require([work, request.id, card.key]);
  // The owner may decide any card, but only one that names them waits for them.
  const owner = policy().owner.account;
  const named = 'person' in destination ? [destination.person] : (channel.mentionsIn?.(wordsIn(payload)) ?? []);
  const thread = 'thread' in destination ? destination.thread : undefined;
  return {
    proposal,
    awaits: [...deciders, ...named.filter((account) => account === owner)],
    labels: union(labelsOf(actions), [conversationLabel(card.conversation)]),
    link: { label: HOME.reviews.link, conversation: card.conversation, message: receipt.message, thread },
  };
}

export async function reviewEntries(parts: ReviewParts, own: readonly OpenCard[], sight: Sight): Promise<HomeEntry[]> {
  const { channel, sources } = parts;
  const gate = await sight.gateFor(own.map(({ labels }) => labels));
  if (!gate) return [{ markdown: HOME.reviews.unreadable }];
  const readable: OpenCard[] = [];
  for (const card of gate.admitAll(own.map((one) => new Labelled(one, one.labels)))) {
    // A card keeps the label that its List had, so this is what notices a new one.
    const evidence = evidenceOf(card.proposal.actions);
    if ((await sources.countIntact(gate.clearance, evidence)) === evidence.length) readable.push(card);
  }
  if (readable.length === 0) return [{ markdown: HOME.reviews.none }];

  const entries = readable.slice(0, REVIEWS_SHOWN).map(async ({ proposal, link }) => {
    const { requester, actions } = proposal;
    const nameOf = await namesIn(channel, [requester], actions);
    const lead = requester === sight.account ? HOME.reviews.own : HOME.reviews.asks(nameOf(requester));
    return { markdown: `${lead}\n${changesOf(proposal, nameOf)}`, link };
  });
  return [...(await Promise.all(entries)), ...andMore(readable.length, REVIEWS_SHOWN)];
}
