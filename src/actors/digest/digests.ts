import pLimit from 'p-limit';
import { OWNER } from '../../access/labels.js';
import type { DigestEntry } from '../../config/digest-entry.js';
import type { Spend } from '../../persistence/digest-records.js';
import type { ChoreInput } from '../../persistence/input-records.js';
import { DIGEST } from '../../wording/digest.js';
import type { Read, Unreadable } from '../channel.js';
import { causeOf, deliver, noticeEffect, noticeText, type Cause } from '../delivery/effects.js';
import type { Feature, FeatureParts } from '../feature.js';
import type { AtDesk } from '../goals/desk.js';
import type { Job, Outcome } from '../job.js';
import { audienceUnreadable } from '../scope/scope.js';
import { NO_SPEND, type Meter } from '../spend/meter.js';
import { asksForDigest, DIGEST_EFFECT } from './command.js';
import { Outbox, type Draft } from './outbox.js';
import { postsOf } from './posts.js';
import { survey } from './survey.js';
import { Timetable } from './timetable.js';

export interface DigestParts extends FeatureParts {
  meter: Meter;
  settings: () => DigestEntry;
}

/** Tells the owner, by DM and with no model, what has become of the work that they may read. */
export class Digests implements Feature {
  readonly #outbox: Outbox;
  readonly #timetable: Timetable;
  /** Each digest begins where the one before it ends, so they are written one at a time. */
  readonly #inTurn = pLimit(1);

  constructor(private readonly parts: DigestParts) {
    this.#outbox = new Outbox(parts);
    this.#timetable = new Timetable(parts);
  }

  async command({ job, input, scope }: AtDesk, words: string): Promise<Outcome | undefined> {
    const { channel, policy, assistantName } = this.parts;
    if (!asksForDigest(words, assistantName)) return undefined;
    const line = (markdown: string) =>
      noticeEffect(causeOf(input), `${DIGEST_EFFECT}-note`, noticeText(channel, { markdown }));
    if (input.author !== policy().owner.account) return deliver('drafted', job.work, [line(DIGEST.ownerOnly)]);

    const read = await this.#inTurn(() => this.#draft(job, causeOf(input)));
    if (!read.ok) return this.#wait(job, read);
    const draft = read.value;
    if (!draft) return deliver('drafted', job.work, [line(DIGEST.noDirect)]);
    const isThere = draft.conversation === scope.room.audience.conversation;
    if (isThere && draft.isEmpty) return deliver('drafted', job.work, [line(DIGEST.nothing)]);
    // A channel is told the same whatever the digest holds.
    return this.#outbox.post(job, draft, [line(isThere ? DIGEST.here : DIGEST.byDirect)]);
  }

  chore(job: Job, input: ChoreInput): Promise<Outcome> | undefined {
    return input.chore === 'digest' ? this.#scheduled(job, input) : undefined;
  }

  committed(work: string): void {
    this.#outbox.committed(work);
  }

  revised(): Promise<void> {
    return this.#outbox.tidy();
  }

  /** Nothing announces a change to the configuration, so this is when a new schedule is noticed. */
  look(): Promise<void> {
    this.#timetable.alarm.wake();
    return Promise.resolve();
  }

  start(): void {
    this.#outbox.alarm.start();
    this.#timetable.alarm.start();
  }

  async stop(): Promise<void> {
    await Promise.all([this.#outbox.alarm.stop(), this.#timetable.alarm.stop()]);
  }

  async #scheduled(job: Job, input: ChoreInput): Promise<Outcome> {
    const { settings, policy, log } = this.parts;
    const silence: Outcome = { result: { type: 'silent' } };
    if (!settings().schedule || input.author !== policy().owner.account) return silence;
    const read = await this.#inTurn(() => this.#draft(job, causeOf(input)));
    if (!read.ok) return this.#wait(job, read);
    if (!read.value) log.warn({ work: job.work }, 'The digest is due, and its owner cannot be sent a direct message');
    return read.value?.isEmpty === false ? this.#outbox.post(job, read.value) : silence;
  }

  /** Nothing, if the owner has no direct messages. */
  async #draft(job: Job, cause: Cause): Promise<Read<Draft | undefined>> {
    const { channel, scopes, store, meter, clock, settings } = this.parts;
    const owner = cause.requester;
    const direct = await channel.directWith?.(owner);
    if (!direct?.ok) return !direct || direct.why === 'gone' ? { ok: true, value: undefined } : direct;
    // Never the thread that asked, even in the DM: what is posted in a thread is shown to its model later.
    const destination = { person: owner, conversation: direct.value };
    const scope = await scopes.readForTurn({ author: owner, destination }, job, []);
    if (!scope.ok) return scope;
    const { requester, clearance } = scope.value;
    if (requester.deactivated || !clearance.includes(OWNER)) return { ok: true, value: undefined };

    const until = clock.now();
    // Commits are made in order, so after this one every receipt from before `until` can be read.
    await store.commit(() => {});
    await this.#outbox.tidy();
    const spent = await meter.total();
    const last = this.#outbox.lastBefore(job, owner);
    const began = Math.min(store.times.require(['first_start']), until);
    // A clock that was set back may cause a repeat, but must not hide what has happened since.
    const since = [last?.until, last?.since].find((at) => at !== undefined && at <= until) ?? began;
    const askedSince = Math.min(last?.since ?? since, since);
    const found = await survey(this.parts, job, scope.value, { since, until, askedSince, behind: last?.behind ?? {} });
    if (!found.ok) return found;

    const { entries, behind, isPartial } = found.value;
    // Spend alone makes no digest. It would show on which days there was work that the owner may not read.
    const isEmpty = entries.length === 0 && !isPartial;
    const timeZone = settings().timeZone ?? requester.timeZone;
    const page = { ...found.value, isEmpty, since, timeZone, spend: less(spent, last?.spent ?? NO_SPEND) };
    const parts = await postsOf(this.parts, { ...cause, destination }, page);
    const covers = isEmpty ? undefined : { since, until, behind, spent };
    const draft = { owner, conversation: direct.value, isEmpty, covers, parts };
    await this.#outbox.reserve(job, draft);
    return { ok: true, value: draft };
  }

  #wait(job: Job, failure: Unreadable): Outcome {
    this.parts.log.warn({ work: job.work, code: failure.code }, 'An audience cannot be read, so the digest waits');
    return audienceUnreadable(failure, job.context.waits);
  }
}

/** Never below nothing, which a damaged day's row would make it. */
function less(now: Spend, before: Spend): Spend {
  const of = (name: keyof Spend) => Math.max(0, now[name] - before[name]);
  return { tokens: of('tokens'), dollars: of('dollars'), unpriced: of('unpriced') };
}
