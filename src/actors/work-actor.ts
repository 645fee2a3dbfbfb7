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

  /** The new snapshot and the last order given, or nothing if the chart ignores them all. After a throw, discard this. */
  step(...events: WorkEvent[]): Step | undefined {
    let handled = false;
    let order: WorkOrder | undefined;
    for (const event of events) {
      if (!this.#actor.getSnapshot().can(event)) continue;
      handled = true;
      this.#actor.send(event);
      const { status, error } = this.#actor.getSnapshot();
      if (status === 'error') throw error;
      if (this.#orders.length > 1) throw new Error('The chart gave two orders at once');
      order = this.#orders.pop() ?? order;
    }
    return handled ? { snapshot: WorkSnapshot.parse(this.#actor.getPersistedSnapshot()), order } : undefined;
  }
}
