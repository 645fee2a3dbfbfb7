import { WorkActor } from '../actors/hosting/work-actor.js';
import { isAtRest } from '../machines/work-protocol.js';
import { PATIENCE_MS, workMachine } from '../machines/work.js';
import { ANSWER_RULES } from './answer-rules.js';
import { MERGE_REQUESTS, MERGE_RULES } from './merge-rules.js';
import { movesOf, PathFinder, type Path, type Step } from './paths.js';
import { TASK_REQUESTS, TASK_RULES } from './task-rules.js';
import { effectOf, START, type Rule, type World } from './world.js';

const RULES = { ...ANSWER_RULES, ...TASK_REQUESTS, ...MERGE_REQUESTS };

export type MoveName = keyof typeof RULES | keyof typeof TASK_RULES | keyof typeof MERGE_RULES;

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

export type PathStep = Step<MoveName, World>;
/** It ends with no proposal left open. */
export type WorkPath = Path<'Work', MoveName, World>;

/** Paths that take every transition of the Work chart, each followed by its twin. Throws if one is missed. */
export function workPaths(machine = workMachine): WorkPath[] {
  return new PathFinder<'Work', MoveName, World>({
    chart: 'Work',
    machine,
    start: START,
    restart: 'restart',
    calm: CALM,
    possibleMoves: (world) => movesOf(rulesOf(world), world),
    play: (world, move) => play(machine, world, move),
    kindOf,
  }).paths();
}

function kindOf(world: World): unknown {
  const { snapshot, order, said, landed, outsider, posts, writes, errand, claimed, approved } = world;
  const { attempt: _, waits: __, stalledMs = 0, ...context } = snapshot?.context ?? {};
  return [
    [snapshot?.value, context, stalledMs >= PATIENCE_MS, order],
    [said, landed, outsider, order ?? posts[0]],
    [errand, writes, Boolean(claimed), approved],
    [world.hasTwoThreads, Boolean(world.earlier)],
  ];
}

function play(machine: typeof workMachine, before: World, move: MoveName): PathStep {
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
