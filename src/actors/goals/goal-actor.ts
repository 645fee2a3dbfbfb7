import {
  GoalSnapshot,
  isClosed,
  type GoalContext,
  type GoalEvent,
  type GoalOrder,
  type GoalResult,
} from '../../machines/goal-protocol.js';
import { goalMachine } from '../../machines/goal.js';
import { journalGoal } from '../../persistence/journal.js';
import { ChartActor } from '../hosting/chart-actor.js';
import type { Species } from '../hosting/species.js';
import type { Ending, Job } from '../job.js';

export class GoalActor extends ChartActor<GoalSnapshot, GoalEvent, GoalOrder> {
  constructor(stored?: GoalSnapshot, machine = goalMachine) {
    super(machine, GoalSnapshot, stored);
  }
}

export interface GoalJob extends Pick<Job, 'signal' | 'checks' | 'onUsage'> {
  goal: string;
  context: GoalContext;
}

export type GoalRunner = (
  order: Exclude<GoalOrder, { type: 'wait' | 'request_turn' }>,
  job: GoalJob,
) => Promise<Ending<GoalResult>>;

export function isGoal(id: string): boolean {
  return id.startsWith('g');
}

/** How the supervisor hosts goals. The trunk's pointer moves in the commit that opens or closes one. */
export function goals(
  concurrency: number,
  runner: GoalRunner,
  setAside: (goal: string) => void,
): Species<GoalSnapshot, GoalEvent, GoalOrder> {
  return {
    concurrency,
    setAside,
    owns: isGoal,
    unfinished: ({ openGoals }) => openGoals.list([]),
    load: (store, id) => store.goalStates.get([id]),
    actor: (stored) => new GoalActor(stored),
    isAtRest: ({ value }) => isClosed(value),
    run: (order, goal, { context }, job) => runner(order, { ...job, goal, context }),
    claims: ({ context }) => context.runs,
    save(tables, id, { snapshot, moves }, now, checks) {
      tables.goalStates.put([id], snapshot);
      journalGoal(tables, id, now, moves, checks);
      const isOpen = !isClosed(snapshot.value);
      if (isOpen === tables.openGoals.has([id])) return;
      const goal = tables.goals.require([id]);
      const trunk: [string, string] = [goal.thread.conversation, goal.trunk];
      tables.goals.put([id], { ...goal, closedAt: isOpen ? undefined : now });
      if (isOpen) {
        tables.openGoals.put([id], id);
        tables.trunks.put(trunk, id);
      } else {
        tables.openGoals.remove([id]);
        if (tables.trunks.get(trunk) === id) tables.trunks.remove(trunk);
      }
    },
  };
}
