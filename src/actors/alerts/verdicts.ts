import type { Settled } from '../../persistence/effect-records.js';
import { endWrite } from '../actions/write-report.js';
import { isWrite } from '../actions/write-runner.js';
import type { Feature, FeatureParts } from '../feature.js';
import { jointOf, type Ending, type Job, type Outcome, type Runner, type RunOrder } from '../job.js';
import { noteSent } from '../routing/notes.js';
import { openDoubtOf } from './doubts.js';

type VerdictParts = Pick<FeatureParts, 'store' | 'channel' | 'clock' | 'settleMs'>;

/** Ends an uncertain delivery as the owner has said, with the results that a read of the service could have given. */
export class Verdicts implements Feature {
  constructor(private readonly parts: VerdictParts) {}

  around(run: Runner): Runner {
    return (order, job) =>
      order.type === 'find' || order.type === 'give_up' ? this.#settle(order, job, run) : run(order, job);
  }

  async #settle(order: RunOrder, job: Job, run: Runner): Promise<Ending> {
    const verdictNow = () => openDoubtOf(this.parts.store, job.work)?.verdict;
    const verdict = verdictNow();
    if (verdict) return this.#obey(job, verdict, run);
    const usual = jointOf(await run(order, job));
    const decide = (): Outcome => {
      const [outcome, late] = [usual.decide(), verdictNow()];
      if (!late || overrules(outcome, late)) return outcome;
      // A verdict that came meanwhile has been promised, so this outcome gives way to another look.
      return { result: { type: 'cannot_tell', waitMs: job.context.settled ? 0 : this.parts.settleMs, counted: false } };
    };
    return { ...usual, decide };
  }

  async #obey(job: Job, verdict: Settled, run: Runner): Promise<Ending> {
    const { store, clock, settleMs } = this.parts;
    const { work, input } = job;
    const effect = store.effects.require([work, input, job.context.effects[0] ?? '']);
    const read = await run({ type: 'find' }, job);
    if ('result' in read && overrules(read, verdict)) return read;

    const { as } = verdict;
    // The chart still gives the first try its time to land, and the second is rechecked like any other.
    if (as === 'again') return { result: { type: 'absent', waitMs: settleMs, counted: false } };
    if (as === 'drop') return run({ type: 'give_up', reason: 'undeliverable' }, job);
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

/**
 * A post that is found is never repeated, and a write that a read has settled is never called unmade. A write's next
 * try reads its item anyway.
 */
function overrules({ result }: Outcome, { as }: Settled): boolean {
  return result.type === 'found' || (result.type === 'write_settled' && as === 'drop');
}
