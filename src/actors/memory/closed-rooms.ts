import type { Audience } from '../../access/audience.js';
import { backoffMs } from '../../clock.js';
import type { Memory } from '../../persistence/memory-records.js';
import { Alarm, type Due } from '../alarm.js';
import type { FeatureParts } from '../feature.js';
import { isOpenToAll, putItem } from './items.js';
import type { Ledger } from './ledger.js';

/** When any channel may have changed, ten are read a minute, since turns need the same calls. */
const SWEEP_STEP_MS = 6000;

type ClosedRoomParts = Pick<FeatureParts, 'store' | 'channel' | 'scopes' | 'clock' | 'log'> & { ledger: Ledger };

/** Keeps a channel's items to its own readers once it is seen to be private, shared or gone. Nothing widens them again. */
export class ClosedRooms {
  readonly alarm: Alarm;
  readonly #toRead = new Map<string, { at: number; failures: number }>();

  constructor(
    private readonly parts: ClosedRoomParts,
    private readonly onNarrowed: () => void,
  ) {
    this.alarm = new Alarm(parts.clock, () => this.#next());
    parts.scopes.onRead(({ audience }) => this.#overhear(audience));
    parts.scopes.watch((conversation) => this.#doubt(conversation));
  }

  start(): void {
    this.#doubt();
    this.alarm.start();
  }

  #overhear(audience: Audience): void {
    const { conversation } = audience;
    if (isOpenToAll(audience) || !this.#openRooms().has(conversation)) return;
    void this.#narrow(conversation).then((isDone) => isDone || this.#doubt(conversation));
  }

  /** With no conversation, any may have changed. */
  #doubt(conversation?: string): void {
    const rooms = this.#openRooms();
    if (conversation === undefined) {
      for (const room of rooms) {
        const at = this.parts.clock.now() + this.#toRead.size * SWEEP_STEP_MS;
        if (!this.#toRead.has(room)) this.#toRead.set(room, { at, failures: 0 });
      }
    } else if (rooms.has(conversation)) this.#toRead.set(conversation, { at: 0, failures: 0 });
    this.alarm.wake();
  }

  #next(): Due | undefined {
    let first: Due | undefined;
    for (const [conversation, { at, failures }] of this.#toRead)
      if (!first || at < first.at) first = { at, ring: () => this.#read(conversation, failures) };
    return first;
  }

  /** A failure has its own wait, so that it holds up no other channel. */
  async #read(conversation: string, failures: number): Promise<true> {
    const { channel, clock } = this.parts;
    this.#toRead.delete(conversation);
    if (!this.#openRooms().has(conversation)) return true;
    const room = await channel.audience(conversation).catch(() => undefined);
    if (room?.ok && isOpenToAll(room.value.audience)) return true;
    const isClosed = room?.ok || room?.why === 'gone';
    if (isClosed && (await this.#narrow(conversation))) return true;
    const leastMs = Math.max(room?.ok ? 0 : (room?.retryAfterMs ?? 0), this.#toRead.size * SWEEP_STEP_MS);
    if (!this.#toRead.has(conversation))
      this.#toRead.set(conversation, { at: clock.now() + backoffMs(failures, leastMs), failures: failures + 1 });
    return true;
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
