import { EffectEndings } from './delivery/effect-endings.js';
import { EffectRunner, type EffectParts } from './delivery/effect-runner.js';
import type { GoalRunner } from './goals/goal-actor.js';
import { Worker, type WorkerParts } from './goals/worker.js';
import type { Runner } from './job.js';
import type { Spending } from './spend/holds.js';
import { charged, payerOfRun, payerOfTurn } from './spend/payers.js';
import { TurnEndings } from './turn/turn-endings.js';
import { TurnRunner, type TurnParts } from './turn/turn-runner.js';

export type CrewParts = Omit<TurnParts, 'save'> & EffectParts & WorkerParts & { spending?: Spending };

/** Carries out the orders of the Works and goals of one channel. */
export interface Crew {
  run: Runner;
  runGoal: GoalRunner;
}

export function crewOf(parts: CrewParts): Crew {
  const { store, supervisor, spending } = parts;
  const turns = new TurnRunner({ ...parts, save: (work, writes) => supervisor.change(work, () => ({ writes })) });
  const effects = new EffectRunner(parts);
  const worker = new Worker(parts);
  return {
    async run(order, job) {
      switch (order.type) {
        case 'run_turn':
          return charged(spending, payerOfTurn(store, job), job, turns);
        case 'rebuild_scope':
          return new TurnEndings(parts).rebuildScope(job);
        case 'send':
          return effects.send(job);
        case 'find':
          return effects.find(job);
        case 'give_up':
          return new EffectEndings(parts).giveUp(job, order.reason);
      }
    },
    async runGoal(order, job) {
      switch (order.type) {
        case 'run_worker':
          return charged(spending, payerOfRun(store, job), job, worker);
        case 'stop_worker':
          // A goal's jobs run one at a time, so the worker has ended by now.
          return { result: { type: 'stopped' } };
        case 'give_up':
          return worker.giveUp(job, order.reason);
      }
    },
  };
}
