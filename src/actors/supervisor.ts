import pLimit, { type LimitFunction } from 'p-limit';
import { backoffMs, pause, type Clock } from '../clock.js';
import { hasCode, ThreadworkError } from '../errors.js';
import type { Log } from '../log.js';
import { isAtRest, type WorkContext, type WorkEvent, type WorkSnapshot } from '../machines/work-protocol.js';
import type { Check } from '../persistence/history-records.js';
import { journal } from '../persistence/journal.js';
import type { Store, Tables, Writes } from '../persistence/store.js';
import type { Outcome, Runner, RunOrder } from './job.js';
import { Mailboxes } from './mailboxes.js';
import { WorkActor, type Step } from './work-actor.js';

export interface SupervisorOptions {
  store: Store;
  clock: Clock;
  log: Log;
  runner: Runner;
  concurrentTurns: number;
  /** Told of each committed snapshot. */
  onSnapshot?: (work: string, snapshot: WorkSnapshot) => void;
  /** Told of a Work that will not run again until the next start, because its rows cannot be read. */
  onSetAside?: (work: string) => void;
}

/** Events for the chart, rows to store, or both, in one commit. */
export interface Change {
  events?: WorkEvent[];
  writes?: Writes;
  checks?: Check[];
}

/** Hosts every Work: commit, then act. It knows that there are orders, and not what any of them does. */
export class Supervisor {
  readonly #options: SupervisorOptions;
  readonly #mailboxes = new Mailboxes();
  /** A Work's jobs run one at a time, so an abandoned send has ended before anything looks for it. */
  readonly #jobs = new Mailboxes();
  readonly #turnSlots: LimitFunction;
  readonly #actors = new Map<string, WorkActor>();
  /** Cancels what each Work is doing or waiting for. */
  readonly #current = new Map<string, AbortController>();
  /** Crashes since each Work was last at rest. */
  readonly #crashes = new Map<string, number>();
  readonly #setAside = new Set<string>();
  #phase: 'running' | 'draining' | 'stopped' = 'running';

  constructor(options: SupervisorOptions) {
    this.#options = options;
    this.#turnSlots = pLimit(options.concurrentTurns);
  }

  /** How many Works are in memory. */
  get live(): number {
    return this.#actors.size;
  }

