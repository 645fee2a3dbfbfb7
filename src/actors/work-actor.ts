import { createActor, type Actor } from 'xstate';
import { transitionId } from '../machines/outline.js';
import { WorkSnapshot, type Move, type WorkEvent, type WorkOrder } from '../machines/work-protocol.js';
import { workMachine } from '../machines/work.js';

export interface Step {
  snapshot: WorkSnapshot;
  order?: WorkOrder;
  /** One for each event that the chart took. */
  moves: Move[];
}

/** A running Work chart, stepped one event at a time. */
export class WorkActor {
  readonly #actor: Actor<typeof workMachine>;
  readonly #orders: WorkOrder[] = [];
  readonly #taken: string[] = [];
  #snapshot: WorkSnapshot;

  constructor(stored?: WorkSnapshot, machine = workMachine) {
    this.#actor = createActor(machine, {
      snapshot: stored && machine.resolveState(stored),
      inspect: (seen) => {
        if (seen.type !== '@xstate.microstep') return;
        const { _transitions: transitions } = seen;
        this.#taken.push(...transitions.map(transitionId));
      },
    });
    this.#actor.on('*', (order) => this.#orders.push(order));
    // With no error observer, XState rethrows from a timer and takes the process down. `step` reports it instead.
    this.#actor.subscribe({ error: () => {} });
    this.#actor.start();
    this.#snapshot = stored ?? this.#persisted();
  }

  /** The new snapshot and the last order given, or nothing if the chart ignores them all. After a throw, discard this. */
  step(...events: WorkEvent[]): Step | undefined {
    const moves = events.flatMap((event) => this.#move(event) ?? []);
    if (moves.length === 0) return undefined;
    return { snapshot: this.#snapshot, order: moves.findLast((move) => move.order)?.order, moves };
  }

  #move(event: WorkEvent): Move | undefined {
    if (!this.#actor.getSnapshot().can(event)) return undefined;
    this.#actor.send(event);
    const { status, error } = this.#actor.getSnapshot();
    if (status === 'error') throw error;
    if (this.#orders.length > 1) throw new Error('The chart gave two orders at once');
    const before = this.#snapshot;
    this.#snapshot = this.#persisted();
    return { event, before, after: this.#snapshot, via: this.#taken.splice(0), order: this.#orders.pop() };
  }

  #persisted(): WorkSnapshot {
    return WorkSnapshot.parse(this.#actor.getPersistedSnapshot());
  }
}
