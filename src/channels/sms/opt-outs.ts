import type { Store } from '../../persistence/store.js';
import { pairOf, type Binding } from './binding.js';

type Choice = 'out' | 'in';
type Moment = { sid?: string; at?: number };

/** Keywords arrive late, twice and out of order, so each is kept with its time, and the latest one decides. */
export class OptOuts {
  constructor(private readonly store: Store) {}

  /** As things stood just before a text, whatever was made of that text earlier, or else as they stand. */
  isOut(binding: Binding, before?: Moment): boolean {
    return this.#latest(binding, 'out', before) > this.#latest(binding, 'in', before);
  }

  /** Twilio's clock may be ahead of ours, and a keyword that has just come is still later than this. */
  lastAt(binding: Binding): number {
    return Math.max(this.#latest(binding, 'out'), this.#latest(binding, 'in'));
  }

  timeOf(binding: Binding, choice: Choice, sid: string): number | undefined {
    return this.store.marks.getIntact(['sms', nameOf(binding, choice, sid)]);
  }

  /** With no time, it was not a keyword after all. */
  async record(binding: Binding, choice: Choice, sid: string, at: number | undefined): Promise<void> {
    if (this.timeOf(binding, choice, sid) === at) return;
    const name = nameOf(binding, choice, sid);
    await this.store.commit(({ marks }) =>
      at === undefined ? marks.remove(['sms', name]) : marks.put(['sms', name], at),
    );
  }

  #latest(binding: Binding, choice: Choice, { sid, at = Infinity }: Moment = {}): number {
    const { marks } = this.store;
    const prefix = nameOf(binding, choice, '');
    return marks
      .keys(['sms'])
      .filter(([, name]) => String(name).startsWith(prefix) && name !== `${prefix}${sid}`)
      .flatMap((key) => marks.listIntact(key))
      .reduce((last, time) => (time < at ? Math.max(last, time) : last), -Infinity);
  }
}

function nameOf(binding: Binding, choice: Choice, sid: string): string {
  return `opted-${choice} ${pairOf(binding)} ${sid}`;
}
