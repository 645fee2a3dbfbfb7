import type { Clock } from '../../clock.js';
import type { Log } from '../../log.js';
import { isUnasked } from '../../persistence/input-records.js';
import type { Retirement, Turn } from '../../persistence/session-records.js';
import type { ReadTables, Writes } from '../../persistence/store.js';
import { FOLLOW_UPS } from '../../wording/follow-ups.js';
import { GAPS, NOTICES } from '../../wording/notices.js';
import type { Plan } from '../actions/planner.js';
import type { Channel, Unreadable } from '../channel.js';
import { causeOf, deliver, deliverPlan, noticeEffect, noticeText, partKey, postedParts } from '../delivery/effects.js';
import type { Errand, Run } from '../errands/errand.js';
import type { Job, Outcome } from '../job.js';
import { IMAGES_REFUSED } from '../provider.js';
import { noteRoom } from '../routing/candidates.js';
import { withRoutingNote } from '../routing/notes.js';
import { audienceUnreadable } from '../scope/scope.js';
import { answerOf, type Answer } from './answer.js';
import { retireSession } from './session.js';
import type { LoopEnd } from './tool-loop.js';

type Said = Extract<LoopEnd, { type: 'answer' }>;

export const SILENT = { type: 'silent' } as const;

/** Each way in which a turn can end, as a result for the chart and the rows that go with it. */
export class TurnEndings {
  constructor(private readonly parts: { store: ReadTables; channel: Channel; clock: Clock; log: Log }) {}

