import { wantsTurn, type Input, type SpokenInput } from '../../persistence/input-records.js';
import { isSameThread, linkOf } from '../../persistence/links.js';
import type { Thread } from '../../persistence/records.js';
import type { Tables } from '../../persistence/store.js';
import { ROUTING } from '../../wording/routing.js';
import { causeOf, deliver, noticeEffect, noticeText } from '../delivery/effects.js';
import type { AtDesk, DeskParts, GoalDesk } from '../goals/desk.js';
import { isOnePerson, type KnownGoal } from '../goals/trunk.js';
import type { Ending, Outcome } from '../job.js';
import { openRepair, repairId } from '../repairs/items.js';
import { askedBy, inputsWhere } from '../turn/inputs.js';
import { retireSession } from '../turn/session.js';
import { separate, separatedWork } from './merging.js';

type UndoParts = DeskParts & { desk: GoalDesk };

const AGAIN: Outcome = { result: { type: 'retry_later', waitMs: 0, counted: false } };

/**
 * `separate` takes the last message out of the goal that it was added to, its thread out of the Work that it joined,
 * or both. If that message is the author's own, and is no job's request, it is then answered afresh.
 */
export function undo(parts: UndoParts, at: AtDesk): Ending {
  const { store, desk, clock } = parts;
  const { job, input, scope } = at;
  const { destination } = input;
  const isJoined = (thread: Thread) => linkOf(store, thread).joined !== undefined;
  // Nobody goes into a DM's thread to say it, so as a new message there it is about the one before.
  const isOwnThread = (other: Input) =>
    other.id < input.id && wantsTurn(other) && isSameThread(other.destination, destination);
  const isNewDirect =
    isOnePerson(scope.room.audience) &&
    inputsWhere(store, job.work, isOwnThread, { limit: 1, from: input.id }).length === 0;
  const isEarlier = (other: Input) =>
    isNewDirect
      ? other.id < input.id && wantsTurn(other) && other.destination.conversation === destination.conversation
      : isOwnThread(other);
  const [last] = inputsWhere(store, job.work, (other) => isEarlier(other) && wantsTurn(other) && !other.separated, {
    limit: 1,
    from: input.id,
  }).filter(wantsTurn);

  const goals = desk.goalsFor(at);
  const isOwn = last?.author === input.author;
  const holder = isOwn
    ? goals.find(({ inputs, answers }) => [...inputs.slice(1), ...answers].includes(last.id))
    : undefined;
  const asked = last ? askedBy(store, job.work, last) : [];
  const isRequest = goals.some(({ inputs }) => asked.some(({ id }) => id === inputs[0]));
  const leaves = (thread: Thread) => isJoined(thread) && !(holder && isSameThread(holder.thread, thread));
  const moving = last && leaves(last.destination) ? asked.map((one) => one.destination).filter(isJoined) : [];
  // A job that leaves takes with it what a DM's other threads have added to it.
  const added = goals
    .filter(({ thread }) => moving.some((one) => isSameThread(one, thread)))
    .flatMap(({ inputs }) => inputs.map((id) => store.inputs.require([job.work, id])).filter(wantsTurn))
    .map((one) => one.destination);
  const threads = [
    ...moving,
    ...added.filter((one) => isOnePerson(scope.room.audience) && isJoined(one)),
    ...(leaves(destination) ? [destination] : []),
  ];
  if (threads.length === 0 && !holder) return notice(parts, at, ROUTING.notJoined);

  const isAgain = isOwn && !isRequest && (holder !== undefined || moving.length > 0);
  // What it is to answer must end up in the same Work as it does.
  const isTogether = (one: SpokenInput) =>
    threads.length === 0 || threads.some((thread) => isSameThread(thread, one.destination));
  const stays = isAgain && !asked.every(isTogether);
  const about = isAgain ? asked.map(({ id }) => id) : [];
  const again: SpokenInput = { ...input, kind: 'request', separated: true, about };
  const moved = threads.length > 0 && !stays ? separate(store, job, again, threads, () => clock.now()) : undefined;
  return {
    partners: [...(moved?.partners ?? []), ...(holder ? [holder.id] : [])],
    decide() {
      // If it stays in this Work, it goes back to the queue as the request that it now stands for.
      const { writes, others, ...rest } = moved?.decide() ?? AGAIN;
      return {
        ...rest,
        others: { ...others, ...(holder?.isOpen && { [holder.id]: [{ type: 'amend' }] }) },
        writes(tables) {
          if (!moved) tables.inputs.put([job.work, input.id], again);
          if (holder && last) disown(tables, holder, [last.id, input.id]);
          writes?.(tables);
          openRepair(tables, {
            id: repairId('wrong_route', input.id),
            at: clock.now(),
            failure: 'wrong_route',
            works: moved ? [separatedWork(input.id), job.work] : [job.work],
            where: destination,
            person: input.author,
            sources: [],
          });
        },
      };
    },
  };
}

export function notice({ channel }: DeskParts, { job, input }: AtDesk, markdown: string): Outcome {
  return deliver('drafted', job.work, [noticeEffect(causeOf(input), 'separate', noticeText(channel, { markdown }))]);
}

function disown(tables: Tables, { id }: KnownGoal, messages: readonly string[]): void {
  const goal = tables.goals.require([id]);
  const without = (ids: string[]) => ids.filter((one) => !messages.includes(one));
  const disowned = [...goal.disowned, ...messages];
  tables.goals.put([id], { ...goal, inputs: without(goal.inputs), answers: without(goal.answers), disowned });
  for (const { number, inputs } of tables.sessions.list([id]))
    if (without(inputs).length < inputs.length) retireSession(tables, id, number, 'input_changed');
}
