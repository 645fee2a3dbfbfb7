import type { Policy } from '../access/policy.js';
import { isUnasked, needsTurn, type Retirement, type Turn, type TurnInput } from '../persistence/records.js';
import type { Writes } from '../persistence/store.js';
import { digest } from '../text.js';
import type { Toolset } from '../tools/tool.js';
import { GAPS, NOTICES } from '../wording/notices.js';
import { systemPrompt } from '../wording/prompts.js';
import { answerOf } from './answer.js';
import { brief, type BriefingParts } from './briefing.js';
import type { Read, Reply, Unreadable } from './channel.js';
import { causeOf, deliver, noticeEffect, noticeText, partKey, postedParts } from './effects.js';
import { correctionErrand } from './errands/correction.js';
import type { Errand, Run } from './errands/errand.js';
import { messageErrand, type MessageParts } from './errands/message.js';
import { privatePartErrand } from './errands/private-part.js';
import type { Job, Outcome } from './job.js';
import { IMAGES_REFUSED, type Provider } from './provider.js';
import { ScopeWatch } from './scope-watch.js';
import { waitAfter, type Scopes } from './scope.js';
import { OpenSession, retireSession } from './session.js';
import { storeThreadHistory, type HistoryParts } from './thread-history.js';
import { runToolLoop, type LoopEnd } from './tool-loop.js';

const SILENT = { type: 'silent' } as const;

interface TurnParts extends HistoryParts, BriefingParts, MessageParts {
  scopes: Scopes;
  provider: Provider;
  tools: Toolset;
  policy: () => Policy;
}

/** Takes one input to a draft: reads the audience, opens a session for it, briefs the model and lets it work. */
export class TurnRunner {
  constructor(private readonly parts: TurnParts) {}

  async run(job: Job): Promise<Outcome> {
    const { store, sources, scopes, provider, policy, assistantName } = this.parts;
    const input = store.inputs.require([job.work, job.input]);
    if (!needsTurn(input)) return { result: SILENT };

    const hasHistory = await storeThreadHistory(this.parts, job, input);
    const place = await this.#destinationOf(input);
    if (!place.ok) return this.#unreadable(job, place);
    const asker = { author: input.author, destination: place.value };
    const read = await scopes.readForTurn(asker, job, this.#originOf(job.work));
    if (!read.ok) return this.#unreadable(job, read);
    const { clearance } = read.value;

    const system = systemPrompt(assistantName, policy(), clearance);
    const tools = await this.parts.tools.offeredTo(clearance);
    const frame = digest(JSON.stringify([provider.id, system, tools.map((tool) => tool.spec)]));
    const { conversation } = place.value;
    const session = await OpenSession.open(store, sources, { work: job.work, conversation, clearance, frame });
    const notes: Run['notes'] = { gaps: [], silent: false, forget: false };
    const run: Run = { job, input, destination: place.value, scope: read.value, hasHistory, session, notes };
    const errand = this.#errandFor(run);
    const task = errand.task();
    const briefed = task && (await brief(this.parts, run, task));
    if (!briefed) return { result: SILENT };

    const watch = new ScopeWatch(this.parts, asker, session, job);
    try {
      const { signal } = watch;
      const asked = { work: job.work, input: input.id, author: input.author, conversation, at: input.at };
      const context = { gate: session.gate, sources, asked, signal, mayStaySilent: briefed.mayStaySilent, notes };
      const beforeResults = () => watch.beforeNewEvidence();
      const loop = {
        provider,
        clock: this.parts.clock,
        system,
        tools,
        brief: briefed,
        entries: session.entries,
        context,
        beforeResults,
        signal,
      };
      const end = await runToolLoop(loop);
      return end.type === 'answer' ? await this.#finish(run, errand, end) : this.#withoutAnswer(run, end);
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

  #errandFor(run: Run): Errand {
    const { input } = run;
    if (input.kind === 'private') return privatePartErrand(this.parts, { ...run, input });
    if (input.kind === 'correction') return correctionErrand(this.parts, { ...run, input });
    return messageErrand(this.parts, { ...run, input });
  }

  async #destinationOf({ destination }: TurnInput): Promise<Read<Run['destination']>> {
    if ('thread' in destination) return { ok: true, value: destination };
    const direct = await this.parts.channel.directWith?.(destination.person);
    if (!direct?.ok) return direct ?? { ok: false, why: 'gone', code: 'no_direct_messages' };
    return { ok: true, value: { ...destination, conversation: direct.value } };
  }

  /** A Work that began with a message from elsewhere can use it only while its readers may read that place. */
  #originOf(work: string): string[] {
    const [first] = this.parts.store.inputs.list([work], { limit: 1 });
    return first?.kind === 'private' ? [first.room.conversation] : [];
  }

