import { Gate } from '../../access/gate.js';
import { conversationLabel } from '../../access/labels.js';
import { unlessDamaged } from '../../errors.js';
import type { SpokenInput } from '../../persistence/records.js';
import type { ReadTables } from '../../persistence/store.js';
import type { Incoming } from '../channel.js';
import type { Feature } from '../feature.js';
import type { AtDesk } from '../goals/desk.js';
import type { Outcome } from '../job.js';
import { memoryCommandIn } from './command-words.js';
import { Erasures } from './erasures.js';
import { idOfMessage, MAX_ITEM_CHARS, putItem, removeItem, textOf, wording } from './items.js';
import { MemoryTurn, type MemoryParts } from './turns.js';

/** `remember`, `forget` and `what do you remember`. It offers no tool, so no model can write or remove an item. */
export class Memories implements Feature {
  readonly #erasures: Erasures;

  constructor(
    /** `onChange` is called after any commit that may have changed the ledger. */
    private readonly parts: MemoryParts & { onChange: () => void },
  ) {
    this.#erasures = new Erasures(parts);
  }

  async command(at: AtDesk, words: string): Promise<Outcome | undefined> {
    const command = memoryCommandIn(words, this.parts.assistantName);
    return command && new MemoryTurn(this.parts, at).run(command);
  }

  /** An item follows its message as the store has it, since the event may be a repeat or out of date. */
  async revised(incoming: Incoming): Promise<void> {
    const { store, channel } = this.parts;
    const { id, thread } = incoming.type === 'deleted' ? incoming : incoming.message;
    const key = idOfMessage(id);
    if (!store.memories.has([key])) return;
    const stored = (tables: ReadTables) => {
      const input = unlessDamaged(() =>
        tables.inputs.get([tables.links.require([thread.conversation, thread.thread]).work, id]),
      );
      return input && 'text' in input && input.kind !== 'private' ? input : undefined;
    };
    const message = stored(store);
    if (message && store.memories.listIntact([key])[0]?.revision === message.revision) return;
    const fact = message && (await this.#factIn(message));
    // The channel may have been made private since, and new words are for those who can read it now.
    const room = fact ? await channel.audience(thread.conversation) : undefined;
    const isOpen = room?.ok === true && room.value.audience.open && !room.value.audience.shared;
    await store.commit((tables) => {
      // A later version has an event of its own.
      if (stored(tables)?.revision !== message?.revision) return;
      const [item] = tables.memories.listIntact([key]);
      if (item && fact === textOf(item)) return;
      if (!item || !message || !fact || this.parts.switches().write !== 'on')
        return removeItem(tables, key, { withMessage: false });
      const worded = wording(fact, [conversationLabel(thread.conversation)], this.parts.policy().bankDetails);
      putItem(tables, { ...item, ...worded, revision: message.revision, isOpen: item.isOpen && isOpen });
    });
    this.committed();
  }

  committed(): void {
    this.#erasures.alarm.wake();
    this.parts.onChange();
  }

  /** A goal can end with no commit of its Work. */
  look(): Promise<void> {
    this.#erasures.alarm.wake();
    return Promise.resolve();
  }

  start(): void {
    this.#erasures.alarm.start();
  }

  stop(): Promise<void> {
    return this.#erasures.stop();
  }

  async #factIn({ text }: SpokenInput): Promise<string | undefined> {
    const { channel, assistantName } = this.parts;
    const words = await channel.plain(new Gate(text.labels).admit(text) ?? '');
    const command = memoryCommandIn(words.replaceAll(`@${assistantName}`, ''), assistantName);
    return command?.name === 'remember' && command.fact.length <= MAX_ITEM_CHARS ? command.fact : undefined;
  }
}
