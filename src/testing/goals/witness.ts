import assert from 'node:assert/strict';
import type { ModelRequest } from '../../actors/provider.js';
import { DEFAULT_PACE } from '../../actors/turn/progress.js';
import type { ReadTables } from '../../persistence/store.js';
import { Onlooker } from '../onlooker.js';

const MAX_STALLED_RUNS = 3;
/** Whatever a worker's model says holds one of these. */
const WORDS = /(result|question|note)ref\d+x/;
const FAILURE = 'finish job';

/** Judges a goal by what people did, what its model was sent and what was posted, and never by the chart. */
export class GoalWitness extends Onlooker {
  /** Someone has asked for the job, and has neither had its end nor called it off. */
  #isOwed = false;
  /** The result or the question that may be posted, once. */
  #report?: string;
  /** What the next worker must be shown of the last one's steps. */
  #checkpoint?: string;
  #windowEnd = 0;
  #stalls = 0;
  #serial = 0;

  noteRequested(now: number): void {
    this.#windowEnd = now + DEFAULT_PACE.amendMs;
    this.noteAmended();
  }

  noteGoAhead(): void {
    this.#windowEnd = 0;
  }

  noteAmended(): void {
    this.#isOwed = true;
    this.#stalls = 0;
  }

  noteCalledOff(): void {
    this.#isOwed = false;
    this.#windowEnd = 0;
  }

  noteStall(): void {
    this.#stalls += 1;
  }

  noteCheckpoint(words?: string): void {
    this.#checkpoint = words;
  }

  /** What the worker has seen may no longer be used. */
  noteOutdated(): void {
    this.#report = this.#checkpoint = undefined;
  }

  override noteOutsider(): void {
    super.noteOutsider();
    this.noteOutdated();
  }

  /** Words for the model to say. A note is for nobody, and so is all that it says once it has been told to stop. */
  words(kind: 'result' | 'question' | 'note'): string {
    const words = `${kind}ref${(this.#serial += 1)}x`;
    if (kind !== 'note') this.#report = words;
    return words;
  }

  noteRun(request: ModelRequest, now: number): void {
    if (now < this.#windowEnd) this.fault('A worker ran while its goal could still be amended.');
    if (!this.#isOwed) this.fault('A worker ran for a goal that had ended.');
    if (this.#stalls >= MAX_STALLED_RUNS) this.fault('A worker was started after three had stalled.');
    if (this.#checkpoint && !JSON.stringify(request.entries).includes(this.#checkpoint))
      this.fault('A worker was not shown its checkpoint.');
  }

  noteOverlap(): void {
    this.fault('A worker started before the last one had ended.');
  }

  override notePosted(key: string, text: string): void {
    super.notePosted(key, text);
    const [words, kind] = WORDS.exec(text) ?? [];
    if (!words && text.includes('?')) this.fault('A question was posted that no worker had asked.');
    if (!words && !text.includes(FAILURE)) return;
    if (!this.#isOwed) this.fault('A report was posted after a cancel, or after the goal had been reported.');
    if (words && words !== this.#report) this.fault("A worker's words were posted that were not its present report.");
    this.#report = undefined;
    if (kind !== 'question') this.#isOwed = false;
  }

  checkAtRest(posts: readonly string[], { works, receipts }: ReadTables): void {
    // Only a Work's receipts count, so a worker that posted by itself is seen here.
    this.checkReceipts(works.keys([]).flatMap((work) => receipts.list(work)));
    assert.equal(posts.length, this.posted, 'The conversation does not hold what was sent.');
    assert.ok(!this.#isOwed, 'The goal got neither a result nor a reason.');
  }
}
