import type { WorkEvent } from '../machines/work-protocol.js';
import {
  ANSWER,
  asksModel,
  during,
  inputOf,
  isAnswer,
  joins,
  lands,
  LONG,
  nextMessage,
  posts,
  REPLY,
  REQUEST,
  result,
  SETTLE_MS,
  settles,
  speaks,
  type Rule,
  type World,
} from './world.js';

/** The other orders call nobody, and are over before a person could get a word in. */
const hasRoomToSpeak = ({ order }: World) => !order || ['wait', 'run_turn', 'send', 'find'].includes(order.type);
export const isAnswered = (world: World) =>
  world.said === 1 && !world.order && world.posts.join() === `answer to ${REQUEST}`;
const withdrawal = (world: World): WorkEvent => ({ type: 'withdrawn', inputs: [inputOf(world)] });

/** All that can happen to a question. Faults befall answers only: a notice is tried once, so it has no new transitions. */
export const ANSWER_RULES = {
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
