import { DateTime } from 'luxon';
import { union } from '../access/labels.js';
import type { Policy } from '../access/policy.js';
import { MAX_ITEMS, putItem, wording } from '../actors/memory/items.js';
import { ThreadworkError } from '../errors.js';
import type { Memory } from '../persistence/memory-records.js';
import type { Store } from '../persistence/store.js';
import { digest } from '../text.js';
import type { Entry } from './review.js';

export interface Imported {
  added: number;
  /** Imported before, with another audience, which the review's now replaces. */
  relabelled: number;
  present: number;
  forgotten: number;
}

/** Adds a review's items in one commit. An item is known by its words, so importing it again adds nothing. */
export async function importItems(
  store: Store,
  { source, entries }: { source: string; entries: readonly Entry[] },
  policy: Policy,
  now: number,
): Promise<Imported> {
  const items = new Map<string, Memory>();
  for (const [index, { text, audience, author, date }] of entries.entries()) {
    const id = digest(`seed ${text.normalize('NFKC').toLowerCase()}`);
    items.set(id, {
      // The same words under two audiences need both.
      ...wording(text, union(audience, items.get(id)?.text.labels ?? []), policy.bankDetails),
      id,
      revision: now,
      isOpen: false,
      author: { name: author, account: policy.people.find(({ name }) => name === author.toLowerCase())?.account },
      date: date ?? DateTime.fromMillis(now).toISODate() ?? '',
      // They keep the file's order.
      at: now + index,
      source: { type: 'seed', name: source },
    });
  }

  const stored = new Map(store.memories.listIntact([]).map((item) => [item.id, item]));
  const audienceOf = (item?: Memory) => item?.text.labels.join(', ');
  const wanted = [...items.values()].filter(({ id }) => !store.forgottenSeeds.has([id]));
  const changed = wanted.filter((item) => audienceOf(stored.get(item.id)) !== audienceOf(item));
  const after = [...new Map([...stored, ...changed.map((item) => [item.id, item] as const)]).values()];
  for (const audience of new Set(changed.map(audienceOf))) {
    const count = after.filter((item) => item.source.type === 'seed' && audienceOf(item) === audience).length;
    if (count > MAX_ITEMS)
      throw new ThreadworkError(
        'bad_usage',
        `That would make ${count} imported items for ${audience}, and the most is ${MAX_ITEMS}. Nothing was imported. Put the rest in a source.`,
      );
  }
  await store.commit((tables) => {
    for (const item of changed) putItem(tables, item);
  });
  const relabelled = changed.filter(({ id }) => stored.has(id)).length;
  return {
    added: changed.length - relabelled,
    relabelled,
    present: wanted.length - changed.length,
    forgotten: items.size - wanted.length,
  };
}
