// How often the conversation that a message continues is on the router's short list.
import { MAX_CANDIDATES, ranked } from '../src/actors/routing/ranking.js';
import type { Case, IrcTopic } from './irc.js';

const DEPTHS = [MAX_CANDIDATES, 3, 1];

const placeIn = (topics: readonly IrcTopic[]) => topics.findIndex(({ isRight }) => isRight);
const isWithin = (place: number, depth: number) => place >= 0 && place < depth;

/** Whether at least `others` conversations have been active since the right one. */
export const isBehind =
  (others: number) =>
  ({ topics }: Case) =>
    !isWithin(placeIn(topics), others);
/** With fewer conversations than this, any order finds the right one. */
export const isCrowded = ({ topics }: Case) => topics.length > MAX_CANDIDATES;

export function reportCandidates(name: string, cases: readonly Case[]): void {
  const replies = cases.filter(({ continues }) => continues);
  console.log(`${name}: ${replies.length} replies`);
  if (replies.length === 0) return;
  const sides = {
    ranked: replies.map(({ message, topics }) => placeIn(ranked(message, topics))),
    'most-recent': replies.map(({ topics }) => placeIn(topics)),
  };
  for (const [side, places] of Object.entries(sides)) {
    const recall = (depth: number) => places.filter((place) => isWithin(place, depth)).length / places.length;
    console.log(
      `  ${side.padEnd(16)}  ${DEPTHS.map((depth) => `recall@${depth} ${recall(depth).toFixed(3)}`).join('  ')}`,
    );
  }
}
