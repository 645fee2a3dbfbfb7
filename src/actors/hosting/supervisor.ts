import pLimit, { type LimitFunction } from 'p-limit';
import { backoffMs, pause, type Clock } from '../../clock.js';
import { hasCode, ThreadworkError } from '../../errors.js';
import type { Log } from '../../log.js';
import type { Check } from '../../persistence/history-records.js';
import type { Store, Tables } from '../../persistence/store.js';
import { following } from '../../signals.js';
import type { Change, Ending } from '../job.js';
import type { Step as ChartStep } from './chart-actor.js';
import { Mailboxes } from './mailboxes.js';
import type { ChartEvent, Order, Result, Snapshot, Species } from './species.js';

export interface SupervisorOptions {
  store: Store;
  clock: Clock;
  log: Log;
  /** An actor belongs to the first that owns its ID. */
  species: readonly Species[];
  /**
   * An actor's last claims wait until the process has been up this long. A process that keeps dying young is not that
   * actor's fault, and must not use them up.
   */
  steadyMs?: number;
  /** Asked before each claim. With a promise, it is asked again once that resolves. Neither may throw or reject. */
  hold?: (id: string, signal: AbortSignal) => Promise<void> | undefined;
}

const CLAIMS_BEFORE_STEADY = 3;

type Actor = ReturnType<Species['actor']>;
type Step = ChartStep<Snapshot, ChartEvent, Order>;

/** Hosts every Work and goal: commit, then act. It knows that there are orders, and not what any of them does. */
export class Supervisor {
  readonly #options: SupervisorOptions;
  readonly #mailboxes = new Mailboxes();
  /** An actor's jobs run one at a time, so an abandoned send has ended before anything looks for it. */
  readonly #jobs = new Mailboxes();
  /** Each species has its own, so that long jobs cannot keep a question waiting. */
  readonly #slots: Map<Species, LimitFunction>;
  readonly #actors = new Map<string, Actor>();
  /** Cancels what each actor is doing or waiting for. */
  readonly #current = new Map<string, AbortController>();
  /** Crashes since each actor was last at rest. */
  readonly #crashes = new Map<string, number>();
  readonly #setAside = new Set<string>();
  readonly #startedAt: number;
  #phase: 'running' | 'draining' | 'stopped' = 'running';

  constructor(options: SupervisorOptions) {
    this.#options = options;
    this.#startedAt = options.clock.now();
    this.#slots = new Map(options.species.map((species) => [species, pLimit(species.concurrency)]));
  }

  /** How many actors are in memory. */
  get live(): number {
    return this.#actors.size;
  }

  isSetAside(id: string): boolean {
    return this.#setAside.has(id);
  }

