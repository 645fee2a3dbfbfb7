// The rows of a repair item. Each change is made in the commit of whatever caused it.
import { unlessDamaged } from '../../errors.js';
import type { WriteReceipt } from '../../persistence/action-records.js';
import type { Effect } from '../../persistence/effect-records.js';
import type { Input } from '../../persistence/input-records.js';
import { REPAIR_SHELVES, shelve, type Repair } from '../../persistence/repair-records.js';
import type { Tables } from '../../persistence/store.js';
import { digest } from '../../text.js';
import type { Cause } from '../delivery/effects.js';
import type { Job } from '../job.js';
import { isPrivatePart } from '../turn/private-parts.js';

/** The mechanism failed. After any other result it did as it should, whatever the task or the tool did. */
const FAILED: readonly WriteReceipt['result'][] = ['refused', 'unreachable', 'unknown'];

/** The same failure always gets the same ID, however often it is met. */
export function repairId(...failure: string[]): string {
  return `r${digest(JSON.stringify(failure))}`;
}

/** Puts an item on record, unless it is already. `Repairs` files it from there. */
export function openRepair(tables: Tables, repair: Repair): void {
  const { id, at, works } = repair;
  if (tables.repairs.has([id])) return;
  tables.repairs.put([id], { ...repair, ...(works.some(isPrivatePart) && { isPrivate: true }) });
  const { all, open, unfiled, of } = REPAIR_SHELVES;
  for (const shelf of [all, open, unfiled, ...works.map(of)]) shelve(tables, shelf, at, id);
}

export interface Undelivered {
  failure: 'failed_delivery' | 'failed_write';
  /** What it was for. A deleted message that had no reply under way has none. */
  cause?: Pick<Cause, 'destination' | 'requester'>;
  code?: string;
  at: number;
}

/** One item for an input, though the notices of its failure may fail too. A filing that fails only says so on its item. */
export function noteUndelivered(tables: Tables, job: Job, { failure, cause, code, at }: Undelivered): void {
  const { work } = job;
  const input = tables.inputs.require([work, job.input]);
  if (isFiling(input)) return endFiling(tables, input.about, { result: 'unreachable' }, at);
  if (!cause) return;
  openRepair(tables, {
    id: repairId('undelivered', work, input.id),
    at,
    failure,
    works: [work],
    where: cause.destination,
    person: cause.requester,
    sources: [],
    code,
  });
}

/** A write has ended. If it was an item's filing, that item says how. Any other that failed gets an item. */
export function noteWritten(
  tables: Tables,
  job: Job,
  effect: Effect,
  receipt: WriteReceipt,
  { code = receipt.result, at }: Pick<Undelivered, 'code' | 'at'>,
): void {
  const filed = effect.write?.repair;
  if (filed) endFiling(tables, filed, receipt, at);
  else if (FAILED.includes(receipt.result))
    noteUndelivered(tables, job, { failure: 'failed_write', cause: effect, code, at });
}

/** What came of taking an item to its List. */
export function endFiling({ repairs }: Tables, id: string, { result, item, problem }: WriteReceipt, at: number): void {
  const repair = unlessDamaged(() => repairs.get([id]));
  if (repair?.filing?.in !== 'list') return;
  repairs.put([id], { ...repair, filing: { ...repair.filing, ended: { result, item, problem, at } } });
}

export function markDealtWith({ repairs, shelves }: Tables, id: string, by: string, at: number): void {
  const repair = repairs.require([id]);
  repairs.put([id], { ...repair, dealtWith: repair.dealtWith ?? { by, at } });
  shelves.remove([REPAIR_SHELVES.open, repair.at, id]);
}

function isFiling(input: Input): input is Extract<Input, { kind: 'chore' }> {
  return input.kind === 'chore' && input.chore === 'repair';
}
