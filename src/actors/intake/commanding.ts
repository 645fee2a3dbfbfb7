// What a command is told of the Works and goals around it, and what comes of its result.
import type { Policy } from '../../access/policy.js';
import type { Clock } from '../../clock.js';
import type { ProposalRef } from '../../persistence/action-records.js';
import { wantsTurn, type SpokenInput } from '../../persistence/input-records.js';
import { isSameThread } from '../../persistence/links.js';
import type { Thread } from '../../persistence/records.js';
import type { ReadTables, Writes } from '../../persistence/store.js';
import { commandIn, type CommandContext, type CommandResult } from '../../tools/commands.js';
import { jobId } from '../../wording/goals.js';
import { lapse } from '../actions/proposals.js';
import type { Message } from '../channel.js';
import { closeFollowUp } from '../follow-ups/rows.js';
import { followUpsIn, isOpen as isAhead } from '../follow-ups/standing.js';
import { knownGoal, type KnownGoal } from '../goals/trunk.js';
import { together, type Change } from '../job.js';
import type { Holds } from '../spend/holds.js';
import { isPending, withdraw, type Standing } from './revisions.js';

export interface CommandingParts {
  store: ReadTables;
  clock: Clock;
  policy: () => Policy;
  assistantName: string;
  holds: Pick<Holds, 'onPerson'>;
}

/** How far beyond its own Work a command reaches. */
export interface Reach {
  /** At the top of a DM: the unanswered messages in that DM's other threads. */
  elsewhere?: readonly SpokenInput[];
  /** The goals that are held still with this Work, so that it can cancel them. */
  goals?: readonly string[];
}

/** A command speaks of its own thread, or of its whole DM, and never of the Work's threads in other rooms. */
export function commandContext(
  parts: CommandingParts,
  standing: Standing,
  message: Message,
  { elsewhere = [], goals: held }: Reach,
): CommandContext {
  const { store, policy } = parts;
  const { id, author, direct, thread } = message;
  const { work, current, queue } = standing;
  const isHere = (place: Thread) => (direct ? place.conversation === thread.conversation : isSameThread(place, thread));
  const snapshot = store.works.get([work]);
  const earlier = [current ?? id, ...queue].filter((other) => other < id);
  const own = earlier.map((other) => store.inputs.require([work, other])).filter(wantsTurn);
  const others = direct
    ? store.links.listIntact([thread.conversation]).filter((link) => store.unfinished.has([link.work]))
    : [];
  const proposals = [...new Set([work, ...others.map((link) => link.work)])].flatMap((one): ProposalRef[] =>
    store.proposals
      .listIntact([one])
      .filter(
        (open) =>
          !open.closed && !open.decision && open.requester === author && open.request.id < id && isHere(open.thread),
      )
      .map((open) => ({ work: one, proposal: open.id })),
  );
  return {
    store,
    now: standing.now,
    author,
    direct,
    proposals,
    // In a DM too, only this thread's: a bare "stop" must not end one that was set last week.
    followUps: followUpsIn(store, thread)
      .filter((one) => one.requester === author && one.request < id && isAhead(store, one))
      .map((one) => one.id),
    pending: [...own.filter(({ destination }) => isHere(destination)), ...elsewhere],
    goals: openGoalsFor(parts, work, message).filter((goal) => held?.includes(goal.id) ?? true),
    isOwner: author === policy().owner.account,
    delayed: Boolean(snapshot?.context.waiting) || snapshot?.value === 'uncertain_delivery',
    work: snapshot ? work : undefined,
    at: message.revision / 1000,
    hold: parts.holds.onPerson(author),
  };
}

/** What a command's result changes, in its Work and in the goals that it cancels. */
export function obeying(
  standing: Standing,
  { id: cancelledBy }: Message,
  { withdraw: inputs = [], cancel = [], takeBack = [], callOff = [], writes: more }: CommandResult,
): Change {
  const own = inputs.filter(({ id }) => isPending(standing, id));
  const others = Object.fromEntries(cancel.map((goal) => [goal, [{ type: 'cancel' as const }]]));
  const writes: Writes = (tables) => {
    for (const goal of cancel) tables.goals.put([goal], { ...tables.goals.require([goal]), cancelledBy });
    for (const followUp of callOff) closeFollowUp(tables, followUp, 'cancelled', standing.now);
    for (const proposal of takeBack) lapse(tables, proposal, 'rejected', standing.now);
    more?.(tables);
  };
  return together({ others, writes }, withdraw(standing, own, 'stopped'));
}

/** The open goals that a command can mean: its Work's here, the one that it names, and in a new thread its author's own. */
export function openGoalsFor(
  { store, clock, assistantName }: CommandingParts,
  work: string,
  message: Message,
): KnownGoal[] {
  const {
    thread: { conversation },
    direct,
    startsThread,
    author,
    words,
  } = message;
  const named = commandIn(words, assistantName)?.job;
  return store.openGoals
    .listIntact([])
    .flatMap((id) => knownGoal(store, id, clock.now()) ?? [])
    .filter(({ isOpen, thread }) => isOpen && thread.conversation === conversation)
    .filter(
      ({ id, thread, requester }) =>
        direct ||
        store.threads.has([work, conversation, thread.thread]) ||
        jobId(id) === named ||
        (startsThread && requester === author),
    )
    .toSorted((a, b) => a.at - b.at);
}
