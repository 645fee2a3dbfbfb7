import { Labelled, type Gate } from '../../access/gate.js';
import { barsBankDetails } from '../../access/labels.js';
import { pendingInputs } from '../../machines/work-protocol.js';
import type { Effect } from '../../persistence/effect-records.js';
import type { Input, PrivateInput, SpokenInput } from '../../persistence/input-records.js';
import { isSameThread } from '../../persistence/links.js';
import type { Goal } from '../../persistence/routing-records.js';
import type { Session } from '../../persistence/session-records.js';
import type { ReadTables } from '../../persistence/store.js';
import { CARDS } from '../../wording/actions.js';
import { PERSONAL } from '../../wording/personal.js';
import type { Said, TurnPrompt } from '../../wording/prompts.js';
import { stillStands } from '../actions/action.js';
import { ingredientsOf } from '../actions/rendering.js';
import type { Channel } from '../channel.js';
import { isPartKey, postedParts } from '../delivery/effects.js';
import type { Job } from '../job.js';
import { isCarrier, routeOf } from '../personal/conversation.js';
import { WHICH } from '../routing/receipts.js';
import { countHolding } from '../scope/scope.js';
import { withoutBankLines } from '../scope/screening.js';
import type { Sources } from '../sources.js';
import { inputsWhere, isReadable, isSaid, latestInputIds } from './inputs.js';
import type { OpenSession } from './session.js';

/** The most messages that a session is told at once. */
export const RECAP_MESSAGES = 200;

/** Reports are looked for among the replies to this many inputs. */
const REPORTS_REACH = 20;

export interface RecapParts {
  store: ReadTables;
  channel: Channel;
  sources: Sources;
}

/** What the owner wrote on another channel is told on SMS or the phone without its bank details. */
export function admitSaid(gate: Gate, { text, destination }: SpokenInput | PrivateInput): string | undefined {
  const [words, route] = [gate.admit(text), routeOf(destination)];
  const isBarred = barsBankDetails(gate.clearance) && !(route && isCarrier(route));
  return words && isBarred ? withoutBankLines(words, PERSONAL.bankDetails) : words;
}

/** Tells a session what it has not heard of its thread, as far as its clearance allows. */
export class Recap {
  /** The messages that it has told, newest first. */
  readonly told: (SpokenInput | PrivateInput)[] = [];
  /** Earlier sessions, each with how many of its passages, from the first on, still hold. */
  readonly #earlier = new Map<number, Session & { intact: number }>();
  #own?: Input;

  constructor(
    private readonly parts: RecapParts,
    private readonly job: Job,
    private readonly session: OpenSession,
    /** A worker is told all that is settled by now, and not just what came before one message. */
    private readonly goal?: Goal,
  ) {}

