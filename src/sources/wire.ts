import { z } from 'zod';
import { Evidence, Gate, Labelled } from '../access/gate.js';
import type { Clearance } from '../access/labels.js';
import type { Passage } from '../actors/sources.js';

const Rows = z.array(
  z.object({
    passage: z.looseObject({ source: z.string(), heading: z.string(), text: z.string() }),
    labels: Evidence.shape.labels,
    origin: Evidence.omit({ labels: true }).optional(),
  }),
);

/** A passage as plain data, on its way to another process. */
export interface Row {
  passage: Passage;
  labels: Labelled<Passage>['labels'];
  origin?: Labelled<Passage>['origin'];
}

/** Only what the clearance permits is unwrapped, so nothing else can cross. */
export function toRows(items: readonly Labelled<Passage>[], clearance: Clearance): Row[] {
  const gate = new Gate(clearance);
  return items.flatMap((item) => {
    const passage = gate.admit(item);
    return passage ? [{ passage, labels: item.labels, origin: item.origin }] : [];
  });
}

export function fromRows(rows: unknown): Labelled<Passage>[] {
  return Rows.parse(rows).map(({ passage, labels, origin }) => new Labelled(passage, labels, origin));
}
