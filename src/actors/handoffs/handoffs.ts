// Handoffs are served by other processes, which cannot ask Slack. The runtime's part is to keep on record, for them,
// which conversations the owner is in.
import type { ReadTables } from '../../persistence/store.js';
import type { Room } from '../channel.js';
import type { Feature, FeatureParts } from '../feature.js';
import { REREAD_STEP_MS, Rereads } from '../rereads.js';
import { Whereabouts } from './whereabouts.js';

/** When any room may have changed, this many are read at once, and the rest a step apart. */
const SWEEP_BURST = 10;
/** Takes a conversation's place in the queue, for the read of the owner's own account. */
const ACCOUNT = '';

type HandoffParts = Pick<FeatureParts, 'store' | 'channel' | 'scopes' | 'sources' | 'clock' | 'log' | 'policy'>;

export class Handoffs implements Feature {
  readonly #whereabouts: Whereabouts;
  readonly #rereads: Rereads;
  readonly #rooms = new Set<string>();
  #sweptUntil = 0;
  #owner?: string;

  constructor(private readonly parts: HandoffParts) {
    this.#whereabouts = new Whereabouts(parts);
    this.#rereads = new Rereads(parts.clock, (conversation) =>
      conversation === ACCOUNT ? this.#whereabouts.readAccount() : this.#whereabouts.readRoom(conversation),
    );
    parts.scopes.onRead((room, isCurrent) => this.#overhear(room, isCurrent));
    parts.scopes.watch((conversation, account) => {
      // Someone else's account cannot move the owner. It is only their name that is kept.
      if (account !== undefined && account !== parts.policy().owner.account) void this.#whereabouts.readName(account);
      else if (conversation === undefined) this.#sweep();
      else if (this.#rooms.has(conversation)) this.#rereads.add(conversation);
    });
  }

  start(): void {
    const { store, sources, policy } = this.parts;
    const linked = linkedConversations(store);
    const kept = store.ownerRooms.keys([policy().owner.account ?? '']).map(([, conversation]) => String(conversation));
    for (const room of [...linked, ...kept, ...(linked.length > 0 ? sources.conversations() : [])])
      this.#rooms.add(room);
    this.#sweep();
    this.#rereads.alarm.start();
  }

  /** The configuration may name another owner. */
  look(): Promise<void> {
    if (this.parts.policy().owner.account !== this.#owner) this.#sweep();
    return Promise.resolve();
  }

  async stop(): Promise<void> {
    await this.#rereads.alarm.stop();
    await this.#whereabouts.close();
  }

  /** A turn has read a room for its own purposes. Nothing here holds it up. */
  #overhear(room: Room, isCurrent: boolean): void {
    const { conversation } = room.audience;
    const isNew = !this.#rooms.has(conversation);
    this.#rooms.add(conversation);
    if (!isCurrent) return isNew ? this.#rereads.add(conversation) : undefined;
    void this.#whereabouts.overhear(room).then((isKept) => isKept || this.#rereads.add(conversation));
  }

  /** First come the private rooms that the owner was in, where an old record could show too much. */
  #sweep(): void {
    const { store, channel, clock, policy } = this.parts;
    this.#owner = policy().owner.account;
    const kept = store.ownerRooms.listIntact([this.#owner ?? '']);
    const own = kept.filter(({ isMember, open }) => isMember && !open);
    // Nobody can join other people's direct messages.
    const closed = new Set(
      kept.flatMap(({ conversation, isMember }) =>
        !isMember && channel.isDirect?.(conversation) ? [conversation] : [],
      ),
    );
    const now = clock.now();
    // The clock may have been set back.
    this.#sweptUntil = Math.min(this.#sweptUntil, now + this.#rereads.backlogMs);
    for (const room of new Set([...own.map(({ conversation }) => conversation), ...this.#rooms])) {
      if (this.#rereads.has(room) || closed.has(room)) continue;
      this.#sweptUntil = Math.max(this.#sweptUntil + REREAD_STEP_MS, now - (SWEEP_BURST - 1) * REREAD_STEP_MS);
      this.#rereads.add(room, this.#sweptUntil);
    }
    this.#rereads.add(ACCOUNT);
  }
}

/** One step for each conversation, however many threads it has. */
function linkedConversations({ links }: ReadTables): string[] {
  const found: string[] = [];
  for (let [key] = links.keys([], { limit: 1 }); key;) {
    found.push(String(key[0]));
    [key] = links.keys([], { from: [String(key[0]), '\uffff'], limit: 1 });
  }
  return found;
}
