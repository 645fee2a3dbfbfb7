import { ThreadworkError } from '../errors.js';
import { REFUSALS } from '../wording/handoffs.js';
import { assemble } from './assemble.js';
import type { Ledger, Numbered } from './ledger.js';
import type { OwnerSight } from './sight.js';
import { findSubject, subjectsBefore } from './subject.js';

/** A call looks at no more than this many, and says where to go on. */
const LOOKED_AT = 200;
/** About 10,000 tokens of entries. */
const PAGE_CHARS = 40_000;

export interface Paging {
  limit: number;
  after?: string;
}

export interface Listing {
  handoffs: Numbered[];
  next?: string;
}

/** The handoffs as they are at one fetch. */
export class Reading {
  constructor(
    private readonly sight: OwnerSight,
    readonly ledger: Ledger,
  ) {}

  /** Nothing, alike for one that never was, one that was deleted and one that the owner may not read. */
  find(reference: string): Promise<Numbered | undefined> {
    const id = findSubject(this.sight, reference)?.id;
    return id === undefined ? Promise.resolve(undefined) : this.#numbered(id);
  }

  /** Newest first. A page never ends between two of the same instant, so it can be a little over its limit. */
  async list({ limit, after }: Paging, keep: (handoff: Numbered) => boolean = () => true): Promise<Listing> {
    if (after !== undefined && !/^\d{1,15}$/.test(after)) throw new ThreadworkError('bad_usage', REFUSALS.badPage);
    const handoffs: Numbered[] = [];
    let [looked, last] = [0, 0];
    for (const { at, subjects } of subjectsBefore(this.sight, after === undefined ? undefined : Number(after))) {
      if (looked >= LOOKED_AT || (handoffs.length >= limit && subjects.length > 0))
        return { handoffs, next: String(last) };
      for (const { id } of subjects) {
        const handoff = await this.#numbered(id);
        if (handoff && keep(handoff)) handoffs.push(handoff);
      }
      [looked, last] = [looked + 1, at];
    }
    return { handoffs };
  }

  /** What differs from a consumer's copies: first those that are gone, then those that are new or revised. */
  async changes(consumer: string, { limit, after = 'gone:' }: Paging): Promise<Listing & { gone: string[] }> {
    const [, from] = /^gone:(.*)$/s.exec(after) ?? [];
    const copies = from === undefined ? [] : this.ledger.copiesOf(consumer, from, LOOKED_AT + 1);
    const lost = copies.slice(0, LOOKED_AT).filter(({ handoff }) => findSubject(this.sight, handoff)?.id !== handoff);
    this.ledger.markGone(consumer, lost);
    const gone = lost.map(({ handoff }) => handoff);
    if (copies.length > LOOKED_AT) return { gone, handoffs: [], next: `gone:${copies.at(-1)?.handoff}` };
    const isChanged = ({ id, revision }: Numbered) => this.ledger.fetchedBy(consumer, id) !== revision;
    return { gone, ...(await this.list({ limit, after: from === undefined ? after : undefined }, isChanged)) };
  }

  /** One page of a handoff, which is on record before it is returned. */
  async fetch(consumer: string, reference: string, after?: string) {
    const { ledger } = this;
    const handoff = await this.find(reference);
    if (handoff?.id !== reference) ledger.dropCopy(consumer, reference);
    if (!handoff) throw new ThreadworkError('not_found', REFUSALS.noSuchHandoff);
    const { id, revision, entries } = handoff;
    const [, of, offset] = /^(\d{1,9}):(\d{1,9})$/.exec(after ?? `${revision}:0`) ?? [];
    if (of !== undefined && Number(of) !== revision) throw new ThreadworkError('bad_usage', REFUSALS.revisedMeanwhile);
    const start = Number(offset);
    if (!(start < entries.length)) throw new ThreadworkError('bad_usage', REFUSALS.badPage);
    let end = start + 1;
    for (let size = JSON.stringify(entries[start]).length; end < entries.length; end += 1)
      if ((size += JSON.stringify(entries[end]).length) > PAGE_CHARS) break;
    const next = end < entries.length ? `${revision}:${end}` : undefined;
    const lastFetched = ledger.fetchedBy(consumer, id);
    ledger.recordFetch(consumer, handoff, next === undefined);
    return { lastFetched, ...handoff, entries: entries.slice(start, end), next };
  }

  #numbered(id: string): Promise<Numbered | undefined> {
    return this.ledger.numbered(id, async () => {
      const subject = findSubject(this.sight, id);
      return subject?.id === id ? assemble(this.sight, subject) : undefined;
    });
  }
}
