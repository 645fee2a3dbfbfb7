import type { Reader } from '../access/audience.js';
import { permits, union, type Clearance, type Label } from '../access/labels.js';
import { narrowingOf } from '../access/narrowing.js';
import { labelsHeldBy, mayUseDirect, outsideTrial } from '../access/policy.js';
import { ThreadworkError } from '../errors.js';
import { isOffered, uncarried } from '../mcp/rules.js';
import { ACCESS_ERRORS } from '../wording/access.js';
import type { Material } from './access-material.js';
import { reasonsAgainst, type Reason, type Situation } from './access-reasons.js';
import { readScope, THEIR_DM, type AccessParts } from './access-scope.js';
import { roomNames, SOME_MEMBER, type Place } from './access-workspace.js';

export interface Someone extends Reader {
  name: string;
  /** Their name under `people`. */
  person?: string;
  deactivated?: boolean;
  trusted?: boolean;
  labels: Label[];
  /** Absent if there is no trial. */
  inTrial?: boolean;
}

export interface RoomView {
  unasked?: string;
  /** Absent without `--as`: then it holds for whoever in the room asks. */
  asker?: Someone & { isUnbound: boolean; isInRoom: boolean; mayUseDirect: boolean };
  room: Place & { name: string; open: boolean; shared: boolean; readers: Someone[] };
  /** Absent if there is no trial. */
  trial?: 'admitted' | 'person' | 'channel';
  clearance: Clearance;
  /** The apps and guests who are all that keeps some labels out. */
  narrowedBy: { account: string; lacks: Label[] }[];
  material: (Material & { readable: boolean; reasons: Reason[] })[];
  rooms: Record<string, string>;
}

/** What a turn could read if this person asked in this place, and why not the rest. */
export async function viewRoom(
  parts: AccessParts,
  material: Material[],
  asked: { as?: string; in?: string },
): Promise<RoomView> {
  const { workspace, config } = parts;
  const { policy } = config;
  const person = policy.people.find(({ name }) => name === asked.as?.toLowerCase());
  const account = person
    ? (person.account ?? SOME_MEMBER.account)
    : asked.as && (await workspace.findAccount(asked.as));
  const place =
    asked.in === undefined || asked.in.toLowerCase() === THEIR_DM
      ? { conversation: THEIR_DM, isDirect: true, hasAssistant: true }
      : await workspace.findPlace(asked.in);
  const present = await peopleIn(parts, place, asked.in ?? '');
  if (!account && place.conversation === THEIR_DM) throw new ThreadworkError('bad_usage', ACCESS_ERRORS.whoseDirect);

  // Everyone in a room is among its readers, so it makes no difference which of them asks.
  const author = account || (present[0]?.account ?? policy.owner.account ?? SOME_MEMBER.account);
  const { scope, situation } = await readScope(parts, author, place.conversation);
  const { requester, clearance } = scope;
  const { open, shared, readers } = situation.room;
  const describe = (reader: Reader) => someone(parts, reader, person?.name);
  const isPersonal = Boolean(account) || place.isDirect;
  // For a channel alone, only the channel is in question.
  const tried = isPersonal ? policy : { ...policy, trial: { channels: policy.trial?.channels } };
  const outside = outsideTrial(tried, author, place.isDirect ? undefined : place.conversation);
  return {
    unasked: workspace.unasked,
    asker: isPersonal
      ? {
          ...(await describe(requester)),
          isUnbound: account === SOME_MEMBER.account,
          isInRoom: readers.some((reader) => reader.account === author),
          mayUseDirect: mayUseDirect(policy, requester),
        }
      : undefined,
    room: { ...place, name: scope.room.name, open, shared, readers: await Promise.all(readers.map(describe)) },
    trial: policy.trial && (outside ?? 'admitted'),
    clearance,
    narrowedBy: narrowingOf(policy, requester, situation.room).byAppsAndGuestsAlone.map(({ reader, lacks }) => ({
      account: reader.account,
      lacks,
    })),
    material: material.map((one) => ({ ...one, ...verdictOn(one, clearance, situation) })),
    rooms: await roomNames(workspace, union(...material.map(({ labels }) => labels))),
  };
}

/** Those who could ask there. An app never gets a turn. */
async function peopleIn({ workspace }: AccessParts, { conversation }: Place, written: string): Promise<Reader[]> {
  if (conversation === THEIR_DM) return [];
  const room = await workspace.audience(conversation);
  if (room.ok) return room.value.audience.readers.filter(({ standing }) => standing !== 'app');
  if (room.why === 'gone') throw new ThreadworkError('not_found', ACCESS_ERRORS.noSuchChannel(written));
  throw new ThreadworkError('unavailable', ACCESS_ERRORS.unreadable(room.code));
}

function verdictOn(material: Material, clearance: Clearance, situation: Situation) {
  const reasons = material.labels.flatMap((label) => reasonsAgainst(label, situation));
  if (material.kind !== 'tool') return { readable: permits(clearance, material.labels), reasons };
  const extra = uncarried(material, clearance).map((label): Reason => ({ label, cause: 'uncarried' }));
  return { readable: isOffered(material, clearance), reasons: [...reasons, ...extra] };
}

async function someone({ workspace, config }: AccessParts, reader: Reader, unbound?: string): Promise<Someone> {
  const { policy } = config;
  const { account, standing } = reader;
  const isUnbound = account === SOME_MEMBER.account;
  const person = isUnbound ? unbound : policy.people.find((one) => one.account === account)?.name;
  const read = isUnbound || workspace.unasked ? undefined : await workspace.profile(account);
  const profile = read?.ok ? read.value : undefined;
  return {
    account,
    standing,
    name: profile?.name ?? person ?? account,
    person,
    deactivated: profile?.deactivated,
    trusted: standing === 'app' ? policy.trustedApps.includes(account) : undefined,
    labels: labelsHeldBy(policy, reader),
    inTrial: policy.trial && outsideTrial(policy, account) === undefined,
  };
}
