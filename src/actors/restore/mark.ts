import { unlessDamaged } from '../../errors.js';
import { pendingInputs } from '../../machines/work-protocol.js';
import type { Tables } from '../../persistence/store.js';
import { lapse } from '../actions/proposals.js';

/** Makes a backup's rows fit to run on. Returns how many proposals it has expired. */
export function markRestored(tables: Tables, times: { at: number; backupAt: number }): number {
  const writes: string[] = [];
  let expired = 0;
  for (const work of tables.unfinished.listIntact([])) {
    // A damaged Work is set aside at the start, and does nothing.
    const context = unlessDamaged(() => tables.works.get([work]))?.context;
    if (!context) continue;
    const underWay = context.effects.flatMap((key) => tables.effects.listIntact([work, context.input ?? '', key]));
    writes.push(...underWay.filter(({ write }) => write).map(({ key }) => key));

    const open = tables.proposals.listIntact([work]).filter(({ closed }) => !closed);
    for (const proposal of open) {
      tables.proposals.put([work, proposal.id], { ...proposal, expiresAt: times.at });
      tables.lapses.remove([proposal.expiresAt, work, proposal.id]);
      lapse(tables, { work, proposal: proposal.id }, 'restored', times.at);
    }
    expired += open.length;
    // An approval that was still waiting for its turn may have had it since.
    for (const input of pendingInputs(context).flatMap((id) => tables.inputs.listIntact([work, id])))
      if (input.kind === 'review' && input.as !== 'rejected' && open.some(({ id }) => id === input.proposal))
        tables.inputs.put([work, input.id], { ...input, as: 'restored' });
  }
  tables.restores.put(['latest'], { ...times, writes, isUnused: true });
  return expired;
}
