import { stillStands } from '../actors/actions/action.js';
import { WHICH } from '../actors/routing/receipts.js';
import type { Effect, Receipt } from '../persistence/effect-records.js';
import type { Input } from '../persistence/input-records.js';
import type { Objection } from '../persistence/repair-records.js';
import type { Grounds } from './grounds.js';
import { timeOf, type PostEntry } from './handoff.js';
import type { OwnerSight } from './sight.js';

export interface Making {
  sight: OwnerSight;
  grounds: Grounds;
  work: string;
  /** The text of each message that is in the handoff. */
  said: ReadonlyMap<string, string>;
}

export interface Settled {
  effect: Effect;
  receipt: Receipt;
}

/** An input's effects that have a receipt, oldest first, with the parts of each post together. A draft has none. */
export function settledOf({ store }: OwnerSight, work: string, input: string): [Settled, ...Settled[]][] {
  const groups = new Map<number | string, [Settled, ...Settled[]]>();
  for (const receipt of store.receipts.listIntact([work, input]).toSorted((a, b) => a.at - b.at)) {
    const effect = store.effects.getIntact([work, input, receipt.key]);
    // "Which one?" quotes other threads, and is not kept up with their edits.
    if (!effect || effect.key.endsWith(`#${WHICH}`)) continue;
    const post = effect.turn ?? effect.key.replace(/-part\d+$/, '');
    groups.set(post, [...(groups.get(post) ?? []), { effect, receipt }]);
  }
  return [...groups.values()];
}

/** Nothing, for a post that the owner may not read, or that has been deleted. One whose words were erased keeps its place. */
export async function postEntry(
  making: Making,
  input: Input,
  parts: readonly [Settled, ...Settled[]],
): Promise<PostEntry | undefined> {
  const { sight, grounds, work, said } = making;
  const [{ effect, receipt }] = parts;
  const { conversation = '' } = effect.destination;
  const where = sight.rooms.get(conversation);
  const isThere = parts.every((part) => sight.permits(part.effect.payload.labels) && !part.receipt.deleted);
  if (where === undefined || !isThere || receipt.outcome === 'withdrawn') return undefined;

  const sent = parts.filter((part) => part.receipt.outcome === 'sent');
  const thread = 'thread' in effect.destination ? effect.destination.thread : undefined;
  const replyTo = messagesBehind(making, input).filter((id) => said.has(id));
  const post: PostEntry = {
    type: 'post',
    id: `post:${receipt.message ?? receipt.at}@${conversation}`,
    kind: kindOf(input, effect),
    at: timeOf(receipt.at),
    for: sight.person(effect.requester),
    replyTo,
    where,
    link: receipt.message && sight.link(conversation, receipt.message, thread),
    delivery: sent.length === 0 || sent.length === parts.length ? receipt.outcome : 'partial',
  };
  if (sent.length === 0) return post;
  const text = sent.map((part) => sight.plain(sight.admit(part.effect.payload) ?? '')).join('\n\n');
  const isErased = sent.some((part) => !sight.admit(part.effect.payload));
  if (effect.turn === undefined)
    return { ...post, ...(await asRendered(making, parts[0], isErased ? undefined : text)) };

  const footing = await grounds.footingOf(work, effect.turn);
  if (!footing.evidence.every(({ labels }) => sight.permits(labels))) return undefined;
  post.corrections = correctionsOf(making, input, effect.turn);
  // Forgetting a memory item makes a turn stale too.
  if (footing.turn.stale || isErased)
    return { ...post, outdated: footing.isIntact ? 'message_changed' : 'sources_changed' };
  const sources = await grounds.citationsOf(footing, text, replyTo.map((id) => said.get(id)).join('\n'));
  if (!footing.isIntact) return { ...post, outdated: 'sources_changed', sources };
  return { ...post, text, gaps: footing.turn.gaps.flatMap((gap) => sight.admit(gap) ?? []), sources };
}

/** Only by messages that are in the handoff, and that still read as they did. */
function correctionsOf({ sight, work, said }: Making, input: Input, turn: number): PostEntry['corrections'] {
  const { objections, inputs } = sight.store;
  const stands = ({ id, revision }: Objection['message']) =>
    said.has(id) && inputs.listIntact([work, id]).some((one) => 'revision' in one && one.revision === revision);
  const corrections = objections
    .listIntact([work])
    .filter(({ answer, message }) => answer.input === input.id && answer.turn === turn && stands(message))
    .map(({ message }) => ({ by: sight.person(message.author), message: message.id }));
  return corrections.length > 0 ? corrections : undefined;
}

/** What the application wrote itself: a notice, a card, a report or a command's reply. With no `text`, it was erased. */
async function asRendered(
  { sight, grounds, work }: Making,
  { effect: { key, rendered, request }, receipt }: Settled,
  text: string | undefined,
): Promise<Pick<PostEntry, 'text' | 'outdated'>> {
  const { store } = sight;
  if (!rendered) return text === undefined ? { outdated: 'message_changed' } : { text };
  if (request?.turn !== undefined && !stillStands(store, work, request)) return { outdated: 'message_changed' };
  const check = grounds.checkOf(work, key);
  // A room that could no longer read it when it left was sent its fallback.
  if (check?.changed || receipt.reason === 'withheld') return { text: sight.plain(rendered.fallback) };
  const holds =
    (await grounds.holds(rendered.evidence, check?.clearance)) && (await grounds.stands(work, request?.turn));
  return holds && text !== undefined ? { text } : { outdated: 'sources_changed' };
}

function kindOf(input: Input, { key, turn, rendered }: Effect): PostEntry['kind'] {
  const hasFailed = /#(?:failed|gave-up)$/.test(key) || (input.kind === 'goal' && turn === undefined);
  if (turn === undefined && !rendered) return hasFailed ? 'failure' : 'notice';
  if (input.kind === 'correction' || input.kind === 'follow_up') return input.kind;
  if (input.kind === 'goal') return input.report === 'question' ? 'goal_question' : 'goal_result';
  if (input.kind === 'private') return 'private_answer';
  return rendered ? 'report' : 'answer';
}

function messagesBehind({ sight: { store }, work }: Making, input: Input): string[] {
  switch (input.kind) {
    case 'correction':
      return [...new Set(input.answers.flatMap(({ about }) => about.map(({ id }) => id)))];
    case 'follow_up':
      return store.followUps.listIntact([input.followUp]).map(({ request }) => request);
    case 'goal':
      return store.goals.listIntact([input.goal]).flatMap(({ inputs }) => inputs.slice(0, 1));
    case 'review':
      return store.proposals.listIntact([work, input.proposal]).map(({ request }) => request.id);
    case 'request':
    case 'reply':
      return [...(input.about ?? []), input.id];
    default:
      return [input.id];
  }
}
