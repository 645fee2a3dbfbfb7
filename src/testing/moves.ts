// The model: the real chart, and beside it the little of the outside world that decides what can happen next.
import { WorkActor } from '../actors/work-actor.js';
import type { Move, WorkEvent, WorkOrder, WorkResult, WorkSnapshot } from '../machines/work-protocol.js';
import { PATIENCE_MS, type workMachine } from '../machines/work.js';

/** Inputs are numbered from 1. A path has a request, and then at most two replies with no mention. */
export const [REQUEST, REPLY] = ['1', '2'];
export const SETTLE_MS = 1000;
const ANSWER = 'answer';

export interface World {
  snapshot?: WorkSnapshot;
  /** The order under way. */
  order?: WorkOrder;
  /** How many messages people have sent. */
  said: number;
  /** The effect under way is in the conversation, whatever the runtime knows. */
  landed: boolean;
  /** Someone from another organisation is in the room. */
  outsider: boolean;
  /** What the outside has seen so far: each post, and the input of each turn that reached the model. */
  posts: readonly string[];
  turns: readonly string[];
}

export const START: World = { said: 0, landed: false, outsider: false, posts: [], turns: [] };

interface Rule {
  when: (world: World) => boolean;
  event: (world: World) => WorkEvent;
  /** What the outside sees or does on the way. */
  also?: readonly ((world: World) => Partial<World>)[];
}

const inputOf = ({ snapshot }: World) => snapshot?.context.input ?? '';
const isAnswer = ({ snapshot }: World) => snapshot?.context.effects[0] === ANSWER;
const during =
  (type: WorkOrder['type'], more: Rule['when'] = () => true) =>
  (world: World) =>
    world.order?.type === type && more(world);
/** The other orders call nobody, and are over before a person could get a word in. */
const hasRoomToSpeak = ({ order }: World) => !order || ['wait', 'run_turn', 'send', 'find'].includes(order.type);

const result = (made: WorkResult | ((world: World) => WorkResult)) => (world: World) => ({
  ...(typeof made === 'function' ? made(world) : made),
  attempt: world.snapshot?.context.attempt ?? 0,
});
/** One such wait uses up all of the chart's patience, which keeps the paths short. */
const LONG = { waitMs: PATIENCE_MS, counted: true };
const isAnswered = (world: World) => world.said === 1 && !world.order && world.posts.join() === `answer to ${REQUEST}`;
const nextMessage = ({ said }: World): WorkEvent => ({ type: 'input', input: String(said + 1) });
const withdrawal = (world: World): WorkEvent => ({ type: 'withdrawn', inputs: [inputOf(world)] });

const speaks = ({ said }: World) => ({ said: said + 1 });
const asksModel = (world: World) => ({ turns: [...world.turns, inputOf(world)] });
const posts = (world: World) => ({
  posts: [...world.posts, isAnswer(world) ? `answer to ${inputOf(world)}` : 'notice'],
});
const lands = () => ({ landed: true });
const settles = () => ({ landed: false });
const joins = () => ({ outsider: true });

