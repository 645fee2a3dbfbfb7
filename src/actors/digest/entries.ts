// What there is to say of one Work in one room. Its other threads may be in rooms that the owner may not read.
import type { Evidence } from '../../access/gate.js';
import { conversationLabel, conversationsIn, union, type Label } from '../../access/labels.js';
import { wantsTurn, type HandledInput, type Input, type SpokenInput } from '../../persistence/input-records.js';
import { linkOf } from '../../persistence/links.js';
import type { Thread } from '../../persistence/records.js';
import type { Turn } from '../../persistence/session-records.js';
import type { ReadTables } from '../../persistence/store.js';
import { partKey } from '../delivery/effects.js';
import { asideOf } from '../intake/asides.js';
import type { ListEntry } from '../lists.js';
import { WHICH } from '../routing/receipts.js';
import { askedBy } from '../turn/inputs.js';
import { wasTakenForDigest } from './command.js';
import { goalsOf, reviewsOf } from './commitments.js';
import { endOf } from './endings.js';
import { followUpsOf } from './follow-ups.js';
import type { BusyRoom } from './rooms.js';
import { Scene, type Finding } from './scene.js';

export interface Entry extends Omit<Finding, 'about'> {
  thread: Thread;
  /** The request, and then what else was said about it. One that was turned away has no text. */
  said: (SpokenInput | HandledInput)[];
  labels: Label[];
  evidence: Evidence[];
}

/** `digest` is the owner's request that this one answers. */
export function entriesOf(
  store: ReadTables,
  work: string,
  { conversation, since, until }: BusyRoom,
  digest: { owner: string; input: string; lists: readonly ListEntry[] },
): Entry[] {
  const isDigest = (id: string) => id === digest.input || wasTakenForDigest(store, work, id);
  const threads = new Map<string, Input[]>();
  for (const input of store.inputs.listIntact([work])) {
    if (input.kind === 'deleted' || !('thread' in input.destination)) continue;
    const { thread } = input.destination;
    if (input.destination.conversation !== conversation || isDigest(input.id)) continue;
    if (!threads.get(thread)?.push(input)) threads.set(thread, [input]);
  }
  const turns = store.turns.listIntact([work]);
  // Before the owner was there, a draft may have been held for a change to something that they may not read.
  const held = turns
    .filter(({ outcome, stale }) => outcome === 'held' && !stale)
    .filter(({ audience }) => audience.open || audience.readers.some(({ account }) => account === digest.owner))
    .map(({ input }) => input);
  return [...threads].flatMap(([thread, inputs]) => {
    const scene = new Scene(store, work, { conversation, thread }, inputs, { since, until });
    const commitments = [...goalsOf(scene), ...reviewsOf(scene), ...followUpsOf(scene, digest.lists)];
    const taken = new Set(commitments.flatMap(({ about }) => about));
    const requests = scene.messages
      .flatMap((message) => requestOf(scene, message, held) ?? [])
      .filter(({ note, about }) => note.is !== 'answered' || !about.some((id) => taken.has(id)));
    // However much was answered in a thread, that is one entry.
    const answered = requests.filter(({ note }) => note.is === 'answered');
    const whole = answered.slice(-1).map((last) => ({ ...last, about: answered.flatMap(({ about }) => about) }));
    const findings = [...commitments, ...requests.filter((one) => !answered.includes(one)), ...whole];
    const gaps = gapsOf(scene, turns).flatMap((gap) => entryOf(scene, gap) ?? []);
    return [...credited(scene, findings), ...gaps, ...refusalsOf(scene)];
  });
}

