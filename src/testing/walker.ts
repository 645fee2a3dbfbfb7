import assert from 'node:assert/strict';
import type { StepRecord } from '../persistence/history-records.js';
import { Life, type Cast, type Ties } from './life.js';
import { titleOf, type Step } from './paths.js';
import { partsOf, type Subject } from './subject.js';
import type { Venue } from './venue.js';

/** Takes the real actors along a path of any chart, through as many lives as it has restarts. */
export abstract class Walker<Move extends string, World extends { order?: unknown }> {
  /** Virtual time, which outlives each life. */
  protected readonly time = { now: Date.now() };
  protected life!: Life;
  /** The length of the latest wait that was ordered. */
  protected waitMs = 0;

  constructor(
    protected readonly subject: Subject,
    protected readonly venue: Venue,
    private readonly directory: string,
  ) {}

  /** The outside world of a new life. */
  protected abstract cast(ties: Ties): Cast;
  /** Makes a move, and resolves with the steps that it led to. */
  protected abstract make(step: Step<Move, World>, before?: World): Promise<StepRecord[]>;
  protected abstract check(world: World): void | Promise<void>;
  protected abstract checkAtRest(posts: readonly string[]): void | Promise<void>;

  async along(steps: readonly Step<Move, World>[]): Promise<string[]> {
    const taken: string[] = [];
    await this.#begin();
    try {
      await this.life.runtime.start();
      for (const [index, step] of steps.entries()) {
        const via = await this.#take(step, steps[index - 1]?.world).catch((cause: unknown) => {
          const reason = cause instanceof Error ? cause.message : '';
          throw new Error(`After ${titleOf(steps.slice(0, index + 1))}: ${reason}`, { cause });
        });
        taken.push(...via);
      }
      await this.checkAtRest(await this.venue.posts());
      return taken;
    } finally {
      await this.life.kill();
    }
  }

  protected async restart(takesStep: boolean): Promise<StepRecord[]> {
    await this.life.kill();
    await this.#begin();
    const start = () => this.life.runtime.start();
    return takesStep ? this.life.proceed(start) : start().then(() => []);
  }

  async #begin(): Promise<void> {
    const parts = { ...partsOf(this.subject, this.venue.author), directory: this.directory, time: this.time };
    this.life = await Life.begin(parts, (ties) => this.cast(ties));
  }

  async #take(step: Step<Move, World>, before?: World): Promise<string[]> {
    const records = await this.make(step, before);
    const via = records.flatMap((record) => record.via);
    const order = records.findLast((record) => record.order)?.order;
    this.waitMs = order?.ms ?? this.waitMs;
    await this.check(step.world);
    assert.deepEqual({ transitions: via }, { transitions: step.via });
    if (order) assert.deepEqual(order, step.world.order);
    return via;
  }
}
