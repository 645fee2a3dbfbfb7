import type { Name } from '../persistence/history-records.js';
import { GOAL_HISTORY } from '../wording/goal-views.js';
import { glanceAtGoal, goalRowOf, workOfGoal, type GoalRow } from './goal-row.js';
import { goalTimelineOf } from './goal-timeline.js';
import { spendOf, type WorkSpend } from './spend.js';
import type { Timeline } from './timeline.js';
import { ifReadable, type Viewer } from './viewer.js';

export interface GoalView extends GoalRow, Timeline {
  kind: 'goal';
  work?: string;
  conversation?: Name;
  thread?: string;
  /** Why it runs in the background. */
  origin?: string;
  /** Whom it is waiting for. */
  asked?: Name;
  spend: WorkSpend;
}

/** One goal, with its latest `steps` or with all of them. */
export function viewGoal(viewer: Viewer, id: string, steps?: number): GoalView {
  const { store } = viewer;
  const goal = ifReadable(() => store.goals.get([id]));
  const row = goalRowOf(viewer, glanceAtGoal(store, id));
  const work = workOfGoal(store, id);
  return {
    kind: 'goal',
    ...row,
    work,
    conversation: goal && viewer.name('conversation', goal.thread.conversation),
    thread: goal?.thread.thread,
    origin: goal && GOAL_HISTORY.origin(goal.origin),
    asked: row.state === 'blocked' && goal?.asked ? viewer.name('person', goal.asked) : undefined,
    spend: spendOf(viewer, id),
    ...goalTimelineOf(viewer, { id, goal, work }, steps),
  };
}
