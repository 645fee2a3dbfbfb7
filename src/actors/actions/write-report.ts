import type { Clock } from '../../clock.js';
import type { GiveUpReason } from '../../machines/work-protocol.js';
import type { WriteReceipt } from '../../persistence/action-records.js';
import type { Effect, Receipt } from '../../persistence/records.js';
import type { ReadTables } from '../../persistence/store.js';
import { resultOf, WRITES } from '../../wording/actions.js';
import type { Channel } from '../channel.js';
import { deliver } from '../effects.js';
import type { Job, Outcome } from '../job.js';
import { endFiling, noteUndelivered } from '../repairs/items.js';
import { retireSession } from '../session.js';
import { supersede } from './proposals.js';
import { ingredientsOf, namesIn, renderedPost } from './rendering.js';

export type WriteEffect = Effect & Required<Pick<Effect, 'write' | 'request'>>;

export interface ReportParts {
  store: ReadTables;
  channel: Channel;
  clock: Clock;
}

const OUTCOMES: Partial<Record<WriteReceipt['result'], Receipt['outcome']>> = {
  done: 'sent',
  differs: 'sent',
  tool_error: 'sent',
  refused: 'refused',
  conflict: 'unknown',
  unknown: 'unknown',
};

/** The mechanism failed. After any other result it did as it should, whatever the task or the tool did. */
const FAILED: readonly WriteReceipt['result'][] = ['refused', 'unreachable', 'unknown'];

function isAsAsked({ result, lacks }: WriteReceipt): boolean {
  return result === 'done' || (result === 'already' && !lacks);
}

/**
 * Gives a write its receipt. After an input's last one, the report is written from the receipts, and goes first.
 * The model drafted its reply before any write, so if one has failed, that reply is dropped.
 */
export async function endWrite(
  parts: ReportParts,
  job: Job,
  effect: WriteEffect,
  write: WriteReceipt,
  { reconciled, gaveUp }: { reconciled?: boolean; gaveUp?: { reason: GiveUpReason; toOwner: Effect[] } } = {},
): Promise<Outcome> {
  const { store, channel, clock } = parts;
  const { work, input, context } = job;
  const rest = context.effects.slice(1).map((key) => store.effects.require([work, input, key]));
  const all = store.effects.list([work, input]).flatMap(({ key, request, write: asked }) => {
    const receipt = key === effect.key ? write : store.receipts.get([work, input, key])?.write;
    return asked && receipt ? [{ action: asked.action, receipt, request }] : [];
  });
  const isLast = !rest.some((next) => next.write);
  const hasFailed = isLast && !all.every(({ receipt }) => isAsAsked(receipt));
  const dropped = rest.filter(({ turn }) => hasFailed && turn !== undefined);

  async function report(): Promise<Effect[]> {
    const { requester, askedAt, destination } = effect;
    const approver = effect.write.approval?.by ?? requester;
    const actions = all.map(({ action }) => action);
    const nameOf = await namesIn(
      channel,
      [approver],
      actions,
      all.map(({ receipt }) => receipt.readBack),
    );
    const lines = all.map(({ action, receipt }) => resultOf(action, receipt, nameOf));
    const lead = approver === requester ? [] : [WRITES.approvedBy(nameOf(approver))];
    const markdown = [...lead, ...lines, ...(dropped.length > 0 ? [WRITES.restLeftOut] : [])].join('\n');
    const fallback = WRITES.withoutDetails(all.filter(({ receipt }) => isAsAsked(receipt)).length, all.length);
    const request = all.find((one) => one.request?.turn !== undefined)?.request ?? effect.request;
    // Whoever asked has probably moved on since.
    const mention = approver === requester ? [] : [requester];
    const cause = { input, destination, requester, askedAt, request };
    return renderedPost(channel, cause, 'report', ingredientsOf(actions), { mention, markdown, fallback });
  }

  const kept = rest.filter((next) => !dropped.includes(next));
  const { repair } = effect.write;
  const effects = [...(isLast && !repair ? await report() : []), ...kept, ...(gaveUp?.toOwner ?? [])];
  return deliver(gaveUp ? 'gave_up' : 'write_settled', work, effects, (tables) => {
    const [at, { key }] = [clock.now(), effect];
    const ending = { outcome: OUTCOMES[write.result] ?? 'dropped', reason: gaveUp?.reason, reconciled, write };
    tables.receipts.put([work, input, key], { key, input, at, ...ending });
    const { target, approval } = effect.write;
    tables.claims.remove([target, key]);
    if (repair) endFiling(tables, repair, write, at);
    else if (FAILED.includes(write.result))
      noteUndelivered(tables, job, {
        failure: 'failed_write',
        cause: effect,
        code: gaveUp?.reason ?? write.result,
        at,
      });
    if (!approval && (write.result === 'done' || write.result === 'differs')) supersede(tables, target, at);
    for (const part of dropped)
      tables.receipts.put([work, input, part.key], {
        key: part.key,
        input,
        at,
        outcome: 'dropped',
        reason: 'write_failed',
      });
    const turn = dropped[0]?.turn;
    if (turn !== undefined)
      retireSession(tables, work, tables.turns.require([work, turn]).session, 'answer_not_posted');
  });
}
