import { Alarm, type Due } from '../actors/alarm.js';
import type { Feature } from '../actors/feature.js';
import { revisionOf, textOf } from '../actors/memory/items.js';
import type { HonchoEntry } from '../config/memory-entry.js';
import type { Copy, Memory } from '../persistence/memory-records.js';
import { serverOf, settingsOf, workspaceOf, type HonchoParts } from './honcho-places.js';
import type { Conclusion } from './honcho.js';

interface MirrorParts extends HonchoParts {
  mayWrite: () => boolean;
  /** How long a create of unknown outcome may still take to appear. */
  settleMs: number;
}

/** What the ledger has for one workspace, and what it has on record as copied there. */
interface Shelf {
  workspace: string;
  items: Map<string, Memory>;
  copies: Map<string, Copy>;
}

/** Brings Honcho into line with the ledger, in the background, so that an outage delays a copy and loses nothing. */
export class HonchoMirror implements Feature {
  readonly #alarm: Alarm;
  #version?: number;
  #startedAt = 0;
  #isStopping = false;

  constructor(private readonly parts: MirrorParts) {
    this.#alarm = new Alarm(parts.clock, () => this.#next());
  }

  wakeIfChanged(): void {
    if (this.parts.ledger.version !== this.#version) this.#alarm.wake();
  }

  /** A switch may have been turned on, or the check passed. */
  look(): Promise<void> {
    this.#alarm.wake();
    return Promise.resolve();
  }

  start(): void {
    this.#startedAt = this.parts.clock.now();
    this.#alarm.start();
  }

  stop(): Promise<void> {
    this.#isStopping = true;
    return this.#alarm.stop();
  }

  #next(): Due | undefined {
    const { ledger, clock } = this.parts;
    this.#version = ledger.version;
    const entry = this.parts.entry();
    if (!entry) return undefined;
    const mayWrite = this.parts.mayWrite();
    const times = this.#shelves(entry).map((shelf) => ({ shelf, at: this.#dueAt(entry, shelf, mayWrite) }));
    const first = Math.min(...times.map(({ at }) => at));
    if (first === Infinity) return undefined;
    const ring = async () => {
      let isDone = true;
      for (const { shelf, at } of times)
        if (at <= clock.now() && !this.#isStopping && !(await this.#tryToSettle(entry, shelf))) isDone = false;
      return isDone;
    };
    return { at: first, ring };
  }

  #shelves(entry: HonchoEntry): Shelf[] {
    const shelves = new Map<string, Shelf>();
    const shelfOf = (workspace: string) => {
      const shelf = shelves.get(workspace) ?? { workspace, items: new Map(), copies: new Map() };
      shelves.set(workspace, shelf);
      return shelf;
    };
    for (const [revision, item] of this.parts.ledger.items) shelfOf(workspaceOf(entry, item)).items.set(revision, item);
    for (const copy of this.parts.store.memoryCopies.listIntact([serverOf(entry)]))
      shelfOf(copy.workspace).copies.set(copy.revision, copy);
    return [...shelves.values()];
  }

  #dueAt(entry: HonchoEntry, { items, copies }: Shelf, mayWrite: boolean): number {
    const unknown = [...copies.values()].filter(({ conclusion }) => conclusion === undefined);
    // Only a listing that begins after the settling time shows that a create did not land.
    // A row's time is from before its create, which the last process may have had under way until it was killed.
    if (unknown.length > 0) return Math.max(this.#startedAt, ...unknown.map(({ at }) => at)) + this.parts.settleMs;
    const settings = settingsOf(entry);
    const isBehind = mayWrite && [...items.keys()].some((revision) => copies.get(revision)?.settings !== settings);
    return isBehind || [...copies.keys()].some((revision) => !items.has(revision)) ? 0 : Infinity;
  }

  async #tryToSettle(entry: HonchoEntry, shelf: Shelf): Promise<boolean> {
    try {
      await this.#settle(entry, shelf);
      return true;
    } catch (error) {
      const status = (await import('./honcho.js')).statusOf(error);
      this.parts.log.warn({ error, status }, 'Honcho could not be brought up to date. It will be tried again');
      return false;
    }
  }

  async #settle(entry: HonchoEntry, { workspace, items, copies }: Shelf): Promise<void> {
    const { store, ledger, clock, open, mayWrite } = this.parts;
    const [server, settings] = [serverOf(entry), settingsOf(entry)];
    const record = (revisions: Iterable<string>, found: Map<string, string>, changes: Partial<Copy>) =>
      store.commit(({ memoryCopies }) => {
        for (const revision of revisions) {
          const copy = { workspace, revision, settings: '', at: clock.now(), ...changes };
          memoryCopies.put([server, workspace, revision], { ...copy, conclusion: found.get(revision) });
        }
      });
    const space = await open(entry, workspace);
    const isWriting = items.size > 0 && mayWrite();
    if (isWriting) await space.configure();
    const { found, rest } = paired(items, copies, await space.list());

    // What Honcho drew from a forgotten item may hold its words, so with it goes all that the ledger does not clear.
    const hasForgotten = [...copies.keys()].some((revision) => !items.has(revision));
    const texts = new Set([...items.values()].map(textOf));
    for (const { id, content } of rest) if (hasForgotten || texts.has(content)) await space.remove(id);
    if (hasForgotten && entry.peer_cards) await space.clearCard();
    await store.commit(({ memoryCopies }) => {
      for (const revision of copies.keys())
        if (!found.has(revision)) memoryCopies.remove([server, workspace, revision]);
    });
    await record(found.keys(), found, isWriting ? { settings } : {});

    const missing = new Map([...items].filter(([revision]) => !found.has(revision) && ledger.items.has(revision)));
    if (!isWriting || missing.size === 0) return;
    await record(missing.keys(), new Map(), { settings });
    // If it fails, the settling time runs from then.
    const made = await space.create([...missing.values()].map(textOf)).catch(async (error: unknown) => {
      await record(missing.keys(), new Map(), { settings });
      throw error;
    });
    // One that came back reworded is on record too, or it would be created again without end. No search clears it.
    const { found: ids, rest: reworded } = paired(missing, new Map(), made);
    for (const revision of missing.keys()) {
      const other = ids.has(revision) ? undefined : reworded.shift();
      if (other) ids.set(revision, other.id);
    }
    await record(missing.keys(), ids, { settings });
  }
}

/** For each item, the conclusion that holds it word for word: the one on record, else any other. And those left over. */
function paired(items: Shelf['items'], copies: Shelf['copies'], conclusions: readonly Conclusion[]) {
  const left = new Map(conclusions.map((one) => [one.id, one]));
  const found = new Map<string, string>();
  const pairBy = (pick: (item: Memory, text: string) => Conclusion | undefined) => {
    for (const [revision, item] of items) {
      const text = textOf(item);
      const conclusion = found.has(revision) ? undefined : pick(item, text);
      if (conclusion?.content !== text) continue;
      found.set(revision, conclusion.id);
      left.delete(conclusion.id);
    }
  };
  pairBy((item) => left.get(copies.get(revisionOf(item))?.conclusion ?? ''));
  pairBy((_, text) => conclusions.find(({ id, content }) => content === text && left.has(id)));
  return { found, rest: [...left.values()] };
}
