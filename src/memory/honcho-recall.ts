import { permits } from '../access/labels.js';
import { revisionOf, textOf, widestLabels } from '../actors/memory/items.js';
import type { Recalled } from '../actors/memory/ledger.js';
import { pause } from '../clock.js';
import type { HonchoEntry } from '../config/memory-entry.js';
import { startOf } from '../text.js';
import { serverOf, workspaceOf, type HonchoParts } from './honcho-places.js';

const HITS_PER_WORKSPACE = 4;
const QUERY_CHARS = 2000;
/** An answer waits this long for Honcho, and then goes on with what the ledger's own search finds. */
const PATIENCE_MS = 2000;
/** A workspace that has failed is not waited for again this soon. */
const REST_MS = 30_000;

/** Honcho ranks, and the ledger decides: a conclusion counts only as a pointer to an item that may be read. */
export class HonchoRecall {
  readonly #restingUntil = new Map<string, number>();

  constructor(private readonly parts: HonchoParts) {}

  async recall(readable: readonly Recalled[], query: string): Promise<Recalled[]> {
    const entry = this.parts.entry();
    if (!entry || query.trim() === '') return [];
    const spaces = new Map<string, Recalled[]>();
    for (const one of readable) {
      // A guest may read one channel's items in a workspace that holds others', which would take up places in its results.
      if (!permits(one.passage.labels, widestLabels(one.item))) continue;
      const workspace = workspaceOf(entry, one.item);
      const own = spaces.get(workspace) ?? [];
      own.push(one);
      spaces.set(workspace, own);
    }
    const found = await Promise.all([...spaces].map(([name, own]) => this.#cleared(entry, name, own, query)));
    return Array.from({ length: HITS_PER_WORKSPACE }, (_, rank) => found.flatMap((hits) => hits[rank] ?? [])).flat();
  }

  async #cleared(entry: HonchoEntry, workspace: string, own: readonly Recalled[], query: string): Promise<Recalled[]> {
    const { store, clock, log, open } = this.parts;
    const place = [serverOf(entry), workspace];
    const isResting = clock.now() < (this.#restingUntil.get(workspace) ?? 0);
    if (isResting || store.memoryCopies.keys(place, { limit: 1 }).length === 0) return [];

    const waiting = new AbortController();
    const asked = open(entry, workspace).then((space) => space.query(startOf(query, QUERY_CHARS), HITS_PER_WORKSPACE));
    const hits = await Promise.race([asked.catch(() => undefined), pause(clock, PATIENCE_MS, waiting.signal)]);
    waiting.abort();
    if (!hits) {
      log.warn('Honcho gave no answer, so memory is searched by keyword alone for a while');
      this.#restingUntil.set(workspace, clock.now() + REST_MS);
      return [];
    }
    const copyOf = ({ item }: Recalled) => store.memoryCopies.listIntact([...place, revisionOf(item)])[0];
    const cleared = hits.flatMap(
      ({ id, content }) => own.find((one) => textOf(one.item) === content && copyOf(one)?.conclusion === id) ?? [],
    );
    return [...new Set(cleared)];
  }
}
