import type { Audience } from '../../access/audience.js';
import { clearanceOf } from '../../access/clearance.js';
import {
  conversationLabel,
  conversationsIn,
  PUBLIC,
  TEAM,
  union,
  type Clearance,
  type Label,
} from '../../access/labels.js';
import { labelsHeldBy, type Policy } from '../../access/policy.js';
import type { Channel, Read, Unreadable } from '../channel.js';

/** Clearances for readers who are not a room. `wanted` says which conversations are worth reading to find out. */
export class Readers {
  constructor(private readonly parts: { channel: Channel; policy: () => Policy }) {}

  /** What one person may read. An account that is gone or deactivated may read nothing. */
  async ofPerson(account: string, wanted: readonly Label[]): Promise<Read<Clearance>> {
    const [person, rooms] = await Promise.all([this.parts.channel.profile(account), this.#audiences(wanted)]);
    if (!person.ok) return person.why === 'gone' ? { ok: true, value: [] } : person;
    if (person.value.deactivated) return { ok: true, value: [] };
    if (!rooms.ok) return rooms;
    const own = rooms.value.filter(
      ({ open, readers }) =>
        readers.some((reader) => reader.account === account) || (open && person.value.standing === 'member'),
    );
    const conversations = own.map(({ conversation }) => conversationLabel(conversation));
    return { ok: true, value: union(labelsHeldBy(this.parts.policy(), person.value), conversations) };
  }

  /** What everyone who holds a label may read, and so what may be written where that label is all that guards it. */
  async ofHolders(label: Label, writer: string, wanted: readonly Label[]): Promise<Read<Clearance>> {
    const { channel, policy } = this.parts;
    if (label === PUBLIC) return { ok: true, value: [PUBLIC] };
    const people = label === TEAM ? policy().people.filter(({ team }) => team) : (policy().keepers.get(label) ?? []);
    const [person, rooms, holders] = await Promise.all([
      channel.profile(writer),
      this.#audiences(union(wanted, [label])),
      existing(people.flatMap(({ account }) => (account ? [channel.profile(account)] : []))),
    ]);
    if (!person.ok) return person;
    if (!rooms.ok) return rooms;
    if (!holders.ok) return holders;
    const [conversation] = conversationsIn([label]);
    const audience = conversation
      ? rooms.value.find((room) => room.conversation === conversation)
      : { conversation: '', open: label === TEAM, shared: false, readers: holders.value };
    return { ok: true, value: audience ? clearanceOf(policy(), person.value, audience, rooms.value) : [] };
  }

  async #audiences(labels: readonly Label[]): Promise<Read<Audience[]>> {
    const rooms = await existing(conversationsIn(labels).map((one) => this.parts.channel.audience(one)));
    return rooms.ok ? { ok: true, value: rooms.value.map(({ audience }) => audience) } : rooms;
  }
}

/** Those that are there. One that merely failed to load fails them all. */
async function existing<T>(reads: Promise<Read<T>>[]): Promise<Read<T[]>> {
  const all = await Promise.all(reads);
  const failure = all.find((read): read is Unreadable => !read.ok && read.why !== 'gone');
  return failure ?? { ok: true, value: all.flatMap((read) => (read.ok ? [read.value] : [])) };
}
