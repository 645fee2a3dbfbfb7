import type { Corpus } from './corpus.js';
import { parseQuery, type Query } from './query.js';
import { divided, scoresOf, type Scores } from './scores.js';

/** A query with more words of its own than this stands alone, unless it points back, and then with twice as many. */
const SHORT_WORDS = 2;
const POINTS_BACK =
  /^(?:and|also|but|so|what about|how about)\b|\b(?:it|its|that|this|these|those|they|them|their|he|she|his|her|same|(?<!\b(?:is|are|was|were) )there)\b|呢$/;
/** What the topic alone is worth against the best answer to a query of one word: close, but behind. */
const TOPIC_ALONE = 0.75;

/** The scores of a query that may be a follow-up. Those of a question that stands alone are unchanged. */
export function withTopic(query: Query, { score, match }: Scores, topic: string, corpus: Corpus): Float64Array {
  const words = new Set(query.tokens.filter(({ role }) => role === 'subject').map(({ term }) => term)).size;
  const pointsBack = POINTS_BACK.test(query.tokens.map(({ word }) => word.toLowerCase()).join(' '));
  if (words > SHORT_WORDS * (pointsBack ? 2 : 1)) return score;

  const asked = new Set(query.wants.map(({ term }) => term));
  const earlier = parseQuery(topic, corpus).wants.filter(({ term }) => !asked.has(term));
  const onTopic = scaled(withDocuments(scoresOf(earlier, corpus).score, corpus));
  if (words === 0 && onTopic.includes(1)) return onTopic;
  // A follow-up may not use the passage's word ("and the cost?"), so the topic can bring in passages by itself.
  const isAnswered = match.includes(1);
  const leans = words === 1 ? pointsBack || !isAnswered : pointsBack && !isAnswered;
  const alone = leans ? TOPIC_ALONE / words ** 2 : 0;
  // Squared, so that one word shared with a new question does not bring the old subject back.
  return scaled(score).map((own, slot) => own + (onTopic[slot] ?? 0) * Math.max((match[slot] ?? 0) ** 2, alone));
}

/** The passage with the price may not name the venue, but its document does. */
function withDocuments(score: Float64Array, corpus: Corpus): Float64Array {
  for (const entries of corpus.documents()) {
    const top = entries.reduce((most, { slot }) => Math.max(most, score[slot] ?? 0), 0);
    for (const { slot } of entries) score[slot] = (score[slot] ?? 0) + top;
  }
  return score;
}

function scaled(score: Float64Array): Float64Array {
  return divided(
    score.slice(),
    score.reduce((most, own) => Math.max(most, own), 0),
  );
}
