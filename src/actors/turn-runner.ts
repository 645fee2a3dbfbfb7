import type { Policy } from '../access/policy.js';
import type { Clock } from '../clock.js';
import { wantsTurn, type Retirement, type SpokenInput, type Turn } from '../persistence/records.js';
import type { Tables, Writes } from '../persistence/store.js';
import { digest } from '../text.js';
import type { Tool, ToolContext } from '../tools/tool.js';
import { ANSWER, NOTICES } from '../wording/notices.js';
import { systemPrompt, turnPrompt } from '../wording/prompts.js';
import { asksQuestion, replyOf } from './answer.js';
import type { Reply, Unreadable } from './channel.js';
import { causeOf, deliver, noticeEffect, noticeText, partKey, postedParts } from './effects.js';
import type { Job, Outcome } from './job.js';
import type { ModelRequest, Provider } from './provider.js';
import { Recap } from './recap.js';
import { ScopeWatch } from './scope-watch.js';
import { waitAfter, type Scope, type Scopes } from './scope.js';
import { OpenSession, retireSession } from './session.js';
import type { Sources } from './sources.js';
import { storeThreadHistory, type HistoryParts } from './thread-history.js';
import { runToolLoop, type LoopEnd } from './tool-loop.js';

/** How many passages go with an input before the model asks for any. */
const FIRST_PASSAGES = 8;
/** After this long, the asker has moved on, and the answer says that it is late. */
const LATE_MS = 2 * 60_000;

interface TurnParts extends HistoryParts {
  sources: Sources;
  scopes: Scopes;
  provider: Provider;
  tools: readonly Tool[];
  clock: Clock;
  policy: () => Policy;
  assistantName: string;
}

/** One turn in progress. */
interface Run {
  job: Job;
  input: SpokenInput;
  scope: Scope;
  /** Whether the thread's earlier messages are known. */
  hasHistory: boolean;
  session: OpenSession;
  notes: ToolContext['notes'];
}

/** Takes one input to a draft: reads the audience, opens a session for it, briefs the model and lets it work. */
export class TurnRunner {
  constructor(private readonly parts: TurnParts) {}

  async run(job: Job): Promise<Outcome> {
    const { store, sources, scopes, provider, tools, policy, assistantName } = this.parts;
    const input = store.inputs.require([job.work, job.input]);
    if (!wantsTurn(input)) return { result: { type: 'silent' } };

    const hasHistory = await storeThreadHistory(this.parts, job, input);
    const read = await scopes.readForTurn(input, job);
    if (!read.ok) return this.#unreadable(job, read);
    const { clearance } = read.value;

    const system = systemPrompt(assistantName, policy(), clearance);
    const frame = digest(JSON.stringify([provider.id, system, tools.map((tool) => tool.spec)]));
    const { conversation } = input.destination;
    const session = await OpenSession.open(store, sources, { work: job.work, conversation, clearance, frame });
    const run: Run = {
      job,
      input,
      scope: read.value,
      hasHistory,
      session,
      notes: { gaps: [], silent: false, forget: false },
    };
    const brief = await this.#brief(run);

    const watch = new ScopeWatch(this.parts, input, session, job);
    try {
      const { signal } = watch;
      const asked = { conversation, at: input.at };
      const context = {
        gate: session.gate,
        sources,
        asked,
        signal,
        mayStaySilent: brief.mayStaySilent,
        notes: run.notes,
      };
      const beforeResults = () => watch.beforeNewEvidence();
      const { entries } = session;
      return this.#conclude(
        run,
        await runToolLoop({ provider, system, tools, brief, entries, context, beforeResults, signal }),
      );
    } catch (error) {
      if (!watch.verdict) throw error;
      if (watch.verdict !== 'changed') return this.#unreadable(job, watch.verdict);
      return { result: { type: 'scope_changed' }, writes: this.#record(run, { outcome: 'held' }) };
    } finally {
      watch.close();
    }
  }

  /** Marks the latest draft as held, retires its session, and withdraws the parts that were not posted. */
  rebuildScope({ work, input, context }: Job): Outcome {
    this.parts.log.info({ work }, 'A draft was held: what it was made for or from has changed');
    const writes: Writes = (tables) => {
      const turn = tables.turns.last([work]);
      // A turn that an edit cut short has stored nothing.
      if (turn?.input !== input || turn.outcome === 'failed') return;
      tables.turns.put([work, turn.number], { ...turn, outcome: 'held' });
      retireSession(tables, work, 'scope_changed');
      for (const key of context.effects) tables.effects.remove([work, input, key]);
    };
    return { result: { type: 'scope_rebuilt' }, writes };
  }

  /** Adds the input to the session, after what it has missed of the thread and the best passages for it. */
  async #brief({ job, input, scope, hasHistory, session }: Run): Promise<ModelRequest['brief']> {
    const recap = new Recap(this.parts, job, session);
    const missed = await recap.missed();
    const posted = await recap.partlyAnswered();
    const message = await recap.message(input);
    if (!message) throw new Error('An input is not readable in its own conversation');

