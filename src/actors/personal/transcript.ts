// Reads one of the owner's threads back, for a channel that has no service to keep it.
import { Gate, type Evidence, type Labelled } from '../../access/gate.js';
import { conversationsIn, type Clearance } from '../../access/labels.js';
import { unlessDamaged } from '../../errors.js';
import type { Effect } from '../../persistence/effect-records.js';
import type { Input } from '../../persistence/input-records.js';
import { isSameThread } from '../../persistence/links.js';
import type { Thread } from '../../persistence/records.js';
import type { ReadTables } from '../../persistence/store.js';
import type { Channel, Read, Reply } from '../channel.js';
import { asideOf } from '../intake/asides.js';
import { stillHolds } from '../scope/scope.js';
import type { Sources } from '../sources.js';
import { contentOf, evidenceBehind, isVoid } from './content.js';
import type { Outlet } from './offers.js';

/** A read shares the runtime's thread, so it goes back by this many of the owner's messages and no more. */
export const INPUTS_READ = 50;

/** One of the owner's messages, and the posts that answered it. */
export interface Exchange {
  input: string;
  /** Nothing, for a command, whose words are never stored. */
  said?: string;
  /** A post has no text if it rests on what has changed since, or on what the owner may no longer read. */
  posts: { key: string; text?: string }[];
}

export interface Transcript {
  /** Oldest first. */
  exchanges: Exchange[];
  hasEarlier: boolean;
}

interface TranscriptParts {
  store: ReadTables;
  sources: Sources;
  /** The team's. */
  channel: Channel;
}

type Asked = Exclude<Input, { kind: 'deleted' }>;

interface Posted {
  key: string;
  words: Labelled<string | Reply>;
  /** Nothing, if it is known not to hold. */
  evidence?: Evidence[];
}

/** The latest exchanges, or `only` that input's. Only what was sent is in it, and never a draft. */
export async function transcriptOf(
  parts: TranscriptParts,
  { scopes, channel, thread, owner }: Outlet,
  only?: string,
): Promise<Read<Transcript>> {
  const { store, sources } = parts;
  const [{ work } = { work: '' }] = store.links.listIntact([thread.conversation, thread.thread]);
  const latest =
    only === undefined
      ? store.inputs.listIntact([work], { newestFirst: true, limit: INPUTS_READ + 1 })
      : store.inputs.listIntact([work, only]);
  const stored = latest
    .slice(0, INPUTS_READ)
    .filter((input) => input.kind !== 'deleted')
    .toReversed()
    .map((input) => ({ input, posts: [...postsFor(store, work, input), ...resultsFor(parts, work, thread, input)] }));

  const all = stored.flatMap(({ posts }) => posts);
  const rooms = new Set(conversationsIn(all.flatMap(({ words }) => words.labels)));
  const read = await scopes.readWith({ author: owner, destination: thread }, [...rooms]);
  if (!read.ok) return read;
  const gate = new Gate(read.value.clearance);
  const standing = await standingOf(sources, gate.clearance, all);
  const exchanges = stored.map(({ input, posts }) => ({
    input: input.id,
    said: 'text' in input ? gate.admit(input.text) : undefined,
    posts: posts.map((post) => {
      const words = standing.has(post) ? gate.admit(post.words) : undefined;
      // One that has been erased is empty.
      return {
        key: post.key,
        text: typeof words === 'object' ? channel.compose(words).join('\n\n') : words || undefined,
      };
    }),
  }));
  return { ok: true, value: { exchanges, hasEarlier: latest.length > INPUTS_READ } };
}

/**
 * Those whose passages are all unchanged and permitted. A passage that was edited cannot be told from one that was
 * reworded into a restricted part, so neither counts. Each look reads files, and one for them all usually does.
 */
async function standingOf(sources: Sources, clearance: Clearance, posts: readonly Posted[]): Promise<Set<Posted>> {
  const distinct = new Map(posts.flatMap(({ evidence = [] }) => evidence).map((one) => [JSON.stringify(one), one]));
  const allHold = await stillHolds(sources, clearance, [...distinct.values()]);
  const standing = new Set<Posted>();
  for (const post of posts)
    if (post.evidence && (allHold || (await stillHolds(sources, clearance, post.evidence)))) standing.add(post);
  return standing;
}

function postsFor(store: ReadTables, work: string, input: Asked): Posted[] {
  const poster = input.kind === 'handled' ? asideOf(input) : work;
  return store.effects
    .listIntact([poster, input.id])
    .filter(({ key }) => isDelivered(store, key) || store.receipts.getIntact([poster, input.id, key])?.message)
    .map((effect) => ({
      key: effect.key,
      words: effect.payload,
      evidence: unlessDamaged(() => evidenceOf(store, work, effect)),
    }));
}

function evidenceOf({ turns, sessions }: ReadTables, work: string, effect: Effect): Evidence[] | undefined {
  if (effect.turn === undefined) return effect.rendered?.evidence ?? [];
  const turn = turns.require([work, effect.turn]);
  return turn.stale ? undefined : evidenceBehind(turn, sessions.require([work, turn.session]));
}

/** What a `results` brought. An offer's own words are erased once it ends, so they come from its item's draft. */
function resultsFor({ store, channel }: TranscriptParts, work: string, thread: Thread, input: Asked): Posted[] {
  if (input.kind !== 'handled' || !input.results) return [];
  const [, next] = store.inputs.listIntact([work], { from: [work, input.id], limit: 2 });
  const end = next && 'at' in next ? next.at : Infinity;
  const items = input.results.flatMap((subject) => store.outbox.listIntact([thread.conversation, subject]));
  return items.flatMap((item) =>
    item.offers.flatMap(({ thread: place, keys: [key], at }) => {
      const isHere = isSameThread(place, thread) && at >= input.at && at < end;
      if (key === undefined || !isHere || !isDelivered(store, key) || isVoid(store, item)) return [];
      const content = unlessDamaged(() => contentOf(store, channel, item));
      return content ? [{ key, words: content.reply, evidence: content.evidence }] : [];
    }),
  );
}

function isDelivered({ sends }: ReadTables, key: string): boolean {
  return sends.getIntact([key])?.status === 'delivered';
}
