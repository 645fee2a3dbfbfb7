// Which goals a message can be about. A goal's own state is the truth, and the trunk's pointer is only a hint.
import type { Audience } from '../../access/audience.js';
import { unlessDamaged } from '../../errors.js';
import { isClosed, type GoalState } from '../../machines/goal-protocol.js';
import type { GoalInput } from '../../persistence/input-records.js';
import { linkOf } from '../../persistence/links.js';
import type { Thread } from '../../persistence/records.js';
import type { Goal } from '../../persistence/routing-records.js';
import type { ReadTables } from '../../persistence/store.js';

/** A follow-up can reopen a goal for this long. */
const REOPEN_MS = 48 * 3_600_000;

export interface KnownGoal extends Goal {
  state: GoalState;
  isOpen: boolean;
  minutesAgo: number;
}

export function isOnePerson({ open, shared, readers }: Audience): boolean {
  return !open && !shared && readers.length === 1;
}

export function trunkOf(audience: Audience, { thread }: Thread): string {
  return isOnePerson(audience) ? '' : thread;
}

/** Nothing, for one that is missing or damaged, or whose request has been deleted. */
export function knownGoal(store: ReadTables, id: string, now = 0): KnownGoal | undefined {
  return unlessDamaged(() => {
    const [goal, snapshot] = [store.goals.get([id]), store.goalStates.get([id])];
    const request = goal && store.inputs.get([linkOf(store, goal.thread).work, goal.inputs[0] ?? '']);
    if (!goal || !snapshot || !request || !('text' in request)) return undefined;
    const state = snapshot.value;
    const minutesAgo = Math.max(0, Math.floor((now - goal.at) / 60_000));
    return { ...goal, state, minutesAgo, isOpen: !isClosed(state) && state !== 'cancelling' };
  });
}

/** A report is void once its goal has been amended or cancelled. */
export function isReportWanted(store: ReadTables, { goal: id, attempt }: Pick<GoalInput, 'goal' | 'attempt'>): boolean {
  const goal = knownGoal(store, id);
  return goal?.reports === attempt && ['done', 'blocked', 'failed'].includes(goal.state);
}

export function activeGoal(store: ReadTables, conversation: string, trunk: string): KnownGoal | undefined {
  const id = store.trunks.getIntact([conversation, trunk]);
  const goal = id === undefined ? undefined : knownGoal(store, id);
  return goal?.isOpen ? goal : undefined;
}

/** The open and the lately closed goals of a Work's threads in one conversation, or of all of a DM. Oldest first. */
export function goalsAt(
  store: ReadTables,
  { work, conversation, isWhole }: { work: string; conversation: string; isWhole: boolean },
  now: number,
): KnownGoal[] {
  const places = isWhole
    ? [[conversation]]
    : store.threads.list([work, conversation]).map(({ thread }) => [conversation, thread]);
  return places
    .flatMap((place) => store.threadGoals.listIntact(place))
    .flatMap((id) => knownGoal(store, id, now) ?? [])
    .filter(({ closedAt = now }) => now - closedAt < REOPEN_MS)
    .toSorted((a, b) => a.at - b.at);
}

/** Every goal that can have heard a message of this Work. */
export function goalsOfWork({ threads, threadGoals }: ReadTables, work: string): string[] {
  return threads.list([work]).flatMap(({ conversation, thread }) => threadGoals.list([conversation, thread]));
}

export function mayDirect({ requester }: Goal, account: string, owner: string | undefined): boolean {
  return account === requester || account === owner;
}
