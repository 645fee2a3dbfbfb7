import type { Clock } from '../../clock.js';
import type { GiveUpReason } from '../../machines/work-protocol.js';
import type { Action, Request, WriteReceipt } from '../../persistence/action-records.js';
import type { Effect, Receipt } from '../../persistence/effect-records.js';
import type { ReadTables, Tables } from '../../persistence/store.js';
import { resultOf, WRITES } from '../../wording/actions.js';
import type { Channel } from '../channel.js';
import { deliver } from '../delivery/effects.js';
import { renderedPost } from '../delivery/rendered.js';
import type { Job, Outcome } from '../job.js';
import { noteWritten } from '../repairs/items.js';
import { retireSession } from '../turn/session.js';
import { supersede } from './proposals.js';
import { ingredientsOf, namesIn } from './rendering.js';
import { isAskedFor } from './write-checks.js';

export type WriteEffect = Effect & Required<Pick<Effect, 'write' | 'request'>>;

export interface ReportParts {
  store: ReadTables;
  channel: Channel;
  clock: Clock;
}

/** A write that has ended. */
interface Made {
  action: Action;
  receipt: WriteReceipt;
  request?: Request;
}

const OUTCOMES: Partial<Record<WriteReceipt['result'], Receipt['outcome']>> = {
  done: 'sent',
  differs: 'sent',
  tool_error: 'sent',
  refused: 'refused',
  conflict: 'unknown',
  unknown: 'unknown',
};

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
  const kept = rest.filter((next) => !dropped.includes(next));
  const report = isLast && isAskedFor(effect) ? await reportOf(channel, effect, all, dropped.length > 0) : [];

  const effects = [...report, ...kept, ...(gaveUp?.toOwner ?? [])];
  return deliver(gaveUp ? 'gave_up' : 'write_settled', work, effects, (tables) => {
    const [at, { key }, { target, approval }] = [clock.now(), effect, effect.write];
    const ending = { outcome: OUTCOMES[write.result] ?? 'dropped', reason: gaveUp?.reason, reconciled, write };
    tables.receipts.put([work, input, key], { key, input, at, ...ending });
    tables.claims.remove([target, key]);
    noteWritten(tables, job, effect, write, { code: gaveUp?.reason, at });
    if (!approval && (write.result === 'done' || write.result === 'differs')) supersede(tables, target, at);
    dropReply(tables, job, dropped, at);
  });
}

async function reportOf(channel: Channel, last: WriteEffect, all: Made[], isReplyDropped: boolean): Promise<Effect[]> {
  const { input, requester, askedAt, destination, write } = last;
  const approver = write.approval?.by ?? requester;
  const actions = all.map(({ action }) => action);
  const readBack = all.map(({ receipt }) => receipt.readBack);
  const nameOf = await namesIn(channel, [approver], actions, readBack);
  const lines = all.map(({ action, receipt }) => resultOf(action, receipt, nameOf));
  const lead = approver === requester ? [] : [WRITES.approvedBy(nameOf(approver))];
  const markdown = [...lead, ...lines, ...(isReplyDropped ? [WRITES.restLeftOut] : [])].join('\n');
  const fallback = WRITES.withoutDetails(all.filter(({ receipt }) => isAsAsked(receipt)).length, all.length);
  const request = all.find((one) => one.request?.turn !== undefined)?.request ?? last.request;
  // Whoever asked has probably moved on since.
  const mention = approver === requester ? [] : [requester];
  const cause = { input, destination, requester, askedAt, request };
  return renderedPost(channel, cause, 'report', ingredientsOf(actions), { mention, markdown, fallback });
}

function dropReply(tables: Tables, { work, input }: Job, parts: readonly Effect[], at: number): void {
  for (const { key } of parts)
    tables.receipts.put([work, input, key], { key, input, at, outcome: 'dropped', reason: 'write_failed' });
  const turn = parts[0]?.turn;
  if (turn !== undefined) retireSession(tables, work, tables.turns.require([work, turn]).session, 'answer_not_posted');
}
