import { Gate } from '../../access/gate.js';
import type { Policy } from '../../access/policy.js';
import type { Clock } from '../../clock.js';
import type { GoalEvent } from '../../machines/goal-protocol.js';
import type { SpokenInput } from '../../persistence/input-records.js';
import type { Goal } from '../../persistence/routing-records.js';
import type { ReadTables, Writes } from '../../persistence/store.js';
import { digest, withoutMention } from '../../text.js';
import { phraseIn } from '../../tools/command-words.js';
import { cancellation } from '../../tools/commands.js';
import type { Verdict } from '../../wording/goal-prompts.js';
import { GOALS, jobId } from '../../wording/goals.js';
import type { Channel } from '../channel.js';
import { causeOf, deliver, noticeEffect, noticeText } from '../delivery/effects.js';
import type { Ending, Job, Joint } from '../job.js';
import type { Provider } from '../provider.js';
import { needsRepair } from '../repairs/wrong-answer.js';
import { routingNote } from '../routing/notes.js';
import type { Router } from '../routing/router.js';
import type { Scope } from '../scope/scope.js';
import { askedBy } from '../turn/inputs.js';
import type { Pace } from '../turn/progress.js';
import { activeGoal, goalsAt, isOnePerson, mayDirect, trunkOf, type KnownGoal } from './trunk.js';

export interface DeskParts {
  store: ReadTables;
  channel: Channel;
  clock: Clock;
  policy: () => Policy;
  pace: Pace;
  provider: Provider;
  assistantName: string;
}

/** A message, as its Work's turn has it. */
export interface AtDesk {
  job: Job;
  input: SpokenInput;
  scope: Scope;
}

/** What a message does to goals. Each ending is a fixed reply, committed together with the goal's own step. */
export class GoalDesk {
  /** Whether a message here may start a goal, or add to one. */
  readonly mayQueue: boolean = true;

  constructor(protected readonly parts: DeskParts & { router?: Router }) {}

  goalsFor({ job: { work }, input, scope }: AtDesk): KnownGoal[] {
    const { conversation } = input.destination;
    const place = { work, conversation, isWhole: isOnePerson(scope.room.audience) };
    return goalsAt(this.parts.store, place, this.parts.clock.now());
  }

