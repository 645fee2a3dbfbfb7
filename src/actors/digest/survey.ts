import { clearanceOf } from '../../access/clearance.js';
import { Gate } from '../../access/gate.js';
import { conversationLabel, conversationsIn, permits, union, type Clearance, type Label } from '../../access/labels.js';
import { unlessDamaged } from '../../errors.js';
import type { Read, Room, Unreadable } from '../channel.js';
import type { FeatureParts } from '../feature.js';
import type { Job } from '../job.js';
import { stillHolds, type Scope } from '../scope/scope.js';
import { asksForDigest } from './command.js';
import { entriesOf, type Entry } from './entries.js';
import { busyRooms, wasIn, type BusyRoom, type Reach } from './rooms.js';

/** Each costs two calls now, and two more before a post that names it. Only rooms with something to show count. */
export const MAX_ROOMS = 40;
/** After these, a room that will not load no longer holds up the others. */
const WAITS_FOR_A_ROOM = 2;

type SurveyParts = Pick<FeatureParts, 'store' | 'channel' | 'sources' | 'policy' | 'lists' | 'assistantName'>;

/** All that the owner may be told. Nothing in it depends on what they may not read. */
export interface Survey {
  entries: Entry[];
  clearance: Clearance;
  roomNames: Map<string, string>;
  /** The labels of the rooms that were not looked through to the end. */
  cut: Label[];
  /** The rooms that are left for the next digest, whoever's they are. It is stored, and never shown. */
  behind: Reach['behind'];
  /** One of the owner's rooms would not load. */
  isPartial: boolean;
}

/** `scope` is that of the owner's direct messages. */
export async function survey(parts: SurveyParts, job: Job, scope: Scope, reach: Reach): Promise<Read<Survey>> {
  const { store, channel, sources, policy, lists, assistantName } = parts;
  const { requester, room: direct } = scope;
  const found: Survey = {
    entries: [],
    clearance: scope.clearance,
    roomNames: new Map(),
    cut: [],
    behind: {},
    isPartial: false,
  };
  const isLikely = (conversation: string) =>
    conversation === direct.audience.conversation || wasIn(store, requester.account, conversation);
  const reads = new Map<string, Read<Room>>([[direct.audience.conversation, { ok: true, value: direct }]]);
  let failure: Unreadable | undefined;

  async function mayRead(labels: readonly Label[]): Promise<boolean> {
    for (const conversation of conversationsIn(labels)) {
      const read = reads.get(conversation) ?? (await channel.audience(conversation));
      reads.set(conversation, read);
      if (!read.ok) {
        // A room that is not the owner's must not be able to delay their digest, or to put a note in it.
        if (isPassing(read) && isLikely(conversation)) failure ??= read;
        return false;
      }
      const label = conversationLabel(conversation);
      if (!clearanceOf(policy(), requester, direct.audience, [read.value.audience]).includes(label)) return false;
      found.clearance = union(found.clearance, [label]);
      found.roomNames.set(conversation, read.value.name);
    }
    return permits(found.clearance, labels);
  }

  async function isAnotherDigest({ note, said: [first] }: Entry): Promise<boolean> {
    if (!first || (note.is !== 'unanswered' && note.is !== 'held_up') || first.kind === 'handled') return false;
    return asksForDigest(await channel.plain(new Gate(found.clearance).admit(first.text) ?? ''), assistantName);
  }

  async function entriesIn(room: BusyRoom): Promise<Entry[]> {
    const asked = { owner: requester.account, input: job.input, lists: lists() };
    const readable: Entry[] = [];
    for (const entry of room.works.flatMap((work) => unlessDamaged(() => entriesOf(store, work, room, asked)) ?? [])) {
      const { labels, evidence } = entry;
      if (!(await mayRead(labels)) || (await isAnotherDigest(entry))) continue;
      // What it was made from may have been given another label since.
      if (await stillHolds(sources, found.clearance, evidence)) readable.push(entry);
    }
    return readable;
  }

  // Other people's DMs are not worth a call. Rooms that may not be the owner's go last, since they use up the same rate.
  const rooms = busyRooms(store, reach)
    .filter(({ conversation }) => conversation === direct.audience.conversation || !channel.isDirect?.(conversation))
    .map((room) => ({ ...room, rank: Number(isLikely(room.conversation)) }))
    .toSorted((a, b) => b.rank - a.rank || b.askedAt - a.askedAt);
  let shown = 0;
  for (const room of rooms) {
    job.signal.throwIfAborted();
    const { conversation, since, isCut } = room;
    const label = conversationLabel(conversation);
    const entries = shown <= MAX_ROOMS && (await mayRead([label])) ? await entriesIn(room) : [];
    if (failure && job.context.waits < WAITS_FOR_A_ROOM) return failure;
    if (entries.length > 0) {
      shown += 1;
      if (isCut || shown > MAX_ROOMS) found.cut.push(label);
    }
    if (shown > MAX_ROOMS || isPassing(reads.get(conversation))) found.behind[conversation] = since;
    else found.entries.push(...entries);
  }
  return { ok: true, value: { ...found, isPartial: failure !== undefined } };
}

function isPassing(read?: Read<Room>): boolean {
  return read?.ok === false && read.why !== 'gone';
}
