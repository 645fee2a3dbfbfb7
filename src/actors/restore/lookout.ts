import { backoffMs, pause } from '../../clock.js';
import { unlessDamaged } from '../../errors.js';
import { pendingInputs, type Wait } from '../../machines/work-protocol.js';
import { PATIENCE_MS } from '../../machines/work.js';
import { worksIn } from '../../persistence/all-works.js';
import type { Effect } from '../../persistence/effect-records.js';
import { wantsTurn, type Input } from '../../persistence/input-records.js';
import type { Destination } from '../../persistence/records.js';
import { restoreOf, type Restore } from '../../persistence/upkeep-records.js';
import { isSeparate } from '../../tools/command-words.js';
import type { WriteEffect } from '../actions/write-report.js';
import { isWrite } from '../actions/write-runner.js';
import type { Read, Trace } from '../channel.js';
import { asksForDigest } from '../digest/command.js';
import type { Ending, Job, Outcome, Runner, RunOrder } from '../job.js';
import { waitAfter } from '../scope/scope.js';
import { cancelAgain, endsIn } from './cancellations.js';
import { answeredAlready, sentAlready, signsOf, wordsOf, type FoundParts } from './found.js';
import { approvalOf, cardsOf, closingOf, doubtedSince, isMessage, namesOf, type Pending } from './occasions.js';

/** One conversation that cannot be caught up must not hold up the others for long. */
const CATCH_UP_MS = 5 * 60_000;
const LONGEST_WAIT_MS = 4000;
const POLL_MS = 250;

interface Doubt {
  job: Job;
  input: Input;
  since: number;
  restore: Restore;
}

/**
 * A restored store knows nothing of what was done after its backup. So before each turn, post and write for an input
 * from before the restore, this looks in the service. It remembers nothing of a look, so a kill costs only another.
 */
export class Lookout {
  readonly #stopping = new AbortController();
  readonly #startedAt: number;

  constructor(private readonly parts: FoundParts) {
    this.#startedAt = parts.clock.now();
  }

  /** Until a restored store is first started, the one that it replaces may have been running somewhere else. */
  async begin(): Promise<void> {
    const { store, clock } = this.parts;
    const restore = restoreOf(store);
    if (!restore?.isUnused) return;
    const at = Math.max(restore.at, clock.now());
    await store.commit(({ restores }) => restores.put(['latest'], { ...restore, at, isUnused: undefined }));
  }

  around(run: Runner): Runner {
    return (order, job) => {
      const early = order.type === 'send' ? this.#earlyWrite(job) : undefined;
      if (early) return Promise.resolve({ result: { type: 'retry_later', ...early } });
      const doubt = this.#doubtAbout(job);
      return doubt ? this.#look(order, doubt, run).then((ending) => ending ?? run(order, job)) : run(order, job);
    };
  }

  /** Timers start once the lost messages have been gone through, since one of those may have cancelled what is due. */
  afterLostMessages(start: () => void): void {
    const { store, clock } = this.parts;
    const { signal } = this.#stopping;
    const restore = restoreOf(store);
    const isBehind = () =>
      restore && clock.now() - this.#startedAt < CATCH_UP_MS && (!this.#isCaughtUp(restore) || this.#hasLostMessage());
    if (!isBehind()) return start();
    void pause(clock, POLL_MS, signal).then(() => signal.aborted || this.afterLostMessages(start));
  }

  stop(): void {
    this.#stopping.abort();
  }

