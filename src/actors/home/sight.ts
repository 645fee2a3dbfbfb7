import { Gate } from '../../access/gate.js';
import { conversationLabel, conversationsIn, permits, union, type Label } from '../../access/labels.js';
import type { Policy } from '../../access/policy.js';
import { HOME } from '../../wording/home.js';
import type { Channel, Read, Room } from '../channel.js';
import { Readers } from '../scope/readers.js';
import type { HomeEntry } from './page.js';

/** For one section. Each costs two calls, of those that every turn needs too. */
const MAX_ROOMS = 25;

/** What one person may read, by reads that all begin after it is made. Its sections share each read of a room. */
export class Sight {
  readonly #rooms = new Map<string, Promise<Read<Room>>>();
  readonly #readers: Readers;

  constructor(
    private readonly parts: { channel: Channel; policy: () => Policy },
    readonly account: string,
  ) {
    const { channel, policy } = parts;
    const sharing: Channel = { ...channel, profile: (one) => channel.profile(one), audience: (one) => this.room(one) };
    this.#readers = new Readers({ channel: sharing, policy });
  }

  room(conversation: string): Promise<Read<Room>> {
    const read = this.#rooms.get(conversation) ?? this.parts.channel.audience(conversation);
    this.#rooms.set(conversation, read);
    return read;
  }

  /** A gate for things with these labels, given in order of importance. Nothing, if a read has failed. */
  async gateFor(things: readonly (readonly Label[])[]): Promise<Gate | undefined> {
    const held = await this.#readers.ofPerson(this.account, []);
    if (!held.ok) return undefined;
    // What is forbidden in any room must neither use up the reads, nor fail them.
    const possible = things.filter((labels) =>
      permits(union(held.value, conversationsIn(labels).map(conversationLabel)), labels),
    );
    const rooms = [...new Set(conversationsIn(possible.flat()))].slice(0, MAX_ROOMS);
    const clearance = await this.#readers.ofPerson(this.account, rooms.map(conversationLabel));
    return clearance.ok ? new Gate(clearance.value) : undefined;
  }
}

/** The line that counts those left out. `total` must count only what may be read. */
export function andMore(total: number, shown: number): HomeEntry[] {
  return total > shown ? [{ markdown: HOME.more(total - shown) }] : [];
}