  /** Wakes the actors that have something unfinished. */
  async start(): Promise<void> {
    const { species, store } = this.#options;
    await Promise.all(species.flatMap((one) => one.unfinished(store)).map((id) => this.#wake(id)));
  }

  /**
   * Calls `decide` once the earlier changes of the actor and its partners are committed, and resolves once its own
   * change is on disk. If it rejects, nothing was stored.
   */
  change(id: string, decide: () => Change | undefined, partners: readonly string[] = []): Promise<void> {
    const apply = async () => {
      if (this.#setAside.has(id)) throw new ThreadworkError('store_unreadable', `${id} is set aside.`);
      await this.#guarded(id, async () => {
        const change = decide();
        if (change) await this.#commit(id, change);
      });
    };
    // Mailboxes are always entered in one order, so that two joint changes cannot wait for each other.
    const held = [...new Set([id, ...partners])].toSorted();
    return held.reduceRight((inner, next) => () => this.#mailboxes.run(next, inner), apply)();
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

  #speciesOf(id: string): Species {
    const species = this.#options.species.find((one) => one.owns(id));
    if (!species) throw new Error(`No species owns ${id}`);
    return species;
  }

  async #wake(id: string): Promise<void> {
    const rehydrate = () => this.#guarded(id, () => this.#actorOf(id));
    await this.#mailboxes.run(id, rehydrate).catch(alreadyReported);
  }

  async #actorOf(id: string): Promise<Actor> {
    const live = this.#actors.get(id);
    if (live) return live;
    const { store } = this.#options;
    const species = this.#speciesOf(id);
    const stored = species.load(store, id);
    const actor = species.actor(stored);
    if (!stored || species.isAtRest(stored)) return actor;
    const recovery = actor.step({ type: 'recover' });
    if (recovery) await store.commit((tables) => this.#save(tables, id, recovery));
    this.#act(id, actor, recovery ?? { snapshot: stored, moves: [], order: this.#remainingWait(id, stored) });
    return actor;
  }

  async #commit(id: string, { events = [], writes, checks, others = {} }: Change): Promise<void> {
    const actor = await this.#actorOf(id);
    const [first] = events;
    // The rows of a result are as stale as the result.
    if (first && 'attempt' in first && !actor.takes(first)) return;
    const steps: { id: string; actor: Actor; step?: Step }[] = [];
    try {
      for (const [other, its] of Object.entries(others)) {
        const partner = await this.#partner(other);
        const stepped: (typeof steps)[number] = { id: other, actor: partner };
        steps.push(stepped);
        stepped.step = partner.step(...its);
      }
      steps.push({ id, actor, step: actor.step(...events) });
      await this.#options.store.commit((tables) => {
        writes?.(tables);
        for (const one of steps) if (one.step) this.#save(tables, one.id, one.step, one.id === id ? checks : []);
      });
    } catch (error) {
      // They may be ahead of the store too, though the fault is not theirs.
      for (const one of steps) if (one.id !== id) this.#crash(one.id, new Error('A joint change failed'));
      throw error;
    }
    for (const one of steps) if (one.step) this.#act(one.id, one.actor, one.step);
  }

  /** A partner's damage must not set its caller aside too. */
  #partner(id: string): Promise<Actor> {
    return this.#guarded(id, () => this.#actorOf(id)).catch((cause: unknown) => {
      throw new Error(`${id} could not be restored`, { cause });
    });
  }

  #save(tables: Tables, id: string, step: Step, checks?: Check[]): void {
    const now = this.#options.clock.now();
    this.#speciesOf(id).save(tables, id, step, now, checks);
    if (!step.snapshot.context.waiting && step.moves.some(({ before }) => before.context.waiting))
      tables.deadlines.remove([id]);
    if (step.order?.type === 'wait') tables.deadlines.put([id], { dueAt: now + step.order.ms });
  }

  #remainingWait(id: string, { context }: Snapshot): Order {
    const { dueAt } = this.#options.store.deadlines.require([id]);
    // A clock that was set back must not make the wait longer than it was meant to be.
    return { type: 'wait', ms: Math.max(0, Math.min(context.waiting?.waitMs ?? 0, dueAt - this.#options.clock.now())) };
  }

  /** Everything here follows a commit. */
  #act(id: string, actor: Actor, { snapshot, order }: Step): void {
    if (this.#phase === 'stopped') return;
    const species = this.#speciesOf(id);
    species.committed?.(id, snapshot);
    if (species.isAtRest(snapshot)) {
      this.#evict(id);
      this.#crashes.delete(id);
      return;
    }
    this.#actors.set(id, actor);
    if (!order) return;

    const signal = this.#replaceCurrent(id);
    const checks: Check[] = [];
    const report = (ending: Ending<Result>) => this.#report(id, snapshot.context.attempt, ending, checks);
    if (order.type === 'wait') {
      void this.#later(order.ms, signal, () => report({ result: { type: 'due' } }));
    } else if (order.type === 'request_turn') {
      const claim = async (): Promise<void> => {
        await this.#slots.get(species)?.(async () => {
          if (signal.aborted || this.#phase !== 'running') return;
          const held = this.#options.hold?.(id, signal);
          if (held) return void held.then(claim);
          await report({ result: { type: 'claim' } });
          // The claim has started the turn's job. The slot is free once that has ended.
          await this.#jobs.run(id, () => Promise.resolve());
        });
      };
      const { clock, steadyMs = 0 } = this.#options;
      const upMs = clock.now() - this.#startedAt;
      const isEarly = species.claims(snapshot) >= CLAIMS_BEFORE_STEADY && upMs >= 0 && upMs < steadyMs;
      void (isEarly ? this.#later(steadyMs - upMs, signal, claim) : claim());
    } else {
      void this.#jobs.run(id, async () => {
        try {
          if (!signal.aborted) await report(await species.run(order, id, snapshot, { signal, checks }));
        } catch (error) {
          await this.#mailboxes.run(id, () => Promise.resolve(signal.aborted || this.#crash(id, error)));
        }
      });
    }
  }

  #report(id: string, attempt: number, ending: Ending<Result>, checks: Check[]): Promise<void> {
    const decide = (): Change | undefined => {
      // The result of an actor that was thrown away must not bring it back before its backoff is over.
      if (!this.#actors.has(id)) return undefined;
      const { result, events = [], ...rest } = 'decide' in ending ? ending.decide() : ending;
      return { ...rest, events: [{ ...result, attempt }, ...events], checks };
    };
    return this.change(id, decide, 'partners' in ending ? ending.partners : []).catch(alreadyReported);
  }

  async #guarded<T>(id: string, action: () => Promise<T>): Promise<T> {
    try {
      return await action();
    } catch (error) {
      this.#crash(id, error);
      throw error;
    }
  }

  /** The actor may be ahead of the store, so it is thrown away. The store is the truth, and is read again soon. */
  #crash(id: string, error: unknown): void {
    this.#evict(id);
    const { log } = this.#options;
    if (hasCode(error, 'store_unreadable')) {
      log.error({ work: id, error }, 'A Work cannot be read, and is set aside untouched');
      this.#setAside.add(id);
      this.#speciesOf(id).setAside?.(id);
      return;
    }
    log.error({ work: id, error }, 'A Work was stopped by an error, and will be restored from the store');
    if (this.#phase !== 'running') return;
    const crashes = this.#crashes.get(id) ?? 0;
    this.#crashes.set(id, crashes + 1);
    void this.#later(backoffMs(crashes), this.#replaceCurrent(id), () => this.#wake(id));
  }

  #evict(id: string): void {
    this.#current.get(id)?.abort();
    this.#current.delete(id);
    this.#actors.delete(id);
  }

  #replaceCurrent(id: string): AbortSignal {
    const next = following();
    this.#current.get(id)?.abort();
    this.#current.set(id, next);
    return next.signal;
  }

  async #later(ms: number, signal: AbortSignal, action: () => Promise<void>): Promise<void> {
    await pause(this.#options.clock, ms, signal);
    if (!signal.aborted) await action();
  }
}

/** For a failure that `#crash` has logged and is recovering from, and that has no sender to tell. */
function alreadyReported(): void {}
