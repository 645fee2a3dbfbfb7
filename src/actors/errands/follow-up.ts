import { Labelled } from '../../access/gate.js';
import { permits } from '../../access/labels.js';
import type { Clock } from '../../clock.js';
import type { FollowUp } from '../../persistence/follow-up-records.js';
import type { FollowUpInput } from '../../persistence/input-records.js';
import { changeLink } from '../../persistence/links.js';
import type { ReadTables, Writes } from '../../persistence/store.js';
import { readBoard, type BoardParts, type SeenTask } from '../../tools/task-board.js';
import { dueInstruction } from '../../wording/follow-up-prompts.js';
import { FOLLOW_UPS } from '../../wording/follow-ups.js';
import { ANSWER } from '../../wording/notices.js';
import { localTime } from '../../wording/prompts.js';
import { taskRecord } from '../../wording/task-prompts.js';
import { taskLine } from '../../wording/tasks.js';
import type { Reply } from '../channel.js';
import { causeOf, deliver, noticeEffect, noticeText } from '../delivery/effects.js';
import { changeFollowUp, closeFollowUp } from '../follow-ups/rows.js';
import { requestOf } from '../follow-ups/standing.js';
import type { Outcome } from '../job.js';
import { namesOf } from '../names.js';
import type { Provider } from '../provider.js';
import { passagesOf } from '../repairs/objections.js';
import type { Sources } from '../sources.js';
import { asksQuestion } from '../turn/answer.js';
import type { Errand, Run } from './errand.js';

const LATE_MS = 10 * 60_000;

export interface FollowUpParts extends BoardParts {
  store: ReadTables;
  sources: Sources;
  provider: Provider;
  clock: Clock;
}

/** With a `notice`, the requester is told: in the thread, or alone. */
type Ending = [as: NonNullable<FollowUp['closed']>['as'], notice?: Reply, isAlone?: boolean];

function endFollowUp(
  { channel, clock }: FollowUpParts,
  work: string,
  input: FollowUpInput,
  ...[as, notice, isAlone]: Ending
): Outcome {
  const writes: Writes = (tables) => closeFollowUp(tables, input.followUp, as, clock.now());
  if (!notice) return { result: { type: 'silent' }, writes };
  const cause = { ...causeOf(input), ...(isAlone && { destination: { person: input.author } }) };
  return deliver('drafted', work, [noticeEffect(cause, 'ended', noticeText(channel, notice))], writes);
}

/** Its room is lost to its requester or to us. That a source or a task has just changed is that room's to know. */
export function orphan(parts: FollowUpParts, work: string, input: FollowUpInput, why: 'left' | 'gone'): Outcome {
  const { trigger, closed } = parts.store.followUps.require([input.followUp]);
  const notice = trigger.type === 'time' && !closed ? { markdown: FOLLOW_UPS.roomChanged[why] } : undefined;
  return endFollowUp(parts, work, input, 'orphaned', notice, true);
}

