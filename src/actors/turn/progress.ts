import type { Clock } from '../../clock.js';
import { following } from '../../signals.js';

export interface Pace {
  /** A run is never stopped before `leastMs`, then after `stallMs` with no progress, and at `mostMs` regardless. */
  leastMs: number;
  stallMs: number;
  mostMs: number;
  /** When a turn's status starts to say that it is still working. */
  stillWorkingMs: number;
  /** How long a new goal waits to be amended or cancelled. */
  amendMs: number;
}

export const DEFAULT_PACE: Pace = {
  leastMs: 5 * 60_000,
  stallMs: 3 * 60_000,
  mostMs: 20 * 60_000,
  stillWorkingMs: 25_000,
  amendMs: 60_000,
};

export const STALLED = Symbol('stalled');

/**
 * Runs `action` under a deadline that follows its progress. At the deadline its signal aborts, and it is not waited
 * for, since what has stalled may not be listening.
 */
export async function untilStalled<T>(
  clock: Clock,
  { leastMs, stallMs, mostMs }: Pace,
  parent: AbortSignal,
  action: (signal: AbortSignal, onProgress: () => void) => Promise<T>,
): Promise<T | typeof STALLED> {
  const own = following(parent);
  const cancels: (() => void)[] = [];
  let [isOldEnough, isQuiet] = [false, false];
  let cancelQuiet = () => {};
  let stop = () => {};
  const stalled = new Promise<typeof STALLED>((resolve) => (stop = () => resolve(STALLED)));
  const onProgress = () => {
    if (own.signal.aborted) return;
    isQuiet = false;
    cancelQuiet();
    cancelQuiet = clock.after(stallMs, () => {
      isQuiet = true;
      if (isOldEnough) stop();
    });
  };
  onProgress();
  cancels.push(
    clock.after(leastMs, () => {
      isOldEnough = true;
      if (isQuiet) stop();
    }),
  );
  if (mostMs < Infinity) cancels.push(clock.after(mostMs, stop));
  try {
    return await Promise.race([action(own.signal, onProgress), stalled]);
  } finally {
    own.abort();
    for (const cancel of [cancelQuiet, ...cancels]) cancel();
  }
}
