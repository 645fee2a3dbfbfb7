// What has become of a thread's follow-ups. One that repeats can have failed, been delivered and still be waiting.
import type { Label } from '../../access/labels.js';
import type { FollowUp } from '../../persistence/follow-up-records.js';
import { followUpsIn, isOpen } from '../follow-ups/standing.js';
import type { ListEntry } from '../lists.js';
import { endOf } from './endings.js';
import type { Finding, Scene, Status } from './scene.js';

/** The closings that nobody wanted. */
const LOSSES = ['orphaned', 'task_gone', 'source_gone'] as const;

export function followUpsOf(scene: Scene, lists: readonly ListEntry[]): Finding[] {
  const { store } = scene;
  return followUpsIn(store, scene.thread).flatMap((followUp) => {
    const { at, trigger, dueAt, request, closed } = followUp;
    const about = [request];
    const findings: Finding[] = firingsOf(scene, followUp).map((status) => ({ ...status, about }));
    if (isOpen(store, followUp))
      findings.push({ section: 'waiting', at, about, note: { is: 'follow_up', on: trigger.type, dueAt } });
    const loss = lossOf(followUp);
    if (closed && loss && scene.covers(closed.at))
      findings.push({ section: 'failed', at: closed.at, about, note: { is: loss }, labels: labelsOf(followUp, lists) });
    return findings;
  });
}

/** However often it fired, its failures are one entry and its deliveries are another. */
function firingsOf(scene: Scene, followUp: FollowUp): Status[] {
  const { store, work } = scene;
  const { id, fired, closed } = followUp;
  const inputs = scene.inputs.flatMap((one) => (one.kind === 'follow_up' && one.followUp === id ? [one.id] : []));
  const failed: number[] = [];
  const delivered: number[] = [];
  for (const input of new Set([...inputs, ...(fired ? [fired.input] : [])])) {
    const last = input === fired?.input ? fired : undefined;
    // The firing that found it lost posted no more than a notice of that.
    if (scene.isPending(input) || (last && lossOf(followUp))) continue;
    // After `separate`, its receipts are in the Work that it was made in.
    const end = endOf(store, work, input) ?? endOf(store, last?.work ?? work, input);
    // One that was closed, as when its task was done, or that waits again, was not meant to post.
    const at = end?.at ?? (closed ? undefined : last?.at);
    if (at !== undefined && scene.covers(at)) (end && !end.failure ? delivered : failed).push(at);
  }
  const statuses: Status[] = [
    { section: 'failed', at: Math.max(...failed), note: { is: 'follow_up_failed', times: failed.length } },
    { section: 'finished', at: Math.max(...delivered), note: { is: 'followed_up' } },
  ];
  return statuses.filter(({ at }) => Number.isFinite(at));
}

function lossOf({ closed }: FollowUp) {
  return LOSSES.find((as) => as === closed?.as);
}

/** How it was lost, or when, tells of its task or its source. A List that is no longer configured was its room's to read. */
function labelsOf({ trigger, task, closed, clearance }: FollowUp, lists: readonly ListEntry[]): Label[] {
  if (trigger.type === 'time' && closed?.as === 'orphaned') return [];
  const list = lists.find(({ id }) => id === task?.list);
  return [...(list ? [list.label] : []), ...(list && trigger.type !== 'source' ? [] : clearance)];
}
