import type { Policy } from '../../access/policy.js';
import type { Clock } from '../../clock.js';
import type { Log } from '../../log.js';
import type { GiveUpReason } from '../../machines/work-protocol.js';
import type { Effect, Receipt } from '../../persistence/effect-records.js';
import { isAwaited, isUnasked } from '../../persistence/input-records.js';
import { putLink } from '../../persistence/links.js';
import type { ReadTables, Tables, Writes } from '../../persistence/store.js';
import { FOLLOW_UPS } from '../../wording/follow-ups.js';
import { NOTICES } from '../../wording/notices.js';
import { lapse } from '../actions/proposals.js';
import { isWrite, type WriteRunner } from '../actions/write-runner.js';
import { isKnownToOwner } from '../alerts/episodes.js';
import type { Channel } from '../channel.js';
import type { Job, Outcome } from '../job.js';
import { noteUndelivered } from '../repairs/items.js';
import { noteSent } from '../routing/notes.js';
import { retireSession } from '../turn/session.js';
import { cardOf } from './effect-recheck.js';
import { causeOf, deliver, noticeEffect, noticeText, type Cause } from './effects.js';

export interface EffectEndingParts {
  store: ReadTables;
  channel: Channel;
  writes: WriteRunner;
  clock: Clock;
  log: Log;
  policy: () => Policy;
  /** For a channel that keeps what it could not deliver. It takes the place of a repair item, and of a DM about it. */
  keep?: (tables: Tables, work: string, effect: Effect) => void;
}

/** A proposal whose closing keeps failing is not tried again at once. */
const CLOSE_AGAIN_MS = 3_600_000;

export const WITHHELD = 'withheld';

type Ending = Omit<Receipt, 'key' | 'input' | 'at'>;

/** Each way in which an effect can end: its receipt, what becomes of the rest of its answer, and who is told. */
export class EffectEndings {
  constructor(private readonly parts: EffectEndingParts) {}

  receipt({ work }: Job, effect: Effect, ending: Ending): Writes {
    const { key, input, destination, turn } = effect;
    return (tables) => {
      const { receipts, links } = tables;
      const at = this.parts.clock.now();
      receipts.put([work, input, key], { key, input, at, ...ending });
      if (ending.outcome === 'sent') noteSent(tables, effect);
      // An answer by DM starts a thread, and a reply there goes on with this Work.
      const [{ conversation }, thread] = [destination, ending.message];
      if (turn !== undefined && 'person' in destination && conversation && thread && !links.has([conversation, thread]))
        putLink(tables, conversation, { work, thread, origin: 'addressed', unread: false, activeAt: at });
    };
  }

  withheld(job: Job): Outcome {
    return this.#end('refused', job, { outcome: 'dropped', reason: WITHHELD }, []);
  }

  refused(job: Job, effect: Effect, code: string): Outcome {
    this.parts.log.warn({ work: job.work, code }, 'A post was refused');
    // If the DM that says so is refused too, only the log tells of it.
    const input = this.parts.store.inputs.require([job.work, job.input]);
    const wasAsked = !isUnasked(input) && input.kind !== 'chore' && !this.parts.keep;
    const notices =
      'thread' in effect.destination && wasAsked
        ? [this.#notice(effect, 'refused', NOTICES.refused(code), effect.requester)]
        : [];
    return this.#end('refused', job, { outcome: 'refused', reason: code }, notices);
  }

  /** Ends a wait that has gone on too long, and tells the requester and the owner. */
  giveUp(job: Job, reason: GiveUpReason): Outcome | Promise<Outcome> {
    const { store, policy, log, writes, clock, keep } = this.parts;
    log.error({ work: job.work, reason }, 'Gave up on a request');
    const ending: Ending = { outcome: reason === 'outcome_unknown' ? 'unknown' : 'dropped', reason };
    const input = store.inputs.require([job.work, job.input]);
    const owner = keep || input.kind === 'reply' || isKnownToOwner(store, job) ? undefined : policy().owner.account;
    const toOwner =
      isAwaited(input) && owner
        ? [this.#notice(causeOf(input), 'gave-up-owner', NOTICES.gaveUpToOwner(job.work, reason), owner)]
        : [];
    const [key] = job.context.effects;
    const current = key === undefined ? undefined : store.effects.require([job.work, job.input, key]);
    if (current && isWrite(current)) return writes.giveUp(job, current, reason, this.#untried(job, toOwner));
    if (input.kind === 'review' && !current) {
      // Its proposal is still open. Closing it tells the thread.
      const isApproval = input.as === 'approved';
      const [as, at] = [isApproval ? 'abandoned' : input.as, clock.now() + (isApproval ? 0 : CLOSE_AGAIN_MS)] as const;
      return deliver('gave_up', job.work, toOwner, (tables) => lapse(tables, { ...job, ...input }, as, at));
    }
    const why = input.kind === 'follow_up' ? FOLLOW_UPS.gaveUp(reason) : NOTICES.gaveUp[reason];
    const toAsker = isAwaited(input) ? [this.#notice(causeOf(input), 'gave-up', why)] : [];
    return this.#end('gave_up', job, ending, [...toAsker, ...toOwner]);
  }

  #untried({ work, input }: Job, notices: Effect[]): Effect[] {
    return notices.filter(({ key }) => !this.parts.store.effects.has([work, input, key]));
  }

  /** For the place where the request was made, or else for one person. */
  #notice(cause: Cause, name: string, markdown: string, person?: string): Effect {
    const destination = person === undefined ? cause.destination : { person };
    return noticeEffect({ ...cause, destination }, name, noticeText(this.parts.channel, { markdown }));
  }

  /** Ends the effect under way, and with it the rest of its answer. Each notice is tried once, so that this ends too. */
  #end(type: 'refused' | 'gave_up', job: Job, ending: Ending, notices: Effect[]): Outcome {
    const { store, clock, keep } = this.parts;
    const [current, ...rest] = job.context.effects.map((key) => store.effects.require([job.work, job.input, key]));
    const input = store.inputs.require([job.work, job.input]);
    const card = current && cardOf(store, job.work, current);
    const dropped = rest.filter(({ turn, proposal }) =>
      card ? proposal === card.id : keep || (turn !== undefined && current?.turn !== undefined),
    );
    const kept = rest.filter((effect) => !dropped.includes(effect));
    return deliver(type, job.work, [...kept, ...this.#untried(job, notices)], (tables) => {
      if (keep && current && ending.outcome !== 'unknown') keep(tables, job.work, current);
      // Holding back what may not be read is the mechanism at work.
      if (!keep && ending.reason !== WITHHELD) {
        const cause = current ?? (input.kind === 'deleted' ? undefined : causeOf(input));
        noteUndelivered(tables, job, { failure: 'failed_delivery', cause, code: ending.reason, at: clock.now() });
      }
      if (!current) return;
      this.receipt(job, current, ending)(tables);
      for (const part of dropped) this.receipt(job, part, { outcome: 'dropped', reason: ending.reason })(tables);
      if (current.turn !== undefined)
        retireSession(tables, job.work, tables.turns.require([job.work, current.turn]).session, 'answer_not_posted');
      // A card that may have been posted may still be pressed.
      if (card && ending.outcome !== 'unknown')
        lapse(tables, { ...job, proposal: card.id }, 'undelivered', clock.now());
    });
  }
}