    const question = message.text.replaceAll(`@${this.parts.assistantName}`, '').trim();
    const best = await this.parts.sources.search(scope.clearance, question, FIRST_PASSAGES);
    const unseen = best.filter(({ origin }) => !origin || !session.wasShown(origin));
    const passages = session.gate.admitAll(best);
    const mayStaySilent = input.kind === 'reply';
    const text = turnPrompt({
      missed,
      historyUnreadable: !hasHistory,
      passages: session.gate.admitAll(unseen),
      posted,
      message: { text: message.text, by: scope.requester, at: input.at, room: scope.room.name, mayStaySilent },
    });
    session.entries.push({ role: 'user', text });
    return { question, passages, mayStaySilent };
  }

  #conclude(run: Run, end: LoopEnd): Outcome {
    const { job, input, session } = run;
    if (end.type === 'answer') {
      const { evidence, entries, gate } = session;
      const late = Boolean(input.missed) || this.parts.clock.now() - input.revision / 1000 > LATE_MS;
      return this.#draft(
        run,
        replyOf({ ...end, late, gaps: run.notes.gaps, evidence, admitted: gate.evidence, entries }),
      );
    }
    if (end.type === 'silent') return { result: { type: 'silent' }, writes: this.#record(run, { outcome: 'silent' }) };

    this.parts.log.warn({ work: job.work, ...end }, 'The model gave no answer');
    if (end.type === 'passing_error') {
      // 1, 4, 16 and 64 seconds: five claims outlast a short outage.
      const waitMs = Math.max(1000 * 4 ** (job.context.claims - 1), end.retryAfterMs ?? 0);
      return { result: { type: 'retry_later', waitMs, counted: false } };
    }
    if (end.type === 'too_long') {
      const writes = this.#record(run, { outcome: 'failed' }, 'too_long');
      return { result: { type: 'retry_later', waitMs: 0, counted: false }, writes };
    }
    const writes = this.#record(run, { outcome: 'failed' }, 'turn_failed');
    // Talk that goes on while the model is down gets one notice, not one a line.
    const previous = this.parts.store.turns.last([job.work]);
    if (input.kind === 'reply' && previous?.outcome === 'failed' && previous.input !== input.id)
      return { result: { type: 'silent' }, writes };
    const notice = noticeEffect(
      causeOf(input),
      'failed',
      noticeText(this.parts.channel, { markdown: NOTICES.noAnswer[end.type] }),
    );
    return deliver('failed', job.work, [notice], writes);
  }

  #draft(run: Run, reply: Reply): Outcome {
    const { job, input, session } = run;
    const first = postedParts(this.parts.store, job.work, input.id).length + 1;
    const effects = this.parts.channel.compose(reply).map((text, index) => ({
      key: partKey(input.id, first + index),
      ...causeOf(input),
      payload: session.gate.derive(text),
      turn: job.context.attempt,
    }));
    if (effects.length === 0) return this.#conclude(run, { type: 'passing_error', code: 'empty_answer' });
    return deliver('drafted', job.work, effects, (tables) => {
      this.#record(run, { outcome: 'drafted', draft: session.gate.derive(reply.markdown) })(tables);
      noteAsked(tables, input, asksQuestion(reply));
    });
  }

  #record(run: Run, ending: Pick<Turn, 'outcome' | 'draft'>, retired?: Retirement): Writes {
    const { job, input, scope, hasHistory, session, notes } = run;
    const number = job.context.attempt;
    return (tables) => {
      session.save(tables, number, retired);
      const { conversation } = input.destination;
      tables.names.put(['conversation', conversation], { id: conversation, name: scope.room.name });
      tables.names.put(['person', input.author], { id: input.author, name: scope.requester.name });
      tables.turns.put([job.work, number], {
        ...ending,
        number,
        input: input.id,
        author: input.author,
        at: this.parts.clock.now(),
        audience: scope.room.audience,
        session: session.number,
        heard: session.heard,
        evidence: session.gate.evidence,
        restsOn: session.evidence.length,
        gaps: [...(hasHistory ? [] : [ANSWER.threadUnreadable]), ...notes.gaps].map((gap) => session.gate.derive(gap)),
      });
    };
  }

  #unreadable(job: Job, failure: Unreadable): Outcome {
    this.parts.log.warn({ work: job.work, code: failure.code }, 'The audience cannot be read, so a turn waits');
    return { result: { type: 'audience_unreadable', ...waitAfter(failure, job.context.waits) } };
  }
}

/** Someone who is asked a question may answer it without a mention. */
function noteAsked(
  tables: Tables,
  { destination: { conversation, thread }, author }: SpokenInput,
  asked: boolean,
): void {
  const link = tables.links.require([conversation, thread]);
  tables.links.put([conversation, thread], { ...link, asked: asked ? author : undefined });
}
