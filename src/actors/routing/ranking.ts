// Which topics a new message most likely continues. It only makes the short list: a model, or nobody, picks from it.
import { termsOf } from '../../language/terms.js';

export const MAX_CANDIDATES = 8;
/** How many of the most recently active threads are read. Each costs about five store rows on every new thread. */
export const TOPICS_HERE = 24;
export const TOPICS_ELSEWHERE = 8;

/** What each sign is worth at its strongest, on the scale of `staleness`. */
const WEIGHTS = { author: 4, mention: 6, words: 5, here: 1 };
/** Shared words count for less and less, and reach half their weight at this many that no other topic has. */
const HALFWAY_WORDS = 1;
/** A pasted document shares words with everything, and its opening says what it is for. */
const MESSAGE_CHARS = 2000;
const MINUTE_MS = 60_000;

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
  const people = topics.map((topic) => new Set(topic.people));
  const terms = topics.map((topic) => new Set(topic.words.flatMap((text) => termsOf(text))));
  const author = shared([message.author], people);
  const mention = shared(
    message.mentions.filter((account) => account !== message.author),
    people,
  );
  const words = shared(termsOf(message.words.slice(0, MESSAGE_CHARS)), terms);
  return topics
    .map((topic, index) => {
      const rare = words(index);
      const score =
        WEIGHTS.author * author(index) +
        WEIGHTS.mention * Math.min(1, mention(index)) +
        (WEIGHTS.words * rare) / (rare + HALFWAY_WORDS) +
        WEIGHTS.here * Number(topic.isHere) -
        staleness(message.at - topic.at);
      return { topic, score };
    })
    .toSorted((a, b) => b.score - a.score)
    .map(({ topic }) => topic);
}

/** 1 at a minute, 2.4 at ten, 3.3 at an hour and 4.2 at a day: it flattens, since a team comes back to things. */
function staleness(ms: number): number {
  return 2 * Math.log1p(Math.log1p(Math.max(0, ms) / MINUTE_MS));
}

/**
 * How much of `wanted` each set holds. A thing counts 1 if only one set has it, and next to nothing if all do, as with
 * the assistant's own account or the team's everyday words.
 */
function shared(wanted: readonly string[], sets: readonly ReadonlySet<string>[]): (index: number) => number {
  const rarities = [...new Set(wanted)].map((thing) => {
    const holders = sets.filter((set) => set.has(thing)).length;
    return { thing, rarity: 1 - Math.log(holders) / Math.log(sets.length + 1) };
  });
  return (index) => rarities.reduce((sum, { thing, rarity }) => (sets[index]?.has(thing) ? sum + rarity : sum), 0);
}