  held(run: Run): Outcome {
    return { result: { type: 'scope_changed' }, writes: this.#record(run, { outcome: 'held' }) };
  }

  /** Marks the latest draft as held, retires its session, and withdraws the parts that were not posted. */
  rebuildScope({ work, input, context }: Job): Outcome {
    this.parts.log.info({ work }, 'A draft was held: what it was made for or from has changed');
    const writes: Writes = (tables) => {
      const turn = tables.turns.last([work]);
      // A turn that an edit cut short has stored nothing.
      if (turn?.input !== input || turn.outcome === 'failed') return;
      tables.turns.put([work, turn.number], { ...turn, outcome: 'held' });
      retireSession(tables, work, turn.session, 'scope_changed');
      for (const key of context.effects) tables.effects.remove([work, input, key]);
    };
    return { result: { type: 'scope_rebuilt' }, writes };
  }

  unreadable(job: Job, failure: Unreadable): Outcome {
    this.parts.log.warn({ work: job.work, code: failure.code }, 'The audience cannot be read, so a turn waits');
    return audienceUnreadable(failure, job.context.waits);
  }

  async answered(run: Run, errand: Errand, end: Said): Promise<Outcome> {
    const drafted = answerIn(run, end);
    const parts = this.parts.channel.compose(drafted.reply);
    if (parts.length === 0) return this.unanswered(run, errand, { type: 'passing_error', code: 'empty_answer' });
    const { answer, writes } = await errand.finish(drafted);
    if (answer) return this.#draft(run, answer, { writes, parts: answer === drafted ? parts : undefined });
    return { result: SILENT, writes: both(this.#record(run, { outcome: 'silent' }, 'answer_not_posted'), writes) };
  }

  /** The turn has prepared changes, or has tried to. What the application says of them may be all that is said. */
  async acted(run: Run, errand: Errand, end: Said | typeof SILENT, plan: Plan): Promise<Outcome> {
    const { work } = run.job;
    if (end.type === 'answer' && plan.withholdsDraft) {
      const held = { outcome: 'held', draft: run.session.gate.derive(end.text) } as const;
      return deliverPlan(work, plan, [], this.#record(run, held, 'answer_not_posted'));
    }
    const { answer, writes } = end.type === 'answer' ? await errand.finish(answerIn(run, end)) : {};
    if (answer) return this.#draft(run, plan.amend?.(answer) ?? answer, { writes, plan });
    return deliverPlan(work, plan, [], this.#record(run, { outcome: 'silent' }));
  }

  unanswered(run: Run, { putOff }: Errand, end: Exclude<LoopEnd, { type: 'answer' }>): Outcome {
    const { job, input } = run;
    if (end.type === 'silent') return { result: SILENT, writes: this.#record(run, { outcome: 'silent' }) };

    this.parts.log.warn({ work: job.work, ...end }, 'The model gave no answer');
    if (end.type === 'passing_error' && !putOff) {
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
    if (isUnasked(input) || end.type === 'passing_error') return deliver('failed', job.work, [], both(writes, putOff));
    // Talk that goes on while the model is down gets one notice, not one a line.
    const previous = this.parts.store.turns.last([job.work]);
    const isAgain = previous?.outcome === 'failed' && previous.audience.conversation === run.destination.conversation;
    if (input.kind === 'reply' && isAgain && previous.input !== input.id) return { result: SILENT, writes };
    const said =
      input.kind === 'follow_up'
        ? { mention: [input.author], markdown: FOLLOW_UPS.gaveUp() }
        : { markdown: NOTICES.noAnswer[end.type] };
    const notice = noticeEffect(causeOf(input), 'failed', noticeText(this.parts.channel, said));
    return withRoutingNote(this.parts, job.work, input, deliver('failed', job.work, [notice], writes));
  }

  #draft(
    run: Run,
    { reply }: Answer,
    { writes, plan, parts }: { writes?: Writes; plan?: Plan; parts?: string[] },
  ): Outcome {
    const { job, input, destination, session } = run;
    const first = postedParts(this.parts.store, job.work, input.id).length + 1;
    const effects = (parts ?? this.parts.channel.compose(reply)).map((text, index) => ({
      key: partKey(input.id, first + index),
      ...causeOf(input),
      destination,
      payload: session.gate.derive(text),
      turn: job.context.attempt,
    }));
    const draft = session.gate.derive(reply.markdown);
    const cited = reply.footer?.sources.map(({ name }) => name);
    const rows = both(this.#record(run, { outcome: 'drafted', draft, cited }), writes);
    return plan ? deliverPlan(job.work, plan, effects, rows) : deliver('drafted', job.work, effects, rows);
  }

  #record(run: Run, ending: Pick<Turn, 'outcome' | 'draft' | 'cited'>, retired?: Retirement): Writes {
    return recordTurn(this.parts, run.job.work, run, ending, retired);
  }
}

/** The rows of a turn, under the ID of its Work or its goal. */
export function recordTurn(
  { clock }: { clock: Clock },
  owner: string,
  { job, input, destination: { conversation }, scope: { room, requester }, hasHistory, session, notes }: Run,
  ending: Pick<Turn, 'outcome' | 'draft' | 'parts' | 'cited'>,
  retired?: Retirement,
): Writes {
  const number = job.context.attempt;
  const gaps = [...(hasHistory ? [] : [GAPS.threadUnreadable]), ...new Set(notes.gaps)];
  return (tables) => {
    session.save(tables, number, notes.forget ? 'for_one_request' : retired);
    tables.names.put(['conversation', conversation], { id: conversation, name: room.name });
    tables.names.put(['person', input.author], { id: input.author, name: requester.name });
    tables.turns.put([owner, number], {
      ...ending,
      number,
      input: input.id,
      author: input.author,
      at: clock.now(),
      audience: room.audience,
      session: session.number,
      heard: session.heard,
      evidence: session.gate.evidence,
      restsOn: session.evidence.length,
      gaps: gaps.map((gap) => session.gate.derive(gap)),
    });
    noteRoom(tables, room);
  };
}

function answerIn({ session: { evidence, entries, gate }, notes }: Run, end: Said): Answer {
  return answerOf({ ...end, gaps: notes.gaps, evidence, admitted: gate.evidence, entries });
}

function both(first: Writes, second?: Writes): Writes {
  return (tables) => {
    first(tables);
    second?.(tables);
  };
}
