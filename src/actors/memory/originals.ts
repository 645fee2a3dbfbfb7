import { Gate } from '../../access/gate.js';
import { conversationLabel } from '../../access/labels.js';
import { unlessDamaged } from '../../errors.js';
import type { Input, SpokenInput } from '../../persistence/input-records.js';
import type { Thread } from '../../persistence/records.js';
import type { ReadTables } from '../../persistence/store.js';
import { withoutMention } from '../../text.js';
import { Alarm, type Due } from '../alarm.js';
import { memoryCommandIn } from './command-words.js';
import { idOfMessage, isOpenToAll, MAX_ITEM_CHARS, putItem, removeItem, textOf, wording } from './items.js';
import type { MemoryParts } from './turns.js';

/** Keeps each item in line with its `remember` message as the store has it, since an event may be a repeat or out of date. */
export class Originals {
  readonly alarm: Alarm;
  /** By message. */
  readonly #behind = new Map<string, Thread>();

  constructor(
    private readonly parts: MemoryParts,
    private readonly onChange: () => void,
  ) {
    this.alarm = new Alarm(parts.clock, () => this.#next());
  }

  /** A message and its item change in two commits, and the last process may have ended between them. */
  start(): void {
    const { store, ledger } = this.parts;
    for (const { source, revision } of ledger.items.values()) {
      if (source.type !== 'message') continue;
      // A row that cannot be read is no sign that its message was deleted.
      const input = inputOf(store, source.id, source.thread);
      if (input && spoken(input)?.revision !== revision) this.#behind.set(source.id, source.thread);
    }
    this.alarm.start();
  }

  /** If it rejects it is also tried again here, since the event is repeated only a few times. */
  async follow(id: string, thread: Thread): Promise<void> {
    try {
      await this.#follow(id, thread);
    } catch (error) {
      this.#behind.set(id, thread);
      this.alarm.wake();
      throw error;
    }
  }

  #next(): Due | undefined {
    if (this.#behind.size === 0) return undefined;
    const ring = async () => {
      const behind = [...this.#behind];
      this.#behind.clear();
      // Together, so that a deletion never waits for an edit's channel to load.
      const results = await Promise.allSettled(behind.map(([id, thread]) => this.follow(id, thread)));
      const failure = results.find((result) => result.status === 'rejected');
      if (failure)
        this.parts.log.warn({ error: failure.reason }, 'A memory is behind its message. It will be tried again');
      return !failure;
    };
    return { at: 0, ring };
  }

  async #follow(id: string, thread: Thread): Promise<void> {
    const { store, switches, policy } = this.parts;
    const key = idOfMessage(id);
    if (!store.memories.has([key])) return;
    const stored = (tables: ReadTables) => spoken(inputOf(tables, id, thread));
    const [message, before] = [stored(store), store.memories.getIntact([key])];
    if (message && before?.revision === message.revision) return;
    const fact = message && (await this.#factIn(message));
    if (before && fact === textOf(before)) return;
    // The channel may have been made private since, and new words are for those who can read it now.
    const isOpen = Boolean(fact && before?.isOpen && switches().write === 'on' && (await this.#isOpen(thread)));
    await store.commit((tables) => {
      // A later version has an event of its own.
      if (stored(tables)?.revision !== message?.revision) return;
      const item = tables.memories.getIntact([key]);
      if (item && fact === textOf(item)) return;
      if (!item || !message || !fact || switches().write !== 'on')
        return removeItem(tables, key, { withMessage: false });
      const worded = wording(fact, [conversationLabel(thread.conversation)], policy().bankDetails);
      putItem(tables, { ...item, ...worded, revision: message.revision, isOpen: item.isOpen && isOpen });
    });
    this.onChange();
  }

  /** Narrowing is for good, so a read that merely failed decides nothing. */
  async #isOpen({ conversation }: Thread): Promise<boolean> {
    const room = await this.parts.channel.audience(conversation);
    if (room.ok) return isOpenToAll(room.value.audience);
    if (room.why === 'gone') return false;
    throw new Error(`The channel of an edited memory could not be read (${room.code})`);
  }

  /** An edit asks for no answer, so even one that goes on to something else only rewords the item. */
  async #factIn({ text }: SpokenInput): Promise<string | undefined> {
    const { channel, assistantName } = this.parts;
    const words = await channel.plain(new Gate(text.labels).admit(text) ?? '');
    const command = memoryCommandIn(withoutMention(words, assistantName), assistantName);
    return command?.name === 'remember' && command.fact.length <= MAX_ITEM_CHARS ? command.fact : undefined;
  }
}

function inputOf({ inputs, links }: ReadTables, id: string, { conversation, thread }: Thread): Input | undefined {
  return unlessDamaged(() => inputs.get([links.require([conversation, thread]).work, id]));
}

function spoken(input: Input | undefined): SpokenInput | undefined {
  return input && 'text' in input && input.kind !== 'private' ? input : undefined;
}
