import type { ReadTables } from './store.js';
import type { Key } from './table.js';

/**
 * Every Work's ID, one read at a time, so that the store may change between two. A thread of nothing but commands has
 * no snapshot, and a Work that was merged has no inputs.
 */
export function* worksIn({ works, inputs }: ReadTables): Generator<string> {
  for (let from: Key | undefined; ;) {
    const range = { from, limit: 1 };
    const [work] = [...works.keys([], range), ...inputs.keys([], range)].map(([id]) => String(id)).toSorted();
    if (work === undefined) return;
    yield work;
    from = [work, '\uffff'];
  }
}