  #doubtAbout(job: Job): Doubt | undefined {
    const { store } = this.parts;
    const restore = restoreOf(store);
    if (!restore) return undefined;
    const input = store.inputs.require([job.work, job.input]);
    // A repair item has its ID in its title, and its write looks for that anyway.
    if (input.kind === 'chore' && input.chore === 'repair') return undefined;
    const since =
      input.kind === 'deleted'
        ? store.effects.list([job.work, job.input]).find(({ askedAt }) => askedAt < restore.at)?.askedAt
        : doubtedSince(store, job.work, input);
    return since === undefined ? undefined : { job, input, since, restore };
  }

  /** Nothing, if the order is to be carried out as usual. */
  async #look({ type }: RunOrder, doubt: Doubt, run: Runner): Promise<Ending | undefined> {
    const { job, input } = doubt;
    if (type !== 'run_turn' && type !== 'send' && type !== 'find') return undefined;
    const wait = this.#wait(doubt);
    // Of a turn's ways to wait, only this one spends no claim.
    if (wait) return { result: { type: type === 'find' ? 'cannot_tell' : 'audience_unreadable', ...wait } };
    if (type === 'run_turn') return input.kind === 'deleted' ? undefined : this.#beforeTurn({ ...doubt, input }, run);
    const effect = this.parts.store.effects.require([job.work, job.input, job.context.effects[0] ?? '']);
    if (isWrite(effect)) return this.#beforeWrite(type, doubt, effect);
    return type === 'send' ? this.#beforePost(doubt, effect) : undefined;
  }

  /** The last post of the lost store may still be on its way, and a `stop` or a deletion may still be unread. */
  #wait({ job, restore }: Doubt): Wait | undefined {
    const settling = this.#settling(restore);
    if (settling) return settling;
    if (this.#isCaughtUp(restore) || this.parts.clock.now() - this.#startedAt >= CATCH_UP_MS) return undefined;
    return { waitMs: Math.min(backoffMs(job.context.waits), LONGEST_WAIT_MS), counted: false };
  }

  #settling({ at }: Restore): Wait | undefined {
    const { clock, settleMs } = this.parts;
    const ms = Math.min(at, this.#startedAt) + settleMs - clock.now();
    return ms > 0 ? { waitMs: Math.min(ms, settleMs), counted: false } : undefined;
  }

  /** The claims of the lost store are gone, and its last write could still land on top of even a new request's. */
  #earlyWrite({ work, input, context }: Job): Wait | undefined {
    const { store } = this.parts;
    const restore = restoreOf(store);
    const settling = restore && this.#settling(restore);
    return settling && isWrite(store.effects.require([work, input, context.effects[0] ?? ''])) ? settling : undefined;
  }

  async #beforeTurn(doubt: Doubt & { input: Pending }, run: Runner): Promise<Ending | undefined> {
    const { store, assistantName, clock, log, settleMs } = this.parts;
    const { job, input } = doubt;
    const answers = namesOf(store, job.work, input);
    const ends = isMessage(input) ? endsIn(store, input.destination) : [];
    const fates = cardsOf(input).flatMap((card) => [approvalOf(card), closingOf(card)]);
    const names = [...answers, ...Object.values(signsOf(this.parts, job.work, input)), ...fates, ...ends];
    const words = await wordsOf(this.parts, input);
    const isDigest = asksForDigest(words, assistantName);
    const found: Trace[] = [];
    for (const place of [...(isDigest ? [{ person: input.author }] : []), input.destination]) {
      const read = await this.#unrecorded(doubt, place, names);
      if (read.ok) {
        found.push(...read.value);
        continue;
      }
      const { waitMs, counted } = waitAfter(read, job.context.waits);
      const isOverdue = counted && job.context.stalledMs >= PATIENCE_MS;
      // A closing that is given up comes due again, for ever. It writes nothing, and its post is looked for in its turn.
      if (input.kind === 'review' && (isOverdue || read.why === 'gone')) return undefined;
      log.warn({ work: job.work, code: read.code }, 'It may have been answered before the restore, so a turn waits');
      if (isOverdue) return run({ type: 'give_up', reason: 'outcome_unknown' }, job);
      return { result: { type: 'audience_unreadable', waitMs: Math.max(waitMs, settleMs), counted } };
    }
    // What a goal reported before it was last amended is not this report.
    const posts = found.filter(({ at }) => input.kind !== 'goal' || at >= doubt.since);
    const replies = posts.filter((post) => post.names.some((name) => answers.includes(name)));
    const last = replies.at(-1);
    if (!last) return undefined;
    const moved = isSeparate(words, assistantName) ? await this.#separateAgain(doubt, run) : undefined;
    if (moved) return moved;
    const outcome = await answeredAlready(this.parts, job, input, { posts, last });
    return isMessage(input) ? cancelAgain({ store, now: clock.now() }, input.destination, replies, outcome) : outcome;
  }

  /**
   * The thread was told that it is on its own, so it must be. That needs no model and posts nothing: the command is then
   * queued again, and its answer is found again. If there is nothing to undo, the notice that says so is not wanted.
   */
  async #separateAgain({ job, input }: Doubt, run: Runner): Promise<Ending | undefined> {
    if (!wantsTurn(input) || input.separated) return undefined;
    const ending = await run({ type: 'run_turn' }, job);
    return 'decide' in ending || ending.result.type === 'audience_unreadable' ? ending : undefined;
  }

  async #beforePost(doubt: Doubt, effect: Effect): Promise<Ending | undefined> {
    const { store, clock } = this.parts;
    const { key, destination } = effect;
    const { input, job } = doubt;
    // A notice is not wanted for a message that had an answer after all.
    const names = input.kind === 'handled' ? [key, input.id] : [key];
    const ends = input.kind === 'handled' && input.reason === 'command' ? endsIn(store, destination) : [];
    const read = await this.#unrecorded(doubt, destination, [...names, ...ends]);
    // That the service cannot tell is just what this one says.
    if (!read.ok) return key.endsWith('#gave-up') ? undefined : { result: { type: 'unknown' } };
    const same = read.value.filter((one) => one.names.includes(key));
    // As an uncertain delivery it is found again, and given its receipt.
    if (same.length > 0)
      return cancelAgain({ store, now: clock.now() }, destination, same, { result: { type: 'unknown' } });
    const post = read.value.find((one) => one.names.includes(input.id) && input.kind === 'handled');
    return post ? sentAlready(this.parts, job, effect, post) : this.#beforeSharedNotice(doubt, effect);
  }

  /** The trial is explained to a person once, and catching up need not come first to the message where that was. */
  async #beforeSharedNotice(doubt: Doubt, effect: Effect): Promise<Outcome | undefined> {
    const { store } = this.parts;
    const { input, job } = doubt;
    if (input.kind !== 'handled' || input.sharedBy === undefined) return undefined;
    const others = [...worksIn(store)]
      .flatMap((work) => store.inputs.listIntact([work]))
      .flatMap((one) => (one.kind === 'handled' && one.sharedBy === input.sharedBy && one.id !== input.id ? one : []));
    for (const { id, reason, destination, at } of others.toSorted((a, b) => a.at - b.at)) {
      const read = await this.#unrecorded({ ...doubt, since: at }, destination, [`${id}#${reason}`]);
      if (!read.ok && read.why !== 'gone') return { result: { type: 'unknown' } };
      const [post] = read.ok ? read.value : [];
      if (post) return sentAlready(this.parts, job, effect, post);
    }
    return undefined;
  }

  /** A write leaves no mark, but its report does. With no report, it is taken for one of unknown outcome. */
  async #beforeWrite(order: 'send' | 'find', doubt: Doubt, effect: WriteEffect): Promise<Outcome | undefined> {
    const { clock, settleMs } = this.parts;
    const { job, input, restore } = doubt;
    const { key, write, destination } = effect;
    if (!restore.writes.includes(key)) return undefined;
    const read = await this.#unrecorded(doubt, destination, [`${input.id}#report`]);
    const [report] = read.ok ? read.value : [];
    if (report) return sentAlready(this.parts, job, effect, report);
    const claimed: Outcome = {
      result: { type: 'unknown' },
      writes({ claims }) {
        if (!claims.has([write.target, key])) claims.put([write.target, key], { work: job.work, key, at: clock.now() });
      },
    };
    // An update is made only to the very version that it was prepared for.
    if (order === 'send') return read.ok && write.action.type === 'update' ? undefined : claimed;
    if (read.ok) return undefined;
    const { waitMs, counted } = waitAfter(read, job.context.waits);
    return { result: { type: 'cannot_tell', waitMs: Math.max(waitMs, settleMs), counted } };
  }

  /** The posts by these names that this Work has no receipt for, oldest first. */
  async #unrecorded({ job, since }: Doubt, destination: Destination, names: string[]): Promise<Read<Trace[]>> {
    const { channel, store } = this.parts;
    const search = { destination, notBefore: since };
    const read = await (channel.trace?.(search, names) ?? this.#byKey(search, names));
    if (!read.ok) return read;
    const recorded = new Set(store.receipts.list([job.work]).map(({ message }) => message));
    return { ok: true, value: read.value.filter(({ message }) => !recorded.has(message)) };
  }

  async #byKey(search: { destination: Destination; notBefore: number }, names: string[]): Promise<Read<Trace[]>> {
    const posts: Trace[] = [];
    for (const key of names) {
      const found = await this.parts.channel.find({ ...search, key });
      if (found.type === 'cannot_tell') return found.cause;
      if (found.type === 'found') posts.push({ message: found.message, at: search.notBefore, names: [key] });
    }
    return { ok: true, value: posts };
  }

  /** Only Slack is caught up by the runtime itself. */
  #isCaughtUp({ at }: Restore): boolean {
    const { store, channel } = this.parts;
    return !channel.trace || (store.times.getIntact(['caught_up']) ?? 0) >= at;
  }

  #hasLostMessage(): boolean {
    const { store } = this.parts;
    const isLost = (work: string, id: string) => {
      const input = store.inputs.get([work, id]);
      const isSaid = input !== undefined && (isMessage(input) || input.kind === 'handled');
      return isSaid && doubtedSince(store, work, input) !== undefined;
    };
    return store.unfinished
      .listIntact([])
      .some((work) =>
        unlessDamaged(() => pendingInputs(store.works.require([work]).context).some((id) => isLost(work, id))),
      );
  }
}
