import { isClosed, type GoalState } from '../machines/goal-protocol.js';
import type { Name } from '../persistence/history-records.js';
import type { ReadTables } from '../persistence/store.js';
import { GOAL_HISTORY } from '../wording/goal-views.js';
import { jobId } from '../wording/goals.js';
import { HELD } from '../wording/views.js';
import { holdOnPerson } from './held.js';
import { ifReadable, type Viewer } from './viewer.js';

const SUBJECT_CHARS = 200;

export interface GoalGlance {
  id: string;
  state: GoalState | 'damaged';
  isOpen: boolean;
  askedAt: number;
  closedAt?: number;
}

export interface GoalRow extends GoalGlance {
  /** What people call it in Slack. */
  job: string;
  status: string;
  /** The pause or the cap that it waits for, in words. */
  held?: string;
  requester?: Name;
  steps: number;
  /** The start of its request, where text is shown. */
  subject?: string;
}

/** A goal belongs to whichever Work its thread does. */
export function workOfGoal({ goals, links }: ReadTables, id: string): string | undefined {
  return ifReadable(() => {
    const thread = goals.get([id])?.thread;
    return thread && links.get([thread.conversation, thread.thread])?.work;
  });
}

/** Oldest first. */
export function goalsOf(store: ReadTables, work: string): GoalGlance[] {
  return store.threads
    .listIntact([work])
    .flatMap(({ conversation, thread }) => store.threadGoals.listIntact([conversation, thread]))
    .map((id) => glanceAtGoal(store, id))
    .toSorted((a, b) => a.askedAt - b.askedAt);
}

export function glanceAtGoal({ goals, goalStates }: ReadTables, id: string): GoalGlance {
  const goal = ifReadable(() => goals.get([id]));
  const state = ifReadable(() => goalStates.get([id]))?.value;
  if (!goal || !state) return { id, state: 'damaged', isOpen: false, askedAt: goal?.at ?? 0 };
  return { id, state, isOpen: !isClosed(state), askedAt: goal.at, closedAt: goal.closedAt };
}

export function goalRowOf(viewer: Viewer, glance: GoalGlance): GoalRow {
  const { store } = viewer;
  const { id, state } = glance;
  const goal = ifReadable(() => store.goals.get([id]));
  const request = ifReadable(() => store.inputs.get([workOfGoal(store, id) ?? '', goal?.inputs[0] ?? '']));
  const hold = goal && state === 'scheduled' ? holdOnPerson(viewer, goal.requester)?.why : undefined;
  return {
    ...glance,
    job: jobId(id),
    status: hold ? GOAL_HISTORY.held(id, HELD[hold]) : GOAL_HISTORY.status(id, state),
    held: hold && HELD[hold],
    requester: goal && viewer.name('person', goal.requester),
    steps: ifReadable(() => store.steps.last([id]))?.number ?? 0,
    subject:
      request && 'text' in request
        ? viewer.message(request.text, request.destination)?.slice(0, SUBJECT_CHARS)
        : undefined,
  };
}
