import type { Policy } from '../access/policy.js';
import { needsTurn, wantsTurn, type TurnInput } from '../persistence/records.js';
import type { Writes } from '../persistence/store.js';
import { digest } from '../text.js';
import type { Toolset } from '../tools/tool.js';
import { systemPrompt } from '../wording/prompts.js';
import { closeProposal, type ClosingParts } from './actions/closing.js';
import { runTaskCommand, type CommandParts } from './actions/command-turn.js';
import { brief, type BriefingParts } from './briefing.js';
import type { Read, Unreadable } from './channel.js';
import { correctionErrand } from './errands/correction.js';
import type { Errand, Run } from './errands/errand.js';
import { messageErrand, type MessageParts } from './errands/message.js';
import { privatePartErrand } from './errands/private-part.js';
import type { Job, Outcome } from './job.js';
import type { Provider } from './provider.js';
import { ScopeWatch } from './scope-watch.js';
import { waitAfter, type Scopes } from './scope.js';
import { OpenSession, retireSession } from './session.js';
import { storeThreadHistory, type HistoryParts } from './thread-history.js';
import { runToolLoop } from './tool-loop.js';
import { SILENT, TurnEndings } from './turn-endings.js';

interface TurnParts extends HistoryParts, BriefingParts, MessageParts, ClosingParts, CommandParts {
  scopes: Scopes;
  provider: Provider;
  tools: Toolset;
  policy: () => Policy;
}

/** Takes one input to a draft: reads the audience, opens a session for it, briefs the model and lets it work. */
export class TurnRunner {
  readonly #endings: TurnEndings;

  constructor(private readonly parts: TurnParts) {
    this.#endings = new TurnEndings(parts);
  }

  async run(job: Job): Promise<Outcome> {
    const { store, sources, scopes, provider, planner, clock, policy, assistantName } = this.parts;
    const input = store.inputs.require([job.work, job.input]);
    if (input.kind === 'review') return closeProposal(this.parts, job, input);
    if (!needsTurn(input)) return { result: SILENT };

    const hasHistory = await storeThreadHistory(this.parts, job, input);
    const place = await this.#destinationOf(input);
    if (!place.ok) return this.#unreadable(job, place);
    const asker = { author: input.author, destination: place.value };
    const mayBeStale = scopes.sinceNow();
    const read = await scopes.readForTurn(asker, job, this.#originOf(job.work));
    if (!read.ok) return this.#unreadable(job, read);
    const { clearance } = read.value;
    const commanded = wantsTurn(input) && (await runTaskCommand(this.parts, job, input, read.value));
    if (commanded) return commanded;

    const system = systemPrompt(assistantName, policy(), clearance);
    const tools = await this.parts.tools.offeredTo(clearance);
    const frame = digest(JSON.stringify([provider.id, system, tools.map((tool) => tool.spec)]));
    const { conversation } = place.value;
    const session = await OpenSession.open(store, sources, { work: job.work, conversation, clearance, frame });
    const changes = planner.preparationFor(job, input);
    const notes: Run['notes'] = { gaps: [], silent: false, forget: false, changes };
    const run: Run = { job, input, destination: place.value, scope: read.value, hasHistory, session, notes };
    const errand = this.#errandFor(run);
    const task = errand.task();
    const briefed = task && (await brief(this.parts, run, task));
    if (!briefed) return { result: SILENT };

    const watch = new ScopeWatch(this.parts, asker, session, job);
    try {
      // Indexing, a download or a tool's server can make a briefing slow.
      if (mayBeStale()) await watch.recheck();
      const { signal } = watch;
      const asked = { work: job.work, input: input.id, author: input.author, conversation, at: input.at };
      const context = { gate: session.gate, sources, asked, signal, mayStaySilent: briefed.mayStaySilent, notes };
      const beforeResults = () => watch.beforeNewEvidence();
      const { entries } = session;
      const end = await runToolLoop({
        provider,
        clock,
        system,
        tools,
        brief: briefed,
        entries,
        context,
        beforeResults,
      });
      if (changes.isUsed && wantsTurn(input) && (end.type === 'answer' || end.type === 'silent')) {
        const by = { draft: end.type === 'answer' ? [end.text, ...notes.gaps].join('\n\n') : undefined };
        await beforeResults();
        const plan = await planner.plan({ job, input, scope: run.scope, changes, gate: session.gate, signal, by });
        signal.throwIfAborted();
        return plan.ok ? await this.#endings.acted(run, errand, end, plan.value) : this.#unreadable(job, plan);
      }
      return end.type === 'answer'
        ? await this.#endings.answered(run, errand, end)
        : this.#endings.unanswered(run, errand, end);
    } catch (error) {
      if (!watch.verdict) throw error;
      if (watch.verdict !== 'changed') return this.#unreadable(job, watch.verdict);
      return this.#endings.held(run);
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

  #unreadable(job: Job, failure: Unreadable): Outcome {
    this.parts.log.warn({ work: job.work, code: failure.code }, 'The audience cannot be read, so a turn waits');
    return { result: { type: 'audience_unreadable', ...waitAfter(failure, job.context.waits) } };
  }
}
