import type { GoalEvent } from '../../machines/goal-protocol.js';
import { linkOf } from '../../persistence/links.js';
import type { Route } from '../../persistence/personal-records.js';
import type { Goal } from '../../persistence/routing-records.js';
import type { Writes } from '../../persistence/store.js';
import { GOALS } from '../../wording/goals.js';
import { PERSONAL } from '../../wording/personal.js';
import { GoalDesk, type AtDesk, type DeskParts } from '../goals/desk.js';
import type { KnownGoal } from '../goals/trunk.js';
import type { Ending, Joint } from '../job.js';

/** A message that comes later than this after a question may as well be about something else. */
const ANSWER_MS = 60 * 60_000;

/** A goal belongs to the owner and not to a channel, so a message on any of them can steer it. */
export class OwnDesk extends GoalDesk {
  override readonly mayQueue: boolean;

  constructor(parts: DeskParts, route: Route) {
    super(parts);
    this.mayQueue = route !== 'web';
  }

  /**
   * Only the first message soon after a question, in the thread where it was put, needs no broker. A thread here holds every
   * subject, so nothing else is taken for part of a job just because one is open.
   */
  override bind(at: AtDesk): Promise<Ending | undefined> {
    const { store, provider } = this.parts;
    const { job, input } = at;
    const { conversation, thread } = input.destination;
    const before = store.inputs.list([job.work], { newestFirst: true, from: [job.work, input.id], limit: 20 });
    const [, previous] = before.filter((one) => one.kind === 'request');
    const since = Math.max(previous && 'at' in previous ? previous.at : 0, provider.choose ? input.at - ANSWER_MS : 0);
    const asking = this.goalsFor(at).filter(({ id, state, reports }) => {
      const [question] = store.outbox.listIntact([conversation, id], { newestFirst: true, limit: 1 });
      const offers = state === 'blocked' && question?.report?.attempt === reports ? (question?.offers ?? []) : [];
      const put = offers.filter((one) => one.thread.thread === thread && one.at >= since && one.at <= input.at);
      return put.some(({ keys }) => keys.some((key) => store.sends.getIntact([key])?.status === 'delivered'));
    });
    const [goal, second] = asking;
    return Promise.resolve(
      goal && !second && this.mayQueue ? this.amend(at, goal, GOALS.answered(goal.id)) : undefined,
    );
  }

  override open(at: AtDesk, origin: Goal['origin']): Ending {
    return this.mayQueue ? super.open(at, origin) : this.reply(at, PERSONAL.tooSlowHere);
  }

  protected override acknowledgement({ id, origin }: Goal, seconds: number): string {
    return origin === 'stopped' ? PERSONAL.stopped(id) : PERSONAL.queued(id, seconds);
  }

  protected override inWork(at: AtDesk): KnownGoal[] {
    return this.goalsFor(at);
  }

  /** Channels are not one queue, so an amendment from before the broker's cancellation may be taken after it. */
  protected override reply(at: AtDesk, words: string, others: Record<string, GoalEvent[]> = {}, more?: Writes): Joint {
    return super.reply(at, words, others, (tables) => {
      more?.(tables);
      for (const [id, events] of Object.entries(others))
        if (events.some(({ type }) => type === 'cancel'))
          tables.goals.put([id], { ...tables.goals.require([id]), cancelledBy: at.input.id });
    });
  }

  /** A goal reads its messages from its own Work, so one from another channel is copied there. */
  protected override amend(at: AtDesk, goal: KnownGoal, reply: string): Joint {
    const { work } = linkOf(this.parts.store, goal.thread);
    const copy: Writes = ({ inputs }) => inputs.put([work, at.input.id], { ...at.input, kind: 'context' });
    const words = goal.isOpen ? reply : PERSONAL.reopened(goal.id);
    return super.amend(at, goal, words, work === at.job.work ? undefined : copy);
  }
}
