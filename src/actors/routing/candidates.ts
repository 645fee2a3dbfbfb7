import { clearanceOf } from '../../access/clearance.js';
import { Gate, Labelled } from '../../access/gate.js';
import { conversationLabel, type Clearance } from '../../access/labels.js';
import type { Policy } from '../../access/policy.js';
import type { Clock } from '../../clock.js';
import { unlessDamaged } from '../../errors.js';
import type { SpokenInput } from '../../persistence/input-records.js';
import { isSameThread, linkOf } from '../../persistence/links.js';
import type { Link, Thread } from '../../persistence/records.js';
import type { ReadTables, Tables } from '../../persistence/store.js';
import { startOf, withoutMention } from '../../text.js';
import { summaryOf } from '../../wording/routing-prompts.js';
import type { Channel, Room } from '../channel.js';
import { isOnePerson } from '../goals/trunk.js';
import type { Job } from '../job.js';
import { namesOf } from '../names.js';
import type { Scope, Scopes } from '../scope/scope.js';
import { inputsWhere, isSaid } from '../turn/inputs.js';
import { MAX_CANDIDATES, ranked, TOPICS_ELSEWHERE, TOPICS_HERE, type Topic } from './ranking.js';

/** A Work is open for this long after its last message. */
const OPEN_MS = 72 * 3_600_000;
const OTHER_CONVERSATIONS = 3;
const LATEST_MESSAGES = 3;
const MESSAGE_CHARS = 300;

export interface CandidateParts {
  store: ReadTables;
  channel: Channel;
  scopes: Scopes;
  clock: Clock;
  policy: () => Policy;
  assistantName: string;
}

export interface Candidate {
  work: string;
  thread: Thread;
  summary: Labelled<string>;
  /** How it began. */
  opening: Labelled<string>;
  /** The messages in its summary. */
  quotes: Quote[];
}

type Quote = Pick<SpokenInput, 'id' | 'revision'>;

interface Listed {
  room: string;
  conversation: string;
  link: Link;
}
type Found = Topic & Listed & { authors: string[]; quotes: Quote[] };

/**
 * The open Works that a new thread might continue, with summaries that no model made. Rooms that may not be read here
 * are left out before anything is ranked or counted, so they cannot push another out.
 */
export async function candidatesFor(
  parts: CandidateParts,
  job: Job,
  input: SpokenInput,
  asked: readonly SpokenInput[],
  scope: Scope,
) {
  const { channel, scopes, clock } = parts;
  const here = input.destination.conversation;
  const listed = listedThreads(parts, job.work, scope);
  const topics = (await Promise.all(listed.map((one) => topicOf(parts, one, here)))).filter((one) => one !== undefined);
  const text = new Gate(scope.clearance).admitAll(asked.map((one) => one.text)).join('\n');
  const message = { ...input, words: await wordsOf(parts, text), mentions: channel.mentionsIn?.(text) ?? [] };

  const others = new Set<string>();
  const likeliest: Found[] = [];
  for (const topic of ranked(message, topics)) {
    const isAffordable = topic.isHere || others.has(topic.conversation) || others.size < OTHER_CONVERSATIONS;
    if (!isAffordable || likeliest.some(({ link }) => link.work === topic.link.work)) continue;
    if (!topic.isHere) others.add(topic.conversation);
    if (likeliest.push(topic) === MAX_CANDIDATES) break;
  }
  const wanted = { labels: [...others].map(conversationLabel), evidence: [] };
  const fresh = others.size > 0 ? await scopes.clearanceFor(input, wanted, job) : undefined;
  const clearance: Clearance = fresh?.ok ? fresh.value : scope.clearance;

  const candidates: Candidate[] = [];
  for (const { conversation, room, link, at, words, authors, quotes } of likeliest) {
    if (!clearance.includes(conversationLabel(conversation))) continue;
    const nameOf = await namesOf(channel, authors);
    const said = words.map((one, index) => ({ from: nameOf(authors[index] ?? ''), text: one }));
    const minutesAgo = Math.max(0, Math.floor((clock.now() - at) / 60_000));
    const labelled = (content: string) => new Labelled(content, [conversationLabel(conversation)]);
    const thread = { conversation, thread: link.thread };
    const summary = labelled(summaryOf({ room, minutesAgo, said }));
    candidates.push({ work: link.work, thread, summary, quotes, opening: labelled(words[0] ?? '') });
  }
  const records = topics.reduce((sum, { words }) => sum + words.length, 0);
  return { candidates, clearance, read: { records, conversations: others.size } };
}

