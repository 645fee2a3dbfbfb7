import type { WorkEvent, WorkResult } from '../machines/work-protocol.js';
import { ANSWER_RULES } from './answer-rules.js';
import {
  ANSWER,
  asksModel,
  during,
  effectOf,
  inputOf,
  isAnswer,
  joins,
  lands,
  LONG,
  nextMessage,
  REPLY,
  REQUEST,
  result,
  SETTLE_MS,
  settles,
  speaks,
  type Errand,
  type Rule,
  type World,
} from './world.js';

const WRITE = 'write';

const isWrite = (world: World) => effectOf(world) === WRITE;
const isDirect = (world: World) => isWrite(world) && world.errand === 'own';
/** A confirmation is a proposal like any other once it is open, so only a review meets with trouble. */
const isTroubled = (world: World) => isWrite(world) && world.errand !== 'unasked';
const isReviewCard = (world: World) => effectOf(world) === 'card' && world.errand === 'colleague';
const isOpen = ({ snapshot }: World) => snapshot?.value === 'awaiting_review';
const isInReview = (world: World) => isOpen(world) && world.errand === 'colleague' && world.said === 1;

const asking = (errand: Errand): Rule => ({ ...ANSWER_RULES.ask, also: [speaks, () => ({ errand })] });
const only = (rule: Rule, when: Rule['when']): Rule => ({ ...rule, when });
/** A decision or a lapse sorts just after the latest message. */
const review = ({ said }: World): WorkEvent => ({ type: 'input', input: `${said}~` });

/** The report goes first. The model's answer, drafted before the write, follows only one that was made. */
const afterWrite = (world: World, isMade: boolean) => ['report', ...(isMade && world.errand === 'own' ? [ANSWER] : [])];
const settled = (world: World, isMade: boolean): WorkResult => ({
  type: 'write_settled',
  effects: afterWrite(world, isMade),
});

const writes = (world: World) => ({ writes: world.writes + 1 });
const claims = () => ({ claimed: true });
const releases = () => ({ claimed: false });

/** The first moves of the paths that change a task. */
export const TASK_REQUESTS = {
  ask_for_own_task: asking('own'),
  ask_for_colleagues_task: asking('colleague'),
  ask_for_no_change: asking('unasked'),
} satisfies Record<string, Rule>;

/** All that can happen after those. What befalls any turn or any post is left to the paths of a question. */
export const TASK_RULES = {
  claim: ANSWER_RULES.claim,
  due: ANSWER_RULES.due,
  rebuild: ANSWER_RULES.rebuild,
  // Each path's twin has the restarts.
  restart: only(ANSWER_RULES.restart, () => false),

  /** Its draft always says that the change is made, so it is left out unless a write goes before it. */
  model_changes_task: {
    when: during('run_turn', (world) => inputOf(world) === REQUEST),
    event: result(({ errand, writes: made }) => {
      if (errand !== 'own') return { type: 'drafted', effects: ['card', 'left out'], proposals: ['proposal'] };
      return { type: 'drafted', effects: made > 0 ? ['left out'] : [WRITE, ANSWER] };
    }),
    also: [asksModel],
  },
  model_answers: only(
    ANSWER_RULES.model_answers,
    during('run_turn', (world) => inputOf(world) === REPLY),
  ),

  write: { when: during('send', isWrite), event: result((world) => settled(world, true)), also: [writes, releases] },
  write_is_refused: {
    when: during('send', isDirect),
    event: result((world) => settled(world, false)),
    also: [releases],
  },
  item_changes_before_write: {
    when: during('send', isTroubled),
    event: result((world) => settled(world, false)),
    also: [releases],
  },
  write_is_put_off: {
    when: during('send', isDirect),
    event: result({ type: 'retry_later', ...LONG }),
    also: [releases],
  },
  write_request_is_lost: { when: during('send', isDirect), event: result({ type: 'unknown' }), also: [claims] },
  write_response_is_lost: {
    when: during('send', isDirect),
    event: result({ type: 'unknown' }),
    also: [claims, writes, lands],
  },
  kill_after_write: {
    when: during('send', isTroubled),
    event: () => ({ type: 'recover' }),
    also: [claims, writes, lands],
  },
  read_list: {
    when: during('find', isWrite),
    event: result((world) => {
      if (world.landed) return settled(world, true);
      // With no claim, no request left, and there is nothing to wait for.
      return world.claimed
        ? { type: 'absent', waitMs: SETTLE_MS, counted: true }
        : { type: 'absent', waitMs: 0, counted: false };
    }),
    also: [settles],
  },
  list_read_fails: {
    when: during('find', (world) => isDirect(world) && Boolean(world.claimed)),
    event: result({ type: 'cannot_tell', ...LONG }),
  },
  give_up: {
    when: during('give_up'),
    event: result((world) => ({ type: 'gave_up', effects: [...afterWrite(world, false), 'owner'] })),
    also: [settles, releases],
  },
  /** The answer is held, so the turn runs again, and finds the task as it was at first. */
  undo_and_change_source: only(
    ANSWER_RULES.source_changes_before_post,
    during('send', (world) => isAnswer(world) && world.errand === 'own'),
  ),

  post: only(
    ANSWER_RULES.post,
    during('send', (world) => !isWrite(world)),
  ),
  read: only(
    ANSWER_RULES.read,
    during('find', (world) => !isWrite(world)),
  ),
  request_is_lost: only(ANSWER_RULES.request_is_lost, during('send', isReviewCard)),
  kill_after_post: only(ANSWER_RULES.kill_after_post, during('send', isReviewCard)),

  approve: { when: isOpen, event: review, also: [() => ({ approved: true })] },
  reject: { when: isInReview, event: review },
  expire: { when: isInReview, event: review },
  bystander_approves: { when: isInReview },
  reply: { when: isInReview, event: nextMessage, also: [speaks] },
  edit_while_open: { when: isInReview, event: review },
  item_changes_then_approve: { when: isInReview, event: review },
  join_then_approve: { when: isInReview, event: review, also: [joins] },
  close_proposal: {
    when: during('run_turn', (world) => inputOf(world).endsWith('~')),
    event: result(({ approved }) => ({ type: 'drafted', effects: [approved ? WRITE : 'closed'], proposals: [] })),
  },
} satisfies Record<string, Rule>;
