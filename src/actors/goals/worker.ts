import { outsideTrial, type Policy } from '../../access/policy.js';
import { backoffMs } from '../../clock.js';
import type { Log } from '../../log.js';
import type { GoalFailure, GoalResult } from '../../machines/goal-protocol.js';
import type { Input, SpokenInput } from '../../persistence/input-records.js';
import { conversationsOf, isSameThread, linkOf } from '../../persistence/links.js';
import type { Goal } from '../../persistence/routing-records.js';
import type { Retirement, Turn } from '../../persistence/session-records.js';
import type { Tables } from '../../persistence/store.js';
import { digest } from '../../text.js';
import { profilesOf } from '../../tools/assignees.js';
import { ask, type Question } from '../../tools/goal-tools.js';
import { Preparation } from '../../tools/preparation.js';
import type { Toolset } from '../../tools/tool.js';
import { WORKER } from '../../wording/goal-prompts.js';
import { GOALS } from '../../wording/goals.js';
import type { Reply, Unreadable } from '../channel.js';
import type { Run } from '../errands/errand.js';
import type { Supervisor } from '../hosting/supervisor.js';
import type { Ending } from '../job.js';
import { IMAGES_REFUSED } from '../provider.js';
import { ScopeWatch } from '../scope/scope-watch.js';
import type { Scopes } from '../scope/scope.js';
import type { Holds } from '../spend/holds.js';
import { answerOf, prefaced } from '../turn/answer.js';
import { brief, type BriefingParts } from '../turn/briefing.js';
import { inputsWhere, isSaid } from '../turn/inputs.js';
import { STALLED, untilStalled } from '../turn/progress.js';
import { OpenSession } from '../turn/session.js';
import { runToolLoop, type LoopEnd } from '../turn/tool-loop.js';
import { recordTurn } from '../turn/turn-endings.js';
import type { GoalJob } from './goal-actor.js';
import { handOver } from './reports.js';

/** Five times a turn's. */
const MAX_ROUNDS = 60;
/** Its request, and its latest amendments. Earlier ones are still in the thread. */
const AMENDMENTS_SHOWN = 10;
const SPEAKERS_REACH = 200;
/** How long a question waits for its answer. */
const BLOCKED_MS = 72 * 3_600_000;

export interface WorkerParts extends BriefingParts {
  supervisor: Supervisor;
  scopes: Scopes;
  holds: Holds;
  tools: Toolset;
  log: Log;
  policy: () => Policy;
}

type GoalEnding = Ending<GoalResult>;
const CHANGED = { result: { type: 'scope_changed' } } as const;
const HELD: Unreadable = { ok: false, why: 'offline', code: 'held' };

/** Runs a goal like a long turn, in a session of its own that is saved after every step. It never posts. */
export class Worker {
  constructor(private readonly parts: WorkerParts) {}

  async run(job: GoalJob): Promise<GoalEnding> {
    const { clock, pace, log } = this.parts;
    const work = (signal: AbortSignal, onProgress: () => void) => this.#work({ ...job, signal }, onProgress);
    const ending = await untilStalled(clock, { ...pace, mostMs: Infinity }, job.signal, work);
    if (ending !== STALLED) return ending;
    log.warn({ goal: job.goal }, 'A worker has stalled');
    return { result: { type: 'stalled' } };
  }

  giveUp(job: GoalJob, reason: GoalFailure): GoalEnding {
    this.parts.log.error({ goal: job.goal, reason }, 'Gave up on a goal');
    return handOver(this.parts, job, { type: 'failed' }, reason);
  }

  async #work(own: GoalJob, onProgress: () => void): Promise<GoalEnding> {
    const { store, sources, scopes, holds, provider, clock, role } = this.parts;
    const goal = store.goals.require([own.goal]);
    const { thread, requester } = goal;
    const { work } = linkOf(store, thread);
    const [request, ...amendments] = goal.inputs.map((id) => spoken(store.inputs.get([work, id])));
    if (!request) return { result: { type: 'withdrawn' } };
    const asked = [request, ...amendments.filter((one) => one !== undefined).slice(-AMENDMENTS_SHOWN)];
    const latest = asked.at(-1) ?? request;

