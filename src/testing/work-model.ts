import { WorkActor } from '../actors/work-actor.js';
import { isAtRest, type Move } from '../machines/work-protocol.js';
import type { workMachine } from '../machines/work.js';
import { ANSWER_RULES } from './answer-rules.js';
import { MERGE_REQUESTS, MERGE_RULES } from './merge-rules.js';
import { TASK_REQUESTS, TASK_RULES } from './task-rules.js';
import { effectOf, type Rule, type World } from './world.js';

const RULES = { ...ANSWER_RULES, ...TASK_REQUESTS, ...MERGE_REQUESTS };

export type MoveName = keyof typeof RULES | keyof typeof TASK_RULES | keyof typeof MERGE_RULES;

/** What happens when nothing goes wrong. At most one of them is possible at a time. */
const CALM: readonly MoveName[] = [
  'claim',
  'due',
  'rebuild',
  'give_up',
  'model_answers',
  'model_changes_task',
  'close_proposal',
  'post',
  'write',
  'read',
  'read_list',
  'approve',
  'reply_before_merge',
  'merge',
];

export interface PathStep {
  move: MoveName;
  /** The transitions that it takes. A restart may take none. */
  via: Move['via'];
  /** Steps of one way test the same thing, so one of them is enough. */
  way: string;
  /** The world after it. */
  world: World;
}

export function possibleMoves(world: World): MoveName[] {
  const rules = rulesOf(world);
  const isMove = (name: string): name is MoveName => name in rules;
  return Object.keys(rules)
    .filter(isMove)
    .filter((move) => rules[move]?.when(world));
}

/** Nothing, once all is done. */
export function calmAmong(moves: readonly MoveName[]): MoveName | undefined {
  return CALM.find((move) => moves.includes(move));
}

export function play(machine: typeof workMachine, before: World, move: MoveName): PathStep {
  const { turnsTo, event, handsOver, also = [] } = rulesOf(before)[move] ?? {};
  const world = { ...before, ...turnsTo?.(before) };
  const own = event && new WorkActor(world.snapshot, machine).step(event(world));
  const inputs = handsOver?.(world).map((input) => ({ type: 'input', input }) as const);
  const partner = inputs && new WorkActor(world.earlier, machine).step(...inputs);
  const next = also.reduce<World>((so, change) => ({ ...so, ...change(so) }), world);
  const via = [own, partner].flatMap((one) => one?.moves ?? []).flatMap((one) => one.via);
  const way = JSON.stringify([move, via, world.errand && [world.errand, effectOf(world), world.landed]]);
  const step = partner ?? own;
  if (!step) return { move, via, way, world: next };
  const { snapshot } = step;
  const order = isAtRest(snapshot.value) ? undefined : (step.order ?? world.order);
  return { move, via, way, world: { ...next, snapshot, order } };
}

function rulesOf({ errand, hasTwoThreads }: World): Partial<Record<MoveName, Rule>> {
  return errand ? TASK_RULES : hasTwoThreads ? MERGE_RULES : RULES;
}
