import type { Audience } from '../../access/audience.js';
import type { Memory } from '../../persistence/memory-records.js';
import type { FeatureParts } from '../feature.js';
import { Rereads } from '../rereads.js';
import { isOpenToAll, putItem } from './items.js';
import type { Ledger } from './ledger.js';

type ClosedRoomParts = Pick<FeatureParts, 'store' | 'channel' | 'scopes' | 'clock' | 'log'> & { ledger: Ledger };

/** Keeps a channel's items to its own readers once it is seen to be private, shared or gone. Nothing widens them again. */
export class ClosedRooms {
  readonly #rereads: Rereads;

  constructor(
    private readonly parts: ClosedRoomParts,
    private readonly onNarrowed: () => void,
  ) {
    this.#rereads = new Rereads(parts.clock, (conversation) => this.#read(conversation));
    parts.scopes.onRead(({ audience }) => this.#overhear(audience));
    parts.scopes.watch((conversation) => this.#doubt(conversation));
  }

  start(): void {
    this.#doubt();
    this.#rereads.alarm.start();
  }

  stop(): Promise<void> {
    return this.#rereads.alarm.stop();
  }

  #overhear(audience: Audience): void {
    const { conversation } = audience;
    if (isOpenToAll(audience) || !this.#openRooms().has(conversation)) return;
    void this.#narrow(conversation).then((isDone) => isDone || this.#doubt(conversation));
  }

  /** With no conversation, any may have changed. */
  #doubt(conversation?: string): void {
    const rereads = this.#rereads;
    for (const room of this.#openRooms()) {
      if (room === conversation) rereads.add(room);
      else if (conversation === undefined && !rereads.has(room))
        rereads.add(room, this.parts.clock.now() + rereads.backlogMs);
    }
  }

  async #read(conversation: string): Promise<{ afterMs?: number } | undefined> {
    if (!this.#openRooms().has(conversation)) return undefined;
    const room = await this.parts.channel.audience(conversation).catch(() => undefined);
    if (room?.ok && isOpenToAll(room.value.audience)) return undefined;
    const isClosed = room?.ok || room?.why === 'gone';
    if (isClosed && (await this.#narrow(conversation))) return undefined;
    return { afterMs: room?.ok ? undefined : room?.retryAfterMs };
  }

  async #narrow(conversation: string): Promise<boolean> {
    const { store, log } = this.parts;
    try {
      await store.commit((tables) => {
        for (const item of tables.memories.listIntact([]))
          if (openRoomOf(item) === conversation) putItem(tables, { ...item, isOpen: false });
      });
      this.onNarrowed();
      return true;
    } catch (error) {
      log.error({ error, conversation }, "A closed channel's memory could not be narrowed. It will be tried again");
      return false;
    }
  }

  #openRooms(): Set<string> {
    return new Set([...this.parts.ledger.items.values()].flatMap((item) => openRoomOf(item) ?? []));
  }
}

function openRoomOf({ isOpen, source }: Memory): string | undefined {
  return isOpen && source.type === 'message' ? source.thread.conversation : undefined;
}
