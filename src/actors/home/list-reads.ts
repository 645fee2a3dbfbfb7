import type { Clock } from '../../clock.js';
import type { ListEntry, Lists } from '../lists.js';

export type WholeList = Awaited<ReturnType<Lists['read']>>;

const WINDOW_MS = 60_000;
/** Slack allows about twenty pages a minute, and a change to a task begins with a read. Homes get half. */
const PAGES_FOR_ALL = 10;
export const LOOKS_FOR_ONE = 5;
const PAGE_ITEMS = 1000;
/** Someone is looking at the page, so a rate limit is not waited out. */
const PATIENCE_MS = 3000;

/** Reads Lists for Homes, within an allowance. A read under way is shared, and none is remembered. */
export class ListReads {
  readonly #underWay = new Map<string, Promise<WholeList>>();
  /** When each page was read, and when each person last had any read for them. */
  #pages: number[] = [];
  #looks: { account: string; at: number }[] = [];

  constructor(private readonly clock: Clock) {}

  /** Each List by its ID, or else the time at which the allowance will permit it. */
  async read(
    lists: Lists,
    entries: readonly ListEntry[],
    account: string,
  ): Promise<Map<string, WholeList> | { notBefore: number }> {
    if (entries.some(({ id }) => !this.#underWay.has(id))) {
      const notBefore = this.#spentUntil(account);
      if (notBefore !== undefined) return { notBefore };
      this.#looks.push({ account, at: this.clock.now() });
    }
    const read = async (entry: ListEntry) =>
      [entry.id, await (this.#underWay.get(entry.id) ?? this.#begin(lists, entry))] as const;
    return new Map(await Promise.all(entries.map(read)));
  }

  #spentUntil(account: string): number | undefined {
    const isRecent = (at: number) => Math.abs(this.clock.now() - at) < WINDOW_MS;
    this.#pages = this.#pages.filter(isRecent);
    this.#looks = this.#looks.filter(({ at }) => isRecent(at));
    const own = this.#looks.filter((look) => look.account === account);
    const limiting = [this.#pages.at(-PAGES_FOR_ALL), own.at(-LOOKS_FOR_ONE)?.at].filter((at) => at !== undefined);
    return limiting.length > 0 ? Math.max(...limiting) + WINDOW_MS : undefined;
  }

  #begin(lists: Lists, entry: ListEntry): Promise<WholeList> {
    const impatient = new AbortController();
    const cancel = this.clock.after(PATIENCE_MS, () => impatient.abort());
    this.#pages.push(this.clock.now());
    const reading = lists.read(entry, impatient.signal).then((read) => {
      cancel();
      this.#underWay.delete(entry.id);
      const items = read.ok ? read.value.tasks.length : 0;
      for (let page = 1; page * PAGE_ITEMS < items; page += 1) this.#pages.push(this.clock.now());
      return read;
    });
    this.#underWay.set(entry.id, reading);
    return reading;
  }
}