  /** Wakes the Works that have something unfinished. */
  async start(): Promise<void> {
    await Promise.all(this.#options.store.unfinished.list([]).map((work) => this.#wake(work)));
  }

  /**
   * Calls `decide` once the Work's earlier changes are committed, and resolves once its own change is on disk.
   * If it rejects, nothing was stored.
   */
  change(work: string, decide: () => Change | undefined): Promise<void> {
    return this.#mailboxes.run(work, async () => {
      if (this.#setAside.has(work)) throw new ThreadworkError('store_unreadable', `Work ${work} is set aside.`);
      await this.#guarded(work, async () => {
        const change = decide();
        if (change) await this.#commit(work, await this.#actorOf(work), change);
      });
    });
  }

  /**
   * Starts no new turn, and gives the running ones `graceMs` to be answered. After that it abandons them, and waits
   * only for sends in flight. Whatever is left goes on at the next start.
   */
  async stop(graceMs = 0): Promise<void> {
    const halt = () => {
      this.#phase = 'stopped';
      for (const current of this.#current.values()) current.abort();
    };
    this.#phase = 'draining';
    const cancel = this.#options.clock.after(graceMs, halt);
    await this.#mailboxes.drained();
    await this.#jobs.drained();
    cancel();
    halt();
    await this.#jobs.drained();
    await this.#mailboxes.drained();
  }

  async #wake(work: string): Promise<void> {
    const rehydrate = () => this.#guarded(work, () => this.#actorOf(work));
    await this.#mailboxes.run(work, rehydrate).catch(alreadyReported);
  }

  async #actorOf(work: string): Promise<WorkActor> {
    const live = this.#actors.get(work);
    if (live) return live;
    const stored = this.#options.store.works.get([work]);
    const actor = new WorkActor(stored);
    if (!stored || isAtRest(stored.value)) return actor;
    const recovery = actor.step({ type: 'recover' });
    if (recovery) await this.#options.store.commit((tables) => this.#save(tables, work, recovery));
    this.#act(
      work,
      actor,
      recovery ?? { snapshot: stored, moves: [], order: { type: 'wait', ms: this.#remainingWait(work, stored) } },
    );
    return actor;
  }

  async #commit(work: string, actor: WorkActor, { events = [], writes, checks }: Change): Promise<void> {
    const step = actor.step(...events);
    // The rows of a result are as stale as the result.
    if (!step && events.some((event) => 'attempt' in event)) return;
    await this.#options.store.commit((tables) => {
      writes?.(tables);
      if (step) this.#save(tables, work, step, checks);
    });
    if (step) this.#act(work, actor, step);
  }

  #save(tables: Tables, work: string, { snapshot, order, moves }: Step, checks?: Check[]): void {
    const now = this.#options.clock.now();
    tables.works.put([work], snapshot);
    journal(tables, work, now, moves, checks);
    if (snapshot.value === 'idle') tables.unfinished.remove([work]);
    else tables.unfinished.put([work], work);
    if (!snapshot.context.waiting) tables.deadlines.remove([work]);
    if (order?.type === 'wait') tables.deadlines.put([work], { dueAt: now + order.ms });
  }

  #remainingWait(work: string, { context }: WorkSnapshot): number {
    const { dueAt } = this.#options.store.deadlines.require([work]);
    // A clock that was set back must not make the wait longer than it was meant to be.
    return Math.max(0, Math.min(context.waiting?.waitMs ?? 0, dueAt - this.#options.clock.now()));
  }

  /** Everything here follows a commit. */
  #act(work: string, actor: WorkActor, { snapshot, order }: Step): void {
    if (this.#phase === 'stopped') return;
    this.#options.onSnapshot?.(work, snapshot);
    if (isAtRest(snapshot.value)) {
      this.#evict(work);
      this.#crashes.delete(work);
      return;
    }
    this.#actors.set(work, actor);
    if (!order) return;

    const { context } = snapshot;
    const signal = this.#replaceCurrent(work);
    const report = (outcome: Outcome) => this.#report(work, context.attempt, outcome);
    if (order.type === 'wait') {
      void this.#later(order.ms, signal, () => report({ result: { type: 'due' } }));
    } else if (order.type === 'request_turn') {
      void this.#turnSlots(async () => {
        if (signal.aborted || this.#phase !== 'running') return;
        await report({ result: { type: 'claim' } });
        // The claim has started the turn's job. The slot is free once that has ended.
        await this.#jobs.run(work, () => Promise.resolve());
      });
    } else {
      void this.#jobs.run(work, () => this.#run(work, order, context, signal));
    }
  }

  async #run(work: string, order: RunOrder, context: WorkContext, signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    try {
      if (context.input === null) throw new Error('An order was given with no input');
      const checks: Check[] = [];
      const outcome = await this.#options.runner(order, { work, input: context.input, context, signal, checks });
      await this.#report(work, context.attempt, outcome, checks);
    } catch (error) {
      await this.#mailboxes.run(work, () => Promise.resolve(signal.aborted || this.#crash(work, error)));
    }
  }

  #report(work: string, attempt: number, { result, writes }: Outcome, checks?: Check[]): Promise<void> {
    // The result of an actor that was thrown away must not bring it back before its backoff is over.
    const decide = () => (this.#actors.has(work) ? { events: [{ ...result, attempt }], writes, checks } : undefined);
    return this.change(work, decide).catch(alreadyReported);
  }

  async #guarded<T>(work: string, action: () => Promise<T>): Promise<T> {
    try {
      return await action();
    } catch (error) {
      this.#crash(work, error);
      throw error;
    }
  }

  /** The actor may be ahead of the store, so it is thrown away. The store is the truth, and is read again soon. */
  #crash(work: string, error: unknown): void {
    this.#evict(work);
    const { log, onSetAside } = this.#options;
    if (hasCode(error, 'store_unreadable')) {
      log.error({ work, error }, 'A Work cannot be read, and is set aside untouched');
      this.#setAside.add(work);
      onSetAside?.(work);
      return;
    }
    log.error({ work, error }, 'A Work was stopped by an error, and will be restored from the store');
    if (this.#phase !== 'running') return;
    const crashes = this.#crashes.get(work) ?? 0;
    this.#crashes.set(work, crashes + 1);
    void this.#later(backoffMs(crashes), this.#replaceCurrent(work), () => this.#wake(work));
  }

  #evict(work: string): void {
    this.#current.get(work)?.abort();
    this.#current.delete(work);
    this.#actors.delete(work);
  }

  #replaceCurrent(work: string): AbortSignal {
    const next = new AbortController();
    this.#current.get(work)?.abort();
    this.#current.set(work, next);
    return next.signal;
  }

  async #later(ms: number, signal: AbortSignal, action: () => Promise<void>): Promise<void> {
    await pause(this.#options.clock, ms, signal);
    if (!signal.aborted) await action();
  }
}

/** For a failure that `#crash` has logged and is recovering from, and that has no sender to tell. */
function alreadyReported(): void {}
