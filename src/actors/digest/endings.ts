// How an input ended. Only its receipts can say: a turn that "succeeded" and posted nothing has finished nothing.
import type { Receipt } from '../../persistence/effect-records.js';
import type { ReadTables } from '../../persistence/store.js';

export type Failure = 'no_answer' | 'not_posted' | 'not_changed' | 'unknown';

export interface End {
  at: number;
  failure?: Failure;
}

/** Nothing, if it has no receipt of its own: it was met with silence, or withdrawn, or answered in another Work. */
export function endOf(store: ReadTables, work: string, input: string): End | undefined {
  const receipts = store.receipts
    .list([work, input])
    .filter(({ key, outcome }) => outcome !== 'withdrawn' && !key.endsWith('#moved'));
  if (receipts.length === 0) return undefined;
  // A write that failed is why the reply after it was dropped.
  const failures = [...receipts.filter(({ write }) => write), ...receipts].map(failureIn);
  return { at: Math.max(...receipts.map(({ at }) => at)), failure: failures.find(Boolean) };
}

function failureIn({ key, outcome, write }: Receipt): Failure | undefined {
  if (outcome === 'unknown') return 'unknown';
  if (write) return ['done', 'already', 'withdrawn'].includes(write.result) ? undefined : 'not_changed';
  if (outcome !== 'sent') return 'not_posted';
  return /#(?:failed|gave-up|capped)$/.test(key) ? 'no_answer' : undefined;
}
