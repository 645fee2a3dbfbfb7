import { Gate } from '../../access/gate.js';
import { wantsTurn, type SpokenInput } from '../../persistence/input-records.js';
import { linkOf } from '../../persistence/links.js';
import type { ReadTables } from '../../persistence/store.js';
import { withoutMention } from '../../text.js';
import { isSeparate } from '../../tools/command-words.js';
import { isNamedCancel } from '../../tools/follow-up-commands.js';
import { ROUTING } from '../../wording/routing.js';
import { runTaskCommand, type CommandParts } from '../actions/command-turn.js';
import type { Feature } from '../feature.js';
import type { AtDesk, DeskParts, GoalDesk } from '../goals/desk.js';
import type { Ending, Outcome } from '../job.js';
import { withRoutingNote } from '../routing/notes.js';
import type { Router } from '../routing/router.js';
import { notice, undo } from '../routing/undoing.js';
import type { Holds } from '../spend/holds.js';

export interface TriageParts extends CommandParts, DeskParts {
  router: Router;
  desk: GoalDesk;
  holds: Holds;
  features: readonly Feature[];
}

/** All that can become of a message before a model is given it. Nothing, if it is to have its turn. */
export async function triage(parts: TriageParts, at: AtDesk, isNew: boolean): Promise<Ending | undefined> {
  const { router, desk, store, channel, assistantName } = parts;
  const { job, input, scope } = at;
  if (input.separated) return input.about?.length ? undefined : notice(parts, at, ROUTING.separatedOnly);
  const ruled = isNew ? router.byRule(at) : undefined;
  if (ruled) return ruled;

  const words = withoutMention(await channel.plain(new Gate(scope.clearance).admit(input.text) ?? ''), assistantName);
  if (isSeparate(words, assistantName)) return undo(parts, at);
  // Like any command, it is meant for the assistant if it mentions it, or if nobody else is in the thread.
  const isOurs =
    input.kind === 'request' || linkOf(store, input.destination).soleSpeaker === input.author || isNamedCancel(words);
  const commanded = isOurs && (await runCommand(parts, at, words));
  if (commanded) return withRoutingNote(parts, job.work, input, commanded);
  const giveWay = () => parts.holds.giveWay(job.work, input, isOurs);
  const routed = isNew ? ((await giveWay()) ?? (await router.byChoice(at))) : undefined;
  return routed ?? (await desk.bind({ ...at, input: reread(store, job.work, input) })) ?? giveWay();
}

async function runCommand(parts: TriageParts, at: AtDesk, words: string): Promise<Outcome | undefined> {
  for (const feature of parts.features) {
    const outcome = await feature.command?.(at, words);
    if (outcome) return outcome;
  }
  return runTaskCommand(parts, at.job, at.input, at.scope, words);
}

/** Routing may have noted on a message what it stands for. */
export function reread<T extends SpokenInput>(store: ReadTables, work: string, input: T): T {
  const stored = store.inputs.require([work, input.id]);
  return wantsTurn(stored) && stored.revision === input.revision ? { ...input, ...stored } : input;
}
