import type { Gate } from '../../access/gate.js';
import { unlessDamaged } from '../../errors.js';
import { wantsTurn, type Input, type PrivateInput, type SpokenInput } from '../../persistence/input-records.js';
import type { ReadTables } from '../../persistence/store.js';
import { withoutMention } from '../../text.js';
import type { Channel } from '../channel.js';
import { inputsWhere, isReadable, isSaid } from './inputs.js';

/** A follow-up is most often about the last question, or the one before. */
const TOPIC_QUESTIONS = 2;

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
    withoutMention(await channel.plain(gate.admit(text) ?? ''), assistantName).trim();
  const thread = input.kind === 'private' ? input.room.work : work;
  const isQuestion = (other: Input) =>
    (wantsTurn(other) || other.kind === 'private') && other.id !== input.id && isReadable(other, gate.clearance);
  // A private part reads its room's Work, whose damage is not its own.
  const read = () => inputsWhere(store, thread, isQuestion, { from: input.id, limit: TOPIC_QUESTIONS });
  const earlier = (unlessDamaged(read) ?? []).filter(isSaid);
  const topic = (await Promise.all(earlier.toReversed().map(wordsOf))).join('\n');
  return { query: await wordsOf(input), topic: topic || undefined };
}
