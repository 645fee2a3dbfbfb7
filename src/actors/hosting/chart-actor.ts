import { createActor, type Actor, type AnyStateMachine } from 'xstate';
import type { z } from 'zod';
import { transitionId } from '../../machines/outline.js';
import type { Move } from '../../machines/work-protocol.js';

export interface Step<Snapshot, Event, Order> {
  snapshot: Snapshot;
  order?: Order;
  /** One for each event that the chart took. */
  moves: Move<Snapshot, Event, Order>[];
}

/** A running chart, stepped one event at a time. */
export class ChartActor<Snapshot extends { value: string; context: object }, Event extends { type: string }, Order> {
  readonly #actor: Actor<AnyStateMachine>;
  readonly #orders: Order[] = [];
  readonly #taken: string[] = [];
  #snapshot: Snapshot;

  constructor(
    machine: AnyStateMachine,
    private readonly schema: z.ZodType<Snapshot>,
    stored?: Snapshot,
  ) {
    this.#actor = createActor(machine, {
      snapshot: stored && machine.resolveState(stored),
      inspect: (seen) => {
        if (seen.type !== '@xstate.microstep') return;
        const { _transitions: transitions } = seen;
        this.#taken.push(...transitions.map(transitionId));
      },
    });
    this.#actor.on('*', (order: Order) => this.#orders.push(order));
    // With no error observer, XState rethrows from a timer and takes the process down. `step` reports it instead.
    this.#actor.subscribe({ error: () => {} });
    this.#actor.start();
    this.#snapshot = stored ?? this.#persisted();
  }

  takes(event: Event): boolean {
    const now = this.#actor.getSnapshot();
    return now.status === 'active' && now.can(event);
  }

  /** The new snapshot and the last order given, or nothing if the chart ignores them all. After a throw, discard this. */
  step(...events: Event[]): Step<Snapshot, Event, Order> | undefined {
    const moves = events.flatMap((event) => this.#move(event) ?? []);
    if (moves.length === 0) return undefined;
    return { snapshot: this.#snapshot, order: moves.findLast((move) => move.order)?.order, moves };
  }

  #move(event: Event): Move<Snapshot, Event, Order> | undefined {
    if (!this.takes(event)) return undefined;
    this.#actor.send(event);
    const after = this.#actor.getSnapshot();
    if (after.status === 'error') throw after.error;
    if (this.#orders.length > 1) throw new Error('The chart gave two orders at once');
    const before = this.#snapshot;
    this.#snapshot = this.#persisted();
    return { event, before, after: this.#snapshot, via: this.#taken.splice(0), order: this.#orders.pop() };
  }

  #persisted(): Snapshot {
    return this.schema.parse(this.#actor.getPersistedSnapshot());
  }
}