  /** What needs no model: the answer of someone who was asked, and anything at all in a DM with an active goal. */
  async bind(at: AtDesk): Promise<Ending | undefined> {
    const { input, scope } = at;
    if (input.separated || needsRepair(this.parts.store, at.job.work, input.id)) return undefined;
    const own = this.inWork(at);
    const asking = own.findLast(
      (goal) => goal.state === 'blocked' && goal.asked === input.author && this.#wasAskedBefore(goal, at),
    );
    if (asking) return this.amend(at, asking, `${GOALS.answered(asking.id)} ${GOALS.undo}`);
    const pointed =
      isOnePerson(scope.room.audience) && activeGoal(this.parts.store, input.destination.conversation, '');
    const active = own.find(({ id }) => pointed && id === pointed.id);
    if (!active || !this.#mayDirect(active, input)) return undefined;
    const words = await this.#wordsOf(at);
    // Thanks would only restart the worker.
    if (phraseIn(words, this.parts.assistantName).says === 'courtesy')
      return active.state === 'clarifying' ? this.#go(at, active) : this.reply(at, GOALS.status([active]));
    return this.amend(at, active, `${GOALS.amended(active.id)} ${GOALS.undo}`);
  }

  /** Nothing, if the message is to have an ordinary turn after all. */
  async act(at: AtDesk, verdict: Exclude<Verdict, 'pass'>): Promise<Ending | undefined> {
    const { input } = at;
    if (verdict === 'queue') return this.open(at, 'queued');
    const all = this.goalsFor(at);
    if (verdict === 'status') return this.reply(at, GOALS.status(all));
    const words = await this.#wordsOf(at);
    const named = (goals: KnownGoal[]) => {
      const byId = goals.filter(({ id }) => new RegExp(`\\b${jobId(id)}\\b`, 'i').test(words));
      return byId.length > 0 ? byId : goals;
    };
    if (verdict === 'cancel') {
      const isOwner = input.author === this.parts.policy().owner.account;
      const { reply, cancel = [] } = cancellation({
        author: input.author,
        isOwner,
        goals: named(all.filter(({ isOpen }) => isOpen)),
      });
      return this.reply(at, reply, Object.fromEntries(cancel.map((id) => [id, [{ type: 'cancel' }]])), (tables) => {
        // One that has finished since it was read takes no `cancel`, and must still not report.
        for (const id of cancel) tables.goals.put([id], { ...tables.goals.require([id]), reports: undefined });
      });
    }
    const meant = named(this.inWork(at));
    // In a DM, a late follow-up may have been taken for new work. It is brokered again where its goal is.
    const elsewhere = verdict === 'update' && meant.length === 0 ? named(all).at(-1) : undefined;
    if (elsewhere) return this.parts.router?.toGoal(at, elsewhere);
    const own = meant.filter((goal) => this.#mayDirect(goal, input));
    const goal =
      own.findLast(({ isOpen, requester }) => isOpen && requester === input.author) ??
      own.findLast(({ isOpen }) => isOpen) ??
      own.at(-1);
    if (verdict === 'ack' && goal?.state === 'clarifying') return this.#go(at, goal);
    if (verdict === 'ack') return goal?.state === 'blocked' ? this.amend(at, goal, GOALS.answered(goal.id)) : undefined;
    if (!goal) return meant.length > 0 ? this.reply(at, GOALS.notYours) : undefined;
    return this.amend(at, goal, goal.isOpen ? GOALS.amended(goal.id) : GOALS.reopened(goal.id));
  }

  /** A goal is never split: it takes the whole message. */
  open(at: AtDesk, origin: Goal['origin']): Ending {
    const { store, clock, pace } = this.parts;
    const { job, input, scope } = at;
    const { author: requester, destination: thread } = input;
    const id = `g${digest(input.id)}`;
    const inputs = askedBy(store, job.work, input).map((one) => one.id);
    const goal: Goal = {
      id,
      requester,
      thread,
      origin,
      inputs,
      answers: [],
      disowned: [],
      at: clock.now(),
      trunk: trunkOf(scope.room.audience, thread),
    };
    const waitMs = origin === 'stopped' ? 0 : pace.amendMs;
    const reply = this.acknowledgement(goal, Math.ceil(waitMs / 1000));
    return this.reply(at, reply, { [id]: [{ type: 'open', waitMs }] }, (tables) => {
      tables.goals.put([id], goal);
      tables.threadGoals.put([thread.conversation, thread.thread, id], id);
    });
  }

  protected acknowledgement({ id, origin, trunk }: Goal, seconds: number): string {
    // In a group it takes the broker to tell an amendment from other talk.
    const mayAmend = this.parts.provider.choose !== undefined || trunk === '';
    return origin === 'stopped' ? GOALS.stopped(id) : GOALS.queued(id, seconds, mayAmend);
  }

  #go(at: AtDesk, { id }: KnownGoal): Ending {
    return this.reply(at, GOALS.started(id), { [id]: [{ type: 'go' }] });
  }

  /** Anyone else's words become material for the worker, and never part of the job. */
  protected amend(at: AtDesk, known: KnownGoal, reply: string, more?: Writes): Joint {
    const { input } = at;
    const { id } = known;
    const list = this.#mayDirect(known, input) ? 'inputs' : 'answers';
    const amended = this.reply(at, reply, { [id]: [{ type: 'amend' }] }, (tables) => {
      const goal = tables.goals.require([id]);
      tables.goals.put([id], { ...goal, [list]: [...goal[list], input.id], reports: undefined });
      more?.(tables);
    });
    const isOvertaken = () => input.id < (this.parts.store.goals.require([id]).cancelledBy ?? '');
    return { ...amended, decide: () => (isOvertaken() ? this.reply(at, GOALS.overtaken(id)) : amended).decide() };
  }

  protected reply(at: AtDesk, markdown: string, others: Record<string, GoalEvent[]> = {}, writes?: Writes): Joint {
    const { channel } = this.parts;
    const { job, input } = at;
    const note = routingNote(this.parts, input);
    const text = noticeText(channel, {
      knownUrls: note?.knownUrls,
      markdown: note ? `${note.markdown}\n\n${markdown}` : markdown,
    });
    const outcome = deliver('drafted', job.work, [noticeEffect(causeOf(input), 'job', text)], writes);
    return { partners: Object.keys(others), decide: () => ({ ...outcome, others }) };
  }

  /** A goal reads its messages from its own Work, so only a message there can add to it. */
  protected inWork(at: AtDesk): KnownGoal[] {
    const { threads } = this.parts.store;
    return this.goalsFor(at).filter(({ thread }) => threads.has([at.job.work, thread.conversation, thread.thread]));
  }

  /** What was written before the question was posted is no answer to it. */
  #wasAskedBefore({ id, reports }: KnownGoal, { job, input }: AtDesk): boolean {
    const { inputs, receipts } = this.parts.store;
    const question = inputs
      .list([job.work], { newestFirst: true, from: [job.work, input.id] })
      .find((one) => one.kind === 'goal' && one.goal === id && one.attempt === reports);
    return Boolean(
      question &&
      receipts.list([job.work, question.id]).some(({ outcome }) => outcome === 'sent' || outcome === 'unknown'),
    );
  }

  #mayDirect(goal: Goal, { author }: SpokenInput): boolean {
    return mayDirect(goal, author, this.parts.policy().owner.account);
  }

  async #wordsOf({ input, scope }: AtDesk): Promise<string> {
    const { channel, assistantName } = this.parts;
    return withoutMention(await channel.plain(new Gate(scope.clearance).admit(input.text) ?? ''), assistantName);
  }
}
