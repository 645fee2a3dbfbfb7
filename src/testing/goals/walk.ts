import { setImmediate } from 'node:timers/promises';
import type { Message } from '../../actors/channel.js';
import { isGoal } from '../../actors/goals/goal-actor.js';
import { DEFAULT_PACE } from '../../actors/turn/progress.js';
import type { StepRecord } from '../../persistence/history-records.js';
import { puppetChannel, puppetSource } from '../puppets.js';
import type { Subject } from '../subject.js';
import type { Venue } from '../venue.js';
import { Walker } from '../walker.js';
import { Latch } from './latch.js';
import type { GoalStep } from './model.js';
import { PuppetWorker } from './puppet-worker.js';
import { isSteady, type GoalMove, type GoalWorld } from './rules.js';
import { GoalWitness } from './witness.js';

/** The steps that a goal takes in one commit with its Work, which is then held with it. */
const JOINT = ['go', 'amend', 'redo'];

/** Only the goal goes a step at a time. Its Work runs freely between moves, but for the latch that keeps a report back. */
export class GoalWalk extends Walker<GoalMove, GoalWorld> {
  readonly #witness: GoalWitness;
  readonly #worker: PuppetWorker;
  #latch = new Latch();
  #request?: Message;
  #accepted?: Promise<unknown>;
  #revision = 0;
  #passesWhenStill = 0;

  constructor(subject: Subject, venue: Venue, directory: string) {
    super(subject, venue, directory);
    this.#witness = new GoalWitness(subject.secret);
    this.#worker = new PuppetWorker(this.#witness, subject.calls ?? [], this.time);
  }

  protected cast() {
    const witness = this.#witness;
    const latch = (this.#latch = new Latch(this.#latch.isShut));
    this.#worker.forget();
    const strings = {
      cue: () => latch.pass().then(() => 'post' as const),
      onHang() {},
      hasOutsider: () => witness.outsider,
      revision: () => String(this.#revision),
      onPosted: ({ key }: { key: string }, text: string) => witness.notePosted(key, text),
    };
    return {
      follows: isGoal,
      channel: puppetChannel(this.venue.channel, strings),
      source: puppetSource(strings),
      provider: this.#worker,
      settleMs: 0,
      // With a slot to spare, only the goal's own order of jobs keeps its workers apart.
      concurrentGoals: 2,
    };
  }

  protected async make(step: GoalStep): Promise<StepRecord[]> {
    const records = await this.#move(step);
    const { world } = step;
    if (world.report) this.#latch.shut();
    else this.#latch.open();
    if (records.some(({ event }) => JOINT.includes(event)) && !isSteady(world)) return records;
    // The Work goes first, so that a kill never finds a post in flight.
    if (step.move === 'claim' || !isSteady(world)) await this.#workIsStill();
    return isSteady(world) ? [...records, ...(await this.life.attempt(() => this.#settle(world)))] : records;
  }

  protected check(): void {
    this.#witness.checkFaults();
  }

  protected checkAtRest(posts: readonly string[]): void {
    this.#witness.checkAtRest(posts, this.life.store);
  }

  async #move({ move, via }: GoalStep): Promise<StepRecord[]> {
    const { life } = this;
    const [witness, worker] = [this.#witness, this.#worker];
    switch (move) {
      case 'ask_for_job':
        witness.noteRequested(this.time.now);
        return this.#say(this.subject.question ?? 'Look into this.', 'queue');
      case 'go_ahead':
        witness.noteGoAhead();
        return this.#say('go ahead', 'ack');
      case 'join_then_follow_up':
      case 'amend':
      case 'answer':
      case 'follow_up':
        if (move === 'join_then_follow_up') witness.noteOutsider();
        witness.noteAmended();
        worker.turnDeaf();
        return this.#say('Here is more to go on.', 'update');
      case 'cancel':
        witness.noteCalledOff();
        worker.turnDeaf();
        return this.#say('cancel', 'cancel');
      case 'delete_request':
        witness.noteCalledOff();
        return life.attempt(async () => this.#request && life.runtime.accept({ type: 'deleted', ...this.#request }));
      case 'restart':
        this.#accepted = undefined;
        return this.restart(via.length > 0);
      case 'due': {
        const early = await life.attempt(() => setImmediate(life.pass(this.waitMs - 1)));
        return early.length > 0 ? early : life.proceed(() => life.pass(1));
      }
      case 'claim':
      case 'give_up':
      case 'request_is_missed':
        return life.proceed();
      case 'worker_finishes':
        return life.proceed(() => worker.finish());
      case 'worker_asks':
        return life.proceed(() => worker.ask());
      case 'worker_stalls':
        witness.noteStall();
        return life.proceed(() => life.pass(DEFAULT_PACE.leastMs));
      case 'worker_stops':
        return life.proceed(() => worker.answerLate());
      case 'model_declines':
        witness.noteOutdated();
        return life.proceed(() => worker.fail({ type: 'declined' }));
      case 'model_is_busy':
        return life.proceed(() => worker.fail({ type: 'passing_error', code: 'scripted' }));
      case 'join_in_run':
        witness.noteOutsider();
        return life.proceed(() => life.runtime.audienceChanged(this.#request?.thread.conversation));
      case 'deliver':
        return [];
      case 'join_before_report':
        witness.noteOutsider();
        return life.proceed(() => this.#latch.open());
      case 'source_changes_before_report':
        witness.noteOutdated();
        this.#revision += 1;
        return life.proceed(() => this.#latch.open());
    }
  }

  #say(text: string, verdict: string): Promise<StepRecord[]> {
    this.#worker.verdict = verdict;
    return this.life.proceed(async () => {
      const message = await this.venue.say(text, this.#request?.thread);
      this.#request ??= message;
      await (this.#accepted = this.life.runtime.accept({ type: 'posted', message }));
    });
  }

  async #settle({ order }: GoalWorld): Promise<void> {
    const worker = this.#worker;
    if (order?.type === 'run_worker' && worker.isDeaf) {
      // A worker begins by reading the audience.
      if (this.#latch.passes > this.#passesWhenStill) this.#witness.noteOverlap();
      worker.answerLate();
    }
    await this.#accepted;
    await this.#workIsStill();
    if (order?.type === 'run_worker') await this.life.until(() => worker.isWaiting);
  }

  async #workIsStill(): Promise<void> {
    const { unfinished } = this.life.store;
    await this.life.until(() => this.#latch.isHolding || unfinished.keys([]).length === 0);
    this.#passesWhenStill = this.#latch.passes;
  }
}
