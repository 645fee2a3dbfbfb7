import type { Log } from '../../log.js';
import { wantsTurn, type SpokenInput } from '../../persistence/input-records.js';
import { digest } from '../../text.js';
import { defer } from '../../tools/goal-tools.js';
import type { Toolset } from '../../tools/tool.js';
import type { Planner } from '../actions/planner.js';
import { correctionErrand } from '../errands/correction.js';
import type { Errand, Run } from '../errands/errand.js';
import { followUpErrand, type FollowUpParts } from '../errands/follow-up.js';
import { messageErrand, type MessageParts } from '../errands/message.js';
import { privatePartErrand } from '../errands/private-part.js';
import type { AtDesk, GoalDesk } from '../goals/desk.js';
import type { Ending } from '../job.js';
import { withRoutingNote } from '../routing/notes.js';
import { ScopeWatch } from '../scope/scope-watch.js';
import type { Scopes } from '../scope/scope.js';
import { brief, type BriefingParts } from './briefing.js';
import { withSequels } from './sequels.js';
import { OpenSession } from './session.js';
import { runToolLoop, type LoopEnd } from './tool-loop.js';
import { SILENT, TurnEndings } from './turn-endings.js';

export interface ModelTurnParts extends BriefingParts, MessageParts, FollowUpParts {
  log: Log;
  scopes: Scopes;
  desk: GoalDesk;
  planner: Planner;
  tools: Toolset;
}

/** A turn whose audience has been read. */
export type Start = Omit<Run, 'session' | 'notes'> & { mayBeStale: () => boolean };

interface Beside {
  onProgress: () => void;
  /** Set for a message, which may yet become a goal. */
  at?: AtDesk;
  /** Resolves with an ending if something else is to be done with the message. The model's answer is then dropped. */
  instead?: Promise<Ending | undefined>;
}

/** The model's part of a turn: its session is opened and briefed, and it works while its scope is watched. */
export async function modelTurn(
  parts: ModelTurnParts,
  start: Start,
  { onProgress, at, instead }: Beside,
): Promise<Ending> {
  const { sources, provider, planner, desk, clock } = parts;
  const { job, input, destination } = start;
  const endings = new TurnEndings(parts);
  const { system, tools, session } = await sessionFor(parts, start);
  const notes: Run['notes'] = { gaps: [], silent: false, forget: false, changes: planner.preparationFor(job, input) };
  const run: Run = { ...start, session, notes };
  const errand = errandFor(parts, run);
  const task = await errand.task();
  if (task && 'result' in task) return task;
  const briefed = task && (await brief(parts, run, task))?.brief;
  if (!briefed) return { result: SILENT };

  const watch = new ScopeWatch(parts, { author: input.author, destination }, session, job);
  try {
    // Routing, indexing, a download or a tool's server can make a briefing slow.
    if (start.mayBeStale()) await watch.recheck();
    const { signal } = watch;
    const { conversation } = destination;
    const asked = { work: job.work, input: input.id, author: input.author, conversation, at: input.at };
    const end = await runToolLoop({
      provider,
      clock,
      system,
      tools,
      brief: briefed,
      entries: session.entries,
      context: { gate: session.gate, sources, asked, signal, mayStaySilent: briefed.mayStaySilent, notes },
      beforeResults: () => watch.beforeNewEvidence(),
      onProgress,
      onUsage: job.onUsage,
    });
    const other = await instead;
    if (other) return other;
    if (at && notes.deferred) return desk.open(at, 'deferred');
    if (notes.changes.isUsed && wantsTurn(input) && (end.type === 'answer' || end.type === 'silent'))
      return await withChanges(parts, { ...run, input }, errand, end, watch);
    return end.type === 'answer' ? await endings.answered(run, errand, end) : endings.unanswered(run, errand, end);
  } catch (error) {
    if (!watch.verdict) throw error;
    return watch.verdict === 'changed' ? endings.held(run) : endings.unreadable(job, watch.verdict);
  } finally {
    watch.close();
  }
}

async function sessionFor(
  parts: ModelTurnParts,
  { job: { work }, scope: { clearance }, destination: { conversation } }: Start,
) {
  const { store, sources, provider, desk, role } = parts;
  const system = role.system(clearance);
  const offered = await parts.tools.offeredTo(clearance);
  // A program's own tool keeps its name.
  const tools =
    !desk.mayQueue || offered.some(({ spec }) => spec.name === defer.spec.name) ? offered : [...offered, defer];
  const frame = digest(JSON.stringify([provider.id, system, tools.map((tool) => tool.spec)]));
  return { system, tools, session: await OpenSession.open(store, sources, { work, conversation, clearance, frame }) };
}

function errandFor(parts: ModelTurnParts, run: Run): Errand {
  const { input } = run;
  if (input.kind === 'private') return privatePartErrand(parts, { ...run, input });
  if (input.kind === 'correction') return correctionErrand(parts, { ...run, input });
  if (input.kind === 'follow_up') return followUpErrand(parts, { ...run, input });
  return messageErrand(parts, { ...run, input });
}

/** The model has prepared changes. The application decides what becomes of each, and they go out before its words. */
async function withChanges(
  parts: ModelTurnParts,
  run: Run<SpokenInput & Run['input']>,
  errand: Errand,
  end: Extract<LoopEnd, { type: 'answer' | 'silent' }>,
  watch: ScopeWatch,
): Promise<Ending> {
  const {
    job,
    input,
    scope,
    session,
    notes: { changes, gaps },
  } = run;
  const { signal } = watch;
  const endings = new TurnEndings(parts);
  const draft = end.type === 'answer' ? [end.text, ...gaps].join('\n\n') : undefined;
  // The confirmation is shown titles that the model may not have been, and the model may have taken a while.
  await watch.recheck();
  signal.throwIfAborted();
  const asks = { job, input, scope, changes, gate: session.gate, signal, by: { draft } };
  const planned = changes.needsPlan ? await parts.planner.plan(asks) : undefined;
  if (planned?.ok === false) return endings.unreadable(job, planned);
  const plan = await withSequels(run, planned?.value, draft, signal);
  signal.throwIfAborted();
  return withRoutingNote(parts, job.work, input, await endings.acted(run, errand, end, plan));
}
