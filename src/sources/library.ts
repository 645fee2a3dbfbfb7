import { z } from 'zod';
import { Labelled, type Evidence } from '../access/gate.js';
import { conversationsIn, permits, TEAM, type Clearance } from '../access/labels.js';
import type { Policy } from '../access/policy.js';
import type { Documents, Passage, Sources } from '../actors/sources.js';
import type { Clock } from '../clock.js';
import type { Log } from '../log.js';
import { FileProblem } from './file-problem.js';
import { refuseOversize } from './file-text.js';
import type { Folder } from './folders.js';
import { gapOf } from './gaps.js';
import type { Settings } from './holdings.js';
import { Reader } from './reader.js';
import { Subprocess } from './subprocess.js';
import { fromRows, toRows, Withheld } from './wire.js';

const Count = z.int();

interface LibraryParts {
  config: () => { folders: readonly Folder[]; policy: Policy };
  clock: Clock;
  log: Log;
}

/** Each request brings the configuration and the time with it, so the library is never behind either. */
export interface LibraryRequest {
  settings: Settings;
  at: number;
  call:
    | { type: 'refresh' }
    | { type: 'withheld' }
    | { type: 'search'; clearance: Clearance; query: string; limit: number; topic?: string }
    | { type: 'read'; clearance: Clearance; source: string }
    | { type: 'countIntact'; clearance: Clearance; evidence: readonly Evidence[] };
}

/**
 * The configured folders as labelled passages, kept up to date with the disk. All reading, cutting and indexing
 * happens in other processes, so that none of it can delay an acknowledgement.
 */
export class Library implements Sources, Documents {
  readonly #collection: Subprocess<LibraryRequest>;
  readonly #reader: Reader;

  constructor(private readonly parts: LibraryParts) {
    this.#collection = new Subprocess({
      module: 'library-process',
      onWarning: (warning) => parts.log.warn(warning),
      onFailure: (failure) => parts.log.error({ failure }, 'The library could not answer'),
    });
    this.#reader = new Reader(parts.clock);
  }

  conversations(): string[] {
    const labels = this.parts
      .config()
      .folders.flatMap(({ label, rules }) => [label, ...rules.map((rule) => rule.label)]);
    return [...new Set(conversationsIn(labels))];
  }

  async search(clearance: Clearance, query: string, limit: number, topic?: string): Promise<Labelled<Passage>[]> {
    return fromRows(await this.#ask({ type: 'search', clearance, query, limit, topic }));
  }

  async read(clearance: Clearance, source: string): Promise<Labelled<Passage>[]> {
    return fromRows(await this.#ask({ type: 'read', clearance, source }));
  }

  async countIntact(clearance: Clearance, evidence: readonly Evidence[]): Promise<number> {
    return evidence.length === 0 ? 0 : Count.parse(await this.#ask({ type: 'countIntact', clearance, evidence }));
  }

  async passagesOf(
    { name, bytes, labels }: Parameters<Documents['passagesOf']>[0],
    clearance: Clearance,
  ): Promise<Labelled<Passage>[]> {
    if (!permits(clearance, labels)) return [];
    const { bankLabel, defined } = settingsOf(this.parts.config());
    const labelling = { labels, bankLabel, defined };
    let items: Labelled<Passage>[];
    try {
      refuseOversize(bytes.length);
      items = await this.#reader.cut({ name, content: bytes, labelling, clearance });
    } catch (error) {
      if (!(error instanceof FileProblem)) throw error;
      items = [gapOf(name, error, labelling)];
    }
    return toRows(items, clearance).map((row) => new Labelled(row.passage, row.labels));
  }

  /** Resolves once the library reflects the configuration as it is, and the disk as it was at most a second ago. */
  async refresh(): Promise<void> {
    await this.#ask({ type: 'refresh' });
  }

  /** For the operator alone: even their names may be restricted. */
  async withheld(): Promise<Withheld[]> {
    return z.array(Withheld).parse(await this.#ask({ type: 'withheld' }));
  }

  /** Frees its memory now. A program that ends need not call it. */
  close(): void {
    this.#collection.stop();
    this.#reader.close();
  }

  #ask(call: LibraryRequest['call']): Promise<unknown> {
    return this.#collection.ask({ settings: settingsOf(this.parts.config()), at: this.parts.clock.now(), call });
  }
}

export function settingsOf({ folders, policy }: ReturnType<LibraryParts['config']>): Settings {
  return { folders, bankLabel: policy.bankDetails, defined: [TEAM, ...policy.keepers.keys()] };
}
