// Each job's model calls are charged to whoever it works for.
import { linkOf } from '../../persistence/links.js';
import type { ReadTables } from '../../persistence/store.js';
import type { GoalJob } from '../goals/goal-actor.js';
import type { Caller, Job } from '../job.js';
import type { Spending } from './holds.js';
import type { Payer } from './meter.js';

export function payerOfTurn(store: ReadTables, { work, input: id, context }: Job): Payer | undefined {
  const input = store.inputs.require([work, id]);
  return 'author' in input ? { work, turn: context.attempt, person: input.author } : undefined;
}

export function payerOfRun(store: ReadTables, { goal, context }: GoalJob): Payer {
  const { thread, requester: person } = store.goals.require([goal]);
  return { work: linkOf(store, thread).work, goal, turn: context.attempt, person };
}

/** The counts are saved as the job ends. Its result does not wait for that, and shares the sync. */
export function charged<J extends Caller, Ending>(
  spending: Spending | undefined,
  payer: Payer | undefined,
  job: J,
  runner: { run(job: J): Promise<Ending> },
): Promise<Ending> {
  if (!spending) return runner.run(job);
  const { meter } = spending;
  return runner.run({ ...job, onUsage: meter.counterFor(payer) }).finally(() => void meter.flush());
}
