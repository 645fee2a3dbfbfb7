// The rows of a delivery whose outcome is unknown. Each is written in the commit of the move that it tells of.
import { isAtRest, type Move } from '../../machines/work-protocol.js';
import type { Settled } from '../../persistence/effect-records.js';
import type { Doubt } from '../../persistence/operations-records.js';
import type { ReadTables, Tables } from '../../persistence/store.js';
import { digest } from '../../text.js';

/** How long one that has ended can still be settled. */
export const DOUBT_KEPT_MS = 7 * 24 * 3_600_000;

export function openDoubtOf({ doubts }: ReadTables, work: string): Doubt | undefined {
  return doubts.listIntact([work]).find(({ stage }) => stage === 'open');
}

/** Those that wait for the owner's word, with the ones that hold up a thread first. */
export function unsettled(store: ReadTables, now: number): Doubt[] {
  return store.doubts
    .listIntact([])
    .filter(({ stage, since, verdict }) => !verdict && (stage === 'open' || now - since < DOUBT_KEPT_MS))
    .filter(({ work, input, key }) => store.effects.has([work, input, key]))
    .toSorted((a, b) => Number(b.stage === 'open') - Number(a.stage === 'open') || a.since - b.since);
}

/** Notes what a Work's moves say about being stuck. Their receipts must be written already. */
export function noteMoves(tables: Tables, work: string, moves: readonly Move[], now: number): void {
  for (const move of moves) {
    noteSnag(tables, work, move, now);
    noteDoubts(tables, work, move, now);
  }
}

/** Takes the owner's word. One that has ended needs no more than its receipt put right. */
export function recordVerdict(tables: Tables, doubt: Doubt, verdict: Settled): void {
  if (doubt.stage === 'ended') close(tables, { ...doubt, verdict });
  else tables.doubts.put([doubt.work, doubt.id], { ...doubt, verdict });
}

function noteSnag({ snags }: Tables, work: string, { event, before, after }: Move, now: number): void {
  const [was, is] = [before.context, after.context];
  // A draft that is held and made again has got no further.
  const hasMovedOn = was.input !== is.input || (was.effects[0] !== is.effects[0] && event.type !== 'scope_rebuilt');
  const isRetrying = is.waiting !== null || after.value === 'uncertain_delivery' || event.type === 'recover';
  if (hasMovedOn || isAtRest(after.value)) snags.remove([work]);
  else if (isRetrying && !snags.has([work])) snags.put([work], now);
}

function noteDoubts(tables: Tables, work: string, { before, after }: Move, now: number): void {
  const { input, effects } = before.context;
  const [key] = effects;
  if (input === null) return;
  const isUncertain = after.value === 'uncertain_delivery';
  const isOver = after.context.input !== input;
  const receipt = key !== undefined && !after.context.effects.includes(key) && tables.receipts.has([work, input, key]);
  if (!isUncertain && before.value !== 'uncertain_delivery' && !receipt && !isOver) return;

  const doubts = tables.doubts.listIntact([work]).filter(({ stage }) => stage !== 'ended');
  const open = doubts.find(({ stage }) => stage === 'open');
  const id = `d${digest(`${work} ${key} ${after.context.attempt}`).slice(0, 8)}`;
  const fresh: Doubt = { id, work, input, key: key ?? '', since: now, stage: 'open' };
  if (isUncertain) return open ? undefined : tables.doubts.put([work, id], fresh);

  const isUnknown = receipt && tables.receipts.getIntact([work, input, key])?.outcome === 'unknown';
  // The latest verdict is the one that stays on the receipt.
  for (const doubt of doubts.toSorted((a, b) => Number(a === open) - Number(b === open))) {
    if (receipt && doubt.key === key) close(tables, doubt);
    else if (isOver || !doubt.verdict) tables.doubts.remove([work, doubt.id]);
    else tables.doubts.put([work, doubt.id], { ...doubt, stage: 'resent' });
  }
  if (!isUnknown) return;
  const ended = open && !open.verdict ? open : fresh;
  tables.doubts.put([work, ended.id], { ...ended, stage: 'ended' });
}

/** Puts its verdict, if it has one, on its receipt. What a read of the service showed stays as it is. */
function close({ doubts, receipts }: Tables, { id, work, input, key, stage, verdict }: Doubt): void {
  doubts.remove([work, id]);
  const receipt = receipts.getIntact([work, input, key]);
  if (!receipt || !verdict || (stage === 'open' && receipt.reconciled)) return;
  const isSent = verdict.as === 'sent';
  const { write } = receipt;
  receipts.put([work, input, key], {
    ...receipt,
    settled: verdict,
    ...(verdict.as !== 'again' && {
      outcome: isSent ? 'sent' : 'dropped',
      reason: undefined,
      write: write && { ...write, result: isSent ? 'done' : 'unreachable' },
    }),
  });
}
