import { ThreadworkError } from '../../src/errors.js';
import type { Thread } from '../../src/persistence/records.js';
import { createTables, type Store, type Writes } from '../../src/persistence/store.js';
import type { Key, Range, Rows } from '../../src/persistence/table.js';
import { digest } from '../../src/text.js';
import type { Life } from './timeline.js';

export type CommitFate = 'written' | 'disk_full' | 'killed_before' | 'killed_after';

export interface Put {
  table: string;
  key: Key;
  before?: string;
  json: string;
}

const pathOf = (key: Key) =>
  key.map((part) => `${typeof part === 'number' ? String(part).padStart(9, '0') : part}\0`).join('');

/** The real tables and schemas, over JSON in memory that outlives each life of the runtime. */
export class Disk {
  commits = 0;
  /** Called after each commit, with the rows that it put. */
  onCommit = (_puts: Put[]) => {};
  /** After a restore: the disk that it replaced, which only the referees may read. */
  lost?: Disk;
  #puts: Put[] = [];
  readonly #files = new Map<string, Map<string, string>>();
  readonly tables = createTables((name) => this.#rows(name));

  /** `fateOf` decides each commit, by its number. */
  open(life: Life, fateOf: (commit: number) => CommitFate, kill: () => void): Store {
    return {
      ...this.tables,
      close: () => Promise.resolve(),
      commit: async (writes) => {
        await life.wait(2);
        const fate = fateOf((this.commits += 1));
        if (fate === 'disk_full') throw new ThreadworkError('store_unwritable', 'The disk is full.');
        // Only a bug makes `writes` throw, and that fails the run, so there is nothing to roll back.
        if (fate !== 'killed_before') writes(this.tables);
        this.onCommit(this.#puts.splice(0));
        if (fate === 'written') return;
        kill();
        await life.wait(0);
      },
    };
  }

  copy() {
    const copy = new Disk();
    copy.#fillFrom(this);
    return copy;
  }

  /** `mark` is no commit of the runtime's, so nobody is told of it. */
  putBack(copy: Disk, mark: Writes) {
    this.lost = this.copy();
    this.#fillFrom(copy);
    mark(this.tables);
    this.#puts = [];
  }

  dump() {
    return [...this.#files.values()].flatMap((rows) => [...rows.values()]).join('\n');
  }

  raw(table: string, key: Key) {
    return this.#files.get(table)!.get(pathOf(key));
  }

  /** Where a thread's messages are kept. */
  workOf({ conversation, thread }: Thread): string {
    const link = this.raw('links', [conversation, thread]);
    return link ? JSON.parse(link).work : `w${digest(`${conversation} ${thread}`)}`;
  }

  /** Nothing is left to do but wait for a decision or an answer. */
  isAtRest(now: number) {
    const isWaiting = (path) => this.#files.get('works')!.get(path)!.includes('"value":"awaiting_review"');
    const isBlocked = (path) => this.#files.get('goal_states')!.get(path)!.includes('"value":"blocked"');
    return (
      [...this.#files.get('open_goals')!.keys()].every(isBlocked) &&
      [...this.#files.get('unfinished')!.keys()].every(isWaiting) &&
      [...this.#files.get('lapses')!.keys()].every((path) => parseInt(path) > now)
    );
  }

  isEmpty(table: string) {
    return this.#files.get(table)!.size === 0;
  }

  #fillFrom(other: Disk) {
    for (const [name, rows] of this.#files) {
      rows.clear();
      for (const [path, json] of other.#files.get(name)!) rows.set(path, json);
    }
  }

  #rows(name: string): Rows {
    const rows = new Map<string, string>();
    this.#files.set(name, rows);
    const pathsIn = (prefix: Key, { newestFirst, from, limit }: Range) => {
      const start = pathOf(prefix);
      const paths = [...rows.keys()].filter((path) => path.startsWith(start)).toSorted();
      const isReached = (path) => !from || (newestFirst ? path <= pathOf(from) : path >= pathOf(from));
      return (newestFirst ? paths.toReversed() : paths).filter(isReached).slice(0, limit);
    };
    return {
      has: (key) => rows.has(pathOf(key)),
      get: (key) => (rows.has(pathOf(key)) ? JSON.parse(rows.get(pathOf(key))!) : undefined),
      keys: (prefix, range) => pathsIn(prefix, range).map((path) => path.split('\0').slice(0, -1)),
      put: (key, value) => {
        const [path, json] = [pathOf(key), JSON.stringify(value)];
        this.#puts.push({ table: name, key, before: rows.get(path), json });
        rows.set(path, json);
      },
      remove: (key) => void rows.delete(pathOf(key)),
      range: (prefix, range) => pathsIn(prefix, range).map((path) => JSON.parse(rows.get(path)!)),
    };
  }
}
