import { Labelled } from '../../access/gate.js';
import { PUBLIC } from '../../access/labels.js';
import type { Effect } from '../../persistence/effect-records.js';
import type { Input } from '../../persistence/input-records.js';
import type { ReadTables, Writes } from '../../persistence/store.js';
import type { Plan } from '../actions/planner.js';
import type { Channel, Reply } from '../channel.js';
import type { Outcome } from '../job.js';

/** Keys come from the input alone, so a post can be found again even by a store that never recorded it. */
export function partKey(input: string, part: number): string {
  return `${input}#${String(part).padStart(3, '0')}`;
}

/** Whether it is one of `partKey`'s. A notice, a card or a report has a name in place of the number. */
export function isPartKey(key: string): boolean {
  return /#\d+$/.test(key);
}

/** The parts of an input's answer that are known to be posted. They outlive a held draft. */
export function postedParts(store: ReadTables, work: string, input: string): Effect[] {
  const parts: Effect[] = [];
  for (;;) {
    const key = partKey(input, parts.length + 1);
    if (store.receipts.get([work, input, key])?.outcome !== 'sent') return parts;
    parts.push(store.effects.require([work, input, key]));
  }
}

/** Fixed wording holds nothing from any source or message, so anyone may read it and it needs no audience. */
export function noticeText(channel: Channel, notice: Reply): Labelled<string> {
  return new Labelled(channel.compose(notice).join('\n'), [PUBLIC]);
}

/** The request that an effect answers. */
export type Cause = Pick<Effect, 'input' | 'destination' | 'requester' | 'askedAt'>;

export function causeOf({ id, destination, author, at }: Exclude<Input, { kind: 'deleted' }>): Cause {
  return { input: id, destination, requester: author, askedAt: at };
}

export function noticeEffect(
  { input, destination, requester, askedAt }: Cause,
  name: string,
  payload: Labelled<string>,
): Effect {
  return { key: `${input}#${name}`, input, destination, requester, askedAt, payload };
}

/** An outcome that puts effects on record and hands them to the chart, to be delivered in order. */
export function deliver(
  type: 'drafted' | 'failed' | 'refused' | 'gave_up' | 'write_settled',
  work: string,
  effects: readonly Effect[],
  more?: Writes,
): Outcome {
  return {
    result: { type, effects: effects.map((effect) => effect.key) },
    writes(tables) {
      more?.(tables);
      // One that is on record already may have been erased since it was read.
      for (const effect of effects)
        if (!tables.effects.has([work, effect.input, effect.key]))
          tables.effects.put([work, effect.input, effect.key], effect);
    },
  };
}

/** A plan's effects, and after them the parts of the model's reply. */
export function deliverPlan(
  work: string,
  plan: Pick<Plan, 'effects' | 'proposals' | 'writes'>,
  parts: readonly Effect[] = [],
  more?: Writes,
): Outcome {
  const effects = [...plan.effects, ...parts];
  const { writes } = deliver('drafted', work, effects, (tables) => {
    more?.(tables);
    plan.writes(tables);
  });
  return { result: { type: 'drafted', effects: effects.map(({ key }) => key), proposals: plan.proposals }, writes };
}
