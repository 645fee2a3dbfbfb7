import { fromTransition, type AnyStateMachine } from 'xstate';
import { adjacencyMapToArray, getAdjacencyMap } from 'xstate/graph';
import { outlineOf } from '../machines/outline.js';

/** The graph is far smaller. This ends a traversal that some growing counter has made endless. */
const TRAVERSAL_LIMIT = 100_000;
/** Calm moves, at most, to get back to where a path was, or to come to rest. */
const DETOUR_LIMIT = 30;

export interface Step<Move, World> {
  move: Move;
  /** The transitions that it takes. A restart may take none. */
  via: string[];
  /** Steps of one way test the same thing, so one of them is enough. */
  way: string;
  /** The world after it. */
  world: World;
}

/** From a first message to rest. */
export interface Path<Chart, Move, World> {
  chart: Chart;
  title: string;
  steps: readonly Step<Move, World>[];
}

/** A real chart, and beside it the little of the outside world that decides what can happen next. */
export interface Model<Chart, Move, World> {
  chart: Chart;
  machine: AnyStateMachine;
  start: World;
  restart: Move;
  /** What happens when nothing goes wrong. The first that is possible is taken. */
  calm: readonly Move[];
  possibleMoves(world: World): Move[];
  play(world: World, move: Move): Step<Move, World>;
  /** All that a guard or a rule can tell apart. Counters that only grow are left out. */
  kindOf(world: World): unknown;
}

/** The names of the rules that apply. */
export function movesOf<Move extends string, World>(
  rules: Partial<Record<Move, { when: (world: World) => boolean }>>,
  world: World,
): Move[] {
  const isMove = (name: string): name is Move => name in rules;
  return Object.keys(rules)
    .filter(isMove)
    .filter((move) => rules[move]?.when(world));
}

export class PathFinder<Chart extends string, Move extends string, World extends { order?: unknown }> {
  constructor(private readonly model: Model<Chart, Move, World>) {}

  /**
   * Paths that together take every transition of the chart, in each way that it can come about. Each is followed by
   * its twin, with a restart after every step. Throws if the chart has a transition that none of them takes.
   */
  paths(): Path<Chart, Move, World>[] {
    const { chart, machine } = this.model;
    const paths: Path<Chart, Move, World>[] = [];
    const covered = new Set<string>();
    for (const start of this.#shortestWalks()) {
      const last = start.at(-1);
      if (!last || covered.has(last.way)) continue;
      const steps = this.#toRest(start);
      for (const step of steps) covered.add(step.way);
      const title = titleOf(start);
      paths.push(
        { chart, title, steps },
        { chart, title: `${title} (restarted after every step)`, steps: this.#withRestarts(steps) },
      );
    }
    const taken = new Set(paths.flatMap(({ steps }) => steps.flatMap(({ via }) => via)));
    const missed = outlineOf(machine).transitions.flatMap(({ id }) => (taken.has(id) ? [] : id));
    if (missed.length > 0) throw new Error(`No path takes these transitions: ${missed.join(', ')}`);
    return paths;
  }

  /** For each edge of the model's graph, the shortest walk that ends with it. Shorter ones come first. */
  #shortestWalks(): Step<Move, World>[][] {
    // The traversal is breadth first, and keeps the first state of each kind, so a state can carry its own walk.
    const logic = fromTransition(
      (steps: Step<Move, World>[], { move }: { type: string; move: Move }) => this.#extended(steps, move),
      [],
    );
    const graph = getAdjacencyMap(logic, {
      events: ({ context }) => this.model.possibleMoves(this.#after(context)).map((move) => ({ type: move, move })),
      serializeState: ({ context }) => JSON.stringify(this.model.kindOf(this.#after(context))),
      limit: TRAVERSAL_LIMIT,
    });
    return adjacencyMapToArray(graph).map(({ nextState }) => nextState.context);
  }

  /**
   * A restart is an event like any other, and sends the actor elsewhere: a turn is claimed again, a post is looked for.
   * So each move is preceded by the detour back to where it can be made, and is dropped if there is none.
   */
  #withRestarts(plain: Step<Move, World>[]): Step<Move, World>[] {
    let steps: Step<Move, World>[] = [];
    for (const [index, { move }] of plain.entries()) {
      const ready = this.#calmUntil(steps, (moves) => moves.includes(move), plain[index - 1]?.move);
      if (ready) steps = this.#extended(this.#extended(ready, move), this.model.restart);
    }
    return this.#toRest(steps);
  }

  #toRest(start: Step<Move, World>[]): Step<Move, World>[] {
    const steps = this.#calmUntil(start, (moves) => !this.#calmAmong(moves));
    if (steps && !this.#after(steps).order) return steps;
    throw new Error(`The ${this.model.chart} never comes to rest after: ${titleOf(start)}`);
  }

  /** Goes on with no new fault, except that `undone`, which a restart may have undone, is made again when it can be. */
  #calmUntil(start: Step<Move, World>[], isThere: (moves: Move[]) => boolean, undone?: Move) {
    for (let steps = start; steps.length <= start.length + DETOUR_LIMIT;) {
      const moves = this.model.possibleMoves(this.#after(steps));
      if (isThere(moves)) return steps;
      const calm = this.#calmAmong(moves);
      if (!calm) break;
      steps = this.#extended(steps, undone && undone !== this.model.restart && moves.includes(undone) ? undone : calm);
    }
    return undefined;
  }

  #calmAmong(moves: readonly Move[]): Move | undefined {
    return this.model.calm.find((move) => moves.includes(move));
  }

  #extended(steps: Step<Move, World>[], move: Move): Step<Move, World>[] {
    return [...steps, this.model.play(this.#after(steps), move)];
  }

  #after(steps: Step<Move, World>[]): World {
    return steps.at(-1)?.world ?? this.model.start;
  }
}

export function titleOf(steps: readonly { move: string }[]): string {
  return steps.map(({ move }) => move).join(', ');
}
