import type { ChoreInput } from '../../persistence/input-records.js';
import { correctionIn, repairedIn } from '../../tools/repair-words.js';
import type { Tool } from '../../tools/tool.js';
import { Alarm } from '../alarm.js';
import type { Feature } from '../feature.js';
import type { AtDesk } from '../goals/desk.js';
import type { Ending, Job, Outcome } from '../job.js';
import { takeCorrection, takeRepaired } from './commands.js';
import { nextUnfiled, type DispatchParts } from './dispatch.js';
import { draftListItem } from './list-item.js';
import { correctionTool } from './noticing.js';
import type { ObjectionParts } from './objections.js';

/** Keeps people's corrections of answers, and files an item for each failure of the mechanism. */
export class Repairs implements Feature {
  readonly tools: readonly Tool[];
  readonly #alarm: Alarm;

  constructor(private readonly parts: ObjectionParts & Pick<DispatchParts, 'settings'>) {
    this.tools = [correctionTool(parts)];
    this.#alarm = new Alarm(parts.clock, () => nextUnfiled(parts));
  }

  async command(at: AtDesk, words: string): Promise<Outcome | undefined> {
    const { assistantName } = this.parts;
    const id = repairedIn(words, assistantName);
    if (id) return takeRepaired(this.parts, at, id);
    const said = correctionIn(words, assistantName);
    return said === undefined ? undefined : takeCorrection(this.parts, at, said);
  }

  chore(job: Job, input: ChoreInput): Promise<Ending> | undefined {
    return input.chore === 'repair' ? draftListItem(this.parts, job, input) : undefined;
  }

  committed(): void {
    this.#alarm.wake();
  }

  start(): void {
    this.#alarm.start();
  }

  stop(): Promise<void> {
    return this.#alarm.stop();
  }
}
