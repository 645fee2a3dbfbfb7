// The record of each call, from before it rings until it is pruned. Every change is decided inside its own commit.
import { Alarm } from '../../actors/alarm.js';
import type { Host } from '../../actors/personal/line.js';
import type { Call } from '../../persistence/call-records.js';
import type { ReadTables, Tables } from '../../persistence/store.js';

/** Covers the longest gap between webhooks but for a reply's: ringing and machine detection, or a minute's speech. */
export const GAP_MS = 100_000;
const DAY_MS = 86_400_000;
/** Long enough for the owner to be told of wrong PINs. A caller who keyed none leaves nothing to tell. */
const KEPT_MS = 30 * DAY_MS;

export class Calls {
  /** Holds every call that has not ended, so that none of the questions below reads the whole table. */
  readonly #recent: Set<string>;
  readonly #alarm: Alarm;

  constructor(
    private readonly host: Host,
    /** Of the configuration as it is now. Nothing, if the phone has been taken out. */
    readonly binding: () => string | undefined,
    private readonly onEnded: (call: Call) => void,
  ) {
    this.#recent = new Set(host.store.calls.listIntact([]).flatMap((call) => (isOver(call) ? [] : [call.id])));
    this.#alarm = new Alarm(host.clock, () => {
      const [first] = this.open().toSorted((a, b) => a.deadline - b.deadline);
      return first && { at: first.deadline, ring: () => this.#expire(first.id) };
    });
  }

  start(): void {
    this.#alarm.start();
  }

  stop(): Promise<void> {
    return this.#alarm.stop();
  }

  get(id: string, { calls }: ReadTables = this.host.store): Call | undefined {
    return calls.getIntact([id]);
  }

  open(tables?: ReadTables): Call[] {
    return [...this.#recent].flatMap((id) => this.get(id, tables) ?? []).filter((call) => !isOver(call));
  }

  isLive(call: Call): boolean {
    return !isOver(call) && this.host.clock.now() < call.deadline && call.binding === this.binding();
  }

  /** There is at most one, since unlocking a call ends the others. */
  unlocked(): Call | undefined {
    return this.open().find((call) => call.unlocked && this.isLive(call));
  }

  /** Adds a call, and prunes the old ones. */
  add(tables: Tables, call: Pick<Call, 'id' | 'sid' | 'direction'>): Call {
    const at = this.host.clock.now();
    for (const old of tables.calls.listIntact([])) {
      const isTrifle = old.direction === 'in' && !old.unlocked && old.wrongAt.length === 0;
      if (at - (old.endedAt ?? at) > (isTrifle ? DAY_MS : KEPT_MS)) tables.calls.remove([old.id]);
    }
    const fresh = { at, activeAt: at, deadline: at + GAP_MS, step: 0, wrongAt: [], queued: [] };
    this.#recent.add(call.id);
    return put(tables, { ...call, ...fresh, binding: this.binding() ?? '' });
  }

  /** What it has not been shown to have said fails, and so goes to the outbox. */
  end(tables: Tables, call: Call): Call {
    if (isOver(call)) return call;
    this.fail(tables, [call.playing, ...call.queued], 'call_ended');
    return put(tables, { ...call, queued: [], endedAt: this.host.clock.now() });
  }

  fail(tables: Tables, keys: readonly (string | undefined)[], code: string): void {
    for (const key of keys) if (key !== undefined) this.host.sends.noting(key, { status: 'failed', code })(tables);
  }

  /** Gives nothing, and changes nothing, if there is no such call. */
  change<T>(id: string, decide: (call: Call, tables: Tables) => T): Promise<T | undefined> {
    return this.commit((tables) => {
      const call = this.get(id, tables);
      return call && decide(call, tables);
    });
  }

  async commit<T>(decide: (tables: Tables) => T): Promise<T | undefined> {
    let result: T | undefined;
    await this.host.store.commit((tables) => void (result = decide(tables)));
    for (const id of this.#recent) {
      const call = this.get(id);
      if (call && isOver(call) && this.#recent.delete(id)) this.onEnded(call);
    }
    this.#alarm.wake();
    this.host.changed();
    return result;
  }

  async #expire(id: string): Promise<boolean> {
    try {
      await this.change(id, (call, tables) => this.isLive(call) || this.end(tables, call));
      return true;
    } catch (error) {
      this.host.log.error({ error }, 'The end of a call could not be recorded');
      return false;
    }
  }
}

export function isOver({ endedAt }: Call): boolean {
  return endedAt !== undefined;
}

export function put({ calls }: Tables, call: Call): Call {
  calls.put([call.id], call);
  return call;
}
