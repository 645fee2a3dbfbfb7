// The charts know nothing of a pause or a cap, so a view works out for itself what they hold up.
import { capReached, pauseIn, spentOn, type Hold } from '../actors/spend/caps.js';
import { dayOf } from '../actors/spend/cost.js';
import { needsTurn } from '../persistence/records.js';
import type { Viewer } from './viewer.js';

export function holdOnPerson({ store, parts }: Viewer, person: string): Hold['why'] | undefined {
  const caps = parts.caps?.();
  return (pauseIn(store) ?? (caps && capReached(caps, spentOn(store, dayOf(parts.now())), person)))?.why;
}

/** Of a queued Work. A cap holds only what needs the model, and one person's holds up nobody else. */
export function holdOnWork(viewer: Viewer, work: string, pending: readonly string[]): Hold['why'] | undefined {
  const holdOn = (id: string) => {
    const [input] = viewer.store.inputs.listIntact([work, id]);
    return input && needsTurn(input) ? holdOnPerson(viewer, input.author) : pauseIn(viewer.store)?.why;
  };
  const hold = holdOn(pending[0] ?? '');
  return hold !== 'person' || pending.every(holdOn) ? hold : undefined;
}
