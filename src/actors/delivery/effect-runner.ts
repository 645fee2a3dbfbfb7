import { Gate } from '../../access/gate.js';
import type { Effect } from '../../persistence/effect-records.js';
import { buttonsOf } from '../actions/proposals.js';
import { isWrite } from '../actions/write-runner.js';
import type { Post } from '../channel.js';
import type { Job, Outcome } from '../job.js';
import { tagsOf } from '../restore/occasions.js';
import { audienceUnreadable, waitAfter, type Scopes } from '../scope/scope.js';
import { EffectEndings, WITHHELD, type EffectEndingParts } from './effect-endings.js';
import { cardOf, clearanceToSend } from './effect-recheck.js';

export interface EffectParts extends EffectEndingParts {
  scopes: Scopes;
  /** How long a post of unknown outcome may still take to appear. */
  settleMs: number;
}

/** The only way out: every effect is rechecked, sent, settled and given its receipt here. */
export class EffectRunner {
  readonly #endings: EffectEndings;

  constructor(private readonly parts: EffectParts) {
    this.#endings = new EffectEndings(parts);
  }

  async send(job: Job): Promise<Outcome> {
    const { effect, post } = this.#load(job);
    if (isWrite(effect)) return this.parts.writes.send(job, effect);
    const clearance = await clearanceToSend(this.parts, job, effect);
    if (!clearance.ok) {
      this.parts.log.warn({ work: job.work, code: clearance.code }, 'The audience cannot be read, so a reply waits');
      return audienceUnreadable(clearance, job.context.waits);
    }
    // Its words may have been erased while the audience was being read.
    const admitted = new Gate(clearance.value).admit(this.#load(job).effect.payload);
    const text = effect.rendered ? admitted || effect.rendered.fallback : admitted;
    if (text === undefined) return { result: { type: 'scope_changed' } };
    if (text === '') return this.#endings.withheld(job);
    if (job.signal.aborted) return { result: { type: 'retry_later', waitMs: 0, counted: false } };

    const sent = await this.parts.channel.send({ ...post, tags: tagsOf(this.parts.store, job) }, text);
    switch (sent.type) {
      case 'sent':
        return {
          result: { type: 'sent' },
          writes: this.#endings.receipt(job, effect, {
            outcome: 'sent',
            message: sent.message,
            ...(!admitted && { reason: WITHHELD }),
          }),
        };
      case 'retry_later':
        return {
          result: { type: 'retry_later', ...waitAfter(sent.cause, job.context.waits) },
        };
      case 'unknown':
        return { result: { type: 'unknown' } };
      case 'refused':
        return this.#endings.refused(job, effect, sent.code);
    }
  }

  /** The first look is at once, since most unknown sends did land. Only a look after the settling time shows absence. */
  async find(job: Job): Promise<Outcome> {
    const { effect, post } = this.#load(job);
    if (isWrite(effect)) return this.parts.writes.find(job, effect);
    const { settleMs, channel } = this.parts;
    const found = await channel.find(post);
    switch (found.type) {
      case 'found': {
        const writes = this.#endings.receipt(job, effect, {
          outcome: 'sent',
          message: found.message,
          reconciled: true,
        });
        return { result: { type: 'found' }, writes };
      }
      case 'absent':
        return { result: { type: 'absent', waitMs: settleMs, counted: true } };
      case 'cannot_tell': {
        if (found.isFinal) return this.#endings.giveUp(job, 'outcome_unknown');
        const { waitMs, counted } = waitAfter(found.cause, job.context.waits);
        return { result: { type: 'cannot_tell', waitMs: Math.max(waitMs, settleMs), counted } };
      }
    }
  }

  #load({ work, input, context }: Job): { effect: Effect; post: Post } {
    const effect = this.parts.store.effects.require([work, input, context.effects[0] ?? '']);
    const card = cardOf(this.parts.store, work, effect);
    const { key, destination, askedAt: notBefore } = effect;
    return { effect, post: { key, destination, notBefore, ...(card && { buttons: buttonsOf(work, card) }) } };
  }
}