/** A follow-up that is due reads its task afresh, and makes one contribution. The application says who is notified. */
export function followUpErrand(parts: FollowUpParts, run: Run<FollowUpInput>): Errand {
  const { store, channel, clock, provider } = parts;
  const { job, input, scope, session } = run;
  const followUp = store.followUps.require([input.followUp]);
  const { id, trigger, requester } = followUp;
  const { readers, open, conversation } = scope.room.audience;
  const isHere = (account: string) => readers.some((reader) => reader.account === account);
  let task: SeenTask | undefined;

  const end = (...ending: Ending) => endFollowUp(parts, job.work, input, ...ending);

  /** It runs with its requester's authority, and for the readers that it was set for. */
  function obstacle(): Outcome | undefined {
    if (scope.requester.deactivated) return end('orphaned');
    if (!isHere(requester) && !(open && scope.requester.standing === 'member'))
      return orphan(parts, job.work, input, 'left');
    if (trigger.type !== 'source' || permits(scope.clearance, followUp.clearance)) return undefined;
    // What has changed may be a passage that the room has lost, and even that may not be told there.
    const notice = { markdown: FOLLOW_UPS.roomChanged.source, pointTo: conversation };
    return end('source_gone', permits(scope.ownClearance, followUp.clearance) ? notice : undefined, true);
  }

  async function readTask(wanted: NonNullable<FollowUp['task']>): Promise<Outcome | undefined> {
    const lists = () => parts.lists().filter((list) => list.id === wanted.list);
    const board = await readBoard({ ...parts, lists }, session.gate, job.signal);
    task = board.tasks.find((one) => one.id === wanted.item);
    // Nobody is chased for a task that may be done. After five claims the requester is told.
    if (board.problems.length > 0)
      return { result: { type: 'retry_later', waitMs: 1000 * 4 ** job.context.claims, counted: false } };
    if (!task) return end('task_gone', { mention: [requester], markdown: FOLLOW_UPS.taskGone });
    if (trigger.type !== 'completion') return task.isDone ? end('task_done') : undefined;
    // It has been reopened since it was seen to be done.
    const waitAgain: Writes = (tables) => changeFollowUp(tables, id, { fired: undefined });
    return task.isDone ? undefined : { result: { type: 'silent' }, writes: waitAgain };
  }

  /** Its name is as restricted as its passages, so the draft rests on one, and is held if that is restricted meanwhile. */
  async function admitName(source: string): Promise<boolean> {
    const [passage] = await passagesOf(parts.sources, scope.clearance, source);
    if (!passage) return false;
    // The passage itself is not admitted, since the session would then count it as shown to the model.
    session.note({ evidence: [passage] });
    return session.gate.admit(new Labelled(source, passage.labels)) !== undefined;
  }

  return {
    async task() {
      const request = requestOf(store, followUp);
      if (followUp.closed || !request) return end('withdrawn');
      const instead = obstacle() ?? (followUp.task && (await readTask(followUp.task)));
      if (instead) return instead;
      if (trigger.type === 'source' && !(await admitName(trigger.source)))
        return end('source_gone', { mention: [requester], markdown: FOLLOW_UPS.sourceGone });
      session.note({ inputs: [input.id] });
      const record = task && taskRecord(task, await namesOf(channel, task.cells.assignees), requester);
      const instruction = dueInstruction(trigger, localTime(clock.now(), scope.requester.timeZone), record);
      const about = [task?.title, trigger.type === 'source' ? trigger.source : ''].filter(Boolean).join(' ');
      return { asked: [request], mayStaySilent: false, instruction, about };
    },

    async finish(answer) {
      const assignees = task?.cells.assignees ?? [];
      const chased = followUp.chase.length > 0 ? followUp.chase : trigger.type === 'completion' ? [] : assignees;
      const [present, absent] = [chased.filter(isHere), chased.filter((account) => !isHere(account))];
      const mention = [...new Set([...present, ...(present.length === 0 || absent.length > 0 ? [requester] : [])])];
      const nameOf = await namesOf(channel, [...absent, ...assignees]);
      const lead = FOLLOW_UPS.lead(scope.requester.name, {
        task: task && taskLine(task, nameOf),
        isDone: task?.isDone ?? false,
        source: trigger.type === 'source' ? trigger.source : undefined,
      });
      // With no model there are only quotations, which match the words of the request and not its matter.
      const body = provider.hasNoModel ? undefined : answer.reply;
      const markdown = [
        lead,
        body?.markdown,
        absent.length > 0 && FOLLOW_UPS.notHere(absent.map(nameOf)),
        clock.now() - input.dueAt > LATE_MS && ANSWER.lateFollowUp,
        trigger.type === 'time' && trigger.every && FOLLOW_UPS.repeats(id),
      ]
        .filter(Boolean)
        .join('\n\n');
      const asked = body && asksQuestion(body) && { asked: mention[0] };
      return {
        answer: { ...answer, reply: { ...body, mention, markdown } },
        // Someone who is asked a question may answer it without a mention.
        writes: (tables) => changeLink(tables, input.destination, { ...asked }),
      };
    },
  };
}
