import type { createInspector, StatelyInspectionEvent } from '@statelyai/inspect';
import type { StepRecord } from '../../persistence/history-records.js';

/**
 * Tells an inspector of Works, goals and their steps. Its page is not ours, so each message is built here, field by field,
 * from states and IDs. No row is passed on, and a field that one gains later cannot follow.
 */
export class Bridge {
  /** The last step told of each Work. */
  readonly #told = new Map<string, number>();

  constructor(
    private readonly inspector: ReturnType<typeof createInspector>,
    private readonly stepsAfter: (work: string, step: number) => Promise<StepRecord[]>,
  ) {}

  async tell({ id, state, steps: count }: { id: string; state: string; steps: number }): Promise<void> {
    const told = this.#told.get(id);
    if (told === count || state === 'damaged') return;
    const steps = await this.stepsAfter(id, told ?? 0);
    if (told === undefined) this.inspector.actor(id, { status: 'active', value: steps[0]?.from ?? state, context: {} });
    for (const { event: type, attempt, input, pending, to } of steps) {
      const event = { type, attempt, input };
      this.inspector.event(id, event);
      this.inspector.snapshot(id, { value: to, context: { input, pending } }, { event });
    }
    this.#told.set(id, steps.at(-1)?.number ?? told ?? 0);
  }
}

/** The library knows a chart only from a live actor. These are stored ones, and each is the root of its own system. */
export function withChart(definitionFor: (actor: string) => string) {
  return (event: StatelyInspectionEvent): StatelyInspectionEvent => ({
    ...event,
    rootId: event.sessionId,
    ...(event.type === '@xstate.actor' && { definition: definitionFor(event.sessionId) }),
  });
}
