import { GoalActor } from '../../actors/goals/goal-actor.js';
import { isClosed } from '../../machines/goal-protocol.js';
import { goalMachine } from '../../machines/goal.js';
import { movesOf, PathFinder, type Path, type Step } from '../paths.js';
import { GOAL_RULES, type GoalMove, type GoalRule, type GoalWorld } from './rules.js';

export type GoalPath = Path<'goal', GoalMove, GoalWorld>;
export type GoalStep = Step<GoalMove, GoalWorld>;

/** Paths that take every transition of the goal chart, each followed by its twin. Throws if one is missed. */
export function goalPaths(machine = goalMachine): GoalPath[] {
  return new PathFinder<'goal', GoalMove, GoalWorld>({
    chart: 'goal',
    machine,
    start: {},
    restart: 'restart',
    calm: ['deliver', 'answer', 'due', 'claim', 'give_up', 'request_is_missed', 'worker_finishes', 'worker_stops'],
    possibleMoves: (world) => movesOf<GoalMove, GoalWorld>(GOAL_RULES, world),
    play: (world, move) => play(machine, world, move),
    kindOf: ({ snapshot, order, report, outsider, deleted }) => [
      [snapshot?.value, snapshot?.context.runs, snapshot?.context.stalls, order?.type === 'wait' ? 'wait' : order],
      [Boolean(report), outsider, deleted],
    ],
  }).paths();
}

function play(machine: typeof goalMachine, world: GoalWorld, move: GoalMove): GoalStep {
  const { event, also }: GoalRule = GOAL_RULES[move];
  const step = event && new GoalActor(world.snapshot, machine).step(event(world));
  const via = step?.moves.flatMap((one) => one.via) ?? [];
  // With a second person in the room, a message reaches its goal by another route.
  const isInGroup = Boolean(world.outsider) && ['amend', 'answer', 'cancel'].includes(move);
  const way = JSON.stringify([move, via, world.report ? world.snapshot?.value : '', isInGroup]);
  const snapshot = step?.snapshot ?? world.snapshot;
  const order = snapshot && isClosed(snapshot.value) ? undefined : (step?.order ?? world.order);
  return { move, via, way, world: { ...world, ...also, snapshot, order } };
}
