import type { Clock } from '../../clock.js';
import type { ModelEntry } from '../../config/model-entry.js';
import type { Log } from '../../log.js';
import type { Spend } from '../../persistence/digest-records.js';
import type { Cost } from '../../persistence/spend-records.js';
import type { Store, Tables } from '../../persistence/store.js';
import type { OnUsage, Provider, Usage } from '../provider.js';
import { spentOn, type Spent } from './caps.js';
import { costOf, dayOf, KNOWN_PRICES, sumOf } from './cost.js';

/** Counts wait in memory for the end of their turn, or this long, so that no model call pays for a commit. */
export const FLUSH_MS = 1000;

export const NO_SPEND: Spend = { tokens: 0, dollars: 0, unpriced: 0 };

/** Whose turn a call is part of. */
export interface Payer {
  work: string;
  goal?: string;
  turn: number;
  person: string;
}

interface Count {
  day: string;
  model: string;
  payer?: Payer;
  cost: Cost;
}

/** Counts what the model is paid for. */
export class Meter {
  readonly #started: ModelEntry;
  #providerId?: string;
  #today?: Spent;
  #unsaved: Count[] = [];
  #saving = Promise.resolve();
  #cancelFlush?: () => void;
  #isClosed = false;

  constructor(private readonly parts: { store: Store; clock: Clock; log: Log; model: () => ModelEntry }) {
    this.#started = parts.model();
  }

  /** A call that names no payer is counted too, as nobody's. */
  around(provider: Provider): Provider {
    this.#providerId = provider.id;
    const nobodys = this.counterFor(undefined);
    const choose = provider.choose?.bind(provider);
    return {
      id: provider.id,
      hasNoModel: provider.hasNoModel,
      converse: (request, signal, onUsage = nobodys) => provider.converse(request, signal, onUsage),
      ...(choose && {
        choose: (question, options, signal, onUsage = nobodys) => choose(question, options, signal, onUsage),
      }),
    };
  }

  counterFor(payer: Payer | undefined): OnUsage {
    return (usage) => {
      const cost = this.#isClosed ? undefined : this.#costOf(usage);
      if (!cost) return;
      const today = this.today();
      const person = payer?.person ?? '';
      today.total += cost.reckoned;
      today.people.set(person, (today.people.get(person) ?? 0) + cost.reckoned);
      this.#keep([{ day: today.day, model: usage.model, payer, cost }]);
    };
  }

  /** Up to the last call, saved or not. */
  today(): Spent {
    const day = dayOf(this.parts.clock.now());
    if (this.#today?.day !== day) this.#today = spentOn(this.parts.store, day);
    return this.#today;
  }

  /** All that has ever been spent. */
  async total(): Promise<Spend> {
    await this.flush();
    const { tokens, dollars, unpriced } = sumOf(this.parts.store.spend.listIntact([]).map(withoutReckoning));
    return { tokens, dollars, unpriced };
  }

  /** Called once the runtime has stopped, before the store closes. */
  close(): Promise<void> {
    this.#isClosed = true;
    return this.flush();
  }

  #costOf(usage: Usage): Cost | undefined {
    const [started, now] = [this.#started, this.parts.model()];
    // Prices reload, but another model takes a restart, and its price must wait for that too.
    const { price, choices } = now.provider === started.provider && now.id === started.id ? now : started;
    const configured = usage.model === this.#providerId ? price : choices?.price;
    return costOf(usage, { ...KNOWN_PRICES.get(usage.model), ...configured });
  }

  #keep(counts: Count[]): void {
    if (this.#isClosed) return;
    for (const count of counts) this.#unsaved.push(count);
    this.#cancelFlush ??= this.parts.clock.after(FLUSH_MS, () => void this.flush());
  }

  /** Never rejects. What could not be saved is tried again. */
  flush(): Promise<void> {
    this.#cancelFlush?.();
    this.#cancelFlush = undefined;
    // The counts are taken when their commit can begin, so that turns which end faster than commits do share one.
    return (this.#saving = this.#saving.then(() => this.#save(this.#unsaved.splice(0))));
  }

  async #save(counts: Count[]): Promise<void> {
    const { store, log } = this.parts;
    if (counts.length === 0) return;
    await store
      .commit((tables) => add(tables, counts))
      .catch((error: unknown) => {
        log.warn({ error }, 'The count of tokens could not be saved');
        this.#keep(counts);
      });
  }
}

function add({ spend, tallies, charges }: Tables, counts: readonly Count[]): void {
  const plus = (cost: Cost, before: Cost | undefined) => (before ? sumOf([cost, before]) : cost);
  const tally = (day: string, of: 'person' | 'work', id: string, cost: Cost) =>
    tallies.put([day, of, id], { id, cost: plus(cost, tallies.getIntact([day, of, id])?.cost) });
  for (const { day, model, cost } of summed(counts, (count) => count.model)) {
    const spent = spend.getIntact([day, model]);
    spend.put([day, model], plus(cost, spent && withoutReckoning(spent)));
  }
  for (const { day, payer, cost } of summed(counts, (count) => count.payer?.person))
    tally(day, 'person', payer?.person ?? '', cost);
  for (const { day, payer, cost } of summed(counts, (count) => JSON.stringify(count.payer))) {
    if (!payer) continue;
    const { work, goal = work, turn, person } = payer;
    tally(day, 'work', work, cost);
    charges.put([goal, turn], { turn, person, cost: plus(cost, charges.getIntact([goal, turn])?.cost) });
  }
}

/** One count for each day and `by`, so that each row is written once. */
function summed(counts: readonly Count[], by: (count: Count) => string | undefined): Count[] {
  const sums = new Map<string, Count>();
  for (const count of counts) {
    const key = `${count.day} ${by(count) ?? ''}`;
    const sum = sums.get(key);
    sums.set(key, sum ? { ...sum, cost: sumOf([sum.cost, count.cost]) } : count);
  }
  return [...sums.values()];
}

function withoutReckoning(spend: Omit<Cost, 'reckoned'>): Cost {
  return { ...spend, reckoned: 0 };
}