    // It reads its Work's thread as a turn would, but is numbered by its own attempts.
    const context = {
      ...store.works.require([work]).context,
      attempt: own.context.attempt,
      waits: own.context.runs - 1,
    };
    const job = { work, input: latest.id, context, signal: own.signal, checks: own.checks };
    const asker = { author: requester, destination: thread };
    const mayBeStale = scopes.sinceNow();
    const read = await scopes.readForTurn(asker, job, conversationsOf(store, work));
    if (!read.ok) return waitFor(read, own);
    const { clearance } = read.value;

    let question: Question | undefined;
    const system = `${role.system(clearance)}\n\n${role.workerSystem}`;
    const asking = ask(
      () => this.#speakers(work, goal),
      (put) => (question = put),
    );
    const tools = [
      ...(await this.parts.tools.offeredTo(clearance)).filter(({ spec }) => spec.name !== asking.spec.name),
      asking,
    ];
    const frame = digest(JSON.stringify([provider.id, system, tools.map((tool) => tool.spec)]));
    const session = await OpenSession.open(store, sources, {
      work: goal.id,
      conversation: thread.conversation,
      clearance,
      frame,
    });
    const notes: Run['notes'] = { gaps: [], silent: false, forget: false, changes: new Preparation('not_asked') };
    const input = { ...latest, author: requester, kind: 'request' } as const;
    const run: Run = { job, input, destination: thread, scope: read.value, hasHistory: true, session, notes };
    const instruction =
      session.entries.length > 0 ? WORKER.resumed : goal.origin === 'stopped' ? WORKER.stopped : undefined;
    const briefed = await brief(this.parts, run, { asked, mayStaySilent: false, instruction, goal });
    if (!briefed) return { result: { type: 'withdrawn' } };

    const watch = new ScopeWatch(this.parts, asker, session, job);
    const checkpoint = async () => {
      if (!(await this.#checkpoint(goal, run, briefed.told))) watch.end('changed');
      // A long job is what a pause or a cap is there to stop. It goes on from this checkpoint, and loses no run.
      if (holds.onPerson(requester)) watch.end(HELD);
    };
    try {
      await checkpoint();
      if (mayBeStale()) await watch.recheck();
      // A message that it was briefed with may have been edited or deleted during that read.
      if (store.turns.get([goal.id, context.attempt])?.stale) watch.end('changed');
      const at = { work, input: latest.id, author: requester, conversation: thread.conversation, at: latest.at };
      const end = await runToolLoop({
        provider,
        clock,
        system,
        tools,
        onProgress,
        onUsage: own.onUsage,
        maxRounds: MAX_ROUNDS,
        brief: briefed.brief,
        entries: session.entries,
        context: { gate: session.gate, sources, asked: at, signal: watch.signal, mayStaySilent: false, notes },
        beforeResults: () => watch.beforeNewEvidence().then(checkpoint),
      });
      return this.#ended(own, goal, run, end, question);
    } catch (error) {
      if (!watch.verdict) throw error;
      if (watch.verdict === HELD) return { result: { type: 'retry_later', waitMs: 0, counted: false } };
      return watch.verdict === 'changed' ? CHANGED : waitFor(watch.verdict, own);
    } finally {
      watch.close();
    }
  }

  #ended(own: GoalJob, goal: Goal, run: Run, end: LoopEnd, question?: Question): GoalEnding {
    const { channel } = this.parts;
    const { evidence, entries, gate } = run.session;
    const report = (result: GoalResult, reply: Reply, asked?: string) => {
      const parts = channel.compose(reply).map((text) => gate.derive(text));
      const cited = reply.footer?.sources.map(({ name }) => name);
      const draft = { outcome: 'drafted', draft: gate.derive(reply.markdown), parts, cited } as const;
      return handOver(this.parts, own, result, asked === undefined ? 'result' : 'question', (tables) => {
        this.#save(tables, goal, run, draft);
        tables.goals.put([goal.id], { ...tables.goals.require([goal.id]), asked });
      });
    };
    if (question) {
      const asked = question.account ?? goal.requester;
      const reply = { mention: [asked], markdown: `${GOALS.question(goal.id)}\n\n${question.text}` };
      return report({ type: 'asked', waitMs: BLOCKED_MS }, reply, asked);
    }
    if (end.type === 'answer') {
      const answer = answerOf({ ...end, gaps: run.notes.gaps, evidence, admitted: evidence, entries });
      return report(
        { type: 'finished' },
        { ...prefaced(GOALS.result(goal.id), answer).reply, mention: [goal.requester] },
      );
    }
    this.parts.log.warn({ goal: goal.id, ...end }, 'The model gave a worker no answer');
    if (end.type === 'passing_error') {
      const waitMs = Math.max(1000 * 2 ** own.context.runs, end.retryAfterMs ?? 0);
      return { result: { type: 'retry_later', waitMs, counted: true } };
    }
    const refusedImages = end.type === 'lasting_error' && end.code === IMAGES_REFUSED.code;
    const retire = (why: Retirement) => (tables: Tables) => this.#save(tables, goal, run, { outcome: 'failed' }, why);
    if (end.type === 'too_long' || refusedImages)
      return {
        result: { type: 'retry_later', waitMs: 0, counted: true },
        writes: retire(refusedImages ? 'images_refused' : 'too_long'),
      };
    const reason = end.type === 'out_of_rounds' ? end.type : 'model_failed';
    return handOver(this.parts, own, { type: 'failed' }, reason, retire('turn_failed'));
  }

