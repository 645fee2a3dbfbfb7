import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { Evidence, Gate, Labelled } from '../access/gate.js';
import type { Clearance } from '../access/labels.js';
import type { Passage } from '../actors/sources.js';

const ROWS_AT_ONCE = 500;

/** A passage as plain data, on its way to another process. */
const Row = z.compile(
  z.object({
    passage: z.looseObject({ source: z.string(), heading: z.string(), text: z.string() }),
    labels: Evidence.shape.labels,
    origin: Evidence.omit({ labels: true }).optional(),
  }),
);
const List = z.array(z.unknown());
type Row = Omit<z.infer<typeof Row>, 'passage'> & { passage: Passage };

/** A file that nobody may read, since its labels are in doubt. */
export const Withheld = z.object({ name: z.string(), line: z.int().optional(), why: z.string() });
export type Withheld = z.infer<typeof Withheld>;

/** Only what the clearance permits is unwrapped, so nothing else can cross. */
export function toRows(items: readonly Labelled<Passage>[], clearance: Clearance): Row[] {
  const gate = new Gate(clearance);
  return items.flatMap((item) => {
    const passage = gate.admit(item);
    return passage ? [{ passage, labels: item.labels, origin: item.origin }] : [];
  });
}

/** A file can have tens of thousands of passages, and events must be acknowledged meanwhile. */
export async function fromRows(reply: unknown): Promise<Labelled<Passage>[]> {
  const items: Labelled<Passage>[] = [];
  for (const row of List.parse(reply)) {
    const { passage, labels, origin } = Row.parse(row);
    if (items.push(new Labelled(passage, labels, origin)) % ROWS_AT_ONCE === 0) await setImmediate();
  }
  return items;
}
