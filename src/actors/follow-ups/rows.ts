// Every follow-up is written here, since the agenda must follow it.
import type { FollowUp } from '../../persistence/follow-up-records.js';
import type { ReadTables, Tables } from '../../persistence/store.js';

type Place = Parameters<ReadTables['agenda']['has']>[0];

function taskKey({ list, item }: NonNullable<FollowUp['task']>): string {
  return `${list} ${item}`;
}

export function putFollowUp({ followUps, agenda, threadFollowUps }: Tables, followUp: FollowUp): void {
  const { id, thread } = followUp;
  const before = followUps.get([id]);
  const [was, is] = [before && placeOf(before), placeOf(followUp)];
  followUps.put([id], followUp);
  threadFollowUps.put([thread.conversation, thread.thread, id], id);
  if (was) agenda.remove(was);
  if (is) agenda.put(is, id);
}

/** From the row as the transaction finds it, since a cancel does not pass through its Work's mailbox. */
export function changeFollowUp(tables: Tables, id: string, changes: Partial<FollowUp>): void {
  const followUp = tables.followUps.require([id]);
  if (!followUp.closed) putFollowUp(tables, { ...followUp, ...changes });
}

export function closeFollowUp(tables: Tables, id: string, as: NonNullable<FollowUp['closed']>['as'], at: number): void {
  changeFollowUp(tables, id, { closed: { as, at }, dueAt: undefined });
}

/** Its place on the agenda, for as long as it waits. */
export function placeOf({ id, trigger, task, dueAt, fired, closed }: FollowUp): Place | undefined {
  if (closed) return undefined;
  if (trigger.type === 'time') return dueAt === undefined ? undefined : ['time', dueAt, id];
  return fired ? undefined : [trigger.type, trigger.type === 'completion' && task ? taskKey(task) : '', id];
}
