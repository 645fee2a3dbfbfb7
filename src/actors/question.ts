import type { Gate } from '../access/gate.js';
import { wantsTurn, type PrivateInput, type SpokenInput } from '../persistence/records.js';
import type { ReadTables } from '../persistence/store.js';
import type { Channel } from './channel.js';

/** A follow-up is most often about the last question, or the one before. */
const TOPIC_QUESTIONS = 2;
const TOPIC_REACH = 20;

interface QuestionParts {
  store: ReadTables;
  channel: Channel;
  assistantName: string;
}

/** A message as it is searched for, with what its thread had been asking about. */
export async function questionOf(
  { store, channel, assistantName }: QuestionParts,
  work: string,
  input: SpokenInput | PrivateInput,
  gate: Gate,
): Promise<{ query: string; topic?: string }> {
  const wordsOf = async ({ text }: Pick<SpokenInput, 'text'>) =>
    (await channel.plain(gate.admit(text) ?? '')).replaceAll(`@${assistantName}`, '').trim();
  const thread = input.kind === 'private' ? input.room.work : work;
  const before = store.inputs.listIntact([thread], { newestFirst: true, from: [thread, input.id], limit: TOPIC_REACH });
  const earlier = before
    .filter((other) => wantsTurn(other) || other.kind === 'private')
    .filter(({ id }) => id !== input.id)
    .slice(0, TOPIC_QUESTIONS);
  const topic = (await Promise.all(earlier.toReversed().map(wordsOf))).join('\n');
  return { query: await wordsOf(input), topic: topic || undefined };
}
