import { createActor, type Actor } from 'xstate';
import { WorkSnapshot, type WorkEvent, type WorkOrder } from '../machines/work-protocol.js';
import { workMachine } from '../machines/work.js';

export interface Step {
  snapshot: WorkSnapshot;
  order?: WorkOrder;
}

/** A running Work chart, stepped one event at a time. */
export class WorkActor {
  readonly #actor: Actor<typeof workMachine>;
  readonly #orders: WorkOrder[] = [];

  constructor(stored?: WorkSnapshot) {
    const snapshot = stored && workMachine.resolveState(stored);
    this.#actor = createActor(workMachine, { snapshot });
    this.#actor.on('*', (order) => this.#orders.push(order));
    // With no error observer, XState rethrows from a timer and takes the process down. `step` reports it instead.
    this.#actor.subscribe({ error: () => {} });
    this.#actor.start();
  }

  /** The new snapshot and what it orders, or nothing if the chart ignores the event. After a throw, discard this. */
  step(event: WorkEvent): Step | undefined {
    if (!this.#actor.getSnapshot().can(event)) return undefined;
    this.#actor.send(event);
    const { status, error } = this.#actor.getSnapshot();
    if (status === 'error') throw error;
    const [order, ...more] = this.#orders.splice(0);
    if (more.length > 0) throw new Error('The chart gave two orders at once');
    return { snapshot: WorkSnapshot.parse(this.#actor.getPersistedSnapshot()), order };
  }
}
