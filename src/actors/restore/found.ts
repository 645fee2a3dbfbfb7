// What becomes of an input whose answer is found in the service, though the store has no record of it.
import { Gate } from '../../access/gate.js';
import type { SpokenInput } from '../../persistence/input-records.js';
import type { Writes } from '../../persistence/store.js';
import { digest, withoutMention } from '../../text.js';
import { RESTORED } from '../../wording/backups.js';
import { close } from '../actions/proposals.js';
import type { Trace } from '../channel.js';
import { causeOf, deliver, deliverPlan, noticeEffect, noticeText, type Cause } from '../delivery/effects.js';
import type { Feature, FeatureParts } from '../feature.js';
import type { Job, Outcome } from '../job.js';
import { memoryCommandIn } from '../memory/command-words.js';
import { eraseQuotes } from '../routing/receipts.js';
import { audienceUnreadable } from '../scope/scope.js';
import { endOf } from './cancellations.js';
import {
  approvalOf,
  cardsOf,
  closingOf,
  FOUND,
  isMessage,
  more,
  occasionsOf,
  promise,
  type Pending,
} from './occasions.js';

const REASON = 'answered_before_restore';
const NOTICE = 'restored';

export interface FoundParts extends Pick<
  FeatureParts,
  'store' | 'channel' | 'scopes' | 'clock' | 'log' | 'assistantName' | 'settleMs'
> {
  features: () => readonly Feature[];
}

export async function wordsOf({ channel, assistantName }: FoundParts, input: Pending): Promise<string> {
  if (!isMessage(input)) return '';
  return withoutMention(await channel.plain(new Gate(input.text.labels).admit(input.text) ?? ''), assistantName);
}

/** The names that say more of an answer than that there was one. */
export function signsOf({ store }: FoundParts, work: string, input: Pending) {
  const [occasion = ''] = occasionsOf(store, work, input);
  return {
    more: more(occasion),
    promise: promise(occasion),
    jobEnded: endOf(`g${digest(input.id)}`),
    told: `${input.id}#${NOTICE}`,
  };
}

/** In place of a turn. Whoever was left with half an answer, or with a promise or an outcome that is lost, is told. */
export async function answeredAlready(
  parts: FoundParts,
  job: Job,
  input: Pending,
  answer: { posts: readonly Trace[]; last: Trace },
): Promise<Outcome> {
  const { channel, clock, assistantName } = parts;
  const { work, context } = job;
  const signs = signsOf(parts, work, input);
  const has = (name: string) => answer.posts.some(({ names }) => names.includes(name));
  const words = await wordsOf(parts, input);
  const memory = has(`${input.id}#memory`) ? memoryCommandIn(words, assistantName)?.name : undefined;

  // It names exactly what it takes away, so it can be obeyed again in any order.
  const undone =
    memory?.startsWith('forget') && isMessage(input) ? await obeyAgain(parts, job, input, words) : undefined;
  if (undone && 'result' in undone) return undone;
  const isLost = memory === 'remember' || (has(signs.promise) && !has(signs.jobEnded));
  const isUnreported = cardsOf(input).some((card) => has(approvalOf(card)) && !has(closingOf(card)));
  const lost = isUnreported ? RESTORED.outcomeLost : isLost && RESTORED.promiseLost;
  const told = lost || (answer.last.names.includes(signs.more) && RESTORED.cutShort);
  // An earlier restore may have said so.
  const notice = told && !has(signs.told) && noticeText(channel, { mention: [input.author], markdown: told });
  const effects = notice ? [noticeEffect(causeOf(input), NOTICE, notice)] : [];
  const proposals = context.proposals.filter((id) => input.kind !== 'review' || id !== input.proposal);
  const writes: Writes = (tables) => {
    undone?.writes(tables);
    // Its item is not in this store, and may have been forgotten since, so its words are not kept either.
    if ((memory === 'remember' || memory === 'forget_words') && isMessage(input)) {
      tables.inputs.put([work, input.id], { id: input.id, kind: 'deleted' });
      eraseQuotes(tables, input.destination);
    }
    receiptFor(parts, job, causeOf(input), answer.last)(tables);
    if (input.kind === 'review') close(tables, work, input.proposal, 'restored', clock.now());
  };
  return deliverPlan(work, { effects, proposals, writes });
}

/** In place of the effects that are still on record for it. */
export function sentAlready(parts: FoundParts, job: Job, cause: Cause, post: Trace): Outcome {
  const { work, input, context } = job;
  return deliver('write_settled', work, [], (tables) => {
    receiptFor(parts, job, cause, post)(tables);
    for (const key of context.effects) {
      const { write } = tables.effects.require([work, input, key]);
      if (write) tables.claims.remove([write.target, key]);
      const at = parts.clock.now();
      tables.receipts.put([work, input, key], { key, input, at, outcome: 'withdrawn', reason: REASON });
    }
  });
}

/** The post's own words are not taken in, since the labels of what it was made from are lost. */
function receiptFor(
  { channel, clock, log }: FoundParts,
  { work, input }: Job,
  cause: Cause,
  { message }: Trace,
): Writes {
  const effect = noticeEffect(cause, FOUND, noticeText(channel, { markdown: RESTORED.standIn }));
  const { key } = effect;
  log.info({ work }, 'It was answered before the restore, and is not answered again');
  return ({ effects, receipts }) => {
    effects.put([work, input, key], effect);
    const ending = { outcome: 'sent', message, reconciled: true, reason: REASON } as const;
    receipts.put([work, input, key], { key, input, at: clock.now(), ...ending });
  };
}

/** What a command changes in the store, without its reply. */
async function obeyAgain(
  { scopes, features }: FoundParts,
  job: Job,
  input: SpokenInput,
  words: string,
): Promise<Outcome | { writes: Writes } | undefined> {
  const scope = await scopes.readForTurn(input, job, []);
  if (!scope.ok) return audienceUnreadable(scope, job.context.waits);
  for (const feature of features()) {
    const outcome = await feature.command?.({ job, input, scope: scope.value }, words);
    if (!outcome) continue;
    const replies = 'effects' in outcome.result ? outcome.result.effects : [];
    return {
      writes(tables) {
        outcome.writes?.(tables);
        for (const key of replies) tables.effects.remove([job.work, input.id, key]);
      },
    };
  }
  return undefined;
}
