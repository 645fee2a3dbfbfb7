// Work that outlives its turn: goals and reviews.
import type { Proposal } from '../../persistence/action-records.js';
import { isSameThread } from '../../persistence/links.js';
import { evidenceOf, labelsOf, stillStands } from '../actions/action.js';
import { knownGoal, type KnownGoal } from '../goals/trunk.js';
import { endOf } from './endings.js';
import type { Finding, Scene, Status } from './scene.js';

export function goalsOf(scene: Scene): Finding[] {
  const { store, thread } = scene;
  return store.threadGoals.listIntact([thread.conversation, thread.thread]).flatMap((id) => {
    const goal = knownGoal(store, id);
    const status = goal && goalStatus(scene, goal);
    return status ? [{ ...status, about: [...goal.inputs, ...goal.answers] }] : [];
  });
}

function goalStatus(scene: Scene, goal: KnownGoal): Status | undefined {
  const { id, state, asked, requester, reports, closedAt } = goal;
  const report = scene.inputs.find((one) => one.kind === 'goal' && one.goal === id && one.attempt === reports);
  if (state === 'blocked')
    return { section: 'waiting', at: goal.at, note: { is: 'job_asks', people: [asked ?? requester] } };
  const running: Status = { section: 'waiting', at: goal.at, note: { is: 'job_running' } };
  if (goal.isOpen || (report && scene.isPending(report.id))) return running;
  const isCancelled = state === 'cancelled' || state === 'cancelling';
  const end = isCancelled ? undefined : report && endOf(scene.store, scene.work, report.id);
  // A result counts from when it was posted, or failed to be.
  const at = end?.at ?? (state === 'done' ? undefined : closedAt);
  if (at === undefined) return undefined;
  if (!scene.covers(at)) return scene.isAfter(at) ? running : undefined;
  if (isCancelled) return { section: 'finished', at, note: { is: 'job_cancelled' } };
  const failure = state === 'failed' ? 'job_failed' : end?.failure;
  return { section: failure ? 'failed' : 'finished', at, note: { is: failure ?? 'job_done' } };
}

export function reviewsOf(scene: Scene): Finding[] {
  return scene.store.proposals.listIntact([scene.work]).flatMap((proposal) => {
    const { thread, request, actions } = proposal;
    const status = isSameThread(thread, scene.thread) && reviewStatus(scene, proposal);
    return status ? [{ ...status, about: [request.id], labels: labelsOf(actions), evidence: evidenceOf(actions) }] : [];
  });
}

function reviewStatus(scene: Scene, proposal: Proposal): Status | undefined {
  const { store, work } = scene;
  const { id, closed, decision, deciders, request } = proposal;
  if (!closed && !decision)
    return stillStands(store, work, request)
      ? { section: 'reviews', at: proposal.at, note: { is: 'in_review', people: deciders } }
      : undefined;
  const closings = scene.inputs.filter((input) => input.kind === 'review' && input.proposal === id);
  // The next digest will say how it went. Until then its request must not pass for finished.
  const closing: Status = { section: 'waiting', at: proposal.at, note: { is: 'closing' } };
  if (!closed || closings.some((input) => scene.isPending(input.id))) return closing;
  const ends = closings.flatMap((input) => endOf(store, work, input.id) ?? []);
  const at = Math.max(closed.at, ...ends.map((end) => end.at));
  if (!scene.covers(at)) return scene.isAfter(at) ? closing : undefined;
  if (closed.as === 'expired') return { section: 'failed', at, note: { is: 'expired' } };
  // A newer card, or a newer wording of the request, has an entry of its own.
  if (closed.as === 'replaced' || closed.as === 'request_changed') return undefined;
  const failure = ends.find((end) => end.failure)?.failure;
  if (failure || !decision || (closed.as !== 'approved' && closed.as !== 'rejected'))
    return { section: 'failed', at, note: { is: failure ?? 'not_changed' } };
  return { section: 'finished', at, note: { is: closed.as, people: [decision.by] } };
}
