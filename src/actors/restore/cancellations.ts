// A "stop" means whatever is nearest, and that differs in a restored store. So its reply is marked with what it ended.
import { Gate } from '../../access/gate.js';
import type { Effect } from '../../persistence/effect-records.js';
import type { ReadTables } from '../../persistence/store.js';
import { shortIdOf } from '../../wording/follow-ups.js';
import { jobId } from '../../wording/goals.js';
import type { Trace } from '../channel.js';
import { closeFollowUp } from '../follow-ups/rows.js';
import { knownGoal } from '../goals/trunk.js';
import { together, type Ending, type Outcome } from '../job.js';

/** Of a goal or a follow-up. */
export const endOf = (id: string) => `${id} end`;

/** The ends of those that a fixed reply names, and that are cancelled. */
export function endsToldBy(store: ReadTables, { turn, payload, destination }: Effect): string[] {
  if (turn !== undefined) return [];
  const text = new Gate(payload.labels).admit(payload) ?? '';
  const { goals, followUps } = idsIn(store, destination);
  const isGoalCancelled = (id: string) => ['cancelling', 'cancelled'].includes(knownGoal(store, id)?.state ?? '');
  const isCancelled = (id: string) => store.followUps.getIntact([id])?.closed?.as === 'cancelled';
  return [
    ...goals.filter((id) => text.includes(`\`${jobId(id)}\``) && isGoalCancelled(id)),
    ...followUps.filter((id) => text.includes(`\`${shortIdOf(id)}\``) && isCancelled(id)),
  ].map(endOf);
}

/** All that a reply there could be marked with. */
export function endsIn(store: ReadTables, destination: Effect['destination']): string[] {
  const { goals, followUps } = idsIn(store, destination);
  return [...goals, ...followUps].map(endOf);
}

/** Cancels, in the outcome's own commit, what these replies say was cancelled. */
export function cancelAgain(
  { store, now }: { store: ReadTables; now: number },
  destination: Effect['destination'],
  replies: readonly Trace[],
  outcome: Outcome,
): Ending {
  const hasEnded = (id: string) => replies.some(({ names }) => names.includes(endOf(id)));
  const all = idsIn(store, destination);
  const goals = all.goals.filter((id) => hasEnded(id) && knownGoal(store, id));
  const followUps = all.followUps.filter((id) => hasEnded(id) && store.followUps.listIntact([id]).length > 0);
  const change = together(outcome, {
    others: Object.fromEntries(goals.map((id) => [id, [{ type: 'cancel' }]])),
    writes(tables) {
      // One that has finished meanwhile takes no `cancel`, and must still not report.
      for (const id of goals) tables.goals.put([id], { ...tables.goals.require([id]), reports: undefined });
      for (const id of followUps) closeFollowUp(tables, id, 'cancelled', now);
    },
  });
  return { partners: goals, decide: () => ({ ...change, result: outcome.result }) };
}

function idsIn({ threadGoals, threadFollowUps }: ReadTables, destination: Effect['destination']) {
  if (!('thread' in destination)) return { goals: [], followUps: [] };
  const room = [destination.conversation];
  return { goals: threadGoals.listIntact(room), followUps: threadFollowUps.listIntact(room) };
}