/** All that can happen to a Work. Faults befall answers only: a notice is tried once, so it has no new transitions. */
const RULES = {
  ask: { when: ({ said }) => said === 0, event: () => ({ type: 'input', input: REQUEST }), also: [speaks] },
  reply: {
    when: (world) => world.said === 1 && hasRoomToSpeak(world),
    event: nextMessage,
    also: [speaks],
  },
  reply_again: {
    when: (world) => world.said === 2 && during('run_turn')(world) && world.snapshot?.context.queue.length === 1,
    event: nextMessage,
    also: [speaks],
  },
  join_then_reply: { when: (world) => isAnswered(world) && !world.outsider, event: nextMessage, also: [speaks, joins] },
  edit_then_reply: { when: isAnswered, event: nextMessage, also: [speaks] },
  delete_then_reply: { when: isAnswered, event: nextMessage, also: [speaks] },
  command: {
    when: ({ said }) => said === 0,
    event: () => ({ type: 'notice', input: REQUEST, effects: ['help'] }),
    also: [() => ({ said: Infinity })],
  },
  delete_queued: {
    when: (world) => hasRoomToSpeak(world) && Boolean(world.snapshot?.context.queue.includes(REPLY)),
    event: () => ({ type: 'withdrawn', inputs: [REPLY] }),
  },
  delete_waiting: { when: during('wait', ({ snapshot }) => snapshot?.value === 'queued'), event: withdrawal },
  restart: { when: ({ said }) => said > 0, event: () => ({ type: 'recover' }) },

  claim: { when: during('request_turn'), event: result({ type: 'claim' }) },
  due: { when: during('wait'), event: result({ type: 'due' }) },
  rebuild: { when: during('rebuild_scope'), event: result({ type: 'scope_rebuilt' }) },
  give_up: {
    when: during('give_up'),
    event: result((world) => ({
      type: 'gave_up',
      effects: inputOf(world) === REQUEST ? ['asker', 'owner'] : ['asker'],
    })),
    also: [settles],
  },

  model_answers: { when: during('run_turn'), event: result({ type: 'drafted', effects: [ANSWER] }), also: [asksModel] },
  model_is_silent: {
    when: during('run_turn', (world) => inputOf(world) !== REQUEST),
    event: result({ type: 'silent' }),
    also: [asksModel],
  },
  model_declines: {
    when: during('run_turn', (world) => inputOf(world) === REQUEST),
    event: result({ type: 'failed', effects: ['asker'] }),
    also: [asksModel],
  },
  model_is_busy: {
    when: during('run_turn'),
    event: result(({ snapshot }) => ({
      type: 'retry_later',
      waitMs: 1000 * 4 ** ((snapshot?.context.claims ?? 1) - 1),
      counted: false,
    })),
    also: [asksModel],
  },
  edit_in_turn: { when: during('run_turn'), event: () => ({ type: 'revised' }), also: [asksModel] },
  delete_in_turn: { when: during('run_turn'), event: withdrawal, also: [asksModel] },
  kill_in_turn: { when: during('run_turn'), event: () => ({ type: 'recover' }), also: [asksModel] },
  join_in_turn: {
    when: during('run_turn', ({ outsider }) => !outsider),
    event: result({ type: 'scope_changed' }),
    also: [asksModel, joins],
  },
  audience_fails: {
    when: (world) => during('run_turn')(world) || during('send', isAnswer)(world),
    event: result({ type: 'audience_unreadable', ...LONG }),
  },

  post: { when: during('send'), event: result({ type: 'sent' }), also: [posts] },
  post_is_refused: { when: during('send', isAnswer), event: result({ type: 'refused', effects: ['asker'] }) },
  post_is_put_off: { when: during('send', isAnswer), event: result({ type: 'retry_later', ...LONG }) },
  request_is_lost: { when: during('send', isAnswer), event: result({ type: 'unknown' }) },
  response_is_lost: { when: during('send', isAnswer), event: result({ type: 'unknown' }), also: [posts, lands] },
  kill_after_post: { when: during('send', isAnswer), event: () => ({ type: 'recover' }), also: [posts, lands] },
  edit_before_post: { when: during('send', isAnswer), event: result({ type: 'scope_changed' }) },
  source_changes_before_post: { when: during('send', isAnswer), event: result({ type: 'scope_changed' }) },
  join_before_post: {
    when: during('send', (world) => isAnswer(world) && !world.outsider),
    event: result({ type: 'scope_changed' }),
    also: [joins],
  },

  read: {
    when: during('find'),
    event: result(({ landed }) => (landed ? { type: 'found' } : { type: 'absent', waitMs: SETTLE_MS, counted: true })),
    also: [settles],
  },
  read_fails: { when: during('find', isAnswer), event: result({ type: 'cannot_tell', ...LONG }) },
} satisfies Record<string, Rule>;

export type MoveName = keyof typeof RULES;

/** What comes of each order when nothing goes wrong. */
export const CALM: Record<WorkOrder['type'], MoveName> = {
  request_turn: 'claim',
  wait: 'due',
  rebuild_scope: 'rebuild',
  give_up: 'give_up',
  run_turn: 'model_answers',
  send: 'post',
  find: 'read',
};

export interface PathStep {
  move: MoveName;
  /** The transitions that it takes. A restart may take none. */
  via: Move['via'];
  /** The world after it. */
  world: World;
}

export function possibleMoves(world: World): MoveName[] {
  const isMove = (name: string): name is MoveName => name in RULES;
  return Object.keys(RULES)
    .filter(isMove)
    .filter((move) => RULES[move].when(world));
}

export function play(machine: typeof workMachine, world: World, move: MoveName): PathStep {
  const { event, also = [] }: Rule = RULES[move];
  const step = new WorkActor(world.snapshot, machine).step(event(world));
  const next = also.reduce<World>((so, change) => ({ ...so, ...change(so) }), world);
  if (!step) return { move, via: [], world: next };
  const { snapshot, moves } = step;
  const order = snapshot.value === 'idle' ? undefined : (step.order ?? world.order);
  return { move, via: moves.flatMap(({ via }) => via), world: { ...next, snapshot, order } };
}