  /** Earlier messages and the answers to them, oldest first. */
  async missed({ limit, since } = { limit: RECAP_MESSAGES, since: 0 }): Promise<{ said: Said[]; shortened: boolean }> {
    const exchanges: Said[][] = [];
    let room = this.session.recapChars;
    for (const input of this.#unheard(limit)) {
      if (room <= 0 || exchanges.length === limit || ('at' in input && input.at < since)) {
        this.session.note({ after: input.id });
        return { said: exchanges.flat(), shortened: true };
      }
      if (!isSaid(input)) this.session.note({ inputs: [input.id] });
      const message = isSaid(input) ? await this.message(input) : undefined;
      const exchange = [message, await this.#answerTo(input.id)].filter((said) => said !== undefined);
      room -= exchange.reduce((sum, said) => sum + said.text.length, 0);
      exchanges.unshift(exchange);
    }
    return { said: exchanges.flat(), shortened: false };
  }

  async message(input: SpokenInput | PrivateInput): Promise<Said | undefined> {
    const { store, channel } = this.parts;
    const text = admitSaid(this.session.gate, input);
    if (text === undefined) return undefined;
    this.session.note({ inputs: [input.id] });
    this.told.push(input);
    const profile = await channel.profile(input.author);
    const own = (this.#own ??= store.inputs.require([this.job.work, this.job.input]));
    const isElsewhere =
      input.kind !== 'private' && 'destination' in own && !isSameThread(own.destination, input.destination);
    return { by: profile.ok ? profile.value : 'unknown', text: await channel.plain(text), isElsewhere };
  }

  /** What the application has lately told the thread of tasks and changes, and this session has not heard. */
  async reports(): Promise<string[]> {
    const { store, sources, channel } = this.parts;
    const { work } = this.job;
    const { gate } = this.session;
    const texts: string[] = [];
    const inputs = inputsWhere(store, work, (input) => isReadable(input, gate.clearance), { limit: REPORTS_REACH });
    const ids = new Set(inputs.map(({ id }) => id));
    const recent = store.receipts
      .keys([work], { from: [work, inputs.at(-1)?.id ?? ''] })
      .filter(([, input, key]) => ids.has(String(input)) && !isPartKey(String(key)))
      .map(([, input, key]) => store.receipts.require([work, String(input), String(key)]));
    for (const { input, key, outcome } of recent.toSorted((a, b) => a.at - b.at)) {
      if (outcome !== 'sent' || key.endsWith(`#${WHICH}`) || this.session.isPast(key)) continue;
      const { rendered, request, payload, destination } = store.effects.require([work, input, key]);
      if (
        !rendered ||
        !('thread' in destination) ||
        (request?.turn !== undefined && !stillStands(store, work, request))
      )
        continue;
      const { evidence } = rendered;
      const text = (await sources.countIntact(gate.clearance, evidence)) === evidence.length && gate.admit(payload);
      if (!text) continue;
      this.session.note({ inputs: [key], evidence });
      texts.push(await channel.plain(text));
    }
    // A card may close with no post of its own.
    for (const input of inputs.toReversed()) {
      if (input.kind !== 'review' || this.session.isPast(input.id) || store.effects.keys([work, input.id]).length > 0)
        continue;
      const proposal = store.proposals.require([work, input.proposal]);
      const { labels, evidence } = ingredientsOf(proposal.actions);
      if (!proposal.closed || (await sources.countIntact(gate.clearance, evidence)) < evidence.length) continue;
      const text = gate.admit(new Labelled(CARDS.outcome(proposal, CARDS.closing(proposal.closed.as)), labels));
      if (text === undefined) continue;
      this.session.note({ inputs: [input.id], evidence });
      texts.push(text);
    }
    return texts;
  }

  /** What went out of an answer to this very input before its draft was held. */
  async partlyAnswered(): Promise<TurnPrompt['posted']> {
    const { store } = this.parts;
    const { work, input } = this.job;
    const parts = postedParts(store, work, input);
    const last = parts.at(-1);
    if (!last) return undefined;
    const outdated = Boolean(store.turns.require([work, last.turn ?? -1]).stale);
    return { parts: parts.length, outdated, said: await this.#answerTo(input) };
  }

  /** What was posted in answer to an input, if everything that it was made from is unchanged and permitted. */
  async #answerTo(input: string): Promise<Said | undefined> {
    const texts: string[] = [];
    for (const part of postedParts(this.parts.store, this.job.work, input)) {
      const basis = await this.#intactBasis(part);
      const text = basis && this.session.gate.admit(part.payload);
      if (!basis || text === undefined) continue;
      this.session.note(basis);
      texts.push(await this.parts.channel.plain(text));
    }
    return texts.length > 0 ? { by: 'assistant', text: texts.join('\n\n') } : undefined;
  }

  /** Newest first. Inputs that still wait for their turn are left out, and so is talk from after this input. */
  #unheard(limit: number): Input[] {
    const { job, goal, session } = this;
    const { store } = this.parts;
    // Not the job's own copy of the queue, which lacks whatever has arrived since the claim.
    const pending = pendingInputs(store.works.require([job.work]).context);
    const isSettled = (id: string) =>
      goal
        ? (!pending.includes(id) || goal.answers.includes(id)) && !goal.disowned.includes(id)
        : id !== job.input && !pending.includes(id);
    const isTold = (input: Input) =>
      (isSaid(input) || input.kind === 'correction' || input.kind === 'goal' || input.kind === 'follow_up') &&
      isReadable(input, session.gate.clearance) &&
      (goal !== undefined || input.id < job.input || input.kind !== 'context');
    const unheard: Input[] = [];
    let heard = 0;
    for (const id of latestInputIds(store, job.work)) {
      if (heard + unheard.length > limit || session.isBeyond(id)) break;
      if (!isSettled(id)) continue;
      // A resumed session has heard nearly all of them, and those are not even read.
      const input = session.isPast(id) ? undefined : store.inputs.require([job.work, id]);
      if (!input) heard += 1;
      else if (isTold(input)) unheard.push(input);
    }
    return unheard;
  }

  async #intactBasis(part: Effect): Promise<Pick<Session, 'evidence' | 'hasBankDetails'> | undefined> {
    const { store, sources } = this.parts;
    const { work } = this.job;
    const turn = store.turns.require([work, part.turn ?? -1]);
    if (turn.stale) return undefined;
    let earlier = this.#earlier.get(turn.session);
    if (!earlier) {
      const row = store.sessions.require([work, turn.session]);
      earlier = { ...row, intact: await countHolding(sources, this.session.gate.clearance, row.evidence) };
      this.#earlier.set(turn.session, earlier);
    }
    const { evidence, hasBankDetails, intact } = earlier;
    return turn.restsOn <= intact ? { evidence: evidence.slice(0, turn.restsOn), hasBankDetails } : undefined;
  }
}
