import type { Clock } from '../clock.js';

export class Timeout extends Error {
  override readonly name = 'Timeout';
}

/** Rejects when time is up or one of the signals aborts, whether or not the work heeds the signal that it is given. */
export function withDeadline<T>(
  clock: Clock,
  ms: number,
  signals: readonly AbortSignal[],
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const own = new AbortController();
  const abort = () => own.abort();
  const cancel = clock.after(ms, () => own.abort(new Timeout()));
  for (const signal of signals) signal.addEventListener('abort', abort);
  return new Promise<T>((resolve, reject) => {
    own.signal.addEventListener('abort', () => reject(own.signal.reason));
    if (signals.some((signal) => signal.aborted)) abort();
    else work(own.signal).then(resolve, reject);
  }).finally(() => {
    cancel();
    for (const signal of signals) signal.removeEventListener('abort', abort);
  });
}
