import type { Clock } from '../clock.js';
import type { ModelEntry, Price } from '../config/model-entry.js';
import type { Log } from '../log.js';
import type { DailySpend, Spend } from '../persistence/digest-records.js';
import type { Store } from '../persistence/store.js';
import { localOf } from '../schedule.js';
import type { Provider, Usage } from './provider.js';

/** Counts wait this long in memory, so that no model call pays for a commit. A kill loses them. */
export const FLUSH_MS = 60_000;

/** List prices at the end of 2026. No price is guessed, so tokens of any other kind or model are only counted. */
const KNOWN_PRICES = new Map<string, Price>([
  ['anthropic/claude-sonnet-5-6', { input: 2, output: 10 }],
  ['jev/jev-1.13', { input: 0.042 }],
]);

export const NO_SPEND: Spend = { tokens: 0, dollars: 0, unpriced: 0 };

interface Count {
  key: [day: string, model: string];
  spend: DailySpend;
}

/** Counts what the model is paid for. */
export class Meter {
  #unsaved: Count[] = [];
  #saving = Promise.resolve();
  #cancelFlush?: () => void;
  #isClosed = false;

  constructor(private readonly parts: { store: Store; clock: Clock; log: Log; model: () => ModelEntry }) {}

  around(provider: Provider): Provider {
    const started = this.parts.model();
    const count = (usage: Usage) => {
      const now = this.parts.model();
      // Prices reload, but another model takes a restart, and its price must wait for that too.
      const isSame = now.provider === started.provider && now.id === started.id;
      const { price, choices } = isSame ? now : started;
      this.#count(usage, {
        ...KNOWN_PRICES.get(usage.model),
        ...(usage.model === provider.id ? price : choices?.price),
      });
    };
    const choose = provider.choose?.bind(provider);
    return {
      id: provider.id,
      hasNoModel: provider.hasNoModel,
      converse: (request, signal) => provider.converse(request, signal, count),
      ...(choose && { choose: (question, options, signal) => choose(question, options, signal, count) }),
    };
  }

  /** All that has ever been spent. */
  async total(): Promise<Spend> {
    await this.#flush();
    return this.parts.store.spend.listIntact([]).reduce(
      (sum, { tokens, dollars, unpriced }) => ({
        tokens: sum.tokens + tokens,
        dollars: sum.dollars + dollars,
        unpriced: sum.unpriced + unpriced,
      }),
      NO_SPEND,
    );
  }

  /** Called once the runtime has stopped, before the store closes. */
  close(): Promise<void> {
    this.#isClosed = true;
    return this.#flush();
  }

  #count({ model, input, output, cacheRead = 0, cacheWrite = 0 }: Usage, price: Price): void {
    // A program's own provider may report anything, and one bad number would fail every later commit.
    if (![input, output, cacheRead, cacheWrite].every((tokens) => Number.isSafeInteger(tokens) && tokens >= 0)) return;
    const spend = { ...NO_SPEND, calls: 1, input, output, cacheRead, cacheWrite };
    for (const [tokens, perMillion] of [
      [input, price.input],
      [output, price.output],
      [cacheRead, price.cache_read],
      [cacheWrite, price.cache_write],
    ] as const) {
      spend.tokens += tokens;
      if (perMillion === undefined) spend.unpriced += tokens;
      else spend.dollars += (tokens * perMillion) / 1e6;
    }
    this.#keep([{ key: [localOf(this.parts.clock.now(), 'UTC').date, model], spend }]);
  }

  #keep(counts: Count[]): void {
    if (this.#isClosed) return;
    for (const count of counts) this.#unsaved.push(count);
    this.#cancelFlush ??= this.parts.clock.after(FLUSH_MS, () => void this.#flush());
  }

  /** Never rejects. What could not be saved is tried again. */
  #flush(): Promise<void> {
    const { store, log } = this.parts;
    this.#cancelFlush?.();
    this.#cancelFlush = undefined;
    const counts = this.#unsaved.splice(0);
    if (counts.length === 0) return this.#saving;
    const save = () =>
      store.commit((tables) => {
        for (const { key, spend } of counts) tables.spend.put(key, tables.spend.listIntact(key).reduce(sumOf, spend));
      });
    this.#saving = this.#saving.then(save).catch((error: unknown) => {
      log.warn({ error }, 'The count of tokens could not be saved');
      this.#keep(counts);
    });
    return this.#saving;
  }
}

function sumOf(a: DailySpend, b: DailySpend): DailySpend {
  return {
    calls: a.calls + b.calls,
    input: a.input + b.input,
    output: a.output + b.output,
    cacheRead: a.cacheRead + b.cacheRead,
    cacheWrite: a.cacheWrite + b.cacheWrite,
    tokens: a.tokens + b.tokens,
    dollars: a.dollars + b.dollars,
    unpriced: a.unpriced + b.unpriced,
  };
}
