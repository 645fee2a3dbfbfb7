import type { FollowUp } from '../../persistence/follow-up-records.js';
import type { Sequel, Settled } from '../../tools/preparation.js';
import { FOLLOW_UP_TOOLS } from '../../wording/follow-up-prompts.js';
import { describe, FOLLOW_UPS } from '../../wording/follow-ups.js';
import { claimsSuccess, wasAskedFor } from '../actions/consent.js';
import type { FeatureParts } from '../feature.js';
import { closeFollowUp, putFollowUp } from './rows.js';
import { confirmation, told, type Prepared } from './setting.js';

/**
 * The follow-ups that one turn would set and cancel. They happen together or not at all, since a move is one of each,
 * and only if a choice that sees nothing but the author's own words agrees.
 */
export class Intentions implements Sequel {
  readonly toSet = new Map<string, Prepared>();
  readonly toCancel = new Map<string, FollowUp>();
  /** The latest try to set one has failed. */
  isIncomplete = false;

  constructor(private readonly parts: FeatureParts) {}

  get isReported(): boolean {
    return this.toSet.size + this.#cancelling().length > 0;
  }

  async settle(...[{ job, input, scope }, draft, signal]: Parameters<Sequel['settle']>): Promise<Settled> {
    const { parts } = this;
    const [setting, cancelling] = [[...this.toSet.values()], this.#cancelling()];
    if (!this.isReported) return {};
    const changes = [
      ...cancelling.map((one) => FOLLOW_UP_TOOLS.asksToCancel(describe({ ...one, hidesSource: true, chased: [] }))),
      ...setting.map(({ about }) => FOLLOW_UP_TOOLS.asks(describe(about))),
    ];
    // A turn that is run again must not reuse a key that has been posted.
    const name = `follow-up-${parts.store.receipts.keys([job.work, input.id]).length}`;
    const tell = (markdown: string) => told(parts, input, name, markdown);
    const caller = { ...job, signal };
    if (!(await wasAskedFor(parts, { work: job.work, input, scope }, changes, caller))) {
      const withholdsDraft = draft !== undefined && (await claimsSuccess(parts.provider, draft, caller));
      return { effects: tell(FOLLOW_UPS.notSet), withholdsDraft };
    }
    const ids = cancelling.map(({ id }) => id);
    return {
      effects: [
        ...(ids.length > 0 ? tell(FOLLOW_UPS.cancelled(ids)) : []),
        ...setting.flatMap((one) => confirmation(parts, input, one)),
      ],
      writes(tables) {
        for (const id of ids) closeFollowUp(tables, id, 'cancelled', parts.clock.now());
        for (const { followUp } of setting) putFollowUp(tables, followUp);
      },
    };
  }

  #cancelling(): FollowUp[] {
    return this.isIncomplete ? [] : [...this.toCancel.values()];
  }
}
