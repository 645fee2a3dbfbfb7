import type { SpokenInput, TurnInput } from '../../persistence/input-records.js';
import type { Settled } from '../../tools/preparation.js';
import type { Plan } from '../actions/planner.js';
import type { Run } from '../errands/errand.js';

/** Settles what the turn's tools have left to be kept, and adds it to the plan for its changes, if it has any. */
export async function withSequels(
  run: Run<SpokenInput & TurnInput>,
  plan: Plan | undefined,
  draft: string | undefined,
  signal: AbortSignal,
): Promise<Plan> {
  const all: Settled[] = plan ? [plan] : [];
  for (const sequel of run.notes.changes.sequels.values()) all.push(await sequel.settle(run, draft, signal));
  return {
    effects: all.flatMap(({ effects = [] }) => effects),
    proposals: plan?.proposals ?? run.job.context.proposals,
    withholdsDraft: all.some(({ withholdsDraft }) => withholdsDraft),
    writes: (tables) => all.forEach(({ writes }) => writes?.(tables)),
    amend: (answer) => all.reduce((so, { amend }) => amend?.(so) ?? so, answer),
  };
}
