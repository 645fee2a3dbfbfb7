// What goes on after a turn has ended: goals and follow-ups.
import { stateOf } from '../actors/follow-ups/standing.js';
import type { KnownGoal } from '../actors/goals/trunk.js';
import type { GoalState } from '../machines/goal-protocol.js';
import type { FollowUp } from '../persistence/follow-up-records.js';
import { timeOf, type FollowUpEntry, type GoalEntry } from './handoff.js';
import type { Making } from './posts.js';

/** Whether a goal runs or waits for a place depends on goals in other rooms, so the two are one state here. */
const GOAL_STATES: Record<GoalState, GoalEntry['state']> = {
  clarifying: 'in_progress',
  scheduled: 'in_progress',
  running: 'in_progress',
  blocked: 'waiting_for_answer',
  cancelling: 'cancelled',
  cancelled: 'cancelled',
  done: 'done',
  failed: 'failed',
};

export function goalEntry({ sight, said }: Making, goal: KnownGoal): GoalEntry | undefined {
  const { inputs, state, at, requester, asked = requester } = goal;
  const [request = ''] = inputs;
  if (!said.has(request)) return undefined;
  return {
    type: 'goal',
    id: `goal:${request}`,
    at: timeOf(at),
    requestedBy: sight.person(requester),
    messages: inputs.filter((id) => said.has(id)),
    state: GOAL_STATES[state],
    asked: state === 'blocked' ? sight.person(asked) : undefined,
  };
}

/** Its state tells of its task or its source, so the owner must be able to read those too. */
export async function followUpEntry({ sight, said }: Making, followUp: FollowUp): Promise<FollowUpEntry | undefined> {
  const { id, at, requester, request, clearance, trigger, task, chase, dueAt, fired } = followUp;
  const list = sight.settings.lists.find((entry) => entry.id === task?.list);
  if (!said.has(request) || (task && !(list && sight.permits([list.label])))) return undefined;
  const state = stateOf(sight.store, followUp);
  const source = trigger.type === 'source' ? trigger.source : undefined;
  if (source !== undefined && (await sight.sources.read(sight.within(clearance), source)).length === 0)
    return undefined;
  return {
    type: 'follow_up',
    id: `follow_up:${id}`,
    at: timeOf(at),
    requestedBy: sight.person(requester),
    message: request,
    waitsFor: trigger.type,
    schedule:
      trigger.type === 'time'
        ? { date: trigger.date, time: trigger.time, timeZone: trigger.timeZone, every: trigger.every }
        : undefined,
    source,
    task: task?.item,
    chases: chase.map((account) => sight.person(account)),
    state,
    dueAt: state === 'waiting' && dueAt !== undefined ? timeOf(dueAt) : undefined,
    firedAt: fired && timeOf(fired.at),
  };
}
