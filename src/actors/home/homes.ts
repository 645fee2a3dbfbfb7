import { labelsHeldBy, outsideTrial } from '../../access/policy.js';
import { pause } from '../../clock.js';
import type { Log } from '../../log.js';
import type { BoardParts } from '../../tools/task-board.js';
import { FOLLOW_UPS } from '../../wording/follow-ups.js';
import { HOME } from '../../wording/home.js';
import { followUpEntries, followUpsAhead, type Ahead } from './follow-ups.js';
import { ListReads } from './list-reads.js';
import type { HomeSection } from './page.js';
import { openCards, reviewEntries, type OpenCard, type ReviewParts } from './reviews.js';
import { Sight } from './sight.js';
import { fetchLists, taskEntries } from './tasks.js';
import { isAsShown, workEntries, type OpenWork, type WorkParts } from './works.js';

/** How often published Homes are compared with the store and the configuration. That asks the service for nothing. */
const LOOK_MS = 2000;
/** The least time between two Homes for one person. Openings within it share the second. */
const GAP_MS = 1000;
/** After a failure, since what could not be replaced may hold what its reader has lost. */
const RETRY_MS = 30_000;
const RETRIES = 5;
const PEOPLE_KEPT = 500;

type HomeParts = BoardParts & ReviewParts & WorkParts & { log: Log };

interface Waiting {
  cards: OpenCard[];
  ahead: Ahead[];
}

/** Someone who has opened their Home in this run. */
interface Visitor {
  account: string;
  isWanted: boolean;
  isBusy: boolean;
  /** Counts the times that their access may have changed. */
  changes: number;
  failures: number;
  /** What their page was made from. */
  basis?: string;
  works: OpenWork[];
  againAt?: number;
}

/** Publishes each person's Home: best effort, with no receipt and nothing on disk. */
export class Homes {
  readonly #visitors = new Map<string, Visitor>();
  readonly #stopping = new AbortController();
  readonly #reads: ListReads;
  #isWatching = false;

  constructor(private readonly parts: HomeParts) {
    this.#reads = new ListReads(parts.clock);
  }

