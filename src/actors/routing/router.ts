import { Gate } from '../../access/gate.js';
import { conversationLabel, permits, union } from '../../access/labels.js';
import { unlessDamaged } from '../../errors.js';
import { wantsTurn, type SpokenInput } from '../../persistence/input-records.js';
import { changeLink, linkOf } from '../../persistence/links.js';
import type { Thread } from '../../persistence/records.js';
import type { ChoiceReceipt, Goal } from '../../persistence/routing-records.js';
import type { Writes } from '../../persistence/store.js';
import { WHICH_WORK } from '../../wording/routing-prompts.js';
import { ROUTING } from '../../wording/routing.js';
import { causeOf, deliver } from '../delivery/effects.js';
import { renderedPost } from '../delivery/rendered.js';
import { activeGoal, isOnePerson } from '../goals/trunk.js';
import type { Supervisor } from '../hosting/supervisor.js';
import type { Ending, Job } from '../job.js';
import type { Provider } from '../provider.js';
import type { Scope } from '../scope/scope.js';
import { chooseQuickly } from '../turn/choosing.js';
import { askedBy } from '../turn/inputs.js';
import { candidatesFor, isOutdated, wordsOf, type Candidate, type CandidateParts } from './candidates.js';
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
    const isSettled = ({ from, choice }: ChoiceReceipt) => from === work && choice !== 'unclear';
    return this.#isUntouched(work) && !this.parts.store.choices.list([work]).some(isSettled);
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
    const { job, input } = newcomer;
    const question = this.#question(job.work);
    // Only the asker's own next message settles it. Anything else that needs no answer waits, as context.
    if (question && !this.#settles(job.work, input, question) && input.kind === 'reply')
      return { result: { type: 'silent' } };
    const decision = (await this.#byNumber(newcomer)) ?? (await this.#byModel(newcomer));
    job.signal.throwIfAborted();
    if (decision.earlier) return this.#join(newcomer, decision);
    if (decision.choice === 'unclear') return this.#askWhich(newcomer, decision);
    const writes: Writes = (tables) => {
      this.#record(newcomer, decision)(tables);
      const listed = decision.choice !== 'none';
      for (const thread of tables.threads.list([job.work])) changeLink(tables, thread, { listed });
    };
    await this.parts.supervisor.change(job.work, () => (job.signal.aborted ? undefined : { writes }));
    return undefined;
  }

  /** A Work that was taken for new, and has done nothing yet, follows up this goal after all. */
  toGoal(newcomer: Newcomer, { thread }: Goal): Ending | undefined {
    const { work } = linkOf(this.parts.store, thread);
    if (!this.#isUntouched(newcomer.job.work) || !this.#isUsable(work)) return undefined;
    return this.#join(newcomer, { ...unchosen(), by: 'goal', choice: work });
  }

  async #byNumber({ job, input, scope }: Newcomer): Promise<Decision | undefined> {
    const { store, scopes } = this.parts;
    const question = this.#question(job.work);
    if (!question || !this.#settles(job.work, input, question)) return undefined;
    const words = await wordsOf(this.parts, new Gate(scope.clearance).admit(input.text) ?? '');
    const [, number, isNew] = /^\W*(?:(\d)|(new))\W*$/i.exec(words) ?? [];
    const stays: Decision = { ...unchosen(), by: 'number', choice: 'new' };
    const earlier = question.candidates.slice(0, OPTIONS_NAMED)[Number(number) - 1]?.thread;
    if (!earlier) return isNew ? stays : undefined;
    const labels = [conversationLabel(earlier.conversation)];
    const now = permits(scope.clearance, labels)
      ? undefined
      : await scopes.clearanceFor(input, { labels, evidence: [] }, job);
    const { work } = linkOf(store, earlier);
    const isReadable = !now || (now.ok && permits(now.value, labels));
    return isReadable && this.#isUsable(work) ? { ...stays, choice: work, earlier } : stays;
  }

  async #byModel({ job, input, scope }: Newcomer): Promise<Decision> {
    const { store, channel, provider } = this.parts;
    const alone: Decision = { ...unchosen(), by: 'alone', choice: 'new' };
    // A thread that the assistant was tagged into has a subject of its own.
    if (!provider.choose || linkOf(store, input.destination).origin !== 'addressed') return alone;
    const question = this.#question(job.work);
    const asked = askedBy(store, job.work, { ...input, about: this.#unanswered(job.work, input) });
    const { clearance, read, ...found } = await candidatesFor(this.parts, job, input, asked, scope);
    const candidates = found.candidates.filter(({ work }) => this.#isUsable(work));
    if (candidates.length === 0) return alone;

    const gate = new Gate(clearance);
    const texts = await Promise.all(asked.map(({ text }) => channel.plain(gate.admit(text) ?? '')));
    const messages = texts.map((text) => ({ text, from: scope.requester.name }));
    const shown = candidates
      .filter((one) => !isOutdated(store, one))
      .map(({ work, summary }) => ({ id: shortId(work), summary: gate.admit(summary) ?? '' }));
    const options = ['new', 'none', ...(question ? [] : ['unclear']), ...shown.map(({ id }) => id)];
    const chosen = await chooseQuickly(this.parts, WHICH_WORK.question(messages, shown, !question), options, job);
    const [meant, twin] = candidates.filter(({ work }) => shortId(work) === chosen?.choice);
    if (!chosen || twin) return { by: 'default', choice: 'new', candidates, read };
    const reason = gate.derive(chosen.reason);
    return { by: 'choice', choice: meant?.work ?? chosen.choice, earlier: meant?.thread, reason, candidates, read };
  }

  #join(newcomer: Newcomer, decision: Decision): Ending {
    const { choice, earlier } = decision;
    // Nobody is surprised that a DM goes on, and a goal's own reply says where the message went.
    const joined = earlier ? { input: newcomer.input.id, earlier } : {};
    return merge(this.parts.store, newcomer.job, choice, joined, this.#record(newcomer, decision));
  }

  #askWhich(newcomer: Newcomer, decision: Decision): Ending {
    const { job, input } = newcomer;
    const named = decision.candidates.slice(0, OPTIONS_NAMED).map(({ opening }) => opening);
    const labels = union(...named.map((opening) => opening.labels));
    const reply = { markdown: ROUTING.which(new Gate(labels).admitAll(named)), fallback: ROUTING.whichUnnamed };
    const [question] = renderedPost(this.parts.channel, causeOf(input), WHICH, { labels, evidence: [] }, reply);
    return deliver('drafted', job.work, question ? [question] : [], (tables) => {
      // First, so that it is erased with the receipt if what it quotes has changed.
      if (question) tables.effects.put([job.work, input.id, question.key], question);
      this.#record(newcomer, decision)(tables);
      changeLink(tables, input.destination, { asked: input.author });
    });
  }

  #record({ job: { work }, input }: Newcomer, decision: Decision): Writes {
    const about = this.#unanswered(work, input);
    return (tables) => {
      const { queue } = tables.works.require([work]).context;
      // A message that was changed while the choice was being made must not live on in its receipt.
      const gone = decision.candidates.filter((one) => isOutdated(tables, one)).map(({ thread }) => thread);
      putChoice(tables, work, input.destination, {
        ...decision,
        input: input.id,
        from: work,
        added: decision.choice === 'unclear' ? queue : undefined,
        at: this.parts.clock.now(),
      });
      for (const thread of gone) eraseQuotes(tables, thread);
      const own = tables.inputs.require([work, input.id]);
      // It settles "which one?", so its turn owes the first message its answer.
      if (about && wantsTurn(own)) tables.inputs.put([work, input.id], { ...own, kind: 'request', about });
    };
  }

  #settles(work: string, { id, author, kind }: SpokenInput, { input, added = [] }: ChoiceReceipt): boolean {
    const asked = this.parts.store.inputs.require([work, input]);
    // A mention must have an answer, even one that crossed with the question.
    return wantsTurn(asked) && asked.author === author && (kind === 'request' || !added.includes(id));
  }

  /** The asker's messages that got a question in place of an answer, if this one settles it. */
  #unanswered(work: string, input: SpokenInput): string[] | undefined {
    const question = this.#question(work);
    if (!question || !this.#settles(work, input, question)) return undefined;
    const earlier = [question.input, ...(question.added ?? [])].filter((id) => id < input.id);
    return earlier.filter((id) => {
      const one = this.parts.store.inputs.require([work, id]);
      return wantsTurn(one) && one.author === input.author;
    });
  }

  #isUntouched(work: string): boolean {
    const { turns, effects } = this.parts.store;
    return (
      turns.keys([work], { limit: 1 }).length === 0 &&
      effects.list([work]).every(({ key }) => key.endsWith(`#${WHICH}`))
    );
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
