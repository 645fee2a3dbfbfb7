import type { RepairsEntry } from '../../config/repairs-entry.js';
import { unlessDamaged } from '../../errors.js';
import type { ChoreInput } from '../../persistence/input-records.js';
import { REPAIR_SHELVES, shelve, type Filing, type Repair } from '../../persistence/repair-records.js';
import type { Tables } from '../../persistence/store.js';
import type { Due } from '../alarm.js';
import type { FeatureParts } from '../feature.js';

const HOUR_MS = 3_600_000;

/** How many items of one kind a List is sent. Each kind counts apart, so that an outage hides no stale source. */
const LIST_LIMITS = [
  { most: 5, inMs: HOUR_MS },
  { most: 20, inMs: 24 * HOUR_MS },
];

export interface DispatchParts extends Pick<FeatureParts, 'store' | 'supervisor' | 'clock' | 'log'> {
  settings: () => RepairsEntry;
}

/** The oldest item that has no place yet. They are taken one at a time, which keeps the count for the limits true. */
export function nextUnfiled(parts: DispatchParts): Due | undefined {
  const [key] = parts.store.shelves.keys([REPAIR_SHELVES.unfiled], { limit: 1 });
  if (!key) return undefined;
  const [at, id] = [Number(key[1]), String(key[2])];
  const ring = () =>
    dispatch(parts, id, at).then(
      () => true,
      (error: unknown) => {
        parts.log.error({ repair: id, error }, 'A repair item could not be filed yet');
        return false;
      },
    );
  return { at: 0, ring };
}

async function dispatch(parts: DispatchParts, id: string, at: number): Promise<void> {
  const { store, supervisor, clock, log, settings } = parts;
  const now = clock.now();
  const file = (tables: Tables, filing: Filing) => {
    tables.shelves.remove([REPAIR_SHELVES.unfiled, at, id]);
    tables.repairs.put([id], { ...tables.repairs.require([id]), filing });
  };
  // This is the read-back of the stored item, which an earlier commit wrote.
  const repair = unlessDamaged(() => store.repairs.get([id]));
  if (!repair) {
    log.error({ repair: id }, 'A repair item cannot be read back, and is left as it is');
    return store.commit(({ shelves }) => shelves.remove([REPAIR_SHELVES.unfiled, at, id]));
  }
  const { list } = settings();
  const bar = barToList(parts, repair, now);
  if (list === undefined || bar) {
    const why = list !== undefined && bar ? bar : 'no_list';
    return store.commit((tables) => file(tables, { in: 'store', why, readBackAt: now }));
  }
  const { person: author, where: destination } = repair;
  const input: ChoreInput = { id, kind: 'chore', chore: 'repair', about: id, author, destination, at: now };
  return supervisor.change(id, () => ({
    events: [{ type: 'input', input: id }],
    writes(tables) {
      tables.inputs.put([id, id], input);
      file(tables, { in: 'list', list });
      shelve(tables, REPAIR_SHELVES.listed(repair.failure), now, id);
    },
  }));
}

function barToList({ store }: DispatchParts, { failure, isPrivate }: Repair, now: number) {
  if (isPrivate) return 'private';
  const shelf = REPAIR_SHELVES.listed(failure);
  const isFull = LIST_LIMITS.some(
    ({ most, inMs }) => store.shelves.keys([shelf], { from: [shelf, now - inMs], limit: most }).length === most,
  );
  return isFull ? 'too_many' : undefined;
}
