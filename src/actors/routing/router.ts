import { Gate } from '../../access/gate.js';
import { union } from '../../access/labels.js';
import { unlessDamaged } from '../../errors.js';
import { changeLink, linkOf } from '../../persistence/links.js';
import type { SpokenInput, Thread } from '../../persistence/records.js';
import type { ChoiceReceipt } from '../../persistence/routing-records.js';
import type { Writes } from '../../persistence/store.js';
import { WHICH_WORK } from '../../wording/routing-prompts.js';
import { ROUTING } from '../../wording/routing.js';
import { renderedPost } from '../actions/rendering.js';
import { chooseQuickly } from '../choosing.js';
import { causeOf, deliver } from '../effects.js';
import { activeGoal, isOnePerson } from '../goals/trunk.js';
import { askedBy } from '../inputs.js';
import type { Ending, Job } from '../job.js';
import type { Provider } from '../provider.js';
import type { Scope } from '../scope.js';
import type { Supervisor } from '../supervisor.js';
import { candidatesFor, type Candidate, type CandidateParts } from './candidates.js';
import { merge } from './merging.js';
import { eraseQuotes, putChoice, unchosen, WHICH } from './receipts.js';
import { referencesIn, referredTo, shortId } from './references.js';

/** A DM this soon after the last one goes on with it. */
const SAME_TALK_MS = 30 * 60_000;
const OPTIONS_NAMED = 3;
const DIRECT_THREADS = 20;

interface RouterParts extends CandidateParts {
  provider: Provider;
  supervisor: Supervisor;
}

/** A message in a Work that has not been routed yet. */
export interface Newcomer {
  job: Job;
  input: SpokenInput;
  scope: Scope;
}

interface Decision extends Pick<ChoiceReceipt, 'by' | 'choice' | 'reason' | 'read'> {
  candidates: Candidate[];
  /** The thread that it continues, if the reply is to say so. */
  earlier?: Thread;
}

/** The first step of a new Work's first turn: does this thread continue another? When in doubt it does not. */
export class Router {
  constructor(private readonly parts: RouterParts) {}

  /** A Work merges only while it has said and done nothing, but for asking which one was meant. */
  isDue(work: string): boolean {
    const { turns, choices, effects } = this.parts.store;
    if (turns.keys([work], { limit: 1 }).length > 0) return false;
    if (choices.list([work]).some(({ from, choice }) => from === work && choice !== 'unclear')) return false;
    return effects.list([work]).every(({ key }) => key.endsWith(`#${WHICH}`));
  }

  /** The conversations that must be read in order to judge the message's references. */
  wouldRead(input: SpokenInput): string[] {
    return referencesIn(this.parts.store, this.parts.channel, input).map(({ conversation }) => conversation);
  }