function requestOf(scene: Scene, message: SpokenInput, held: readonly string[]): Finding | undefined {
  if (!wantsTurn(message)) return undefined;
  const { store, work } = scene;
  const { id, at } = message;
  const about = askedBy(store, work, message).map((one) => one.id);
  if (scene.isHeld(id)) return { section: 'held', at, about, note: { is: 'held_up' } };
  // An untagged reply may need no answer, so nobody is waiting for one.
  if (scene.isPending(id))
    return message.kind === 'request' ? { section: 'waiting', at, about, note: { is: 'unanswered' } } : undefined;
  const end = endOf(store, work, id);
  if (!end) return undefined;
  // It is open until it is settled, whenever it was asked.
  if (!end.failure && store.receipts.list([work, id]).every(({ key }) => key.endsWith(`#${WHICH}`))) {
    const isSettled = scene.messages.some((later) => later.about?.includes(id));
    return isSettled ? undefined : { section: 'waiting', at, about, note: { is: 'which' } };
  }
  if (!scene.covers(end.at)) return undefined;
  if (end.failure) return { section: 'failed', at: end.at, about, note: { is: end.failure } };
  if (held.includes(id)) return { section: 'held', at: end.at, about, note: { is: 'redrafted' } };
  return { section: 'finished', at: end.at, about, note: { is: 'answered' } };
}

/** A request that was turned away takes no step in its thread's Work. It is found by the Work that posts its notice. */
function refusalsOf(scene: Scene): Entry[] {
  const { store, work, thread } = scene;
  return scene.inputs.flatMap((input): Entry[] => {
    if (input.kind !== 'handled' || (input.reason !== 'too_long' && input.reason !== 'queue_full')) return [];
    // It may have been deleted since, or edited and taken.
    const now = store.inputs.get([linkOf(store, thread).work, input.id]);
    const end = now?.kind === 'handled' && asideOf(now) === work ? endOf(store, work, input.id) : undefined;
    if (!end || !scene.covers(end.at)) return [];
    const labels = [conversationLabel(thread.conversation)];
    return [{ section: 'failed', at: end.at, note: { is: input.reason }, thread, said: [input], labels, evidence: [] }];
  });
}

/** Only those that were posted, so the room has been told them already. */
function gapsOf(scene: Scene, turns: readonly Turn[]): Finding[] {
  const { store, work } = scene;
  return turns.flatMap(({ number, input, gaps, outcome, stale, session, restsOn }): Finding[] => {
    const cause = gaps.length > 0 && outcome === 'drafted' && !stale && scene.requestBehind(input);
    const receipt = cause ? store.receipts.get([work, input, partKey(input, 1)]) : undefined;
    if (!cause || receipt?.outcome !== 'sent' || !scene.covers(receipt.at)) return [];
    const made = store.sessions.require([work, session]);
    const note = { is: 'gaps', gaps, work, turn: number } as const;
    const labels = union(...gaps.map((gap) => gap.labels));
    // The check before a post reads only the conversations in its labels, and must come out as the survey's did.
    const cutFor = made.clearance.filter((label) => conversationsIn([label]).length === 0 || labels.includes(label));
    const evidence = made.evidence.slice(0, restsOn).map((item) => ({ ...item, cutFor: union(cutFor, item.labels) }));
    return [{ section: 'gaps', at: receipt.at, about: [cause], note, labels, evidence }];
  });
}

/** Gives what someone else added to the request that it followed, so that it is never taken for the requester's. */
function credited(scene: Scene, findings: readonly Finding[]): Entry[] {
  const entries = findings.flatMap((finding) => entryOf(scene, finding) ?? []);
  const told = new Set(entries.flatMap(({ said }) => said));
  const leads = entries
    .flatMap((entry) => entry.said.slice(0, 1).map((lead) => ({ lead, entry })))
    .toSorted((a, b) => a.lead.at - b.lead.at);
  for (const message of scene.messages) {
    if (told.has(message) || message.kind === 'request') continue;
    const earlier = leads.findLast(({ lead }) => lead.at <= message.at);
    const { lead, entry } = earlier ?? (scene.covers(message.at) ? leads[0] : undefined) ?? {};
    if (message.author !== lead?.author) entry?.said.push(message);
  }
  return entries;
}

/** Nothing, if what was asked has been deleted. */
function entryOf(scene: Scene, { about, labels = [], evidence = [], ...finding }: Finding): Entry | undefined {
  const said = scene.messages.filter(({ id }) => about.includes(id));
  if (said.length === 0) return undefined;
  const needed = union(labels, ...[...said.map(({ text }) => text), ...evidence].map((one) => one.labels));
  return { ...finding, thread: scene.thread, said, evidence, labels: needed };
}
