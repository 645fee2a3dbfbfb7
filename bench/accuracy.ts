// How often a provider routes a message rightly, given the product's own short list and question.
import type { Provider } from '../src/actors/provider.js';
import { MAX_CANDIDATES, ranked } from '../src/actors/routing/ranking.js';
import { summaryOf, WHICH_WORK } from '../src/wording/routing-prompts.js';
import type { Case } from './irc.js';

const OUTCOMES = ['right Work', 'rightly new', 'wrongly joined', 'wrongly new', 'unclear', 'no answer'] as const;
type Outcome = (typeof OUTCOMES)[number];
type Choose = NonNullable<Provider['choose']>;

/** One request for each of at most `limit` messages, spread evenly. One with no candidates is never put to a model. */
export async function outcomesOf(choose: Choose, cases: readonly Case[], limit: number): Promise<Outcome[]> {
  const asked = cases.filter(({ topics }) => topics.length > 0);
  const count = Math.min(limit, asked.length);
  const outcomes: Outcome[] = [];
  for (let n = 0; n < count; n += 1)
    outcomes.push(await outcomeOf(choose, asked[Math.floor((n * asked.length) / count)]));
  return outcomes;
}

async function outcomeOf(choose: Choose, { message, continues, topics }: Case): Promise<Outcome> {
  const candidates = ranked(message, topics).slice(0, MAX_CANDIDATES);
  const shown = candidates.map(({ id, at, said }) => ({
    id,
    summary: summaryOf({ room: `#${message.room}`, minutesAgo: (message.at - at) / 60_000, said }),
  }));
  const question = WHICH_WORK.question([{ from: message.author, text: message.words }], shown, true);
  const options = [...shown.map(({ id }) => id), 'new', 'none', 'unclear'];
  const chosen = await choose(question, options, new AbortController().signal);
  // The product takes this for `new`, but counting it so would give a dead service a score.
  if (!chosen) return 'no answer';
  if (chosen.choice === 'unclear') return 'unclear';
  const joined = candidates.find(({ id }) => id === chosen.choice);
  if (joined) return joined.isRight ? 'right Work' : 'wrongly joined';
  return continues ? 'wrongly new' : 'rightly new';
}

export function reportAccuracy(name: string, outcomes: readonly Outcome[]): void {
  console.log(`${name}: ${outcomes.length} messages`);
  if (outcomes.length === 0) return;
  for (const outcome of OUTCOMES) {
    const count = outcomes.filter((one) => one === outcome).length;
    console.log(`  ${outcome.padEnd(16)}  ${(count / outcomes.length).toFixed(3)}  (${count})`);
  }
}
