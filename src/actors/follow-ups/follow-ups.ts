import { followUpTools } from '../../tools/follow-up-tools.js';
import type { Tool } from '../../tools/tool.js';
import type { TasksRead } from '../actions/list-sightings.js';
import type { HomePress } from '../channel.js';
import type { Feature, FeatureParts } from '../feature.js';
import type { AtDesk } from '../goals/desk.js';
import type { Look } from '../source-watch.js';
import { runCommand } from './command-turn.js';
import { closeFollowUp } from './rows.js';
import { isOpen } from './standing.js';
import { Triggers } from './triggers.js';

/** Continuations of a Work that someone has asked for. Their turns are `errands/follow-up.ts`. */
export class FollowUps implements Feature {
  readonly tools: Tool[];
  readonly #triggers: Triggers;

  constructor(private readonly parts: FeatureParts) {
    this.tools = followUpTools(parts);
    this.#triggers = new Triggers(parts);
  }

  command(at: AtDesk, words: string) {
    return runCommand(this.parts, at, words);
  }

  /** Resolves once it is on disk. A page may be old, so a press for one that has ended does nothing. */
  async cancelFromHome({ by, value: id }: HomePress): Promise<void> {
    const { store, clock } = this.parts;
    const followUp = store.followUps.getIntact([id]);
    if (followUp?.requester === by && isOpen(store, followUp))
      await store.commit((tables) => closeFollowUp(tables, id, 'cancelled', clock.now()));
  }

  sawTasks(read: TasksRead): void {
    this.#triggers.sawTasks(read);
  }

  look(look: Look): Promise<void> {
    return this.#triggers.look(look);
  }

  committed(): void {
    this.#triggers.alarm.wake();
  }

  start(): void {
    this.#triggers.alarm.start();
  }

  stop(): Promise<void> {
    return this.#triggers.stop();
  }
}
