import type { Token } from '../../language/terms.js';
import { byPlace, type Corpus, type Entry, type Posting } from './corpus.js';
import type { Want } from './query.js';

/** BM25's constants: how soon repeats stop counting, and how much length is held against a passage. */
const [K1, B] = [0.8, 0.75];
/** Above BM25's 1: a question is wordier than a keyword query, and its common words must not add up to its rare one. */
const RARITY_POWER = 1.5;
/** What a passage gets of the scores of the two passages before it and the two after. */
const NEIGHBOUR_SHARES = [0.125, 0.25, 0, 0.25, 0.125];
/** Two of the query's words are near when the second is at most this many words on. */
const NEAR_WORDS = 8;
/** Such a pair counts as this much of its commoner word. */
const NEAR_SHARE = 0.5;
/** Word order is looked at in this many of the best passages. */
const SHORTLIST = 100;
/** For `match`, a word in one passage of this many is as rare as words get, or a typo would outweigh a question. */
const RAREST = 100;

/** Both by slot. */
export interface Scores {
  score: Float64Array;
  match: Float64Array;
}

/** The loops here and below run over every passage, so they are plain ones: callbacks on typed arrays cost several times more. */
export function scoresOf(wants: readonly Want[], corpus: Corpus): Scores {
  const { slots, size, averageLength } = corpus;
  const score = new Float64Array(slots.length);
  const match = new Float64Array(slots.length);
  const damping = new Float64Array(slots.length);
  // A long passage is discounted, and a short one is not favoured: a bare list of links would win on its heading.
  for (const entry of slots)
    if (entry) damping[entry.slot] = K1 * (1 - B + (B * Math.max(entry.length, averageLength)) / averageLength);
  const counts = new Uint32Array(slots.length);
  const holders = new Uint32Array(slots.length);
  const rarities = new Map<Want, number>();
  let whole = 0;
  for (const want of wants) {
    const found = gather(want, corpus, holders, counts);
    const rarity = want.weight * Math.log(1 + (size - found + 0.5) / (found + 0.5)) ** RARITY_POWER;
    const share = shareOf(want, found, corpus);
    for (let n = 0; n < found; n += 1) {
      const slot = holders[n] ?? 0;
      const count = counts[slot] ?? 0;
      score[slot] = (score[slot] ?? 0) + (rarity * count) / (count + (damping[slot] ?? 0));
      match[slot] = (match[slot] ?? 0) + share;
      counts[slot] = 0;
    }
    if (!want.isBonus) rarities.set(want, rarity);
    whole += share;
  }
  const pairs = pairsOf(rarities, corpus);
  for (const entry of pairs.size > 0 ? best(score, SHORTLIST, corpus) : []) {
    score[entry.slot] = (score[entry.slot] ?? 0) + NEAR_SHARE * nearness(entry, pairs);
  }
  return { score: withNeighbours(score, corpus), match: divided(match, whole) };
}

/** Divides in place. Zeros stay zeros, whatever they are divided by. */
export function divided(values: Float64Array, by: number): Float64Array {
  for (let slot = 0; slot < values.length; slot += 1) if (values[slot]) values[slot] = (values[slot] ?? 0) / by;
  return values;
}

/** How much of a query one of its words is, when it is found in so many passages. */
export function shareOf({ weight, isBonus }: Want, found: number, { size }: Corpus): number {
  return isBonus ? 0 : weight * Math.log(1 + size / Math.max(found, 1, size / RAREST));
}

/** Stop words say nothing apart, so they are found only as the very phrase, and are never a strong match. */
export function phraseScores(tokens: readonly Token[], corpus: Corpus): Scores {
  const score = new Float64Array(corpus.slots.length);
  const phrase = tokens.map(({ term }) => corpus.posting(term));
  const [first] = phrase;
  if (!first) return { score, match: score };
  for (const slot of first.slots) {
    const sequence = corpus.slots[slot]?.sequence ?? [];
    let at = sequence.indexOf(first);
    while (at >= 0 && !phrase.every((word, n) => sequence[at + n] === word)) at = sequence.indexOf(first, at + 1);
    if (at >= 0) score[slot] = 1 / sequence.length;
  }
  return { score, match: new Float64Array(score.length) };
}

/** The passages with the highest scores above zero, in order. */
export function best(score: Float64Array, limit: number, corpus: Corpus): Entry[] {
  const order = (a: Entry, b: Entry) => (score[b.slot] ?? 0) - (score[a.slot] ?? 0) || byPlace(a, b);
  let kept: Entry[] = [];
  let least = Number.MIN_VALUE;
  for (let slot = 0; slot < score.length; slot += 1) {
    const entry = (score[slot] ?? 0) >= least && corpus.slots[slot];
    if (!entry || kept.push(entry) < 2 * limit) continue;
    kept = kept.toSorted(order).slice(0, limit);
    least = score[kept.at(-1)?.slot ?? slot] ?? least;
  }
  return kept.toSorted(order).slice(0, limit);
}

/** Lists the slots that hold any spelling in `holders`, with the highest count of each in `counts`. Returns how many. */
function gather({ spellings }: Want, corpus: Corpus, holders: Uint32Array, counts: Uint32Array): number {
  let found = 0;
  for (const term of spellings) {
    const posting = corpus.posting(term);
    if (!posting) continue;
    for (let n = 0; n < posting.slots.length; n += 1) {
      const slot = posting.slots[n] ?? 0;
      if (counts[slot] === 0) holders[found++] = slot;
      counts[slot] = Math.max(counts[slot] ?? 0, posting.counts[n] ?? 0);
    }
  }
  return found;
}

/** For each word of the query, the word after it, and what it is worth to find the two together. */
type Pairs = Map<Posting | undefined, { next: Posting; worth: number }>;

function pairsOf(rarities: ReadonlyMap<Want, number>, corpus: Corpus): Pairs {
  const pairs: Pairs = new Map();
  const words = [...rarities];
  for (const [n, [want, rarity]] of words.entries()) {
    const [after, itsRarity = 0] = words[n + 1] ?? [];
    const next = after && corpus.posting(after.term);
    if (next) pairs.set(corpus.posting(want.term), { next, worth: Math.min(rarity, itsRarity) });
  }
  return pairs;
}

function nearness({ sequence }: Entry, pairs: Pairs): number {
  const counts = new Map<{ worth: number }, number>();
  for (let at = 0; at < sequence.length; at += 1) {
    const pair = pairs.get(sequence[at]);
    if (pair && sequence.slice(at + 1, at + 1 + NEAR_WORDS).includes(pair.next))
      counts.set(pair, (counts.get(pair) ?? 0) + 1);
  }
  return [...counts].reduce((sum, [{ worth }, count]) => sum + (worth * count) / (count + K1), 0);
}

/**
 * A subject runs on past a cut, so a passage among others on it is likelier than a passing mention. No neighbour
 * counts for more than the passage itself, or a weak one would ride on a strong one. Past a document's ends the
 * passage stands in, or short documents would lose to long ones.
 */
function withNeighbours(score: Float64Array, corpus: Corpus): Float64Array {
  const raised = new Float64Array(score.length);
  for (const entries of corpus.documents()) {
    for (const { slot, position } of entries) {
      const own = score[slot] ?? 0;
      if (own === 0) continue;
      let sum = own;
      for (let step = -2; step <= 2; step += 1) {
        const other = position + step < 0 ? undefined : entries[position + step];
        sum += (NEIGHBOUR_SHARES[step + 2] ?? 0) * Math.min(own, score[other?.slot ?? slot] ?? 0);
      }
      raised[slot] = sum;
    }
  }
  return raised;
}
