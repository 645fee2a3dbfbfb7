import { catalogue, NO_SUMMARY, withInput } from './catalogue.js';
import type { Summary } from './history-records.js';
import type { ReadTables, Writes } from './store.js';

/** From each earlier format to the next. A damaged row must not stop one: its Work is set aside later, as ever. */
export const MIGRATIONS: readonly Writes[] = [
  // 1 to 2 adds the catalogue. Steps were not kept, so each Work's history starts with its next one.
  (tables) => {
    for (const [id] of tables.works.keys([])) {
      const work = String(id);
      const inputs = tables.inputs.listIntact([work]).filter(({ kind }) => kind !== 'history');
      const asked = inputs.filter(({ kind }) => kind !== 'context');
      const summary = (asked.length > 0 ? asked : inputs).reduce(withInput, NO_SUMMARY);
      catalogue(tables, work, undefined, { ...summary, steppedAt: summary.askedAt, trouble: troubleOf(tables, work) });
    }
  },
  // 2 to 3 adds writes and proposals. No row changes, but an earlier version would take a write for a post.
  () => {},
];

function troubleOf({ turns, receipts }: ReadTables, work: string): Summary['trouble'] {
  const turn = turns.listIntact([work]).at(-1);
  const receipt = receipts
    .listIntact([work])
    .findLast(({ outcome, at }) => outcome !== 'sent' && outcome !== 'withdrawn' && at >= (turn?.at ?? 0));
  if (receipt) return { what: receipt.outcome === 'refused' ? 'refused' : 'gave_up', at: receipt.at };
  return turn?.outcome === 'failed' ? { what: 'failed', at: turn.at } : undefined;
}
