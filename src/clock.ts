export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Runs `action` once, later. Returns a function that cancels it. */
  after(ms: number, action: () => void): () => void;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, action) {
    const timer = setTimeout(action, ms);
    return () => clearTimeout(timer);
  },
};

/** Resolves after `ms`, or as soon as the signal aborts. */
export function pause(clock: Clock, ms: number, signal: AbortSignal): Promise<void> {
  if (signal.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const cancel = clock.after(ms, finish);
    signal.addEventListener('abort', finish);
    function finish() {
      cancel();
      signal.removeEventListener('abort', finish);
      resolve();
    }
  });
}

/** Long enough to spare a struggling service, short enough that its return is noticed soon. */
const LONGEST_BACKOFF_MS = 30_000;

/** 1, 2, 4 ... 30 seconds, and never less than the service asked for. */
export function backoffMs(failures: number, retryAfterMs = 0): number {
  return Math.max(retryAfterMs, Math.min(LONGEST_BACKOFF_MS, 1000 * 2 ** failures));
}
