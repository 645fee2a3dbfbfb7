// Which topics a new message most likely continues. It only makes the short list: a model, or nobody, picks from it.
import { termsOf } from '../../language/terms.js';

export const MAX_CANDIDATES = 8;
/** How many of the most recently active threads are read. Each costs about five store rows on every new thread. */
export const TOPICS_HERE = 24;
export const TOPICS_ELSEWHERE = 8;

const WEIGHTS = { author: 3, mention: 3, words: 6, here: 1 };

export interface Topic {
  /** Its latest activity. */
  at: number;
  /** The accounts that spoke in its first and last three messages. */
  people: readonly string[];
  /** The plain text of its first message and its last three, each cut to 300 characters. */
  words: readonly string[];
  isHere: boolean;
}

/** All the topics, likeliest first. Equals keep their order. */
export function ranked<T extends Topic>(
  message: { author: string; at: number; words: string; mentions: readonly string[] },
  topics: readonly T[],
): T[] {
  const terms = new Set(termsOf(message.words));
  return topics
    .map((topic) => {
      const shared = new Set(topic.words.flatMap(termsOf).filter((term) => terms.has(term)));
      const score =
        WEIGHTS.author * Number(topic.people.includes(message.author)) +
        WEIGHTS.mention * Number(message.mentions.some((account) => topic.people.includes(account))) +
        (WEIGHTS.words * shared.size) / Math.max(1, terms.size) +
        WEIGHTS.here * Number(topic.isHere) -
        Math.log1p(Math.max(0, message.at - topic.at) / 60_000);
      return { topic, score };
    })
    .toSorted((a, b) => b.score - a.score)
    .map(({ topic }) => topic);
}
