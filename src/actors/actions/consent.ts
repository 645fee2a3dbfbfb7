import { Gate } from '../../access/gate.js';
import type { Clock } from '../../clock.js';
import { wantsTurn, type Input, type SpokenInput } from '../../persistence/input-records.js';
import type { ReadTables } from '../../persistence/store.js';
import { localTime, ownWords } from '../../wording/prompts.js';
import { WHETHER_ASKED, WHETHER_CLAIMED } from '../../wording/task-prompts.js';
import type { Channel } from '../channel.js';
import type { Caller } from '../job.js';
import type { Provider } from '../provider.js';
import { doubtedSince } from '../restore/occasions.js';
import type { Scope } from '../scope/scope.js';
import { askedBy, inputsWhere, isReadable } from '../turn/inputs.js';
import type { Asked } from './planner.js';

/** Enough for "yes, that one" to mean something. */
const EARLIER_MESSAGES = 3;
/** After this long the requester may have changed their mind, or done it by hand. */
const LATE_MS = 3_600_000;

export interface ConsentParts {
  store: ReadTables;
  channel: Channel;
  provider: Provider;
  clock: Clock;
}

/** Why someone must confirm a change that is theirs to make. */
export type Doubt = 'restored' | 'late' | 'unsure';

/** Nothing, if these changes of the requester's own may be made at once. */
export async function doubtAbout(
  parts: ConsentParts,
  { job, input, scope, signal, by }: Asked,
  changes: readonly string[],
): Promise<Doubt | undefined> {
  // A write leaves no mark, so one that was made and not reported before a restore cannot be looked up.
  if (doubtedSince(parts.store, job.work, input) !== undefined) return 'restored';
  if (parts.clock.now() - input.revision / 1000 > LATE_MS) return 'late';
  if (by === 'command') return undefined;
  return (await wasAskedFor(parts, { work: job.work, input, scope }, changes, { ...job, signal }))
    ? undefined
    : 'unsure';
}

/**
 * Whether the requester asked for these changes. The choice sees nothing that a document, a tool or a bystander said,
 * so none of them can ask in the requester's place. An error is a no.
 */
export async function wasAskedFor(
  { store, channel, provider }: ConsentParts,
  { work, input, scope }: { work: string; input: SpokenInput; scope: Scope },
  changes: readonly string[],
  { signal, onUsage }: Caller,
): Promise<boolean> {
  const gate = new Gate(scope.clearance);
  const wordsOf = async ({ text }: SpokenInput) => ownWords(await channel.plain(gate.admit(text) ?? ''));
  // "1", or `separate`, stands for the message that asked.
  const asked = askedBy(store, work, input).filter(({ author }) => author === input.author);
  const isEarlier = (other: Input) =>
    wantsTurn(other) &&
    other.author === input.author &&
    isReadable(other, scope.clearance) &&
    ![input, ...asked].some(({ id }) => id === other.id);
  const earlier = inputsWhere(store, work, isEarlier, { from: input.id, limit: EARLIER_MESSAGES })
    .filter(wantsTurn)
    .toReversed();
  const text = (await Promise.all(asked.map(wordsOf))).join('\n');
  const message = { text, sent: localTime(asked[0]?.at ?? input.at, scope.requester.timeZone) };
  const question = WHETHER_ASKED.question(await Promise.all(earlier.map(wordsOf)), message, changes);
  return (await provider.choose?.(question, WHETHER_ASKED.options, signal, onUsage))?.choice === WHETHER_ASKED.yes;
}

/** For a draft written beside a change that has not been made. In doubt it claims that it has. */
export async function claimsSuccess(provider: Provider, draft: string, { signal, onUsage }: Caller): Promise<boolean> {
  const chosen = await provider.choose?.(WHETHER_CLAIMED.question(draft), WHETHER_CLAIMED.options, signal, onUsage);
  return chosen?.choice !== WHETHER_CLAIMED.no;
}
