import { z } from 'zod';
import { Labelled } from '../access/gate.js';
import { ThreadworkError, unlessDamaged } from '../errors.js';

export type Key = (string | number)[];

export interface Range {
  newestFirst?: boolean;
  /** Starts at this key, or at the next one in that direction. */
  from?: Key;
  limit?: number;
}

/** Ordered keys and JSON values: all that the store needs from a database. */
export interface Rows {
  get(key: Key): unknown;
  has(key: Key): boolean;
  /** The values whose keys begin with `prefix`. */
  range(prefix: Key, range: Range): unknown[];
  keys(prefix: Key, range: Range): Key[];
  put(key: Key, value: unknown): void;
  remove(key: Key): void;
}

/** Checks every row against its schema, going in and coming out. */
export class Table<K extends Key, V> {
  #compiled?: z.ZodType<V>;

  constructor(
    private readonly name: string,
    private readonly schema: z.ZodType<V>,
    private readonly rows: Rows,
  ) {}

  get(key: K): V | undefined {
    return this.#reading(key, () => {
      const row = this.rows.get(key);
      return row === undefined ? undefined : this.#parse(row);
    });
  }

  /** A damaged row counts as none, for a caller that serves many Works and must not be stopped by one. */
  getIntact(key: K): V | undefined {
    return unlessDamaged(() => this.get(key));
  }

  /** Whether there is a row, readable or not. */
  has(key: K): boolean {
    return this.rows.has(key);
  }

  /** A row that another row names, and that must therefore exist. */
  require(key: K): V {
    return this.#reading(key, () => this.#parse(this.rows.get(key)));
  }

  list(prefix: Key, range: Range = {}): V[] {
    return this.#reading(prefix, () => this.rows.range(prefix, range).map((row) => this.#parse(row)));
  }

  /** Leaves out damaged rows. */
  listIntact(prefix: Key, range: Range = {}): V[] {
    const one = (key: Key) => unlessDamaged(() => [this.#reading(key, () => this.#parse(this.rows.get(key)))]) ?? [];
    return unlessDamaged(() => this.list(prefix, range)) ?? this.rows.keys(prefix, range).flatMap(one);
  }

  keys(prefix: Key, range: Range = {}): Key[] {
    return this.rows.keys(prefix, range);
  }

  last(prefix: Key): V | undefined {
    return this.list(prefix, { newestFirst: true, limit: 1 })[0];
  }

  put(key: K, value: V): void {
    // Zod compiles only its parsing. That checks as much as encoding does, and only labelled text needs the latter.
    this.rows.put(key, holdsLabelled(value) ? this.schema.encode(value) : this.#parse(value));
  }

  remove(key: K): void {
    this.rows.remove(key);
  }

  /** Compiled at the first use, since a command reads few of the tables. */
  #parse(row: unknown): V {
    return (this.#compiled ??= z.compile(this.schema)).parse(row);
  }

  #reading<T>(key: Key, read: () => T): T {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof z.ZodError || error instanceof SyntaxError)) throw error;
      const field = error instanceof z.ZodError ? error.issues[0]?.path.join('.') : '';
      const where = `${this.name} ${key.join('/')}${field ? `, field ${field}` : ''}`;
      throw new ThreadworkError('store_unreadable', `A stored row is missing or damaged: ${where}.`);
    }
  }
}

export type TableMaker = <K extends Key, V>(name: string, schema: z.ZodType<V>) => Table<K, V>;

function holdsLabelled(value: unknown): boolean {
  return (
    typeof value === 'object' &&
    value !== null &&
    (value instanceof Labelled || Object.values(value).some(holdsLabelled))
  );
}
