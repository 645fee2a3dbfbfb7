import { fromTransition } from 'xstate';
import { adjacencyMapToArray, getAdjacencyMap } from 'xstate/graph';
import { outlineOf } from '../machines/outline.js';
import { PATIENCE_MS, workMachine } from '../machines/work.js';
import { calmAmong, play, possibleMoves, type MoveName, type PathStep } from './moves.js';
import { START, type World } from './world.js';

type Machine = typeof workMachine;
type Steps = readonly PathStep[];

/** The graph is far smaller. This ends a traversal that some growing counter has made endless. */
const TRAVERSAL_LIMIT = 100_000;
/** Calm moves, at most, to get back to where a path was, or to come to rest. */
const DETOUR_LIMIT = 30;

/** From a first message to rest, with no proposal left open. */
export interface WorkPath {
  title: string;
  steps: Steps;
}

/**
 * Paths that together take every transition of the Work chart, in each way that it can come about. Each is followed
 * by its twin, with a restart after every step. Throws if the chart has a transition that none of them takes.
 */
export function workPaths(machine: Machine = workMachine): WorkPath[] {
  const paths: WorkPath[] = [];
  const covered = new Set<string>();
  for (const start of shortestWalks(machine)) {
    const last = start.at(-1);
    if (!last || covered.has(last.way)) continue;
    const steps = toRest(machine, start);
    for (const step of steps) covered.add(step.way);
    const title = start.map(({ move }) => move).join(', ');
    paths.push(
      { title, steps },
      { title: `${title} (restarted after every step)`, steps: withRestarts(machine, steps) },
    );
  }
  const taken = new Set(paths.flatMap(({ steps }) => steps.flatMap(({ via }) => via)));
  const missed = outlineOf(machine).transitions.flatMap(({ id }) => (taken.has(id) ? [] : id));
  if (missed.length > 0) throw new Error(`No path takes these transitions: ${missed.join(', ')}`);
  return paths;
}

/** For each edge of the model's graph, the shortest walk that ends with it. Shorter ones come first. */
function shortestWalks(machine: Machine): Steps[] {
  // The traversal is breadth first, and keeps the first state of each kind, so a state can carry its own walk.
  const model = fromTransition((steps: Steps, { type }: { type: MoveName }) => extended(machine, steps, type), []);
  const graph = getAdjacencyMap(model, {
    events: ({ context }) => possibleMoves(worldAfter(context)).map((type) => ({ type })),
    serializeState: ({ context }) => kindOf(worldAfter(context)),
    limit: TRAVERSAL_LIMIT,
  });
  return adjacencyMapToArray(graph).map(({ nextState }) => nextState.context);
}

/** All that a guard or a rule can tell apart. Counters that only grow are left out. */
function kindOf(world: World): string {
  const { snapshot, order, said, landed, outsider, posts, writes, errand, claimed, approved } = world;
  const { attempt: _, waits: __, stalledMs = 0, ...context } = snapshot?.context ?? {};
  return JSON.stringify([
    snapshot?.value,
    context,
    stalledMs >= PATIENCE_MS,
    order,
    said,
    landed,
    outsider,
    order ?? posts[0],
    [errand, writes, Boolean(claimed), approved],
    [world.hasTwoThreads, Boolean(world.earlier)],
  ]);
}

/**
 * A restart is an event like any other, and sends the Work elsewhere: a turn is claimed again, a post is looked for.
 * So each move is preceded by the detour back to where it can be made, and is dropped if there is none.
 */
function withRestarts(machine: Machine, plain: Steps): Steps {
  let steps: Steps = [];
  for (const [index, { move }] of plain.entries()) {
    const ready = calmUntil(machine, steps, (moves) => moves.includes(move), plain[index - 1]?.move);
    if (ready) steps = extended(machine, extended(machine, ready, move), 'restart');
  }
  return toRest(machine, steps);
}

function toRest(machine: Machine, start: Steps): Steps {
  const steps = calmUntil(machine, start, (moves) => !calmAmong(moves));
  if (!steps) throw new Error(`The Work never comes to rest after: ${start.map(({ move }) => move).join(', ')}`);
  return steps;
}

/** Goes on with no new fault, except that `undone`, which a restart may have undone, is made again when it can be. */
function calmUntil(
  machine: Machine,
  start: Steps,
  isThere: (moves: MoveName[]) => boolean,
  undone?: MoveName,
): Steps | undefined {
  for (let steps = start; steps.length <= start.length + DETOUR_LIMIT;) {
    const moves = possibleMoves(worldAfter(steps));
    if (isThere(moves)) return steps;
    const calm = calmAmong(moves);
    if (!calm) break;
    steps = extended(machine, steps, undone && undone !== 'restart' && moves.includes(undone) ? undone : calm);
  }
  return undefined;
}

function extended(machine: Machine, steps: Steps, move: MoveName): Steps {
  return [...steps, play(machine, worldAfter(steps), move)];
}

function worldAfter(steps: Steps): World {
  return steps.at(-1)?.world ?? START;
}
