import { z } from 'zod';
import { isAtRest, WorkSnapshot, type WorkEvent, type WorkOrder } from '../../machines/work-protocol.js';
import { workMachine } from '../../machines/work.js';
import { journal } from '../../persistence/journal.js';
import { noteMoves } from '../alerts/doubts.js';
import type { Runner } from '../job.js';
import { ChartActor } from './chart-actor.js';
import type { Species } from './species.js';

const SNAPSHOT = z.compile(WorkSnapshot);

export class WorkActor extends ChartActor<WorkSnapshot, WorkEvent, WorkOrder> {
  constructor(stored?: WorkSnapshot, machine = workMachine) {
    super(machine, SNAPSHOT, stored);
  }
}

interface WorkHooks {
  runner: Runner;
  concurrentTurns: number;
  /** Told of each committed snapshot. */
  onSnapshot?: (work: string, snapshot: WorkSnapshot) => void;
  onSetAside?: (work: string) => void;
}

/** How the supervisor hosts Works. Any ID that no other species owns is a Work's. */
export function works(hooks: WorkHooks): Species<WorkSnapshot, WorkEvent, WorkOrder> {
  return {
    concurrency: hooks.concurrentTurns,
    owns: () => true,
    unfinished: ({ unfinished }) => unfinished.list([]),
    load: (store, work) => store.works.get([work]),
    actor: (stored) => new WorkActor(stored),
    isAtRest: ({ value }) => isAtRest(value),
    claims: ({ context }) => context.claims,
    save(tables, work, { snapshot, moves }, now, checks) {
      tables.works.put([work], snapshot);
      noteMoves(tables, work, moves, now);
      journal(tables, work, now, moves, checks);
      if (snapshot.value === 'idle' || snapshot.value === 'merged') tables.unfinished.remove([work]);
      else if (!tables.unfinished.has([work])) tables.unfinished.put([work], work);
    },
    run(order, work, { context }, { signal, checks }) {
      if (context.input === null) throw new Error('An order was given with no input');
      return hooks.runner(order, { work, input: context.input, context, signal, checks });
    },
    committed: (work, snapshot) => hooks.onSnapshot?.(work, snapshot),
    setAside: (work) => hooks.onSetAside?.(work),
  };
}