  async #finish(run: Run, errand: Errand, end: Extract<LoopEnd, { type: 'answer' }>): Promise<Outcome> {
    const { evidence, entries, gate } = run.session;
    const drafted = answerOf({ ...end, gaps: run.notes.gaps, evidence, admitted: gate.evidence, entries });
    if (this.parts.channel.compose(drafted.reply).length === 0)
      return this.#withoutAnswer(run, { type: 'passing_error', code: 'empty_answer' });
    const { answer, writes } = await errand.finish(drafted);
    if (answer) return this.#draft(run, answer.reply, writes);
    return { result: SILENT, writes: both(this.#record(run, { outcome: 'silent' }, 'answer_not_posted'), writes) };
  }

  #withoutAnswer(run: Run, end: Exclude<LoopEnd, { type: 'answer' }>): Outcome {
    const { job, input } = run;
    if (end.type === 'silent') return { result: SILENT, writes: this.#record(run, { outcome: 'silent' }) };

    this.parts.log.warn({ work: job.work, ...end }, 'The model gave no answer');
    if (end.type === 'passing_error') {
      // 1, 4, 16 and 64 seconds: five claims outlast a short outage.
      const waitMs = Math.max(1000 * 4 ** (job.context.claims - 1), end.retryAfterMs ?? 0);
      return { result: { type: 'retry_later', waitMs, counted: false } };
    }
    // A new session will leave out what this one was refused for.
    const hadImages = run.session.entries.some((entry) => entry.role === 'user' && entry.images);
    const refusedImages = end.type === 'lasting_error' && end.code === IMAGES_REFUSED.code && hadImages;
    if (end.type === 'too_long' || refusedImages) {
      const writes = this.#record(run, { outcome: 'failed' }, refusedImages ? 'images_refused' : 'too_long');
      return { result: { type: 'retry_later', waitMs: 0, counted: false }, writes };
    }
    const writes = this.#record(run, { outcome: 'failed' }, 'turn_failed');
    if (isUnasked(input)) return deliver('failed', job.work, [], writes);
    // Talk that goes on while the model is down gets one notice, not one a line.
    const previous = this.parts.store.turns.last([job.work]);
    if (input.kind === 'reply' && previous?.outcome === 'failed' && previous.input !== input.id)
      return { result: SILENT, writes };
    const notice = noticeEffect(
      causeOf(input),
      'failed',
      noticeText(this.parts.channel, { markdown: NOTICES.noAnswer[end.type] }),
    );
    return deliver('failed', job.work, [notice], writes);
  }

  #draft(run: Run, reply: Reply, writes?: Writes): Outcome {
    const { job, input, destination, session } = run;
    const first = postedParts(this.parts.store, job.work, input.id).length + 1;
    const effects = this.parts.channel.compose(reply).map((text, index) => ({
      key: partKey(input.id, first + index),
      ...causeOf(input),
      destination,
      payload: session.gate.derive(text),
      turn: job.context.attempt,
    }));
    const draft = session.gate.derive(reply.markdown);
    return deliver('drafted', job.work, effects, both(this.#record(run, { outcome: 'drafted', draft }), writes));
  }

  #record(run: Run, ending: Pick<Turn, 'outcome' | 'draft'>, retired?: Retirement): Writes {
    const { job, input, scope, hasHistory, session, notes } = run;
    const number = job.context.attempt;
    return (tables) => {
      session.save(tables, number, notes.forget ? 'for_one_request' : retired);
      const { conversation } = run.destination;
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
        gaps: [...(hasHistory ? [] : [GAPS.threadUnreadable]), ...new Set(notes.gaps)].map((gap) =>
          session.gate.derive(gap),
        ),
      });
    };
  }

  #unreadable(job: Job, failure: Unreadable): Outcome {
    this.parts.log.warn({ work: job.work, code: failure.code }, 'The audience cannot be read, so a turn waits');
    return { result: { type: 'audience_unreadable', ...waitAfter(failure, job.context.waits) } };
  }
}

function both(first: Writes, second?: Writes): Writes {
  return (tables) => {
    first(tables);
    second?.(tables);
  };
}
