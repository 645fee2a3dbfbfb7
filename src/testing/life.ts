import { EventEmitter, once } from 'node:events';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { joinActors, type Runtime, type RuntimeParts } from '../actors/runtime.js';
import type { Sources } from '../actors/sources.js';
import type { Clock } from '../clock.js';
import type { StepRecord } from '../persistence/history-records.js';
import { openStore } from '../persistence/lmdb.js';
import type { Store, Writes } from '../persistence/store.js';
import { combined } from '../sources/combined.js';
import type { Strings } from './strings.js';
import type { MoveName } from './work-model.js';

/** Only a walk that has gone wrong waits this long, and it is told where instead of hanging. */
const STUCK_MS = 20_000;

export interface LifeParts extends Pick<RuntimeParts, 'tools' | 'policy'> {
  sources: readonly Sources[];
  directory: string;
  time: { now: number };
}

export type Ties = Pick<Strings, 'cue' | 'onHang'>;

/** The puppets of one life. */
export interface Cast extends Pick<RuntimeParts, 'channel' | 'provider' | 'lists' | 'settleMs' | 'concurrentGoals'> {
  source: Sources;
  /** Whether this actor goes a step at a time. */
  follows: (actor: string) => boolean;
}

/**
 * One life of the real actors on the real store, a step at a time. A commit that holds a step is written, and then
 * left unacknowledged until `proceed`, so nothing that follows from it can start.
 */
export class Life {
  readonly runtime: Runtime;
  readonly #events = new EventEmitter();
  readonly #timers = new Set<{ at: number; action: () => void }>();
  #cue = deferred<MoveName>();
  #isDead = false;
  #failure?: { error: unknown };
  #acknowledge?: () => void;
  readonly #taken: StepRecord[] = [];

  private constructor(
    private readonly parts: LifeParts,
    readonly store: Store,
    castFor: (ties: Ties) => Cast,
  ) {
    const { time } = parts;
    const { source, follows, ...cast } = castFor({
      cue: () => this.#cue.promise,
      onHang: () => this.#events.emit('hang'),
    });
    const clock: Clock = {
      now: () => time.now,
      after: (ms, action) => {
        const timer = { at: time.now + ms, action };
        this.#timers.add(timer);
        return () => void this.#timers.delete(timer);
      },
    };
    const error = (fields: unknown) => fields instanceof Object && 'error' in fields && this.#fail(fields.error);
    this.runtime = joinActors({
      ...parts,
      ...cast,
      clock,
      log: { info() {}, warn() {}, error },
      assistantName: 'JR',
      concurrentTurns: 1,
      watchEveryMs: Infinity,
      sources: combined([source, ...parts.sources]),
      store: { ...store, commit: (writes) => this.#commit(writes, follows) },
    });
  }

  static async begin(parts: LifeParts, castFor: (ties: Ties) => Cast): Promise<Life> {
    return new Life(parts, await openStore(parts.directory), castFor);
  }

  /** Lets the runtime go on from its last step, does `action`, and resolves with the next commit's steps. */
  async proceed(action: () => unknown = () => {}): Promise<StepRecord[]> {
    await this.#next('step', action);
    return this.#taken.splice(0);
  }

  /** The same, for an action that should lead to no step. It resolves with those that it does lead to. */
  attempt(action: () => Promise<unknown>): Promise<StepRecord[]> {
    return this.proceed(() => action().then(() => this.#events.emit('step')));
  }

  /** The same, up to where the order under way hangs on this move. */
  hangOn(move: MoveName): Promise<void> {
    return this.#next('hang', () => this.cue(move));
  }

  /** Lets whatever is not held run on, through any wait of no length, until this is so. */
  async until(isSo: () => boolean): Promise<void> {
    for (const deadline = Date.now() + STUCK_MS; !this.#isDead && !isSo(); await sleep(1)) {
      if (this.#failure) throw this.#failure.error;
      if (Date.now() > deadline) throw new Error('The runtime never came to a stand.');
      this.pass(0);
    }
  }

  cue(move: MoveName): void {
    this.#cue.resolve(move);
  }

  pass(ms: number): void {
    const { time } = this.parts;
    time.now += ms;
    for (const timer of [...this.#timers].filter(({ at }) => at <= time.now))
      if (this.#timers.delete(timer)) timer.action();
  }

  /** Nothing that it was waiting for ever happens. */
  kill(): Promise<void> {
    this.#isDead = true;
    return this.store.close();
  }

  async #next(event: 'step' | 'hang', action: () => unknown): Promise<void> {
    const signal = AbortSignal.timeout(STUCK_MS);
    // The timeout's own timer does not keep a process alive.
    const alive = setTimeout(() => {}, STUCK_MS * 2);
    const happened = once(this.#events, event, { signal });
    this.#acknowledge?.();
    setImmediate()
      .then(action)
      .catch((error: unknown) => this.#fail(error));
    try {
      await happened;
    } catch (error) {
      throw signal.aborted ? new Error('The runtime took no further step.') : error;
    } finally {
      clearTimeout(alive);
    }
  }

  async #commit(writes: Writes, follows: Cast['follows']): Promise<void> {
    let steps: StepRecord[] = [];
    if (this.#isDead) return never();
    await this.store.commit((tables) => {
      const known = new Set(tables.steps.keys([]).map(String));
      writes(tables);
      steps = tables.steps
        .keys([])
        .filter((key) => follows(String(key[0])) && !known.has(String(key)))
        .flatMap((key) => tables.steps.list(key));
    });
    // A reader can see a commit before it is acknowledged, so a kill can come in between.
    if (this.#isDead) return never();
    if (steps.length === 0) return;
    if (steps.some(({ order }) => order)) this.#cue = deferred();
    const { promise, resolve } = deferred<void>();
    this.#acknowledge = resolve;
    // In a joint change, the result comes before what it hands to a partner.
    this.#taken.push(...steps.toSorted((a, b) => Number(a.attempt === undefined) - Number(b.attempt === undefined)));
    this.#events.emit('step');
    await promise;
  }

  #fail(error: unknown): void {
    this.#failure ??= { error };
    if (this.#events.listenerCount('error') > 0) this.#events.emit('error', error);
  }
}

function never(): Promise<never> {
  return new Promise(() => {});
}

function deferred<T>(): { promise: Promise<T>; resolve: (value: T) => void } {
  let resolve: (value: T) => void = () => {};
  const promise = new Promise<T>((settle) => (resolve = settle));
  return { promise, resolve };
}
