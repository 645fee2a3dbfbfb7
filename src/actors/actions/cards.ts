import { affectedBy } from '../../access/authority.js';
import { Labelled } from '../../access/gate.js';
import { permits } from '../../access/labels.js';
import type { Policy } from '../../access/policy.js';
import type { Action, Proposal } from '../../persistence/action-records.js';
import type { Effect } from '../../persistence/records.js';
import { CARDS, changeOf } from '../../wording/actions.js';
import type { Channel, Read } from '../channel.js';
import type { Cause } from '../effects.js';
import type { Job } from '../job.js';
import type { NameOf } from '../names.js';
import type { Scope, Scopes } from '../scope.js';
import { labelsOf, stakeOf } from './action.js';
import { ingredientsOf, renderedPost } from './rendering.js';

export interface CardParts {
  channel: Channel;
  scopes: Scopes;
  policy: () => Policy;
}

/** Where a card goes, and whom it mentions. With `direct`, that is one person's direct messages. */
export interface Place {
  conversation: string;
  mention: string[];
  direct?: string;
}

/** Those whom it affects and who can still press a button. */
export async function decidersOf(channel: Channel, requester: string, action: Action): Promise<Read<string[]>> {
  const deciders: string[] = [];
  for (const account of affectedBy(requester, stakeOf(action))) {
    const profile = await channel.profile(account);
    if (!profile.ok && profile.why !== 'gone') return profile;
    if (profile.ok && !profile.value.deactivated) deciders.push(account);
  }
  return { ok: true, value: deciders };
}

/** The thread, if someone whom it affects is there. Else the DM of the first who may read it. The owner comes last. */
export async function placeFor(
  { channel, scopes, policy }: CardParts,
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