  /** What needs no model: an exact reference, and then a DM's active goal or its last talk. */
  byRule(newcomer: Newcomer): Ending | undefined {
    const { store, channel } = this.parts;
    const { job, input, scope } = newcomer;
    const referred = referredTo(store, job.work, referencesIn(store, channel, input), scope.clearance);
    // One that has still to be routed itself is left alone: a turn from another room would settle that for it.
    if (referred && this.#isUsable(referred.work) && unlessDamaged(() => !this.isDue(referred.work)))
      return this.#join(newcomer, { ...unchosen(), by: 'reference', choice: referred.work, earlier: referred.thread });
    if (!isOnePerson(scope.room.audience) || this.#question(job.work)) return undefined;
    const goal = activeGoal(store, input.destination.conversation, '');
    const work = goal ? linkOf(store, goal.thread).work : this.#lastTalk(newcomer);
    if (!work || work === job.work || !this.#isUsable(work)) return undefined;
    return this.#join(newcomer, { ...unchosen(), by: goal ? 'goal' : 'direct', choice: work });
  }

  /** Nothing, if the thread stays where it is, and its turn is to go on. */
  async byChoice(newcomer: Newcomer): Promise<Ending | undefined> {
    const { store, provider, supervisor } = this.parts;
    const { job, input } = newcomer;
    // A thread that the assistant was tagged into has a subject of its own.
    const mayChoose = provider.choose !== undefined && linkOf(store, input.destination).origin === 'addressed';
    const found = mayChoose ? await candidatesFor(this.parts, job, input, newcomer.scope) : undefined;
    const candidates = found?.candidates.filter(({ work }) => this.#isUsable(work)) ?? [];
    const decision: Decision =
      found && candidates.length > 0
        ? { ...(await this.#choose(newcomer, candidates, new Gate(found.clearance))), candidates, read: found.read }
        : { ...unchosen(), by: 'alone', choice: 'new' };
    job.signal.throwIfAborted();
    const chosen = candidates.find(({ work }) => work === decision.choice);
    if (chosen) return this.#join(newcomer, { ...decision, earlier: chosen.thread });
    if (decision.choice === 'unclear') return this.#askWhich(newcomer, decision, candidates);
    await supervisor.change(job.work, () => ({
      writes: (tables) => {
        this.#record(newcomer, decision)(tables);
        const listed = decision.choice !== 'none';
        for (const thread of tables.threads.list([job.work])) changeLink(tables, thread, { listed });
      },
    }));
    return undefined;
  }

  async #choose({ job, input, scope }: Newcomer, candidates: Candidate[], gate: Gate) {
    const { store, channel, assistantName } = this.parts;
    const question = this.#question(job.work);
    const asked = askedBy(store, job.work, { ...input, about: question && [question.input] });
    const texts = await Promise.all(asked.map(({ text }) => channel.plain(gate.admit(text) ?? '')));
    const [, number, isNew] =
      /^\W*(?:(\d)|(new))\W*$/i.exec(texts.at(-1)?.replace(`@${assistantName}`, '') ?? '') ?? [];
    const picked = isNew ? 'new' : question?.candidates.slice(0, OPTIONS_NAMED)[Number(number) - 1]?.work;
    if (question && picked) {
      const isStillOpen = candidates.some(({ work }) => work === picked);
      return { by: 'number', choice: isStillOpen ? picked : 'new' } as const;
    }

    const shown = candidates.map(({ work, summary }) => ({ id: shortId(work), summary: gate.admit(summary) ?? '' }));
    const messages = texts.map((text, index) => ({
      text,
      from: asked[index]?.author === input.author ? scope.requester.name : 'someone else',
    }));
    const options = ['new', 'none', ...(question ? [] : ['unclear']), ...shown.map(({ id }) => id)];
    const chosen = await chooseQuickly(
      this.parts,
      WHICH_WORK.question(messages, shown, !question),
      options,
      job.signal,
    );
    const [work, twin] = candidates.filter((one) => shortId(one.work) === chosen?.choice).map((one) => one.work);
    if (!chosen || twin) return { by: 'default', choice: 'new' } as const;
    return { by: 'choice', choice: work ?? chosen.choice, reason: gate.derive(chosen.reason) } as const;
  }

  #join(newcomer: Newcomer, decision: Decision): Ending {
    const { choice, earlier } = decision;
    // Nobody is surprised that a DM goes on, and a goal's own reply says where the message went.
    const joined = earlier ? { input: newcomer.input.id, earlier } : {};
    return merge(this.parts.store, newcomer.job, choice, joined, this.#record(newcomer, decision));
  }

  #askWhich(newcomer: Newcomer, decision: Decision, candidates: readonly Candidate[]): Ending {
    const { job, input } = newcomer;
    const named = candidates.slice(0, OPTIONS_NAMED).map(({ opening }) => opening);
    const labels = union(...named.map((opening) => opening.labels));
    const reply = { markdown: ROUTING.which(new Gate(labels).admitAll(named)), fallback: ROUTING.whichUnnamed };
    const [question] = renderedPost(this.parts.channel, causeOf(input), WHICH, { labels, evidence: [] }, reply);
    return deliver('drafted', job.work, question ? [question] : [], (tables) => {
      this.#record(newcomer, decision)(tables);
      changeLink(tables, input.destination, { asked: input.author });
    });
  }

  #record({ job: { work }, input }: Newcomer, decision: Decision): Writes {
    const question = this.#question(work);
    return (tables) => {
      // A message that was deleted while the choice was being made must not live on in its receipt.
      const isGone = ({ work: other, quotes }: Candidate) =>
        quotes.some((id) => tables.inputs.get([other, id])?.kind === 'deleted');
      const gone = decision.candidates.filter(isGone).map(({ thread }) => thread);
      putChoice(tables, work, input.destination, {
        ...decision,
        input: input.id,
        from: work,
        at: this.parts.clock.now(),
      });
      for (const thread of gone) eraseQuotes(tables, thread);
      const own = tables.inputs.require([work, input.id]);
      // It settles "which one?", so its turn owes the first message its answer.
      if (question && (own.kind === 'reply' || own.kind === 'request'))
        tables.inputs.put([work, input.id], { ...own, kind: 'request', about: [question.input] });
    };
  }

  #question(work: string): ChoiceReceipt | undefined {
    return this.parts.store.choices.list([work]).find(({ from, choice }) => from === work && choice === 'unclear');
  }

  /** The Work of the DM's latest earlier thread, if that was recent. A thread of nothing but commands has none. */
  #lastTalk({ job, input: { destination, at } }: Newcomer): string | undefined {
    const { links, recent, works } = this.parts.store;
    const { conversation, thread } = destination;
    const [last] = [
      ...recent.listIntact([conversation], { newestFirst: true, limit: DIRECT_THREADS }),
      ...links.listIntact([conversation], { newestFirst: true, from: [conversation, thread], limit: DIRECT_THREADS }),
    ]
      .filter((link) => link.work !== job.work && link.thread < thread && works.has([link.work]))
      .toSorted((a, b) => b.activeAt - a.activeAt);
    return last && at - last.activeAt <= SAME_TALK_MS ? last.work : undefined;
  }

  #isUsable(work: string): boolean {
    const { store, supervisor } = this.parts;
    return !supervisor.isSetAside(work) && store.works.listIntact([work]).length > 0;
  }
}