/** Whether a message in its summary has been edited or deleted since. Nothing in its own Work would tell the router. */
export function isOutdated(store: ReadTables, { thread, quotes }: Candidate): boolean {
  const isIntact = ({ id, revision }: Quote) => {
    const input = store.inputs.get([linkOf(store, thread).work, id]);
    return input && isSaid(input) && input.revision === revision;
  };
  return !unlessDamaged(() => quotes.every(isIntact));
}

/** Keeps just enough of a room to guess who may read it. One person's DM is of use in no other room. */
export function noteRoom({ rooms }: Tables, { name, audience }: Room): void {
  if (isOnePerson(audience)) return;
  const readers = audience.readers.filter(({ standing }) => !audience.open || standing !== 'member');
  rooms.put([audience.conversation], { name, audience: { ...audience, readers } });
}

/** The latest threads here, and in the rooms that could be read here when they were last seen. */
function listedThreads({ store, clock, policy }: CandidateParts, own: string, { requester, room }: Scope): Listed[] {
  const here = room.audience.conversation;
  // The index has each thread's time in its key, so only those that make the list are read.
  const latest = (conversation: string, name: string, limit: number) =>
    store.recent
      .keys([conversation], { newestFirst: true, limit })
      .map(([, at, thread]) => ({ conversation, room: name, at: Number(at), thread: String(thread) }))
      .filter(({ at }) => clock.now() - at < OPEN_MS);
  const linked = ({ conversation, room: name, at, thread }: ReturnType<typeof latest>[number]): Listed[] => {
    const link = store.recent.getIntact([conversation, at, thread]);
    return link && link.work !== own ? [{ conversation, room: name, link }] : [];
  };
  const known = store.rooms.listIntact([]).filter(({ audience }) => audience.conversation !== here);
  const audiences = known.map(({ audience }) => audience);
  const likely = clearanceOf(policy(), requester, room.audience, audiences);
  const elsewhere = known
    .filter(({ audience }) => likely.includes(conversationLabel(audience.conversation)))
    .flatMap(({ audience, name }) => latest(audience.conversation, name, TOPICS_ELSEWHERE))
    .toSorted((a, b) => b.at - a.at);
  return [
    ...latest(here, room.name, TOPICS_HERE),
    ...elsewhere.slice(0, TOPICS_ELSEWHERE * OTHER_CONVERSATIONS),
  ].flatMap(linked);
}

/** Its words are only ranked until its room has been read again. */
async function topicOf(parts: CandidateParts, listed: Listed, here: string): Promise<Found | undefined> {
  const { conversation, link } = listed;
  const gate = new Gate([conversationLabel(conversation)]);
  const read = (limit: number, newestFirst: boolean) =>
    inputsWhere(
      parts.store,
      link.work,
      (input) => isSaid(input) && isSameThread(input.destination, { conversation, thread: link.thread }),
      { limit, newestFirst },
    ).filter(isSaid);
  const rows = unlessDamaged(() => [...read(1, false), ...read(LATEST_MESSAGES, true).toReversed()]) ?? [];
  const said = [...new Map(rows.map((input) => [input.id, input])).values()];
  if (said.length === 0) return undefined;
  const words = await Promise.all(said.map(({ text }) => wordsOf(parts, gate.admit(text) ?? '')));
  const authors = said.map(({ author }) => author);
  const cut = words.map((one) => startOf(one, MESSAGE_CHARS));
  return {
    ...listed,
    at: link.activeAt,
    people: [...new Set(authors)],
    words: cut,
    authors,
    quotes: said.map(({ id, revision }) => ({ id, revision })),
    isHere: conversation === here,
  };
}

export async function wordsOf({ channel, assistantName }: CandidateParts, text: string): Promise<string> {
  return withoutMention(await channel.plain(text), assistantName).trim();
}
