// From changes that need approval to their proposals: who decides each, and where its card goes.
import { affectedBy, isOwnChange } from '../../access/authority.js';
import { permits } from '../../access/labels.js';
import type { Policy } from '../../access/policy.js';
import type { Clock } from '../../clock.js';
import type { Action, Proposal } from '../../persistence/action-records.js';
import type { Effect } from '../../persistence/effect-records.js';
import { CARDS } from '../../wording/actions.js';
import type { Channel, Read } from '../channel.js';
import { causeOf } from '../delivery/effects.js';
import type { Job } from '../job.js';
import type { Scope } from '../scope/scope.js';
import { labelsOf, requestOf, stakeOf } from './action.js';
import { cardEffects, type CardParts, type Place } from './cards.js';
import type { Doubt } from './consent.js';
import type { Asked } from './planner.js';
import { hashOf, PROPOSAL_LIFE_MS } from './proposals.js';
import { namesIn } from './rendering.js';

export interface ProposingParts extends CardParts {
  clock: Clock;
  policy: () => Policy;
}

/** Changes that share a card. */
interface Group extends Pick<Proposal, 'kind' | 'actions' | 'deciders'> {
  place: Place;
}

/** Nothing is stored yet. `doubt` is why the requester's own changes, if any are here, were not made at once. */
export async function propose(
  parts: ProposingParts,
  asked: Asked,
  actions: readonly Action[],
  doubt: Doubt = 'unsure',
): Promise<Read<{ proposals: Proposal[]; cards: Effect[] }>> {
  const { channel } = parts;
  const { input } = asked;
  const groups = await groupsOf(parts, asked, actions);
  if (!groups.ok) return groups;
  const proposals: Proposal[] = [];
  const cards: Effect[] = [];
  for (const [index, group] of groups.value.entries()) {
    const proposal = proposalOf(parts, asked, group, index);
    const nameOf = await namesIn(channel, [input.author, ...group.place.mention], group.actions);
    const lead = group.kind === 'review' ? CARDS.review(nameOf(input.author)) : CARDS[doubt];
    proposals.push(proposal);
    cards.push(...cardEffects(channel, causeOf(input), proposal, group.place, { lead, nameOf }));
  }
  return { ok: true, value: { proposals, cards } };
}

/** The requester's own changes come first, for them to confirm. The rest share a card if they have the same deciders. */
async function groupsOf(
  parts: ProposingParts,
  { job, input: { author, destination }, scope, changes }: Asked,
  actions: readonly Action[],
): Promise<Read<Group[]>> {
  const groups = new Map<string, Group>();
  const own = actions.filter((action) => isOwnChange(author, stakeOf(action)));
  const here = { conversation: destination.conversation, mention: [author] };
  if (own.length > 0) groups.set('own', { kind: 'confirmation', actions: own, deciders: [author], place: here });

  for (const action of actions.filter((one) => !own.includes(one))) {
    const people = await decidersOf(parts.channel, author, action);
    if (!people.ok) return people;
    const found = await placeFor(parts, job, scope, action, people.value);
    if (!found.ok) return found;
    const place = found.value;
    if (!place) {
      changes.fail(CARDS.noDecider(action));
      continue;
    }
    const deciders = people.value.toSorted();
    const key = JSON.stringify([deciders, place]);
    groups.set(key, { kind: 'review', deciders, place, actions: [...(groups.get(key)?.actions ?? []), action] });
  }
  return { ok: true, value: [...groups.values()] };
}

/** Those whom it affects and who can still press a button. */
async function decidersOf(channel: Channel, requester: string, action: Action): Promise<Read<string[]>> {
  const deciders: string[] = [];
  for (const account of affectedBy(requester, stakeOf(action))) {
    const profile = await channel.profile(account);
    if (!profile.ok && profile.why !== 'gone') return profile;
    if (profile.ok && !profile.value.deactivated) deciders.push(account);
  }
  return { ok: true, value: deciders };
}

/** The thread, if someone whom it affects is there. Else the DM of the first who may read it. The owner comes last. */
async function placeFor(
  { channel, scopes, policy }: ProposingParts,
  job: Job,
  { requester, room: { audience } }: Scope,
  action: Action,
  deciders: readonly string[],
): Promise<Read<Place | undefined>> {
  const owner = policy().owner.account;
  const labels = labelsOf([action]);
  for (const people of [deciders, owner ? [owner] : []]) {
    const mention = people.filter((person) => audience.readers.some(({ account }) => account === person));
    if (mention.length > 0) return { ok: true, value: { conversation: audience.conversation, mention } };
    for (const direct of people) {
      const opened = await channel.directWith?.(direct);
      // An app, for one, has no DM to open. Any failure that may pass is waited out.
      if (opened && !opened.ok && opened.why !== 'gone') return opened;
      if (!opened?.ok) continue;
      const destination = { conversation: opened.value };
      const clearance = await scopes.clearanceFor(
        { author: requester.account, destination },
        { labels, evidence: [] },
        job,
      );
      if (!clearance.ok && clearance.why !== 'gone') return clearance;
      if (clearance.ok && permits(clearance.value, labels))
        return { ok: true, value: { ...destination, direct, mention: [direct] } };
    }
  }
  return { ok: true, value: undefined };
}

function proposalOf(
  { store, clock }: ProposingParts,
  asked: Asked,
  { place, ...group }: Group,
  index: number,
): Proposal {
  const { job, input, scope } = asked;
  const revision = (store.proposals.last([job.work])?.revision ?? 0) + index + 1;
  const id = `r${String(revision).padStart(6, '0')}`;
  const card = { key: `${input.id}#card${index + 1}`, conversation: place.conversation };
  const bound = { ...group, revision, card, requester: input.author };
  const at = clock.now();
  return {
    ...bound,
    id,
    hash: hashOf(bound),
    request: requestOf(asked, group.actions),
    thread: input.destination,
    clearance: scope.clearance,
    at,
    expiresAt: at + PROPOSAL_LIFE_MS,
    refused: {},
  };
}
