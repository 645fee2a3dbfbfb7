import { useEffect, useState } from 'preact/hooks';
import { messageOf, Refused, request } from './client.js';

const RETRY_MS = 2000;

export type Connection = 'live' | 'lost' | 'locked';

interface Answer<T> {
  data?: T;
  error?: string;
}

const watchers = new Set<() => void>();

/** Calls each watcher whenever the store may have changed, for as long as the page is open. */
export async function followChanges(onConnection: (connection: Connection) => void): Promise<never> {
  let version = '';
  for (;;) {
    try {
      ({ version } = await request<{ version: string }>(`changes?since=${version}`));
      onConnection('live');
      for (const watcher of watchers) watcher();
    } catch (error) {
      onConnection(error instanceof Refused && error.status === 401 ? 'locked' : 'lost');
      version = '';
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/** Runs `look` now and after every change, one run at a time. Returns the function that stops. */
export function onEveryChange(look: () => Promise<void>): () => void {
  let [isLooking, isBehind] = [false, false];
  const catchUp = async () => {
    isBehind = true;
    if (isLooking) return;
    isLooking = true;
    while (isBehind && watchers.has(watcher)) {
      isBehind = false;
      // A lost connection is shown by the page as a whole, and its return is a change.
      await look().catch(() => {});
    }
    isLooking = false;
  };
  const watcher = () => void catchUp();
  watchers.add(watcher);
  watcher();
  return () => watchers.delete(watcher);
}

/** What the server says at a path, kept up to date. Until a new path is answered, it is what the last one said. */
export function useLive<T>(path: string): Answer<T> {
  const [result, setResult] = useState<Answer<T>>({});
  useEffect(() => {
    let isWanted = true;
    const stop = onEveryChange(async () => {
      const next = await request<T>(path).then(
        (data) => ({ data }),
        (error: unknown) => (error instanceof Refused ? { error: messageOf(error) } : undefined),
      );
      if (isWanted && next) setResult(next);
    });
    return () => {
      isWanted = false;
      stop();
    };
  }, [path]);
  return result;
}
