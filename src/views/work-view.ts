import { isGoal } from '../actors/goals/goal-actor.js';
import type { Name } from '../persistence/history-records.js';
import { find, findWork } from './finding.js';
import { viewGoal, type GoalView } from './goal-view.js';
import { spendOf, type WorkSpend } from './spend.js';
import { timelineOf, type Timeline } from './timeline.js';
import type { Viewer } from './viewer.js';
import { glanceAt, rowOf, type WorkRow } from './work-row.js';

export interface WorkView extends WorkRow, Timeline {
  /** Oldest first. A merged Work has none. */
  threads: { conversation: Name; thread: string }[];
  spend: WorkSpend;
}

/** One Work, with its latest `steps` or with all of them. */
export function viewWork(viewer: Viewer, reference: string, steps?: number): WorkView {
  const work = findWork(viewer.store, reference);
  const threads = viewer.store.threads
    .listIntact([work])
    .map(({ conversation, thread }) => ({ conversation: viewer.name('conversation', conversation), thread }))
    .toSorted((a, b) => a.thread.localeCompare(b.thread));
  const goals = threads.flatMap(({ conversation, thread }) =>
    viewer.store.threadGoals.listIntact([conversation.id, thread]),
  );
  const spend = spendOf(viewer, work, goals);
  return { ...rowOf(viewer, glanceAt(viewer, work)), threads, spend, ...timelineOf(viewer, work, steps) };
}

export function viewWorkOrGoal(viewer: Viewer, reference: string, steps?: number): WorkView | GoalView {
  const id = find(viewer.store, reference);
  return isGoal(id) ? viewGoal(viewer, id, steps) : viewWork(viewer, id, steps);
}