  /** Whether it may go on. Once its rows are stored, an edit or a deletion finds them as it finds a turn's. */
  async #checkpoint(goal: Goal, run: Run, told: readonly { id: string; revision: number }[]): Promise<boolean> {
    const { work, signal } = run.job;
    let holds = false;
    const writes = (tables: Tables) => {
      const isAsTold = told.every(({ id, revision }) => {
        const input = tables.inputs.get([work, id]);
        return input && isSaid(input) && input.revision === revision;
      });
      holds = isAsTold && this.#save(tables, goal, run, { outcome: 'working' });
    };
    await this.parts.supervisor.change(goal.id, () => (signal.aborted ? undefined : { writes }));
    signal.throwIfAborted();
    return holds;
  }

  #save(
    tables: Tables,
    { id }: Goal,
    run: Run,
    ending: Pick<Turn, 'outcome' | 'draft' | 'parts' | 'cited'>,
    retired?: Retirement,
  ): boolean {
    if (tables.turns.get([id, run.job.context.attempt])?.stale) return false;
    recordTurn(this.parts, id, run, ending, retired)(tables);
    return true;
  }

  #speakers(work: string, { thread }: Goal) {
    const { store, channel, policy } = this.parts;
    const said = inputsWhere(store, work, (input) => isSaid(input) && isSameThread(input.destination, thread), {
      limit: SPEAKERS_REACH,
    });
    // The answer of someone outside the trial would never be taken.
    const authors = said.filter(isSaid).map(({ author }) => author);
    return profilesOf(
      channel,
      authors.filter((author) => !outsideTrial(policy(), author)),
    );
  }
}

function spoken(input: Input | undefined): SpokenInput | undefined {
  return input && isSaid(input) && input.kind !== 'private' ? input : undefined;
}

function waitFor({ why, retryAfterMs }: Unreadable, { context }: GoalJob): GoalEnding {
  const isOffline = why === 'offline';
  const waitMs = Math.max(isOffline ? backoffMs(Infinity) : 1000 * 2 ** context.runs, retryAfterMs ?? 0);
  return { result: { type: 'retry_later', waitMs, counted: !isOffline } };
}
