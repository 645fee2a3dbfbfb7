// The model: the real chart, and beside it the little of the outside world that decides what can happen next.
import type { WorkEvent, WorkOrder, WorkResult, WorkSnapshot } from '../machines/work-protocol.js';
import { PATIENCE_MS } from '../machines/work.js';

/** Inputs are numbered from 1. A path has a request, and then at most two replies with no mention. */
export const [REQUEST, REPLY] = ['1', '2'];
export const SETTLE_MS = 1000;
export const ANSWER = 'answer';
/** How a post that names the task is counted. */
export const TASK_POST = 'word of the task';

/** Whose task the model changes. `unasked`: the asker's own, though they did not ask for that. */
export type Errand = 'own' | 'colleague' | 'unasked';

export interface World {
  snapshot?: WorkSnapshot;
  /** The order under way. */
  order?: WorkOrder;
  /** How many messages people have sent. */
  said: number;
  /** The effect under way is in the conversation or the List, whatever the runtime knows. */
  landed: boolean;
  /** Someone from another organisation is in the room. */
  outsider: boolean;
  /** What the outside has seen so far: each post, the input of each turn that reached the model, and the writes. */
  posts: readonly string[];
  turns: readonly string[];
  writes: number;
  /** Set on a path that changes a task. */
  errand?: Errand;
  /** A request for the write under way may have left. */
  claimed?: boolean;
  /** The proposal has an approval that still holds. */
  approved?: boolean;
  /** Set on a path with a second thread. */
  hasTwoThreads?: boolean;
  /** The first thread's Work, while `snapshot` is that of the second. */
  earlier?: WorkSnapshot;
}

export const START: World = { said: 0, landed: false, outsider: false, posts: [], turns: [], writes: 0 };

export interface Rule {
  when: (world: World) => boolean;
  /** For an event that goes to another Work than the last one did. */
  turnsTo?: (world: World) => Partial<World>;
  /** The inputs that the earlier Work is given in the same commit. The path goes on with that Work. */
  handsOver?: (world: World) => string[];
  /** With none, the chart must not hear of it. */
  event?: (world: World) => WorkEvent;
  /** What the outside sees or does on the way. */
  also?: readonly ((world: World) => Partial<World>)[];
}

export const inputOf = ({ snapshot }: World) => snapshot?.context.input ?? '';
export const effectOf = ({ snapshot }: World) => snapshot?.context.effects[0];
export const isAnswer = (world: World) => effectOf(world) === ANSWER;
export const during =
  (type: WorkOrder['type'], more: Rule['when'] = () => true) =>
  (world: World) =>
    world.order?.type === type && more(world);

export const result = (made: WorkResult | ((world: World) => WorkResult)) => (world: World) => ({
  ...(typeof made === 'function' ? made(world) : made),
  attempt: world.snapshot?.context.attempt ?? 0,
});
/** One such wait uses up all of the chart's patience, which keeps the paths short. */
export const LONG = { waitMs: PATIENCE_MS, counted: true };
export const nextMessage = ({ said }: World): WorkEvent => ({ type: 'input', input: String(said + 1) });

export const speaks = ({ said }: World) => ({ said: said + 1 });
export const asksModel = (world: World) => ({ turns: [...world.turns, inputOf(world)] });
export const posts = (world: World) => ({ posts: [...world.posts, postOf(world)] });
export const lands = () => ({ landed: true });
export const settles = () => ({ landed: false });
export const joins = () => ({ outsider: true });

function postOf(world: World): string {
  if (isAnswer(world)) return `answer to ${inputOf(world)}`;
  return ['card', 'report', 'closed'].includes(effectOf(world) ?? '') && !world.outsider ? TASK_POST : 'notice';
}
