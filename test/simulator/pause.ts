import { PEOPLE } from '../../src/sandbox/sample-team.js';
import type { Workspace } from '../../src/sandbox/workspace.js';
import type { People } from './people.js';
import type { Timeline } from './timeline.js';

/** The longest outlasts every wait that ends by itself, so a held request must not count as stuck. */
const LAST_STRETCH_MS = [0, 2000, 40_000, 12 * 60_000];

/** The owner says `pause` in a DM before one act, and `resume` before a later one or after the last. */
export class Pause {
  readonly #acts: { pause: number; resume: number };

  constructor(
    private readonly timeline: Timeline,
    private readonly workspace: Workspace,
    private readonly people: People,
    acts: number,
  ) {
    const pause = timeline.between(0, acts - 1);
    this.#acts = { pause, resume: timeline.between(pause + 1, acts) };
  }

  async beforeAct(act: number) {
    if (act === this.#acts.pause) this.#say('pause');
    if (act !== this.#acts.resume) return;
    await this.timeline.run(this.timeline.pick(LAST_STRETCH_MS));
    this.#say('resume');
  }

  #say(command: string) {
    this.people.say(this.workspace.directWith(PEOPLE.founder), 'command', undefined, { command });
  }
}
