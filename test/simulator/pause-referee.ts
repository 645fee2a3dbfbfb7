import type { Disk, Put } from './disk.js';
import type { Call } from './network.js';
import type { People, Said } from './people.js';
import { KEPT, PAUSED } from './signs.js';
import type { Timeline } from './timeline.js';
import type { Verdict } from './verdict.js';

/** A claim that was already on its way to the disk cannot be called back. */
const BLIND_MS = 20;

/** From when the owner is told "Paused" until they say `resume`, nothing new is begun, and nobody hears of it twice. */
export class PauseReferee {
  #pausedAt = Infinity;
  /** The Works whose latest claim was made in the pause. */
  readonly #claimedInPause = new Set<string>();
  /** The requests whose worker has begun a step in the pause. */
  readonly #stepped = new Set<Said>();
  readonly #notices: { person: string; thread?: string; at: number }[] = [];

  constructor(
    private readonly timeline: Timeline,
    private readonly verdict: Verdict,
    private readonly people: People,
    private readonly disk: Disk,
  ) {}

  get #isPaused() {
    const isResumed = this.people.said.some(({ command }) => command === 'resume');
    return !isResumed && this.#pausedAt < this.verdict.awakeAgo(BLIND_MS);
  }

  committed(puts: readonly Put[]) {
    for (const { table, key, before = '', json } of puts) {
      if (table !== 'works' || !json.includes('"value":"in_turn"') || before.includes('"value":"in_turn"')) continue;
      if (this.#isPaused) this.#claimedInPause.add(String(key[0]));
      else this.#claimedInPause.delete(String(key[0]));
    }
  }

  /** Any call to the model, a side decision included. */
  modelCall(said: Said, by: 'turn' | 'worker') {
    const { verdict } = this;
    if (!this.#isPaused) return;
    verdict.count('model calls that a pause lets finish');
    if (by === 'turn') {
      const isNew = this.#claimedInPause.has(this.disk.workOf(said));
      return verdict.require(!isNew, `the turn of ask${said.number} was begun during the pause`);
    }
    // Its present step may have been reading the audience when the pause came.
    verdict.require(!this.#stepped.has(said), `the job of ask${said.number} went on during the pause`);
    this.#stepped.add(said);
  }

  leaving({ method, fate, args: { text = '', thread_ts: thread } }: Call) {
    const { verdict } = this;
    if (method !== 'chat.postMessage') return;
    if (text.includes(PAUSED) && this.#pausedAt === Infinity) {
      this.#pausedAt = this.timeline.now;
      verdict.count('pauses');
    }
    if (!text.includes(KEPT) || fate !== 'arrives') return;
    const person = /<@(\w+)>/.exec(text)![1]!;
    // Relaxed, as docs/backups.md says: someone who was told before a restore is told once more in another thread.
    const restoredAt = verdict.restore?.at ?? -Infinity;
    const isRepeat = this.#notices.some(
      (one) => one.person === person && (one.at > restoredAt || one.thread === thread),
    );
    verdict.require(!isRepeat, `3: ${person} was told of the pause twice`);
    verdict.count('people told of a pause');
    this.#notices.push({ person, thread, at: this.timeline.now });
  }
}
