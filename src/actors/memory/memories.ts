import type { Incoming } from '../channel.js';
import type { Feature } from '../feature.js';
import type { AtDesk } from '../goals/desk.js';
import type { Outcome } from '../job.js';
import { ClosedRooms } from './closed-rooms.js';
import { memoryCommandIn } from './command-words.js';
import { Erasures } from './erasures.js';
import { Originals } from './originals.js';
import { MemoryTurn, type MemoryParts } from './turns.js';

/** `remember`, `forget` and `what do you remember`. It offers no tool, so no model can write or remove an item. */
export class Memories implements Feature {
  readonly #erasures: Erasures;
  readonly #originals: Originals;
  readonly #closedRooms: ClosedRooms;

  constructor(
    /** `onChange` is called after any commit that may have changed the ledger. */
    private readonly parts: MemoryParts & { onChange: () => void },
  ) {
    this.#erasures = new Erasures(parts);
    this.#originals = new Originals(parts, () => this.committed());
    this.#closedRooms = new ClosedRooms(parts, () => this.committed());
  }

  async command(at: AtDesk, words: string): Promise<Outcome | undefined> {
    const command = memoryCommandIn(words, this.parts.assistantName);
    return command && new MemoryTurn(this.parts, at).run(command);
  }

  revised(incoming: Incoming): Promise<void> {
    const { id, thread } = incoming.type === 'deleted' ? incoming : incoming.message;
    return this.#originals.follow(id, thread);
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
    this.#originals.start();
    this.#closedRooms.start();
    this.#erasures.alarm.start();
  }

  async stop(): Promise<void> {
    await Promise.all([this.#erasures.stop(), this.#originals.alarm.stop(), this.#closedRooms.stop()]);
  }
}