  opened(account: string): void {
    if (!this.parts.channel.showHome) return;
    const fresh: Visitor = { account, isWanted: false, isBusy: false, changes: 0, failures: 0, works: [] };
    const visitor = this.#visitors.get(account) ?? fresh;
    this.#visitors.delete(account);
    this.#visitors.set(account, visitor);
    const [oldest] = this.#visitors.keys();
    if (oldest !== undefined && this.#visitors.size > PEOPLE_KEPT) this.#visitors.delete(oldest);
    void this.#refresh(visitor);
    if (!this.#isWatching) void this.#watch();
  }

  /** A published Home stays until it is replaced, so it is replaced when its reader may have lost something on it. */
  accessChanged(account: string): void {
    const visitor = this.#visitors.get(account);
    if (!visitor) return;
    visitor.changes += 1;
    void this.#refresh(visitor);
  }

  /** Nothing is waited for: a Home under way looks at this signal before it uses the store again. */
  stop(): void {
    this.#stopping.abort();
  }

  async #watch(): Promise<void> {
    const { clock, log } = this.parts;
    const { signal } = this.#stopping;
    this.#isWatching = true;
    for (;;) {
      await pause(clock, LOOK_MS, signal);
      if (signal.aborted) return;
      try {
        const waiting = this.#waiting();
        for (const visitor of this.#visitors.values()) {
          const isDue = (visitor.againAt ?? Infinity) <= clock.now();
          if (!visitor.isBusy && (isDue || this.#isOutdated(visitor, waiting))) void this.#refresh(visitor);
        }
      } catch (error) {
        log.warn({ error }, 'The Homes could not be looked over');
      }
    }
  }

  async #refresh(visitor: Visitor): Promise<void> {
    const { clock, log } = this.parts;
    const { signal } = this.#stopping;
    visitor.isWanted = true;
    if (visitor.isBusy) return;
    visitor.isBusy = true;
    while (visitor.isWanted && !signal.aborted) {
      visitor.isWanted = false;
      visitor.againAt = undefined;
      const hasFailed = await this.#publish(visitor).then(
        (outcome) => outcome === 'failed',
        (error: unknown) => {
          log.warn({ error }, 'A Home could not be made');
          visitor.basis = undefined;
          return true;
        },
      );
      visitor.failures = hasFailed ? visitor.failures + 1 : 0;
      if (hasFailed && visitor.failures <= RETRIES) visitor.againAt = clock.now() + RETRY_MS;
      await pause(clock, GAP_MS, signal);
    }
    visitor.isBusy = false;
  }

  async #publish(visitor: Visitor): Promise<'shown' | 'failed' | 'overtaken'> {
    const { parts } = this;
    const { account } = visitor;
    const { signal } = this.#stopping;
    if (outsideTrial(parts.policy(), account)) {
      Object.assign(visitor, { basis: this.#basisOf(account, this.#waiting()), works: [] });
      return this.#show(account, [{ title: HOME.trial.title, entries: [{ markdown: HOME.trial.why }] }]);
    }
    const fetched = await fetchLists(parts, this.#reads, new Sight(parts, account));
    if (signal.aborted) return 'overtaken';

    const [sight, waiting, { changes }] = [new Sight(parts, account), this.#waiting(), visitor];
    visitor.basis = this.#basisOf(account, waiting);
    const { cards, ahead } = awaiting(account, waiting);
    const [tasks, reviews, followUps, works] = await Promise.all([
      taskEntries(parts, fetched, sight),
      reviewEntries(parts, cards, sight),
      followUpEntries(parts, ahead, sight),
      workEntries(parts, sight),
    ]);
    if (signal.aborted) return 'overtaken';
    visitor.works = works.shown;
    if (visitor.changes !== changes || this.#isOutdated(visitor, this.#waiting())) {
      visitor.isWanted = true;
      return 'overtaken';
    }

    if ('notBefore' in fetched) visitor.againAt = fetched.notBefore;
    const sections = [
      { title: HOME.tasks.title, entries: tasks },
      { title: HOME.reviews.title, entries: reviews },
      ...(followUps.length > 0 ? [{ title: FOLLOW_UPS.home.title, entries: followUps }] : []),
      { title: HOME.works.title, entries: works.entries },
    ];
    return this.#show(account, sections);
  }

  async #show(account: string, sections: HomeSection[]): Promise<'shown' | 'failed'> {
    const { channel, log } = this.parts;
    const shown = await channel.showHome?.(account, { sections, footer: HOME.footer });
    if (shown?.ok === false) log.warn({ code: shown.code }, 'A Home could not be published');
    return shown?.ok ? 'shown' : 'failed';
  }

  #isOutdated({ account, basis, works }: Visitor, waiting: Waiting): boolean {
    if (basis === undefined) return false;
    return basis !== this.#basisOf(account, waiting) || !works.every((work) => isAsShown(this.parts.store, work));
  }

  #waiting(): Waiting {
    return { cards: openCards(this.parts), ahead: followUpsAhead(this.parts.store) };
  }

  /** What waits for them, and all that the configuration says about what they may read. */
  #basisOf(account: string, waiting: Waiting): string {
    const policy = this.parts.policy();
    // A guest holds nothing but what the configuration grants.
    const granted = labelsHeldBy(policy, { account, standing: 'guest' });
    const { cards, ahead } = awaiting(account, waiting);
    const followUps = ahead.map(({ followUp, request }) => [followUp.id, followUp.dueAt, request.revision]);
    const access = [granted, policy.bankDetails, outsideTrial(policy, account), this.parts.lists()];
    return JSON.stringify([cards.map(({ link }) => link), followUps, access]);
  }
}

function awaiting(account: string, { cards, ahead }: Waiting): Waiting {
  return {
    cards: cards.filter(({ awaits }) => awaits.includes(account)),
    ahead: ahead.filter(({ followUp }) => followUp.requester === account),
  };
}
