// Each job's model calls are charged to whoever it works for.
import { linkOf } from '../../persistence/links.js';
import type { ReadTables } from '../../persistence/store.js';
import type { GoalJob } from '../goals/goal-actor.js';
import type { Job } from '../job.js';
import type { Spending } from './holds.js';

interface PayerParts {
  store: ReadTables;
  spending?: Spending;
}

export function chargedTurn({ store, spending }: PayerParts, job: Job): Job {
  const { work, context } = job;
  const input = store.inputs.require([work, job.input]);
  if (!spending || !('author' in input)) return job;
  return { ...job, onUsage: spending.meter.counterFor({ work, turn: context.attempt, person: input.author }) };
}

export function chargedRun({ store, spending }: PayerParts, job: GoalJob): GoalJob {
  const { goal, context } = job;
  const { thread, requester: person } = store.goals.require([goal]);
  const { work } = linkOf(store, thread);
  return { ...job, onUsage: spending?.meter.counterFor({ work, goal, turn: context.attempt, person }) };
}
