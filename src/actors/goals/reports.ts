// A worker never posts. Its report becomes an input of its Work, and leaves by that Work's recheck and delivery.
import type { Clock } from '../../clock.js';
import type { GoalResult } from '../../machines/goal-protocol.js';
import type { GoalInput } from '../../persistence/input-records.js';
import { linkOf } from '../../persistence/links.js';
import type { ReadTables, Writes } from '../../persistence/store.js';
import { GOALS } from '../../wording/goals.js';
import type { Channel } from '../channel.js';
import { causeOf, deliver, noticeEffect, noticeText, partKey } from '../delivery/effects.js';
import type { Supervisor } from '../hosting/supervisor.js';
import type { Ending, Job, Joint } from '../job.js';
import { audienceUnreadable, type Scopes } from '../scope/scope.js';
import { nextInputId } from '../turn/inputs.js';
import type { GoalJob } from './goal-actor.js';
import { isReportWanted } from './trunk.js';

export interface GoalReportParts {
  store: ReadTables;
  supervisor: Supervisor;
  channel: Channel;
  scopes: Scopes;
  clock: Clock;
}

/** The goal's step and its Work's new input are one commit, so a result is neither lost nor handed over twice. */
export function handOver(
  { store, supervisor, clock }: GoalReportParts,
  { goal: id, context: { attempt } }: GoalJob,
  result: GoalResult,
  report: GoalInput['report'],
  first?: Writes,
): Joint<GoalResult> {
  const { thread, requester: author } = store.goals.require([id]);
  const { work } = linkOf(store, thread);
  return {
    partners: [work],
    decide() {
      if (supervisor.isSetAside(work)) return { result };
      // `separate` has just moved its thread. The crash that follows runs it again from its checkpoint.
      if (linkOf(store, thread).work !== work) throw new Error('The thread of a goal has moved');
      const input: GoalInput = {
        id: nextInputId(store, work),
        kind: 'goal',
        author,
        at: clock.now(),
        destination: thread,
        goal: id,
        attempt,
        report,
      };
      return {
        result,
        others: { [work]: [{ type: 'input', input: input.id }] },
        writes(tables) {
          first?.(tables);
          tables.goals.put([id], { ...tables.goals.require([id]), reports: attempt });
          tables.inputs.put([work, input.id], input);
        },
      };
    },
  };
}

/** The turn of a goal's report, which needs no model. If its basis no longer holds, the goal is run again. */
export async function deliverReport(parts: GoalReportParts, job: Job, input: GoalInput): Promise<Ending> {
  const { store, scopes, channel, clock } = parts;
  const { work, context } = job;
  const { goal: id, attempt, report } = input;
  const isWanted = () => isReportWanted(store, input);
  if (!isWanted()) return { result: { type: 'silent' } };
  if (report !== 'result' && report !== 'question') {
    const notice = noticeText(channel, { mention: [input.author], markdown: GOALS.failed(id, report) });
    return deliver('failed', work, [noticeEffect(causeOf(input), 'job', notice)]);
  }

  const made = store.turns.require([id, attempt]);
  const session = store.sessions.require([id, made.session]);
  const holds = await scopes.recheck(input, { ...session, labels: made.draft?.labels ?? [] }, job);
  if (!holds.ok) return audienceUnreadable(holds, context.waits);
  return {
    partners: [id],
    decide() {
      const turn = store.turns.require([id, attempt]);
      // Once it has been held here, what had changed may since have changed back.
      const wasHeld = store.turns.last([work])?.input === input.id;
      if (!isWanted()) return { result: { type: 'silent' } };
      if (!holds.value || turn.stale || !turn.parts || wasHeld)
        return { result: { type: 'silent' }, others: { [id]: [{ type: 'redo' }] } };
      const effects = turn.parts.map((payload, index) => ({
        ...causeOf(input),
        key: partKey(input.id, index + 1),
        payload,
        turn: context.attempt,
      }));
      // The Work gets a copy of what the draft rests on, which its recheck, an edit and a deletion all know how to use.
      return deliver('drafted', work, effects, (tables) => {
        const number = (tables.sessions.last([work])?.number ?? 0) + 1;
        tables.sessions.put([work, number], { ...session, number, goal: id, retired: 'for_one_request' });
        const copy = { number: context.attempt, session: number, input: input.id, at: clock.now(), parts: undefined };
        tables.turns.put([work, context.attempt], {
          ...turn,
          ...copy,
          heard: session.inputs,
          evidence: session.evidence,
        });
      });
    },
  };
}
