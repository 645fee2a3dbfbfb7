import { ANSWER_RULES, isAnswered } from './answer-rules.js';
import { during, inputOf, nextMessage, result, speaks, type Rule, type World } from './world.js';

const isUnrouted = ({ earlier }: World) => earlier !== undefined;
const { claim, restart, model_answers, post, read, due } = ANSWER_RULES;

/** A second thread, which names the first one's Work and begins as a Work of its own. */
export const MERGE_REQUESTS = {
  ask_in_new_thread: {
    when: (world) => isAnswered(world) && !world.outsider,
    turnsTo: ({ snapshot }) => ({ snapshot: undefined, earlier: snapshot, hasTwoThreads: true }),
    event: nextMessage,
    also: [speaks],
  },
} satisfies Record<string, Rule>;

/** A reply is always queued behind the request, since it has to follow it to the other Work. */
export const MERGE_RULES = {
  claim,
  restart,
  post,
  read,
  due,
  reply_before_merge: { when: during('run_turn', ({ said }) => said === 2), event: nextMessage, also: [speaks] },
  merge: {
    when: during('run_turn', (world) => isUnrouted(world) && world.said === 3),
    event: result({ type: 'merged', into: 'earlier' }),
    handsOver: (world) => [inputOf(world), ...(world.snapshot?.context.queue ?? [])],
    also: [() => ({ earlier: undefined })],
  },
  model_answers: { ...model_answers, when: during('run_turn', (world) => !isUnrouted(world)) },
} satisfies Record<string, Rule>;
