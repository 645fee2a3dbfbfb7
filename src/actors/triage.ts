import { Gate } from '../access/gate.js';
import { isSameThread, linkOf } from '../persistence/links.js';
import { wantsTurn, type SpokenInput } from '../persistence/records.js';
import { isSeparate } from '../tools/commands.js';
import { ROUTING } from '../wording/routing.js';
import { runTaskCommand, type CommandParts } from './actions/command-turn.js';
import { causeOf, deliver, noticeEffect, noticeText } from './effects.js';
import type { AtDesk, DeskParts, GoalDesk } from './goals/desk.js';
import { inputsWhere } from './inputs.js';
import type { Ending } from './job.js';
import { separate } from './routing/merging.js';
import type { Router } from './routing/router.js';
import { retireSession } from './session.js';
import type { Supervisor } from './supervisor.js';

export interface TriageParts extends CommandParts, DeskParts {
  router: Router;
  desk: GoalDesk;
  supervisor: Supervisor;
}

/** All that can become of a message before a model is given it. Nothing, if it is to have its turn. */
export async function triage(parts: TriageParts, at: AtDesk, isNew: boolean): Promise<Ending | undefined> {
  const { router, desk, store } = parts;
  const { job, input, scope } = at;
  if (input.separated) return undefined;
  const command = await commandWords(parts, at);
  if (isSeparate(command)) return undo(parts, at);
  return (
    (isNew ? router.byRule(at) : undefined) ??
    (await runTaskCommand(parts, job, input, scope, command)) ??
    (isNew ? await router.byChoice(at) : undefined) ??
    desk.bind({ ...at, input: reread(store.inputs.require([job.work, input.id]), input) })
  );
}

/** Routing may have noted on a message what it stands for. */
export function reread<T extends SpokenInput>(
  stored: ReturnType<TriageParts['store']['inputs']['require']>,
  input: T,
): T {
  return wantsTurn(stored) && stored.revision === input.revision ? { ...input, ...stored } : input;
}

/** Like any command, it is meant for the assistant if it mentions it, or if nobody else is in the thread. */
async function commandWords({ store, channel, assistantName }: TriageParts, { input, scope }: AtDesk): Promise<string> {
  const text = (await channel.plain(new Gate(scope.clearance).admit(input.text) ?? '')).replaceAll(
    `@${assistantName}`,
    '',
  );
  // The reply that offers `separate` does not say to mention anyone, and it is not a word for a colleague.
  const isOurs =
    input.kind === 'request' || linkOf(store, input.destination).soleSpeaker === input.author || isSeparate(text);
  return isOurs ? text : '';
}

/** `separate` takes the author's last message out of a goal, a joined thread out of its Work, or both. Then that message is answered afresh. */
async function undo(parts: TriageParts, at: AtDesk): Promise<Ending | undefined> {
  const { store, desk, supervisor, channel, clock } = parts;
  const { job, input } = at;
  const { destination } = input;
  const keep = (other: Parameters<typeof wantsTurn>[0]) =>
    wantsTurn(other) && other.id < input.id && !other.separated && isSameThread(other.destination, destination);
  const [last] = inputsWhere(store, job.work, keep, { limit: 1, from: input.id }).filter(wantsTurn);
  const goal = last?.author === input.author ? desk.holderOf(at, last.id) : undefined;
  const isJoined = linkOf(store, destination).joined !== undefined && !(goal && isSameThread(goal.thread, destination));
  if (!last || !(goal || isJoined)) {
    const notice = noticeText(channel, { markdown: ROUTING.notJoined });
    return deliver('drafted', job.work, [noticeEffect(causeOf(input), 'separate', notice)]);
  }

  const again: SpokenInput = { ...input, kind: 'request', separated: true, about: [...(last.about ?? []), last.id] };
  const moved = isJoined ? separate(store, job, again, () => clock.now()) : undefined;
  const partners = [...(moved?.partners ?? []), ...(goal ? [goal.id] : [])];
  return {
    partners: partners.filter((id) => !supervisor.isSetAside(id)),
    decide() {
      // If it stays in this Work, it goes back to the queue as the request that it now stands for.
      const { writes, others, ...rest } = moved?.decide() ?? {
        result: { type: 'retry_later', waitMs: 0, counted: false },
      };
      return {
        ...rest,
        others: { ...others, ...(goal?.isOpen && { [goal.id]: [{ type: 'amend' }] }) },
        writes(tables) {
          if (!moved) tables.inputs.put([job.work, input.id], again);
          if (goal) {
            const now = tables.goals.require([goal.id]);
            const without = (ids: string[]) => ids.filter((id) => id !== last.id);
            tables.goals.put([goal.id], {
              ...now,
              inputs: without(now.inputs),
              answers: without(now.answers),
              disowned: [...now.disowned, last.id, input.id],
            });
            for (const { number, inputs } of tables.sessions.list([goal.id]))
              if (inputs.includes(last.id)) retireSession(tables, goal.id, number, 'input_changed');
          }
          writes?.(tables);
        },
      };
    },
  };
}
