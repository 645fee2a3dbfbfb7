import { evidenceId, Gate } from '../access/gate.js';
import type { Clearance } from '../access/labels.js';
import { pause, type Clock } from '../clock.js';
import type { Log } from '../log.js';
import type { Sources } from './sources.js';

/** One look at the sources, which all its watchers share. */
export interface Look {
  /**
   * What this clearance may read of a source, as `revisionsOf` gives it. Nothing while it differs from the last look,
   * since it may still be being edited, or while it is missing or unreadable, since it may only have been moved.
   */
  settled(clearance: Clearance, source: string): Promise<string | undefined>;
  signal: AbortSignal;
}

interface WatchParts {
  sources: Sources;
  clock: Clock;
  log: Log;
  watchEveryMs: number;
}

/** The IDs of a source's permitted passages, one to a line. Empty if none can be read. */
export async function revisionsOf(sources: Sources, clearance: Clearance, source: string): Promise<string> {
  const gate = new Gate(clearance);
  const passages = gate.admitAll(await sources.read(clearance, source));
  return passages.every(({ unreadable }) => unreadable) ? '' : gate.evidence.map(evidenceId).join('\n');
}

/** The one timer that looks over local sources. Only those that a watcher asks about are read. */
export class SourceWatch {
  readonly #stopping = new AbortController();
  #running = Promise.resolve();
  #before = new Map<string, string>();

  constructor(
    private readonly parts: WatchParts,
    private readonly watchers: readonly { look?(look: Look): Promise<void> }[],
  ) {}

  start(): void {
    const { signal } = this.#stopping;
    this.#running = (async () => {
      for (;;) {
        await pause(this.parts.clock, this.parts.watchEveryMs, signal);
        if (signal.aborted) return;
        await this.#look(signal);
      }
    })();
  }

  stop(): Promise<void> {
    this.#stopping.abort();
    return this.#running;
  }

  async #look(signal: AbortSignal): Promise<void> {
    const { sources, log } = this.parts;
    const now = new Map<string, string>();
    const settled: Look['settled'] = async (clearance, source) => {
      const key = `${clearance.join()} ${source}`;
      const present = now.get(key) ?? (await revisionsOf(sources, clearance, source));
      now.set(key, present);
      return present !== '' && present === this.#before.get(key) ? present : undefined;
    };
    for (const watcher of this.watchers)
      await watcher
        .look?.({ settled, signal })
        .catch((error: unknown) => log.error({ error }, 'The sources could not be looked over'));
    this.#before = now;
  }
}
