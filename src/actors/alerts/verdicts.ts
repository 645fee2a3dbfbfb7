import type { Settled } from '../../persistence/records.js';
import { endWrite } from '../actions/write-report.js';
import { isWrite } from '../actions/write-runner.js';
import type { Feature, FeatureParts, Settling } from '../feature.js';
import type { Ending, Job, Outcome } from '../job.js';
import { noteSent } from '../routing/notes.js';
import { openDoubtOf } from './doubts.js';

type VerdictParts = Pick<FeatureParts, 'store' | 'channel' | 'clock' | 'settleMs'>;

/** Ends an uncertain delivery as the owner has said, with the results that a read of the service could have given. */
export class Verdicts implements Feature {
  constructor(private readonly parts: VerdictParts) {}

  async settle(job: Job, order: Settling['order'], runner: Settling['runner']): Promise<Ending> {
    const verdictNow = () => openDoubtOf(this.parts.store, job.work)?.verdict;
    const verdict = verdictNow();
    const usual = () => (order.type === 'find' ? runner.find(job) : runner.giveUp(job, order.reason));
    const outcome = await (verdict ? this.#obey(job, verdict, runner) : usual());
    // A verdict that came meanwhile has been promised, so this outcome gives way to another look.
    const waitMs = job.context.settled ? 0 : this.parts.settleMs;
    const lookAgain: Outcome = { result: { type: 'cannot_tell', waitMs, counted: false } };
    return { partners: [], decide: () => (!verdict && verdictNow() ? lookAgain : outcome) };
  }

  async #obey(job: Job, { as }: Settled, runner: Settling['runner']): Promise<Outcome> {
    const { store, clock, settleMs } = this.parts;
    const { work, input } = job;
    const effect = store.effects.require([work, input, job.context.effects[0] ?? '']);
    // A post that can be found after all is never repeated. A write reads its item before each try anyway.
    const read = isWrite(effect) ? undefined : await runner.find(job);
    if (read?.result.type === 'found') return read;

    // The chart still gives the first try its time to land, and the second is rechecked like any other.
    if (as === 'again') return { result: { type: 'absent', waitMs: settleMs, counted: false } };
    if (as === 'drop') return runner.giveUp(job, 'undeliverable');
    if (isWrite(effect)) return endWrite(this.parts, job, effect, { result: 'done' });
    const { key } = effect;
    return {
      result: { type: 'found' },
      writes(tables) {
        tables.receipts.put([work, input, key], { key, input, at: clock.now(), outcome: 'sent' });
        noteSent(tables, effect);
      },
    };
  }
}
