// The charts know nothing of a pause or a cap, so a view works out for itself what they hold up.
import { capReached, holdOnInput, pauseIn, spentOn, type Hold } from '../actors/spend/caps.js';
import { dayOf } from '../actors/spend/cost.js';
import type { Viewer } from './viewer.js';

export function holdOnPerson({ store, parts }: Viewer, person: string): Hold | undefined {
  const caps = parts.caps?.();
  return pauseIn(store) ?? (caps && capReached(caps, spentOn(store, dayOf(parts.now())), person));
}

/** Of a queued Work. One person's cap holds up nobody else. */
export function holdOnWork(viewer: Viewer, work: string, pending: readonly string[]): Hold['why'] | undefined {
  const { store } = viewer;
  const holdOn = (id = '') =>
    holdOnInput(store, store.inputs.getIntact([work, id]), (person) => holdOnPerson(viewer, person));
  const why = holdOn(pending[0])?.why;
  return why !== 'person' || pending.every((id) => holdOn(id)) ? why : undefined;
}
